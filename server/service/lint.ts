// Lints files, tables, folders and catalogs.
import { asTableError, invalid, notFound, problemOf } from "../../format/base/errors";
import type { CatalogTable } from "../../format/catalogs/catalog";
import { identifierAt } from "../../format/catalogs/operations/changes";
import { decodeText } from "../../format/codec/text";
import { type Depth, notCheckedFinding } from "../../format/common/lint/table-rule";
import { LINTERS, checkCatalogTable } from "../../format/features/lint/linters";
import { fileStatusOf, formatOfText, owningTable } from "../../format/features/lint/table-files";
import type { TableSource } from "../../format/iceberg/metadata/source";
import { jsonInvalid } from "../../format/iceberg/rules/structure/json-invalid";
import { openWithOperations } from "../../format/iceberg/table";
import type { Table } from "../../format/model/table";
import type { FormatName } from "../../format/model/version";
import type { Work } from "../../format/model/work";
import { fileName, normalizeLocation, parentLocation, remoteScheme } from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import { FORMATS, locateTable } from "../../format/tables/formats";
import type { Connection, Connections } from "../connections/connections";
import { contentsOf, innerPath } from "../connections/listing";
import { ownerFinder } from "../connections/owners";
import { type Route, folderRoute, routeIn, routeThrough, routeTo } from "../connections/routes";
import { type FileFinding, type TableFindings, addressOf } from "../protocol";
import { findTables } from "../../format/tables/discovery";
import { pointedFile, statusOf } from "./file-status";
import { locateFindings, rangeFinder } from "./findings";

const BINARY_FILE = /^(PAR1|Obj.|PFA1|ORC)/s;

/** A table, or a file by itself. */
export interface LintResult {
  readonly location: string;
  readonly kind: "table" | "file";
  /** Where it is in a catalog. Two entries may share one location. */
  readonly address?: string;
  readonly findings: readonly FileFinding[];
}

async function lintTable(
  storage: Storage,
  format: FormatName,
  root: string,
  depth: Depth,
  work: Work,
): Promise<LintResult> {
  const found = await LINTERS[format].checkTable(storage, root, depth, work);
  return { location: root, kind: "table", findings: await locateFindings(storage, LINTERS[format], found) };
}

/** A damaged metadata file is a finding, and must not stop the check of a catalog's other tables. */
async function lintUnloadable(entry: NonNullable<Route["entry"]>, error: unknown): Promise<TableFindings> {
  const pointer = entry.catalog.pointer?.(identifierAt(entry));
  if (pointer === undefined || asTableError(error).code !== "corrupt") throw error;
  const file = normalizeLocation((await pointer.read()).current);
  const findings = (await lintFile(pointer.storage, file, true)) ?? [];
  if (!findings.some(({ severity }) => severity === "error")) throw error;
  return { root: parentLocation(parentLocation(file)), format: "iceberg", findings };
}

/** Whether the folder's newest metadata file is not the catalog's, so that a check of the folder would miss a fault. */
async function hasLeftover(route: Route): Promise<boolean> {
  const current = await pointedFile(route).catch(() => undefined);
  if (current === undefined || (await route.storage.stat(current)) === undefined) return false;
  return (await fileStatusOf(route.storage, current)) === "earlier";
}

export async function lintRoute(route: Route, depth: Depth, work: Work): Promise<TableFindings> {
  const { entry } = route;
  const address = remoteScheme(route.address) === undefined ? undefined : route.address;
  // A folder is checked even if its catalog cannot load it, since the findings say why.
  let table: CatalogTable | undefined;
  let source: TableSource | undefined;
  try {
    table = await entry?.catalog.loadTable(identifierAt(entry));
    source = table?.format === "iceberg" ? await table.operations.load() : undefined;
  } catch (error) {
    if (entry !== undefined && (address !== undefined || (await hasLeftover(route))))
      return { address, ...(await lintUnloadable(entry, error)) };
  }
  if (table?.format !== "iceberg" || source === undefined) {
    const { storage, location } = table?.format === "delta" ? table : route;
    const { format, root } = await locateTable(storage, location);
    const { findings } = await lintTable(storage, format.name, root, depth, work);
    return { root, address, format: format.name, findings };
  }
  const { operations } = table;
  // Fail if the store cannot be read at all, so that the table is not reported as clean.
  if (remoteScheme(source.root) !== undefined) await source.storage.stat(source.metadataFile);
  const open = (): Promise<Table> => openWithOperations(operations, route.location);
  const found = await checkCatalogTable(source, open, depth, work);
  const findings = await locateFindings(source.storage, LINTERS.iceberg, found);
  return { root: source.root, address, format: "iceberg", findings };
}

async function lintEntry(route: Route, depth: Depth, work: Work): Promise<LintResult> {
  const { root, findings } = await lintRoute(route, depth, work);
  const address = route.entry && addressOf([route.entry.catalogName, ...route.entry.path]);
  return { location: root, kind: "table", address, findings };
}

/** Goes through the table's catalog if it has one, since the folder's newest file may be of a commit that failed. */
async function lintOwnedOrNot(
  storage: Storage,
  format: FormatName,
  root: string,
  depth: Depth,
  work: Work,
  ownerOf?: ReturnType<typeof ownerFinder>,
): Promise<LintResult> {
  const owner = format === "iceberg" ? await ownerOf?.(root) : undefined;
  return owner !== undefined && "connection" in owner
    ? lintEntry(await routeThrough(owner), depth, work)
    : lintTable(storage, format, root, depth, work);
}

/** A table and a namespace may share a name, so this follows the catalog's listing and does not resolve names again. */
async function* lintNamespace(
  connection: Connection,
  path: readonly string[],
  depth: Depth,
  work: Work,
): AsyncGenerator<LintResult> {
  const { namespaces, tables } = await contentsOf(connection, path, work.signal);
  for (const { location } of tables)
    yield await lintEntry(await routeIn(connection, innerPath(location)), depth, work);
  for (const { location } of namespaces) yield* lintNamespace(connection, innerPath(location), depth, work);
}

/** Every table at or under a name in a catalog. */
async function* lintEntries(route: Route, depth: Depth, work: Work): AsyncGenerator<LintResult> {
  const { entry, connection } = route;
  if (entry === undefined || connection === undefined) return;
  const { catalog, path } = entry;
  if (path.length > 1 && (await catalog.hasTable(identifierAt(entry))))
    yield await lintEntry(route, depth, work);
  else yield* lintNamespace(connection, path, depth, work);
}

/** Undefined for a file that was not asked for by name, and turns out to be no metadata. */
async function lintFile(
  storage: Storage,
  path: string,
  isNamed: boolean,
): Promise<FileFinding[] | undefined> {
  const bytes = await storage.read(path);
  if (isNamed && BINARY_FILE.test(bytes.toString("latin1", 0, 4))) {
    throw invalid(
      `${path} is not a JSON file, and can be checked only as part of its table.`,
      "Give the table's folder.",
    );
  }
  let text: string;
  try {
    text = decodeText(bytes);
  } catch (error) {
    const message = `The file cannot be decoded (${problemOf(error, path)}), so no engine can load it. Restore it from a backup.`;
    const range = { line: 1, column: 1, endLine: 1, endColumn: 1 };
    return [{ rule: jsonInvalid.code, severity: "error", path, ...range, message }];
  }
  const owner = owningTable(path);
  const byName = FORMATS.find((each) => each.isCommitFile(fileName(path)))?.name ?? "iceberg";
  const format = owner?.format ?? formatOfText(text) ?? (isNamed ? byName : undefined);
  if (format === undefined) return undefined;
  const rangeOf = rangeFinder(LINTERS[format], text);
  // No engine loads Iceberg metadata from outside a table, so how it was saved does not matter.
  const isLoose = format === "iceberg" && owner === undefined;
  return LINTERS[format]
    .lintText(text, fileName(path), isLoose ? undefined : bytes)
    .map(({ rule, severity, span, message }) => ({ rule, severity, path, ...rangeOf(span), message }));
}

/** A file is checked by itself, unless a deep check finds it to be a table's current version. */
async function lintNamedFile(
  storage: Storage,
  path: string,
  depth: Depth,
  work: Work,
  connections?: Connections,
): Promise<LintResult> {
  const owner = owningTable(path);
  if (depth === "rows" && owner !== undefined && (await statusOf(storage, path, connections)) === "current")
    return lintOwnedOrNot(
      storage,
      owner.format,
      owner.root,
      depth,
      work,
      connections && ownerFinder(connections),
    );
  const findings = (await lintFile(storage, path, true)) ?? [];
  if (depth === "rows") {
    const cause = invalid("The file is not a table's current version.", "Give the table's folder.");
    const skipped = notCheckedFinding({ file: path, span: { start: 0, end: 0 } }, "Its data", cause);
    findings.push(...(await locateFindings(storage, LINTERS.iceberg, [skipped])));
  }
  return { location: path, kind: "file", findings };
}

/** Each table's current version, and the metadata files that belong to no table. */
async function* lintFolder(
  storage: Storage,
  given: string,
  depth: Depth,
  work: Work,
  connections?: Connections,
): AsyncGenerator<LintResult> {
  // `given` may be a table's metadata or _delta_log folder, which stands for the table.
  const own = await locateTable(storage, given).catch(() => undefined);
  const { tables, files } =
    own === undefined
      ? await findTables(storage, [given], work.signal, (name) => /metadata\.json(\.gz)?$/.test(name))
      : { tables: [{ location: own.root, format: own.format }], files: [] };
  const ownerOf = connections && remoteScheme(given) === undefined ? ownerFinder(connections) : undefined;
  for (const { location, format } of tables.toSorted((a, b) => a.location.localeCompare(b.location))) {
    yield await lintOwnedOrNot(storage, format.name, location, depth, work, ownerOf);
  }
  for (const location of files.toSorted()) {
    work.signal.throwIfAborted();
    const findings = await lintFile(storage, location, false);
    if (findings !== undefined) yield { location, kind: "file", findings };
  }
}

export async function lintPaths(
  local: Storage,
  paths: readonly string[],
  depth: Depth,
  work: Work,
  connections?: Connections,
): Promise<LintResult[]> {
  const all = new Map<string, LintResult>();
  for (const given of paths) {
    const route = connections === undefined ? folderRoute(local, given) : await routeTo(connections, given);
    const { storage, location, entry } = route;
    const isFile = entry === undefined && (await storage.stat(location)) !== undefined;
    const inside = entry
      ? lintEntries(route, depth, work)
      : lintFolder(storage, location, depth, work, connections);
    let isEmpty = true;
    for await (const checked of isFile
      ? [
          await lintNamedFile(
            storage,
            location,
            depth,
            work,
            remoteScheme(location) === undefined ? connections : undefined,
          ),
        ]
      : inside) {
      all.set(checked.address ?? checked.location, checked);
      isEmpty = false;
    }
    // A mistyped path must not be reported as a clean table.
    if (isEmpty)
      throw notFound(
        `There is no table or metadata file at ${given}.`,
        "Give a metadata file, or a folder that holds tables.",
      );
  }
  return [...all.values()];
}
