// From a name in a query to the table, view or file that it reads.
import { getOrCreate } from "../../base/collections";
import { invalid } from "../../base/errors";
import type { Table } from "../../model/table";
import type { MetadataTable, TableState } from "../../model/version";
import type { Scan } from "../../model/scan";
import {
  type ResolvedTable,
  type TableView,
  isFileName,
  noSuchTable,
  resolveTableName,
} from "../../sql/table-names";
import { sourceFile } from "../import/source-files";
import type { Session } from "../session/session";
import { type PreparedView, type QueryPreparer, prepareView, viewAsked } from "./temporary-views";

type QuerySource =
  | { readonly kind: "view"; readonly state: PreparedView }
  | { readonly kind: "rows"; readonly named: ResolvedTable; readonly state: Scan | TableState }
  | { readonly kind: "metadata"; readonly named: ResolvedTable; readonly state: MetadataTable }
  | { readonly kind: "file"; readonly state: Awaited<ReturnType<typeof sourceFile>> };

/** Finds what a name stands for. A translation asks before the query does, and a file must be read only once. */
export type SourceFinder = (asked: TableView) => Promise<QuerySource>;

async function findSource(
  session: Session,
  table: Table | undefined,
  asked: TableView,
  prepare: QueryPreparer,
): Promise<QuerySource> {
  const view = await viewAsked(session, asked);
  if (view !== undefined) return { kind: "view", state: await prepareView(session, view, prepare) };
  const { scope, signal } = session;
  const [first = "", second] = asked.table;
  const named = await resolveTableName(scope, table, asked);
  if (named === undefined) {
    if (second !== undefined || !isFileName(first) || asked.at || asked.changesFrom)
      throw noSuchTable(asked.table, scope.tableNames);
    return { kind: "file", state: await sourceFile(session, first, asked.options) };
  }
  if (asked.options !== undefined)
    throw invalid(`${first} is a table, and only a file takes options.`, "Leave out WITH (…).");
  // A change must read its target at the version that it is planned on.
  const source = named.source.location === table?.location ? table : named.source;
  const { inspection, at, changesFrom, changelog } = named;
  if (inspection !== undefined)
    return {
      kind: "metadata",
      named,
      state: await source.inspect(inspection, signal, { at, changelog, dialect: scope.dialect }),
    };
  return {
    kind: "rows",
    named,
    state: await (changesFrom === undefined
      ? source.stateAt(at, signal)
      : source.changes(changesFrom, at, signal)),
  };
}

/** `table` is what `t` means, when the session's scope names no tables. `prepare` is for a view's query. */
export function sourceFinder(
  session: Session,
  table: Table | undefined,
  prepare: QueryPreparer,
): SourceFinder {
  const found = new Map<string, Promise<QuerySource>>();
  return (asked) =>
    getOrCreate(found, JSON.stringify(asked), () => findSource(session, table, asked, prepare));
}
