// From a name in a statement to the table, version or inspection that it stands for.
import { listText } from "../base/display";
import { TableError, invalid, notFound } from "../base/errors";
import { nearest } from "../base/spelling";
import type { VersionSelector } from "../model/operation";
import type { ChangelogOptions } from "../model/version";
import type { QueryTable, Scope } from "../model/work";
import type { FileOptions } from "./file-options";
import { deltaPathName, isPathFormat, tablePathOf } from "./table-paths";
import { inBackticks } from "./tokens";

/** What statements call the table that they run on. */
export const TABLE_NAME = "t";

/** One version of a table, or with `changesFrom`, the changes up to that version. */
export interface TableView {
  /** The table's name, part by part. */
  readonly table: readonly string[];
  readonly at?: VersionSelector;
  readonly changesFrom?: VersionSelector;
  /** For `t.changes`. */
  readonly changelog?: ChangelogOptions;
  /** For a file in a table's place. */
  readonly options?: FileOptions;
}

export interface ResolvedTable extends TableView {
  readonly source: QueryTable;
  /** Such as `snapshots`. */
  readonly inspection?: string;
}

export function isDefaultTableName(path: readonly string[]): boolean {
  return path.join(".").toLowerCase() === TABLE_NAME;
}

export function isFileName(name: string): boolean {
  return /\.\w+$/.test(name);
}

export function noSuchTable(path: readonly string[], names: readonly string[] = []): TableError {
  const message = `There is no table named ${path.join(".")}.`;
  const others = names.filter((name) => name !== TABLE_NAME);
  const lowered = others.map((name) => name.toLowerCase());
  // The last part may be an inspection table, and the first a namespace.
  const guess = [path, path.slice(0, -1), path.slice(-1)]
    .map((parts) => parts.join(".").toLowerCase())
    .map((name) => (name.length < 3 ? undefined : lowered.includes(name) ? name : nearest(name, lowered)))
    .find((name) => name !== undefined);
  if (guess !== undefined)
    return notFound(message, `Did you mean ${others[lowered.indexOf(guess)] ?? guess}?`);
  const [first = "", second] = path;
  if (second !== undefined && isPathFormat(first))
    return notFound(message, `A path has a slash in it: write ${first}.${inBackticks(`./${second}`)}.`);
  if (others.length > 0) return notFound(message, `The tables are ${listText(names)}.`);
  return notFound(
    message,
    `Statements call the table ${TABLE_NAME}. Name another as delta.\`path\`, iceberg.\`path\` or connection.namespace.table.`,
  );
}

/** Delta reads `path@v3` as a version of the table at `path`, and `path@yyyyMMddHHmmssSSS` as a time. */
function versionInPath({ table, at, changesFrom }: TableView): TableView | undefined {
  const given = tablePathOf(table);
  if (given?.format !== "delta" || at !== undefined || changesFrom !== undefined) return undefined;
  const [, path, id, time = ""] = /^(.+)@(?:[vV](\d+)|(\d{17}))$/s.exec(given.path) ?? [];
  if (path === undefined) return undefined;
  const timestamp = time.replace(/(....)(..)(..)(..)(..)(..)(...)/, "$1-$2-$3 $4:$5:$6.$7");
  return {
    table: deltaPathName(path),
    at: id === undefined ? { kind: "timestamp", timestamp } : { kind: "version", id },
  };
}

/** `own` is what `t` means when the scope names no tables. Undefined when no table is meant. */
export async function resolveTableName(
  scope: Scope,
  own: QueryTable | undefined,
  view: TableView,
): Promise<ResolvedTable | undefined> {
  const tableNamed = async (path: readonly string[]): Promise<QueryTable | undefined> =>
    (await scope.tableNamed?.(path)) ??
    (isDefaultTableName(path) && !scope.tableNames?.length ? own : undefined);
  const earlier = versionInPath(view);
  const whole = await tableNamed(view.table).catch((error: unknown) => {
    // A folder may really have such a name.
    if (earlier !== undefined && error instanceof TableError && error.code === "not-found") return undefined;
    throw error;
  });
  if (whole !== undefined && view.changelog !== undefined)
    throw invalid(`${view.table.join(".")} is a table, and not a changelog.`, "Leave out WITH (…).");
  if (whole !== undefined) return { ...view, source: whole, at: view.at ?? scope.defaultVersion?.(whole) };
  if (earlier !== undefined) return resolveTableName(scope, own, earlier);

  const [table, last = ""] = [view.table.slice(0, -1), view.table.at(-1)];
  const ref = /^(?:branch|tag)_(.+)$/is.exec(last)?.[1];
  const isVersioned = (view.at !== undefined && ref !== undefined) || view.changesFrom !== undefined;
  const source = table.length === 0 || isVersioned ? undefined : await tableNamed(table);
  if (source === undefined && last === "columns" && table.length > 1) {
    // This is DESCRIBE of a metadata table.
    const inner = await resolveTableName(scope, own, { table });
    return inner?.inspection === undefined
      ? undefined
      : { ...inner, inspection: `${inner.inspection}.columns` };
  }
  if (source === undefined) return undefined;
  return ref === undefined
    ? { ...view, table, source, inspection: last.toLowerCase() }
    : { table, source, at: { kind: "ref", name: ref } };
}
