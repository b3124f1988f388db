// A cell is plain if DuckDB's CAST reads it just as `cellValue` does. A column of plain cells needs no JavaScript.
import { type DataType, isIntegral } from "../../model/schema";
import { quoteText, sqlType } from "../../sql/duckdb/sql-text";
import { fixedOffset } from "../../sql/spark/calendar/zones";

/** The decimal separator. Undefined if it is unknown, so that `1.234` is ambiguous. */
export type DecimalSeparator = "." | "," | undefined;

export interface PlainCells {
  /** True of a plain cell. */
  readonly test: string;
  /** Its value, and null for a word that stands for null. */
  readonly value: string;
}

const YEAR = String.raw`(1[6-9]|[2-9]\d)\d\d`;
const DAY_OF_EVERY_YEAR = String.raw`((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)`;
const TIME = String.raw`[T ]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?`;
const ZONE = String.raw`(Z|[+-][01]\d(:[0-5]\d)?)`;

function significantSql(text: string): string {
  return `trim(regexp_replace(${text}, '[eE].*|\\D', '', 'g'), '0')`;
}

/**
 * Undefined for a type that has no plain spelling. If the type `isInferred` from other cells, a plain cell is also one
 * that could not have led to another type.
 */
export function plainCells(
  type: DataType,
  cell: string,
  separator: DecimalSeparator,
  isInferred: boolean,
  zone: string,
): PlainCells | undefined {
  const tryCast = (sql: string): string => `TRY_CAST(${sql} AS ${sqlType(type)})`;
  const matches = (pattern: string): string => `regexp_full_match(${cell}, ${quoteText(pattern)})`;
  const valid = (pattern: string, value = tryCast(cell)): PlainCells => ({
    test: `${matches(pattern)} AND ${value} IS NOT NULL`,
    value,
  });
  // A cast costs half as much again as the pattern, and is needed only for leap days.
  const dated = (rest: string): PlainCells => ({
    test: `CASE WHEN ${matches(`${YEAR}-${DAY_OF_EVERY_YEAR}${rest}`)} THEN true ELSE ${valid(`${YEAR}-02-29${rest}`).test} END`,
    value: tryCast(cell),
  });
  const number = separator === "," ? `replace(${cell}, ',', '.')` : cell;
  const fraction = (most: number): string =>
    separator === undefined || most === 0 ? "" : `([${separator}]\\d{1,${most}})?`;
  const whole = (most: number): string => (most === 0 ? "-?0" : `-?(0|[1-9]\\d{0,${most - 1}})`);

  if (isIntegral(type)) return { test: `CAST(${tryCast(cell)} AS VARCHAR) = ${cell}`, value: tryCast(cell) };
  switch (type.kind) {
    case "boolean":
      return valid(isInferred ? "(?i)true|false" : "(?i)true|false|[01tf]");
    case "decimal":
      return {
        test: matches(whole(type.precision - type.scale) + fraction(type.scale)),
        value: tryCast(number),
      };
    case "float":
    case "double": {
      const double = `TRY_CAST(${number} AS DOUBLE)`;
      const value = tryCast(double);
      const pattern = `${whole(30)}${fraction(99)}([eE][+-]\\d\\d?)?`;
      // Only a float can overflow with so few digits.
      if (type.kind === "float") return valid(pattern, value);
      if (!isInferred) return { test: matches(pattern), value };
      // An inferred double must give back every digit. The first test leaves out inf and nan, and is the quickest.
      const printed = `CAST(${double} AS VARCHAR)`;
      const isAsPrinted = separator === "." ? `${printed} = ${cell} AND NOT contains(${cell}, 'n')` : "false";
      const comesBack = `${significantSql(printed)} = ${significantSql(cell)}`;
      const isExact = `CASE WHEN strlen(${cell}) <= 15 THEN true ELSE ${comesBack} END`;
      return {
        test: `CASE WHEN ${isAsPrinted} THEN true ELSE ${matches(pattern)} AND ${isExact} END`,
        value,
      };
    }
    case "date":
      return dated("");
    case "timestamp":
      return dated(`(${TIME})?`);
    case "timestamptz":
      // DuckDB takes the later of the two instants of a time that the clocks repeat.
      return dated(`${TIME}${ZONE}${isInferred || fixedOffset(zone) === undefined ? "" : "?"}`);
    case "uuid":
      return valid("[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}");
    default:
      return undefined;
  }
}
