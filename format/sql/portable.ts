// Constants and paths, spelled so that they mean the same in Spark's dialect, in DuckDB's, and with none chosen.
import { type DataType, isFloating, isIntegral } from "../model/schema";
import { inBackticks } from "./tokens";

export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** These go by number: a backslash and the `$` of `${`, which Spark acts on, and line breaks, which an input box drops. */
export function portableText(text: string): string {
  const pieces = text
    .split(/(\\|\$(?=\{)|(?=\p{Cc})\p{ASCII})/u)
    .flatMap((piece, at) =>
      at % 2 === 1 ? `chr(${piece.charCodeAt(0)})` : piece === "" ? [] : quoted(piece),
    );
  return pieces.length > 1 ? `(${pieces.join(" || ")})` : (pieces[0] ?? "''");
}

/** A procedure's argument cannot be an expression, so a backslash is a raw literal beside the rest. */
export function portableArgument(text: string): string {
  return text
    .split(/(\\|(?<=\$)(?=\{))/)
    .map((piece) => (piece === "\\" ? String.raw`r'\'` : quoted(piece)))
    .join(" ");
}

const TYPE_WORDS: Partial<Record<DataType["kind"], string>> = {
  date: "DATE",
  timestamp: "TIMESTAMP_NTZ",
  timestamptz: "TIMESTAMP_LTZ",
};

/** `text` is the value as a cell shows it, with bytes in hex. A type that Spark lacks is given as text. */
export function portableValue(type: DataType, text: string): string {
  if ((isIntegral(type) || type.kind === "decimal") && /^-?\d+(\.\d+)?$/.test(text)) return text;
  if (type.kind === "boolean") return String(text === "true");
  if (type.kind === "binary" || type.kind === "fixed") return `unhex(${portableText(text)})`;
  if (isFloating(type)) return `CAST(${portableText(text)} AS ${type.kind.toUpperCase()})`;
  const word = TYPE_WORDS[type.kind];
  return word === undefined ? portableText(text) : `${word} ${portableText(text)}`;
}

/** A table's name cannot be an expression, so a path with a backslash goes in backticks. */
export function fileQuery(file: string): string {
  return `SELECT * FROM ${file.includes("\\") ? inBackticks(file) : quoted(file)}`;
}
