// Constants as SQL writes them, read without the engine.
import { invalid } from "../base/errors";
import { type DataType, type Scalar, typeText } from "../model/schema";
import { parseScalar, ticksPerSecond } from "../model/value";
import { Cursor } from "./cursor";
import { isNumeric } from "./types";

interface Literal {
  readonly kind: "null" | "boolean" | "number" | "text" | "bytes";
  readonly text: string;
}

const TYPE_WORDS = [
  "DATE",
  "TIME",
  "TIMESTAMP",
  "TIMESTAMP_NTZ",
  "TIMESTAMP_LTZ",
  "TIMESTAMP_NS",
  "TIMESTAMPTZ_NS",
];
const NUMBER_SUFFIXES = ["L", "S", "Y", "F", "D", "BD"];
const EXPECTED = "a constant such as 0, 'text' or DATE '2026-03-01'";

export function readLiteral(cursor: Cursor): Literal {
  if (cursor.accept("NULL")) return { kind: "null", text: "" };
  if (cursor.sees("TRUE") || cursor.sees("FALSE")) return { kind: "boolean", text: cursor.name() };
  if (cursor.sees("-") || cursor.sees("+") || cursor.peek()?.kind === "number") {
    const sign = !cursor.accept("+") && cursor.accept("-") ? "-" : "";
    const digits = cursor.take("a number", "number");
    if (cursor.peek()?.isSpaced === false) cursor.accept(...NUMBER_SUFFIXES);
    return { kind: "number", text: sign + digits };
  }
  const isBytes = cursor.accept("X");
  if (!isBytes) cursor.accept(...TYPE_WORDS);
  // Only DuckDB can read the escapes of E'…', and a name in backticks is a column.
  if (/^[e`]/i.test(cursor.peek()?.text ?? "")) throw cursor.unexpected(EXPECTED);
  return { kind: isBytes ? "bytes" : "text", text: cursor.string(EXPECTED) };
}

function isSpeltAs({ kind }: Literal, type: DataType): boolean {
  if (type.kind === "binary" || type.kind === "fixed") return kind === "bytes";
  if (kind === "number") return isNumeric(type);
  return kind === "text" || kind === type.kind;
}

/** Whether reading a time would drop its last digits, or move it by a zone that the type does not have. */
function isAltered(type: DataType, text: string): boolean {
  if (!type.kind.startsWith("time")) return false;
  const digits = /\.(\d*[1-9])/.exec(text)?.[1]?.length ?? 0;
  return 10n ** BigInt(digits) > ticksPerSecond(type) || (!type.kind.includes("tz") && /:.*[+-]/.test(text));
}

/** Whether the value fits the type's storage. `parseScalar` does not check that for dates and times. */
export function isInRange({ kind }: DataType, value: Scalar): boolean {
  if (typeof value === "number") return kind === "date" ? value === (value | 0) : Number.isFinite(value);
  return typeof value !== "bigint" || kind === "decimal" || BigInt.asIntN(64, value) === value;
}

/** The exact value of a constant in a column's type. `column` is for messages. */
export function parseLiteral(
  sql: string,
  type: DataType,
  column: string,
  parse = parseScalar,
): Scalar | null {
  const cursor = new Cursor(sql);
  const literal = readLiteral(cursor);
  cursor.expectEnd();
  if (literal.kind === "null") return null;
  const value = isSpeltAs(literal, type) ? parse(type, literal.text) : undefined;
  if (value !== undefined && isInRange(type, value) && !isAltered(type, literal.text)) return value;
  throw invalid(
    `${column} is ${typeText(type)}, and cannot hold ${sql}.`,
    "Give a finite value that fits without rounding. Text goes in single quotes, and bytes are written X'0A1B'.",
  );
}
