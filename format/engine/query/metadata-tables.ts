// A query's view of a metadata table, with only the columns that it can need.
import { mapConcurrently } from "../../base/concurrency";
import { present } from "../../base/errors";
import { CHANGE_FIELDS, type PositionDeleteRows } from "../../model/deferred-rows";
import { ANY_ROW } from "../../model/predicate";
import { DELETED_POSITION } from "../../model/scan";
import type { Field } from "../../model/schema";
import type { MetadataTable } from "../../model/version";
import { namedColumns, positionalNames, withSqlNames } from "../../sql/duckdb/sql-text";
import { type TableUse, namedHiddenFields, neededFields } from "../../sql/duckdb/table-uses";
import { identifyPositions } from "../read/position-deletes";
import { readTableFiles } from "../read/unreadable";
import type { Session } from "../session/session";
import { loadPositions, loadRows } from "../session/values";
import { readChangelog } from "./changelog";
import { predicateOf } from "./pushdown";

async function positionDeleteRows(
  session: Session,
  deletes: PositionDeleteRows,
  fields: readonly Field[],
): Promise<string> {
  const files = await deletes.files(session.signal);
  const stored = files.filter(({ deletionVector }) => deletionVector === undefined);
  const context = { storage: deletes.storage, identify: identifyPositions };
  const names = positionalNames(fields.length);
  const listed = `SELECT ${names.join(", ")} FROM (${(await readTableFiles(session, context, stored, fields)).sql})`;
  const vectors = files.filter(({ deletionVector }) => deletionVector !== undefined);
  if (vectors.length === 0) return listed;

  const positions = await mapConcurrently(
    [...vectors.entries()],
    session.signal,
    async ([index, { deletionVector }]) => [index, await present(deletionVector, "a vector")()] as const,
  );
  // Only the columns that a vector has are loaded, since the type of `row` may be one that cannot be.
  const known = fields.filter(({ id }) => vectors[0]?.constants.has(id));
  const constants = await loadRows(
    session,
    [{ type: { kind: "int" } }, ...known],
    vectors.map((file, index) => [index, ...known.map(({ id }) => file.constants.get(id) ?? null)]),
  );
  const columns = fields.map((field) =>
    field.id === DELETED_POSITION.id
      ? "pos"
      : known.includes(field)
        ? `c${known.indexOf(field) + 1}`
        : "NULL",
  );
  return `${listed} UNION ALL SELECT ${columns.join(", ")} FROM ${await loadPositions(session, positions)} JOIN ${constants} ON c0 = file`;
}

/** `hidden` names the view's columns that `*` must leave out. */
export async function metadataTableView(
  session: Session,
  { fields: declared, hiddenFields = [], rows }: MetadataTable,
  use: TableUse,
  mentioned: ReadonlySet<string>,
): Promise<{ sql: string; hidden: string[] }> {
  const all = [...declared, ...hiddenFields];
  const named = withSqlNames(all);
  const visible = named.slice(0, declared.length);
  const hidden = namedHiddenFields(named.slice(declared.length), use, mentioned);
  const isWhole = !("kind" in rows) || (rows.kind === "changelog" && rows.carryOvers !== "keep");
  const fields = [
    ...(isWhole || use.needsEveryColumn ? visible : neededFields(visible, mentioned)),
    ...hidden,
  ];

  async function rowsSql(): Promise<string> {
    if (!("kind" in rows)) return `FROM ${await loadRows(session, fields, rows)}`;
    if (rows.kind === "position-deletes") return positionDeleteRows(session, rows, fields);
    if (rows.kind === "listed") {
      const wanted = fields.map((field) => present(all[named.indexOf(field)], "a column"));
      return `FROM ${await loadRows(session, fields, await rows.read(wanted, session.signal))}`;
    }
    // Whether a row is half of an update depends on a row that the conditions may leave out.
    const data = visible.slice(0, -Object.keys(CHANGE_FIELDS).length);
    const filter = rows.keyIds.length > 0 ? ANY_ROW : await predicateOf(session, data, use);
    return readChangelog(session, rows, fields, filter);
  }
  return {
    sql: `SELECT ${namedColumns(fields)} FROM (${await rowsSql()})`,
    hidden: hidden.map(({ name }) => name),
  };
}
