// Options for reading a file, as in `'orders.csv' WITH ('encoding' = 'windows-1250')`.
import { invalid } from "../base/errors";
import { type Token, closingIndex, isToken, spanOf, splitTokens, tokenize } from "./tokens";

const ALLOWED = {
  encoding: { pattern: /./, example: "windows-1252" },
  "header-row": { pattern: /^[1-9]\d{0,8}$/, example: "3" },
  "formula-apostrophes": { pattern: /^(keep|remove)$/, example: "remove" },
} as const;

export type FileOption = keyof typeof ALLOWED;
export type FileOptions = Readonly<Partial<Record<FileOption, string>>>;

function isOption(name: string): name is FileOption {
  return Object.hasOwn(ALLOWED, name);
}

export function optionsSql(options: FileOptions): string {
  const pairs = Object.entries(options).map(
    ([name, value]) => `'${name}' = '${value.replaceAll("'", "''")}'`,
  );
  return `WITH (${pairs.join(", ")})`;
}

function optionIn([key, equals, given, extra]: readonly Token[]): [FileOption, string] {
  const name = key?.value.toLowerCase() ?? "";
  if (!isOption(name))
    throw invalid(`A file has no option ${name}.`, `Its options are ${Object.keys(ALLOWED).join(", ")}.`);
  const { pattern, example } = ALLOWED[name];
  const value = given?.value.toLowerCase() ?? "";
  if (isToken(equals, "=") && extra === undefined && pattern.test(value)) return [name, value];
  throw invalid(
    `The option ${name} has a wrong value.`,
    `Write it as in ${optionsSql({ [name]: example })}.`,
  );
}

/** The name in quotes at a token, with the options after it, and how many tokens they take together. */
export function fileAt(
  tokens: readonly Token[],
  at: number,
): { name: string; options: FileOptions; length: number } | undefined {
  const token = tokens[at];
  if (token === undefined || !["string", "name"].includes(token.kind) || !token.value.includes("."))
    return undefined;
  const hasOptions = isToken(tokens[at + 1], "WITH") && isToken(tokens[at + 2], "(");
  const close = hasOptions ? closingIndex(tokens, at + 2) : -1;
  if (close < 0) return { name: token.value, options: {}, length: 1 };
  const options = Object.fromEntries(splitTokens(tokens.slice(at + 3, close), ",").map(optionIn));
  return { name: token.value, options, length: close + 1 - at };
}

/** The same SQL, with these options set wherever it reads the file. */
export function withFileOptions(sql: string, name: string, options: FileOptions): string {
  const tokens = tokenize(sql);
  return tokens.reduceRight((text, token, at) => {
    const startsSource = isToken(tokens[at - 1], "FROM", "JOIN", "USING");
    // Elsewhere, as after a comma, the name could be a string value, unless it occurs only once.
    const isOnlyMention = tokens.every((other) => other === token || other.value !== name);
    const file = token.value === name && (startsSource || isOnlyMention) ? fileAt(tokens, at) : undefined;
    if (file === undefined) return text;
    const { start, end } = spanOf(tokens.slice(at, at + file.length));
    return `${text.slice(0, start)}${token.text} ${optionsSql({ ...file.options, ...options })}${text.slice(end)}`;
  }, sql);
}
