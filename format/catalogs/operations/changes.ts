// Changes to what a catalog lists. None of them writes or deletes a file.
import { isDeepStrictEqual } from "node:util";
import { mapConcurrently } from "../../base/concurrency";
import { countText, listText } from "../../base/display";
import { invalid, notFound } from "../../base/errors";
import { parseMetadata } from "../../iceberg/metadata/metadata";
import type { OperationOf } from "../../model/operation";
import type { CatalogChange } from "../../model/operation-traits";
import { type Plan, unchangedPlan } from "../../model/plan";
import type { Work } from "../../model/work";
import { localStorage } from "../../storage/local/local";
import { absoluteLocation, normalizeLocation, parentLocation, remoteScheme } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import type { Identifier, Namespace, Catalog } from "../catalog";
import { nameChange, planOf } from "./name-plan";

/** A namespace or a table, and the catalog that it is in. */
export interface CatalogPath {
  readonly catalog: Catalog;
  readonly catalogName: string;
  /** A namespace, or a table's namespace and name. */
  readonly path: readonly string[];
}

export function identifierAt({ catalogName, path }: Pick<CatalogPath, "catalogName" | "path">): Identifier {
  const name = path.at(-1);
  if (name !== undefined && path.length > 1) return { namespace: path.slice(0, -1), name };
  throw invalid(
    `${[catalogName, ...path].join(".")} is not a table's name.`,
    `Write it as ${catalogName}.namespace.table. "lakescope list ${catalogName}" shows the namespaces.`,
  );
}

function nameOf({ catalogName, path }: CatalogPath, other = path): string {
  return [catalogName, ...other].join(".");
}

async function hasNamespace({ catalog }: CatalogPath, namespace: Namespace, work: Work): Promise<boolean> {
  const siblings = await catalog.namespaces(namespace.slice(0, -1), work.signal);
  return siblings.some((sibling) => sibling.at(-1) === namespace.at(-1));
}

async function ensureFree(target: CatalogPath, table: Identifier, work: Work): Promise<void> {
  if (!(await hasNamespace(target, table.namespace, work)))
    throw notFound(`There is no namespace ${nameOf(target, table.namespace)}.`, "Create it first.");
  if (await target.catalog.hasTable(table))
    throw invalid(
      `${nameOf(target, [...table.namespace, table.name])} exists already.`,
      "Choose another name.",
    );
}

async function planNamespace(
  target: CatalogPath,
  change: OperationOf<"create-namespace" | "drop-namespace">,
  work: Work,
): Promise<Plan> {
  const { catalog, path } = target;
  const name = nameOf(target);
  if (path.length === 0)
    throw invalid(`${name} is a connection.`, `Name a namespace in it, such as ${name}.sales.`);
  const exists = await hasNamespace(target, path, work);
  if (change.kind === "create-namespace") {
    const taken = `The namespace ${name} exists already.`;
    if (exists && change.ifNotExists === true) return unchangedPlan(taken);
    if (exists) throw invalid(taken, "Choose another name, or add IF NOT EXISTS.");
    return planOf(
      { summary: `Create the namespace ${name}.`, comparisons: nameChange("namespace", undefined, name) },
      taken,
      () => catalog.createNamespace(path),
    );
  }
  const absent = `There is no namespace ${name}.`;
  if (!exists && change.ifExists === true) return unchangedPlan(absent);
  if (!exists) throw notFound(absent, "Check the name, or add IF EXISTS.");
  const inner = await catalog.namespaces(path, work.signal);
  const tables = await catalog.tables(path, work.signal);
  const held = [...inner.flatMap((each) => each.slice(-1)), ...tables.map((table) => table.name)];
  if (held.length > 0)
    throw invalid(`${name} is not empty: it holds ${listText(held)}.`, "Drop those first.");
  return planOf(
    { summary: `Drop the empty namespace ${name}.`, comparisons: nameChange("namespace", name, undefined) },
    `${name} has changed.`,
    () => catalog.dropNamespace(path),
  );
}

/** Undefined when the table cannot be loaded. `id` tells it from another table of the same name. */
async function stateOf(
  catalog: Catalog,
  table: Identifier,
): Promise<{ root: string; id?: string; metadataFile?: string } | undefined> {
  const loaded = await catalog.loadTable(table).catch(() => undefined);
  if (loaded?.format === "delta") return { root: loaded.location, id: loaded.location };
  const source = await loaded?.operations.load().catch(() => undefined);
  return source && { root: source.root, id: source.metadata.uuid, metadataFile: source.metadataFile };
}

/** The first table at or under `namespace` whose metadata lies in `folder`. What cannot be listed or loaded is skipped. */
async function tableInFolder(
  catalog: Catalog,
  folder: string,
  namespace: Namespace,
  work: Work,
): Promise<Namespace | undefined> {
  const { signal } = work;
  work.report({ message: "Checking that the catalog does not hold it already" });
  const tables = await catalog.tables(namespace, signal).catch(() => []);
  const held = await mapConcurrently(tables, signal, async ({ name }) => {
    const table = { namespace, name };
    const pointed = await catalog
      .pointer?.(table)
      .read()
      .catch(() => undefined);
    const file = pointed?.current ?? (await stateOf(catalog, table))?.metadataFile;
    return file !== undefined && localStorage.isSameFolder(parentLocation(normalizeLocation(file)), folder);
  });
  const name = tables[held.indexOf(true)]?.name;
  if (name !== undefined) return [...namespace, name];
  for (const inner of await catalog.namespaces(namespace, signal).catch(() => [])) {
    const holder = await tableInFolder(catalog, folder, inner, work);
    if (holder !== undefined) return holder;
  }
  signal.throwIfAborted();
  return undefined;
}

async function planRegistration(
  target: CatalogPath,
  storage: Storage,
  change: OperationOf<"register-table">,
  work: Work,
): Promise<Plan> {
  const table = identifierAt(target);
  await ensureFree(target, table, work);
  const file = normalizeLocation(change.metadataFile);
  if (remoteScheme(file) === undefined && absoluteLocation(file) !== file)
    throw invalid(
      `${file} is not an absolute path.`,
      "Give the metadata file's whole path, or its s3:// URL.",
    );
  const holder = await tableInFolder(target.catalog, parentLocation(file), [], work);
  if (holder !== undefined) {
    throw invalid(
      `${nameOf(target, holder)} has its metadata in that folder already, and a clean-up of either table would delete the other's files.`,
      "Rename that table, or drop it first.",
    );
  }
  const summary = `Register ${file} as ${nameOf(target)}.`;
  const warnings = [
    "Register only a table that no other catalog holds, and that nothing changes by its folder. Two owners would " +
      "each commit a history of their own, and a clean-up by one would delete the other's files.",
  ];
  const details: string[] = [];
  // A catalog that vends credentials gives none for a table that it does not hold yet.
  const bytes = await storage.read(file).catch((error: unknown) => {
    if (remoteScheme(file) === undefined) throw error;
    warnings.push("The file could not be read from here, so only the catalog will check it.");
  });
  if (bytes !== undefined) {
    const { formatVersion, location, snapshots } = parseMetadata(bytes, file);
    details.push(
      `An Iceberg v${formatVersion} table in ${location}, with ${countText(snapshots.size, "snapshot")}.`,
    );
  }
  const recorded = remoteScheme(file) === undefined ? file : change.metadataFile;
  return planOf(
    { summary, details, warnings, comparisons: nameChange("table", undefined, nameOf(target)) },
    `Another writer has created ${nameOf(target)}.`,
    () => target.catalog.registerTable(table, recorded),
  );
}

/** As in Spark, the new name may have the catalog in front, or be only the table's own. */
export function renamedPath(
  { catalogName, path }: Pick<CatalogPath, "catalogName" | "path">,
  to: readonly string[],
): readonly string[] {
  if (to.length === 1) return [...path.slice(0, -1), ...to];
  return to.length > 2 && to[0]?.toLowerCase() === catalogName.toLowerCase() ? to.slice(1) : to;
}

async function planRenameOrDrop(
  target: CatalogPath,
  change: OperationOf<"rename-table" | "drop-table">,
  work: Work,
): Promise<Plan> {
  const { catalog } = target;
  const [table, name] = [identifierAt(target), nameOf(target)];
  if (!(await catalog.hasTable(table))) {
    if (change.kind === "drop-table" && change.ifExists === true)
      return unchangedPlan(`There is no table ${name}.`);
    throw notFound(`There is no table ${name}.`, "Check the name.");
  }
  // A table whose metadata is lost must still be droppable, so `base` may be undefined.
  const base = await stateOf(catalog, table);

  if (change.kind === "rename-table") {
    const path = renamedPath(target, change.to);
    const [to, newName] = [identifierAt({ ...target, path }), nameOf(target, path)];
    await ensureFree(target, to, work);
    const preview = {
      summary: `Rename ${name} to ${newName}.`,
      details: base === undefined ? [] : [`Its files stay in ${base.root}.`],
      warnings: ["Jobs and queries that use the old name will fail."],
      comparisons: nameChange("table", name, newName),
    };
    return planOf(preview, `Another writer has created ${newName}.`, async () =>
      (await stateOf(catalog, table))?.id === base?.id
        ? catalog.renameTable(table, to)
        : `${name} is no longer the table that was previewed.`,
    );
  }
  const wayBack =
    base === undefined
      ? "Its metadata cannot be read, so it may not be possible to register it again."
      : `To bring it back, register ${base.metadataFile ?? base.root}.`;
  const warnings = [wayBack, "Lakescope deletes no file, but a catalog that manages its own storage may."];
  // The warning names a metadata file, which restores the table only while it is still the newest.
  return planOf(
    {
      summary: `Drop ${name} from its catalog.`,
      warnings,
      comparisons: nameChange("table", name, undefined),
    },
    `${name} has changed.`,
    async () =>
      isDeepStrictEqual(await stateOf(catalog, table), base)
        ? catalog.dropTable(table)
        : `${name} has changed since the preview.`,
  );
}

/** `storage` reads a metadata file that is to be registered. */
export function planCatalogChange(
  target: CatalogPath,
  storage: Storage,
  change: CatalogChange,
  work: Work,
): Promise<Plan> {
  switch (change.kind) {
    case "create-namespace":
    case "drop-namespace":
      return planNamespace(target, change, work);
    case "register-table":
      return planRegistration(target, storage, change, work);
    case "rename-table":
    case "drop-table":
      return planRenameOrDrop(target, change, work);
  }
}
