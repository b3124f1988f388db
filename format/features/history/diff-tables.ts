// How two different tables differ, of either format. Their columns are matched by name, and every row is read.
import { collect } from "../../base/collections";
import { listText } from "../../base/display";
import { invalid } from "../../base/errors";
import { canHold, definitionChanges } from "../../common/diff/definition";
import {
  type SaveRows,
  feedSql,
  filterOn,
  firstRows,
  headingOf,
  pairingWarnings,
} from "../../common/diff/rows";
import type { Diff } from "../../common/diff/types";
import {
  type Session,
  countPairs,
  findUniqueColumn,
  netRows,
  openSession,
  pairedRows,
  readLiveRows,
} from "../../engine";
import type { DiffOptions, TableDefinition } from "../../model/history";
import type { VersionSelector } from "../../model/operation";
import { ANY_ROW } from "../../model/predicate";
import type { ScanFile } from "../../model/scan";
import { type Field, byName, fieldByPath, isNested, mapChildren, typeText } from "../../model/schema";
import type { Table } from "../../model/table";
import type { TableState } from "../../model/version";
import type { Work } from "../../model/work";
import { cast, withSqlNames } from "../../sql/duckdb/sql-text";
import { isSearchable } from "../../common/diff/pairs";
import { chooseKey } from "./pairing";

export interface Side {
  /** What to call it. */
  readonly name: string;
  readonly table: Table;
  readonly at?: VersionSelector;
}

export type TablesDiff = Omit<Diff, "files">;

/** A column of both tables. It is compared as `common`, whose type holds the values of both. */
type SharedColumn = Readonly<Record<"first" | "second" | "common", Field>>;

/** `canHold` takes any two types of one kind for alike, which is right only within one table. */
function holds({ type: wide }: Field, { type: narrow }: Field): boolean {
  if (wide.kind === "decimal" && narrow.kind === "decimal")
    return wide.scale >= narrow.scale && wide.precision - wide.scale >= narrow.precision - narrow.scale;
  return wide.kind === narrow.kind
    ? typeText(wide) === typeText(narrow)
    : !isNested(wide) && canHold(wide, narrow);
}

function sharedColumns(first: readonly Field[], second: readonly Field[]): SharedColumn[] {
  return second.flatMap((field) => {
    const other = byName(first, field.name);
    if (other === undefined || byName(second, other.name) !== field) return [];
    const type = holds(field, other) ? field.type : holds(other, field) ? other.type : undefined;
    const common = type && (isNested(type) ? field : { ...field, type });
    return common === undefined ? [] : { first: other, second: field, common };
  });
}

/** Gives each field an id by its name, so that the same name has the same id in both tables. */
function definitionOf(
  { table, at }: Side,
  { fields }: TableState,
  ids: Map<string, number>,
): TableDefinition {
  function numbered(field: Field, above: readonly string[]): Field {
    const path = [...above, field.name.toLowerCase()];
    const id = ids.get(JSON.stringify(path)) ?? ids.size;
    ids.set(JSON.stringify(path), id);
    return { ...field, id, type: mapChildren(field.type, (child) => numbered(child, path)) };
  }
  const { partitioning, properties } = table.choices();
  // The table's settings are its current ones, which an earlier version may not have had.
  const layout = [
    "partitioning",
    partitioning.map(({ text }) => text).join(", ") || "unpartitioned",
  ] as const;
  return {
    fields: fields.map((field) => numbered(field, [])),
    settings: new Map([["format", table.format], ...(at === undefined ? [layout] : [])]),
    properties: at === undefined ? new Map(properties) : undefined,
  };
}

async function signedRows(
  session: Session,
  state: TableState,
  files: readonly ScanFile[],
  shared: readonly SharedColumn[],
  side: "first" | "second",
): Promise<string> {
  const { sql } = await readLiveRows(
    session,
    state,
    files,
    withSqlNames(shared.map((column) => column[side])),
  );
  const values = shared.map(({ [side]: own, common }, at) =>
    typeText(own.type) === typeText(common.type) ? `c${at}` : `${cast(`c${at}`, common.type)} AS c${at}`,
  );
  return `SELECT ${values.join(", ")}, ${side === "first" ? -1 : 1} AS sign, file, pos FROM (${sql})`;
}

export async function diffOfTables(
  first: Side,
  second: Side,
  { key, where, limit, save }: DiffOptions & { readonly save?: SaveRows },
  { signal, report, scope }: Work,
): Promise<TablesDiff> {
  const [before, after] = [
    await first.table.stateAt(first.at, signal),
    await second.table.stateAt(second.at, signal),
  ];
  const shared = sharedColumns(before.fields, after.fields);
  if (shared.length === 0) {
    throw invalid(
      `${first.name} and ${second.name} have no column of the same name and a comparable type.`,
      "Compare them with a query, such as SELECT … EXCEPT ALL SELECT ….",
    );
  }
  const fields = shared.map(({ common }) => common);
  const identifiers = second.table.choices().identifierFields ?? [];
  const ownKey = identifiers.flatMap((path) => fieldByPath(fields, path)?.field.id ?? []);
  const columns = { fields, keyIds: ownKey.length === identifiers.length ? ownKey : [] };
  const chosen = await chooseKey(second.table, columns, key, signal);

  report({ message: "Comparing rows" });
  await using session = await openSession(signal, scope);
  const { sql: condition } = await filterOn(session, second.table.storage, columns, where);
  const [oldFiles, newFiles] = [
    await collect(before.files(ANY_ROW, signal)),
    await collect(after.files(ANY_ROW, signal)),
  ];
  const [removed, added] = [
    await signedRows(session, before, oldFiles, shared, "first"),
    await signedRows(session, after, newFiles, shared, "second"),
  ];
  const sides = { removed: [removed], added: [added], none: `${added} WHERE false` };
  // Row ids mean nothing across tables, so only a unique column can stand in for a key.
  const searches = chosen.isAutomatic && isSearchable(oldFiles, newFiles);
  // Perhaps only one of an update's two rows matches, so the condition is applied after pairing.
  const [early, late] =
    chosen.keyIds.length > 0 || searches ? [undefined, condition] : [condition, undefined];
  const changed = await netRows(session, withSqlNames(fields), sides, early);
  const column = searches
    ? await findUniqueColumn(session, fields, changed, () => Promise.resolve([removed, added]))
    : undefined;
  const keyIds = column === undefined ? chosen.keyIds : [column.id];
  const table = session.uniqueName("pairs");
  await session.run(`CREATE TABLE ${table} AS ${pairedRows(session, fields, changed, keyIds, late)}`);
  const pairs = `FROM ${table}`;
  await save?.(session, feedSql(columns, pairs));
  const { hasSharedKeys, ...counts } = await countPairs(session, pairs);

  const heading = headingOf(columns, keyIds);
  const ids = new Map<string, number>();
  const skipped = [
    ...before.fields.filter((field) => !shared.some((column) => column.first === field)),
    ...after.fields.filter((field) => !shared.some((column) => column.second === field)),
  ].map(({ name }) => name);
  return {
    from: first.name,
    to: second.name,
    ...heading,
    pairedBy: column === undefined ? chosen.pairing.pairedBy : "unique-column",
    ...counts,
    rows: await firstRows(session, columns, pairs, limit),
    definition: definitionChanges(definitionOf(first, before, ids), definitionOf(second, after, ids)),
    warnings: [
      ...pairingWarnings(heading.key, hasSharedKeys),
      ...(skipped.length === 0
        ? []
        : [
            `The rows are compared without ${listText([...new Set(skipped)])}, which only one table has, or has in another type.`,
          ]),
    ],
  };
}
