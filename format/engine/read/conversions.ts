// Which types in a file can be read as which of a table's types, and how. No conversion rounds a number.
import { type DataType, isFloating, isIntegral, typeText } from "../../model/schema";
import { cast, castInUtc, sqlType } from "../../sql/duckdb/sql-text";
import { isNumeric } from "../../sql/types";

export interface Conversion {
  readonly sql: string;
  /** SQL that is true if a non-null value converts without loss. Absent if every value does. */
  readonly fits?: string;
}

/** How many decimal digits each type can need. */
const DIGITS: Readonly<Partial<Record<DataType["kind"], number>>> = { byte: 3, short: 5, int: 10, long: 19 };

const isBytes = ({ kind }: DataType): boolean => kind === "binary" || kind === "fixed";
const isTimestamp = ({ kind }: DataType): boolean => kind.startsWith("timestamp");

function isWidening(stored: DataType, wanted: DataType): boolean {
  if (wanted.kind === "double") return ["byte", "short", "int", "float"].includes(stored.kind);
  const [whole = Infinity, scale = 0] =
    stored.kind === "decimal" ? [stored.precision - stored.scale, stored.scale] : [DIGITS[stored.kind]];
  if (wanted.kind === "decimal") return whole <= wanted.precision - wanted.scale && scale <= wanted.scale;
  return isIntegral(stored) && whole <= (DIGITS[wanted.kind] ?? 0);
}

function numberConversion(stored: DataType, wanted: DataType, sql: string): Conversion | undefined {
  if (isWidening(stored, wanted)) return { sql: cast(sql, wanted) };
  // Decimals and floats never convert, because neither holds the other's fractions exactly.
  if (stored.kind === "decimal" && isFloating(wanted)) return undefined;
  if (isFloating(stored) && !isFloating(wanted)) return undefined;
  const back = `TRY_CAST(TRY_CAST(${sql} AS ${sqlType(wanted)}) AS ${sqlType(stored)})`;
  return { sql: cast(sql, wanted), fits: `${back} = ${sql}` };
}

function timestampConversion(stored: DataType, wanted: DataType, sql: string): Conversion {
  if (!stored.kind.endsWith("_ns") || wanted.kind.endsWith("_ns")) return { sql: castInUtc(sql, wanted) };
  // A cast would round, and move a value past its file's bounds or into the next partition.
  const nanos = `epoch_ns(${sql})`;
  return { sql: castInUtc(`make_timestamp(${nanos} // 1000 - CAST(${nanos} % 1000 < 0 AS BIGINT))`, wanted) };
}

/** Undefined if the stored type cannot be read as the wanted one. Neither may be nested. */
export function conversionOf(stored: DataType, wanted: DataType, sql: string): Conversion | undefined {
  const plain = { sql: cast(sql, wanted) };
  if (isTimestamp(stored) && isTimestamp(wanted)) return timestampConversion(stored, wanted, sql);
  if (typeText(stored) === typeText(wanted)) return plain;
  if (isNumeric(stored) && isNumeric(wanted)) return numberConversion(stored, wanted, sql);
  switch (wanted.kind) {
    case "timestamp":
    case "timestamp_ns":
      return stored.kind === "date" ? plain : undefined;
    case "date":
      return stored.kind === "int" ? { sql: `(DATE '1970-01-01' + ${sql})` } : undefined;
    case "string":
      // Hive and Impala store text without saying that it is text.
      if (isBytes(stored)) return { sql: `decode(${sql})` };
      return stored.kind === "uuid" ? plain : undefined;
    case "binary":
      return stored.kind === "string" ? { sql: `encode(${sql})` } : isBytes(stored) ? plain : undefined;
    case "fixed":
      return isBytes(stored) ? { ...plain, fits: `octet_length(${sql}) = ${wanted.length}` } : undefined;
    case "uuid":
      if (stored.kind === "fixed" && stored.length === 16) return plain;
      return isBytes(stored) || stored.kind === "string"
        ? { ...plain, fits: `TRY_CAST(${sql} AS UUID) IS NOT NULL` }
        : undefined;
    case "geometry":
    case "geography":
      return ["binary", "geometry", "geography"].includes(stored.kind) ? plain : undefined;
    default:
      return undefined;
  }
}
