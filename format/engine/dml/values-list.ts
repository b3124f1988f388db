// The rows of an INSERT, when they are a VALUES list, and the constants of its PARTITION clause.
import { countText, listText } from "../../base/display";
import { invalid } from "../../base/errors";
import { type Field, isNested } from "../../model/schema";
import type { Table } from "../../model/table";
import { isComposite, scalarText } from "../../model/value";
import { valuesRows } from "../../sql/dialect";
import { cast, literal } from "../../sql/duckdb/sql-text";
import { TwoMeaningsError, untranslated } from "../../sql/spark/values/errors";
import { columnType, typeName } from "../../sql/spark/values/types";
import { prepareQuery, queryNames, withExpression } from "../query/query";
import { type PreparedQuery, type QueryNames, bindTables } from "../query/table-views";
import type { Session } from "../session/session";

const DEFAULT = /^default$/i;
/** Literals that need no translator, which keeps a list of thousands of rows cheap. */
const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/;
const PLAIN_TEXT = /^(?!.*\$\{)('[^'\\]*'|NULL)$/is;
const PLAIN_OTHER = /^(TRUE|FALSE|DATE '[\d-]{10}'|TIMESTAMP '[\d-]{10} [\d:.]+')$/i;
const MAY_BE_FLOAT = /float|real|[\d.]f\b/i;

export function ensureWidth(what: string, width: number, targets: readonly Field[]): void {
  if (width === targets.length) return;
  throw invalid(
    `${what} has ${countText(width, "value")}, for ${countText(targets.length, "column")}: ${listText(targets.map(({ name }) => name))}.`,
    "Give one value for each column, or name the columns: INSERT INTO t (a, b) ….",
  );
}

/** Each cell is passed as text. Otherwise DuckDB would coerce a column's cells to one type, and round some. */
async function cellSql(
  session: Session,
  names: QueryNames,
  { type, writeDefault = null }: Field,
  given: string,
): Promise<string> {
  const isPlain = PLAIN_NUMBER.test(given) || PLAIN_TEXT.test(given);
  let cell = DEFAULT.test(given) ? literal(type, writeDefault) : given;
  if (!isPlain && !PLAIN_OTHER.test(given) && !DEFAULT.test(given)) {
    // The dialects print some values differently, so the conversion to text is checked too.
    const text = type.kind === "string" ? `CAST((${given}) AS STRING)` : given;
    cell = await withExpression(session, names, text, { tables: [], role: "value" }, ({ sql }) =>
      Promise.resolve(sql),
    );
  }
  if (type.kind === "variant") return cast(`(${cell})`, type);
  if (isNested(type)) return cell;
  // The text of a float is shorter than that of the double that it widens to.
  if (type.kind === "double" && MAY_BE_FLOAT.test(given))
    return `CASE WHEN typeof(${cell}) = 'FLOAT' THEN (${cell})::DOUBLE::VARCHAR ELSE (${cell})::VARCHAR END`;
  // Outside UTC, an instant's text would lose the seconds that early offsets have.
  if (type.kind === "timestamptz" && !isPlain && (session.scope.timeZone ?? "UTC") !== "UTC")
    return `CASE WHEN typeof(${cell}) = 'TIMESTAMP WITH TIME ZONE' THEN timezone('UTC', ${cast(`(${cell})`, type)}) || 'Z' ELSE CAST((${cell}) AS VARCHAR) END`;
  return PLAIN_NUMBER.test(given) ? `'${given}'` : isPlain ? cell : `CAST((${cell}) AS VARCHAR)`;
}

/** Spark gives a column's numbers one type before it prints them, so that beside 1.5, 2 becomes '2.0'. */
function ensurePrintedAsWritten({ name }: Field, cells: readonly string[]): void {
  const numbers = cells.filter((cell) => PLAIN_NUMBER.test(cell));
  const places = (number: string): number => number.split(".")[1]?.length ?? 0;
  const most = numbers.reduce((longest, number) => Math.max(longest, places(number)), 0);
  const odd = numbers.find((number) => places(number) < most || /^-?0\d|^-[0.]+$/.test(number));
  if (odd === undefined) return;
  throw new TwoMeaningsError(
    odd,
    { spark: `prints it anew for the text column ${name}`, duckdb: "keeps it as written" },
    "Put it in single quotes.",
  );
}

/** A column's default, in Spark's SQL. */
function defaultInSpark({ name, type, writeDefault = null }: Field): string {
  if (writeDefault === null) return "NULL";
  if (isComposite(writeDefault) || writeDefault instanceof Uint8Array)
    throw untranslated(`the default of ${name}`);
  return `CAST('${scalarText(type, writeDefault).replace(/['\\]/g, "\\$&")}' AS ${typeName(columnType(type))})`;
}

async function prepareRows(
  session: Session,
  table: Table | undefined,
  rows: readonly (readonly string[])[],
  targets: readonly Field[],
): Promise<PreparedQuery> {
  const isSpark = session.scope.dialect === "spark";
  const names = queryNames(session, table);
  for (const [at, target] of targets.entries())
    if (session.scope.dialect === undefined && target.type.kind === "string")
      ensurePrintedAsWritten(
        target,
        rows.map((cells) => cells[at] ?? ""),
      );
  const listed: string[] = [];
  for (const cells of rows) {
    const sqls: string[] = [];
    for (const [at, target] of targets.entries()) {
      const cell = cells[at] ?? "";
      sqls.push(
        !isSpark
          ? await cellSql(session, names, target, cell)
          : DEFAULT.test(cell)
            ? defaultInSpark(target)
            : cell,
      );
    }
    listed.push(`(${sqls.join(", ")})`);
  }
  const text = `VALUES ${listed.join(", ")}`;
  return isSpark ? prepareQuery(session, table, text) : bindTables(session, names, text);
}

/** `source` is a query or a VALUES list, with a column for each target. A transaction must be open. */
export function prepareNewRows(
  session: Session,
  table: Table | undefined,
  source: string,
  targets: readonly Field[],
): Promise<PreparedQuery> {
  const rows = valuesRows(source);
  if (rows === undefined) return prepareQuery(session, table, source);
  for (const [index, cells] of rows.entries()) {
    ensureWidth(`Row ${index + 1}`, cells.length, targets);
    if (cells.includes(""))
      throw invalid(
        `Row ${index + 1} has a comma with no value beside it.`,
        "Write NULL for a missing value.",
      );
  }
  return prepareRows(session, table, rows, targets);
}

/** A query for the one value that PARTITION gives a column. Spark converts it however it is written. */
export function prepareConstant(
  session: Session,
  table: Table | undefined,
  value: string,
  target: Field,
): Promise<PreparedQuery> {
  const type = columnType(target.type);
  const isCast = session.scope.dialect === "spark" && type.kind !== "foreign";
  return prepareRows(session, table, [[isCast ? `CAST(${value} AS ${typeName(type)})` : value]], [target]);
}
