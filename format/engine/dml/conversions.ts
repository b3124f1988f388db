// The conversions that a dialect makes when it stores a value, before the value is checked to fit its column.
import type { Field } from "../../model/schema";
import { withSqlNames } from "../../sql/duckdb/sql-text";
import { storedAlike, storedBySpark } from "../../sql/spark/assignment";
import { typed } from "../../sql/spark/values/typed";
import { columnType } from "../../sql/spark/values/types";
import { describeQuery, translationHost } from "../query/translation-host";
import type { Session } from "../session/session";
import { fixedOffset } from "../../sql/spark/calendar/zones";

/** `rows` is a FROM item with the columns `s0, s1, …`, as the result has. Values from files, the `exact`, are left alone. */
export async function withDialectConversions(
  session: Session,
  rows: string,
  targets: readonly Field[],
  exact: readonly string[],
): Promise<string> {
  const { dialect, timeZone = "UTC" } = session.scope;
  // Of a time that the clocks repeat, Spark takes the earlier instant and DuckDB the later.
  const mayRepeat = ({ kind }: Field["type"]): boolean =>
    kind === "timestamptz" && fixedOffset(timeZone) === undefined;
  const all = `SELECT * FROM ${rows}`;
  if (
    dialect === "duckdb" ||
    (dialect === undefined && !targets.some(({ type }) => type.kind === "string" || mayRepeat(type)))
  )
    return all;
  const [given, host] = [await describeQuery(session, all), translationHost(session)];
  const values = withSqlNames(targets).map(({ name, type }, at) => {
    const column = `s${at}`;
    const source = given[at];
    if (source === undefined) return column;
    const isFromFile = exact.includes(targets[at]?.name ?? "");
    if (isFromFile && !(mayRepeat(type) && source.type.kind === "timestamp_ntz")) return column;
    const destination = {
      name,
      type: columnType(type),
      format: session.destinationFormat,
      isByName: session.isAssigning,
    };
    return `${(dialect === "spark" || isFromFile ? storedBySpark : storedAlike)(typed(column, source.type), destination, host).sql} AS ${column}`;
  });
  return `SELECT ${values.join(", ")} FROM ${rows}`;
}
