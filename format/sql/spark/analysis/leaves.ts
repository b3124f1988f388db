// Literals, names and stars.
import { unsupported } from "../../../base/errors";
import { isSameName } from "../../duckdb/tree";
import { portableText } from "../../portable";
import { inBackticks, sparkString } from "../../tokens";
import { intervalValue } from "../casts/interval-literals";
import { literalValue } from "../casts/literals";
import { memberOf } from "../functions/access";
import type { IntervalLiteral, Literal, Name, Star } from "../syntax/tree";
import { TwoMeaningsError, notSpark, untranslated } from "../values/errors";
import { membersOf } from "../values/nested";
import type { Typed } from "../values/typed";
import { type Context, type Reading, onlyReading, writtenText } from "./context";
import { readConstruct } from "./readings";
import { type Column, type Scope, findColumn, isOfTable, noSuchColumn, readingOf } from "./scope";

const NUMBER_SUFFIX = /^(|[YSLFD]|BD)$/i;

/** Text that has one reading with no dialect chosen. A raw literal is the easier to read, above all in a pattern. */
function textAlone(text: string): string {
  return text.includes("\\") && !/['\p{Cc}]|\$\{/u.test(text) ? `r'${text}'` : portableText(text);
}

/** Spark replaces `${name}` by a setting's value, or by nothing, even inside quotes. */
function ensureNoVariable({ source, mode }: Context, { from, to }: Literal | IntervalLiteral): void {
  const text = source.tokens.slice(from, to).find((token) => /\$\{\S+?\}/.test(token.text))?.text;
  if (text === undefined) return;
  const rewording = "Write the value itself, or keep the characters as '$' || '{'.";
  throw mode === "spark"
    ? unsupported(`Spark would replace a variable in ${text}, and Lakescope has none.`, rewording)
    : new TwoMeaningsError(text, { spark: "replaces a variable in it", duckdb: "does not" }, rewording);
}

/** What the lexer would make of the token depends on the dialect. */
function ensureReadAlike(context: Context, node: Literal): void {
  const tokens = context.source.tokens.slice(node.from, node.to);
  const escaped = tokens.find(
    ({ kind, text, value }) =>
      kind === "string" && text.startsWith("'") && text.includes("\\") && sparkString(text) !== value,
  );
  if (escaped !== undefined && node.form !== "r")
    throw new TwoMeaningsError(
      escaped.text,
      {
        spark: "reads a backslash as an escape",
        duckdb: "as itself",
      },
      undefined,
      {
        spark: { title: "Read the backslash as an escape", text: textAlone(sparkString(escaped.text)) },
        duckdb: { title: "Keep the backslash", text: textAlone(escaped.value) },
      },
    );
  if (!NUMBER_SUFFIX.test(node.suffix ?? ""))
    throw new TwoMeaningsError(
      writtenText(context, node),
      { spark: "takes it for a name", duckdb: `for the number ${node.text} with an alias` },
      "Write the number in decimal digits.",
    );
}

export async function readLiteral(context: Context, node: Literal | IntervalLiteral): Promise<Reading> {
  const { host, mode, source } = context;
  const inSpark = (): Typed => (node.kind === "interval" ? intervalValue(node) : literalValue(node, host));
  if (mode !== "mixed") ensureNoVariable(context, node);
  if (mode === "spark" || node.from === node.to) return onlyReading(inSpark());
  if (node.kind === "literal" && mode === "agreed") ensureReadAlike(context, node);
  const text = writtenText(context, node);
  if (/^('[^']*(''[^']*)*'|-?\d{1,9}|null|true|false)$/i.test(text)) {
    const value = inSpark();
    return onlyReading(text.startsWith("-") ? { ...value, sql: `(${text})` } : value);
  }
  const isDuckDbs = source.tokens
    .slice(node.from, node.to)
    .some((token) => /^(e'|\$|\d.*_|time$)/i.test(token.text));
  return readConstruct(context, {
    at: node,
    operands: [],
    isPure: true,
    inSpark: () =>
      isDuckDbs ? Promise.reject(notSpark(`Spark does not read ${text}.`)) : Promise.resolve().then(inSpark),
  });
}

function withMembers({ host }: Context, reading: Reading, members: readonly string[]): Reading {
  if (members.length === 0) return reading;
  const picked = (value: Typed): Typed => members.reduce((outer, name) => memberOf(outer, name, host), value);
  return { value: picked(reading.value), spark: picked(reading.spark), doubt: reading.doubt };
}

/** Undefined if no column has the name. */
export function readName(context: Context, scope: Scope, node: Name): Reading | undefined {
  const first = context.source.tokens[node.from];
  if (context.mode === "agreed" && node.path.length === 1 && first?.text.startsWith('"') === true)
    throw new TwoMeaningsError(
      first.text,
      { spark: "reads it as text", duckdb: "as a column" },
      "Put text in single quotes, and a column in backticks.",
      {
        spark: {
          title: `Use the text ${textAlone(sparkString(first.text))}`,
          text: textAlone(sparkString(first.text)),
        },
        duckdb: { title: `Use the column ${inBackticks(first.value)}`, text: inBackticks(first.value) },
      },
    );
  const match = findColumn(context, scope, node.path);
  if (match === undefined) return undefined;
  const reading = withMembers(context, readingOf(match), match.members);
  if (match.column.table.length > 0) context.columns.push([match.column.name, ...match.members]);
  // Only Spark reads a member of each struct in an array.
  context.isRewritten ||= reading.value.sql.startsWith("list_transform(") && match.members.length > 0;
  return reading;
}

/** The columns that a star stands for. */
export function expandStar(context: Context, scope: Scope, { path, except }: Star): Column[] {
  const [own = []] = scope.inputLevels ?? scope.levels;
  let columns = own.filter((column) =>
    path.length === 0
      ? column.visibility === undefined
      : column.visibility !== "hidden" && isOfTable(column, path),
  );
  if (columns.length === 0 && path.length === 0)
    throw notSpark("* has no table to take columns from.", "Add FROM.");
  if (columns.length === 0) {
    const match = findColumn(context, scope, path);
    if (match === undefined) throw noSuchColumn(scope, path);
    const { value } = withMembers(context, readingOf(match), match.members);
    columns = membersOf(value).map((member) => ({
      name: member.name ?? "",
      table: [],
      reading: onlyReading(member),
    }));
    if (columns.length === 0) throw notSpark(`${path.join(".")} is not a table or a struct, so it has no *.`);
  }
  const isNamed = (column: Column, name: readonly string[]): boolean =>
    isSameName(column.name, name.at(-1)) && isOfTable(column, name.slice(0, -1));
  const unknown = except.find((name) => !columns.some((column) => isNamed(column, name)));
  if (unknown !== undefined)
    throw unknown.length > 1 ? untranslated("EXCEPT with a struct's field") : noSuchColumn(scope, unknown);
  return columns.filter((column) => !except.some((name) => isNamed(column, name)));
}
