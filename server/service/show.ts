// The rows of a SHOW statement, with Spark's columns.
import { listText } from "../../format/base/display";
import { invalid } from "../../format/base/errors";
import { STRING, inspection } from "../../format/common/views";
import { type Session, loadRows, openSession, readResult } from "../../format/engine";
import type { ResultSet } from "../../format/model/result";
import { type Scalar, byName } from "../../format/model/schema";
import type { Table } from "../../format/model/table";
import { compareScalars } from "../../format/model/value";
import { type MetadataTable, listedRows } from "../../format/model/version";
import type { QueryTable } from "../../format/model/work";
import { createTableText } from "../../format/spark/print/show-create";
import { namedColumns, withSqlNames } from "../../format/sql/duckdb/sql-text";
import { parseLiteral } from "../../format/sql/literals";
import { parseScalarIn } from "../../format/sql/spark/calendar/session-times";
import type { ShownTable } from "../../format/sql/statements/show";
import type { ShowStatement } from "../../format/sql/statements/statements";
import { viewIn } from "../../format/sql/statements/views";
import { noSuchTable } from "../../format/sql/table-names";
import type { TableOpener } from "./opener";
import { type NamingScope, scopeIn, scopeOf } from "./scope";
import { shownNames } from "./show-names";

type Tuple = readonly (Scalar | null)[];

function compareTuples(left: Tuple, right: Tuple): number {
  const orders = left.map((one, at) => {
    const other = right[at] ?? null;
    return one === null || other === null
      ? Number(other === null) - Number(one === null)
      : compareScalars(one, other);
  });
  return orders.find((order) => order !== 0) ?? 0;
}

/** One typed column for each partition field, as Delta gives them. Spark has no such statement for Iceberg. */
async function partitionsOf(
  table: QueryTable,
  { table: name, filter }: Extract<ShownTable, { what: "partitions" }>,
  signal: AbortSignal,
  zone?: string,
): Promise<MetadataTable> {
  const all = await table.inspect("partitions", signal);
  const at = all.fields.findIndex((field) => field.name === "partition");
  const type = all.fields[at]?.type;
  if (type?.kind !== "struct")
    throw invalid(`${name.join(".")} is not partitioned.`, "DESCRIBE DETAIL gives the whole table's size.");
  const { fields } = type;
  const tests = filter.map(({ column, value }) => {
    const field = byName(fields, column);
    if (field === undefined) {
      const names = listText(fields.map((each) => each.name));
      throw invalid(`${column} is not a partition column.`, `The table is partitioned by ${names}.`);
    }
    const wanted = [
      parseLiteral(value, field.type, field.name, (type, text) => parseScalarIn(type, text, zone)),
    ];
    return (tuple: Tuple) => compareTuples(wanted, [tuple[fields.indexOf(field)] ?? null]) === 0;
  });
  const tuples = (await listedRows(all, signal))
    .map((row) => row[at] as Tuple)
    .filter((tuple) => tests.every((test) => test(tuple)));
  // Two of Iceberg's specs may give the same values.
  const rows = tuples
    .sort(compareTuples)
    .filter((tuple, index) => index === 0 || compareTuples(tuple, tuples[index - 1] ?? []) !== 0);
  return { fields, rows };
}

async function shownOfTable(
  opener: TableOpener,
  scope: NamingScope,
  shown: ShownTable,
  signal: AbortSignal,
): Promise<MetadataTable> {
  const { tableNamed, tableNames } = scopeOf(opener, scope);
  const table = await tableNamed?.(shown.table);
  if (table === undefined) throw noSuchTable(shown.table, tableNames);
  switch (shown.what) {
    case "columns":
      return inspection((await table.stateAt(undefined, signal)).fields, [
        ["col_name", STRING, ({ name }) => name],
      ]);
    case "partitions":
      return partitionsOf(table, shown, signal, scope.timeZone);
    case "property": {
      const all = await table.inspect("properties", signal);
      const absent = [shown.key, `Table ${shown.table.join(".")} does not have property: ${shown.key}`];
      return { ...all, rows: [(await listedRows(all, signal)).find(([key]) => key === shown.key) ?? absent] };
    }
    case "create-table": {
      if (!isTable(table)) throw invalid(`${table.location} is not a table.`, "DESCRIBE gives its columns.");
      const text = await createTableText(table, shown.table, scope.dialect, signal);
      return inspection([text], [["createtab_stmt", STRING, () => text]]);
    }
  }
}

function isTable(table: QueryTable): table is Table {
  return table.format !== "parquet";
}

/** A query for the rows, which are loaded into the session. */
export async function shownSql(
  opener: TableOpener,
  connected: NamingScope,
  { shown, state }: ShowStatement,
  session: Session,
): Promise<string> {
  const scope = scopeIn(connected, state);
  const views = [...(state.views?.values() ?? [])].map(({ name }) => name);
  if ("table" in shown && viewIn(state, shown.table) !== undefined)
    throw invalid(
      `${shown.table.join()} is a temporary view, and not a table.`,
      "SELECT * FROM it, with LIMIT 0, shows its columns.",
    );
  const found = await ("table" in shown
    ? shownOfTable(opener, scope, shown, session.signal)
    : shownNames(opener, scope, shown, views, session.signal));
  const fields = withSqlNames(found.fields);
  return `SELECT ${namedColumns(fields)} FROM ${await loadRows(session, fields, await listedRows(found, session.signal))}`;
}

export async function runShow(
  opener: TableOpener,
  scope: NamingScope,
  statement: ShowStatement,
  signal: AbortSignal,
  limit = Infinity,
): Promise<ResultSet & { truncated: boolean }> {
  await using session = await openSession(signal, scopeOf(opener, scopeIn(scope, statement.state)));
  const { columns, rows } = await readResult(
    await session.stream(await shownSql(opener, scope, statement, session)),
    statement.state.timeZone,
  );
  return { columns, rows: rows.slice(0, limit), truncated: rows.length > limit };
}
