// Changes to what a catalog lists. None of them writes or deletes a file.
import { mapConcurrently } from "../../base/concurrency";
import { countText, listText } from "../../base/display";
import { invalid, notFound } from "../../base/errors";
import type { CommitResult } from "../../common/commit/publish";
import { parseMetadata } from "../../iceberg/metadata/metadata";
import type { OperationOf } from "../../model/operation";
import type { CatalogChange } from "../../model/operation-traits";
import { NO_RESULT, type Plan, type Preview, unchangedPlan } from "../../model/plan";
import type { Work } from "../../model/work";
import { localStorage } from "../../storage/local/local";
import { absoluteLocation, normalizeLocation, parentLocation, remoteScheme } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import type { Identifier, Namespace, Catalog } from "../catalog";

export interface CatalogPlace {
  readonly warehouse: Catalog;
  /** What people call the catalog. */
  readonly catalog: string;
  /** A namespace, or a table's namespace and name. */
  readonly path: readonly string[];
  /** For a metadata file that is to be registered. */
  readonly storage: Storage;
}

export function identifierAt({ catalog, path }: Pick<CatalogPlace, "catalog" | "path">): Identifier {
  const name = path.at(-1);
  if (name !== undefined && path.length > 1) return { namespace: path.slice(0, -1), name };
  throw invalid(
    `${[catalog, ...path].join(".")} is not a table's name.`,
    `Write it as ${catalog}.namespace.table. "lakescope list ${catalog}" shows the namespaces.`,
  );
}

function nameOf({ catalog, path }: CatalogPlace, other = path): string {
  return [catalog, ...other].join(".");
}

/** `change` may find that it is stale, and then says why. */
function planOf(
  preview: Pick<Preview, "summary"> & Partial<Preview>,
  conflict: string,
  change: () => Promise<CommitResult | string>,
): Plan {
  return {
    preview: { details: [], warnings: [], changesTable: true, ...preview },
    expected: NO_RESULT,
    async apply({ signal }) {
      signal.throwIfAborted();
      const result = await change();
      if (typeof result === "string") return { kind: "stale", reason: result };
      if (result.kind === "unknown") return result;
      return result.kind === "conflict"
        ? { kind: "stale", reason: conflict }
        : { kind: "committed", summary: preview.summary, result: NO_RESULT };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

async function hasNamespace({ warehouse }: CatalogPlace, namespace: Namespace, work: Work): Promise<boolean> {
  const siblings = await warehouse.namespaces(namespace.slice(0, -1), work.signal);
  return siblings.some((sibling) => sibling.at(-1) === namespace.at(-1));
}

async function ensureFree(place: CatalogPlace, table: Identifier, work: Work): Promise<void> {
  if (!(await hasNamespace(place, table.namespace, work)))
    throw notFound(`There is no namespace ${nameOf(place, table.namespace)}.`, "Create it first.");
  if (await place.warehouse.hasTable(table))
    throw invalid(
      `${nameOf(place, [...table.namespace, table.name])} exists already.`,
      "Choose another name.",
    );
}

async function planNamespace(
  place: CatalogPlace,
  change: OperationOf<"create-namespace" | "drop-namespace">,
  work: Work,
): Promise<Plan> {
  const { warehouse, path } = place;
  const name = nameOf(place);
  if (path.length === 0)
    throw invalid(`${name} is a connection.`, `Name a namespace in it, such as ${name}.sales.`);
  const exists = await hasNamespace(place, path, work);
  if (change.kind === "create-namespace") {
    const taken = `The namespace ${name} exists already.`;
    if (exists && change.ifNotExists === true) return unchangedPlan(taken);
    if (exists) throw invalid(taken, "Choose another name, or add IF NOT EXISTS.");
    return planOf({ summary: `Create the namespace ${name}.` }, taken, () => warehouse.createNamespace(path));
  }
  const absent = `There is no namespace ${name}.`;
  if (!exists && change.ifExists === true) return unchangedPlan(absent);
  if (!exists) throw notFound(absent, "Check the name, or add IF EXISTS.");
  const inner = await warehouse.namespaces(path, work.signal);
  const held = [...inner.flatMap((each) => each.slice(-1)), ...(await warehouse.tables(path, work.signal))];
  if (held.length > 0)
    throw invalid(`${name} is not empty: it holds ${listText(held)}.`, "Drop those first.");
  return planOf({ summary: `Drop the empty namespace ${name}.` }, `${name} has changed.`, () =>
    warehouse.dropNamespace(path),
  );
}

/** The first table at or under `namespace` whose metadata lies in `folder`. What the catalog will not show is passed over. */
async function holderOf(
  warehouse: Catalog,
  folder: string,
  namespace: Namespace,
  work: Work,
): Promise<Namespace | undefined> {
  const { signal } = work;
  work.report({ message: "Checking that the catalog does not hold it already" });
  const names = await warehouse.tables(namespace, signal).catch(() => []);
  const held = await mapConcurrently(names, signal, async (name) => {
    const table = { namespace, name };
    const file = await (
      warehouse
        .pointer?.(table)
        .read()
        .then(({ current }) => current) ??
      warehouse
        .table(table)
        .load()
        .then(({ metadataFile }) => metadataFile)
    ).catch(() => undefined);
    return file !== undefined && localStorage.isSameFolder(parentLocation(normalizeLocation(file)), folder);
  });
  const name = names[held.indexOf(true)];
  if (name !== undefined) return [...namespace, name];
  for (const inner of await warehouse.namespaces(namespace, signal).catch(() => [])) {
    const holder = await holderOf(warehouse, folder, inner, work);
    if (holder !== undefined) return holder;
  }
  signal.throwIfAborted();
  return undefined;
}

async function planRegistration(
  place: CatalogPlace,
  change: OperationOf<"register-table">,
  work: Work,
): Promise<Plan> {
  const table = identifierAt(place);
  await ensureFree(place, table, work);
  const file = normalizeLocation(change.metadataFile);
  if (remoteScheme(file) === undefined && absoluteLocation(file) !== file)
    throw invalid(
      `${file} is not an absolute path.`,
      "Give the metadata file's whole path, or its s3:// URL.",
    );
  const holder = await holderOf(place.warehouse, parentLocation(file), [], work);
  if (holder !== undefined) {
    throw invalid(
      `${nameOf(place, holder)} has its metadata in that folder already, and a clean-up of either table would delete the other's files.`,
      "Rename that table, or drop it first.",
    );
  }
  const summary = `Register ${file} as ${nameOf(place)}.`;
  const warnings = [
    "Register only a table that no other catalog holds, and that nothing changes by its folder. Two owners would " +
      "each commit a history of their own, and a clean-up by one would delete the other's files.",
  ];
  const details: string[] = [];
  // A catalog that vends credentials gives none for a table that it does not hold yet.
  const bytes = await place.storage.read(file).catch((error: unknown) => {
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
  return planOf({ summary, details, warnings }, `Another writer has created ${nameOf(place)}.`, () =>
    place.warehouse.registerTable(table, recorded),
  );
}

/** As in Spark, the new name may have the catalog in front, or be only the table's own. */
export function renamedPath(
  { catalog, path }: Pick<CatalogPlace, "catalog" | "path">,
  to: readonly string[],
): readonly string[] {
  if (to.length === 1) return [...path.slice(0, -1), ...to];
  return to.length > 2 && to[0]?.toLowerCase() === catalog.toLowerCase() ? to.slice(1) : to;
}

async function planRenameOrDrop(
  place: CatalogPlace,
  change: OperationOf<"rename-table" | "drop-table">,
  work: Work,
): Promise<Plan> {
  const { warehouse } = place;
  const [table, name] = [identifierAt(place), nameOf(place)];
  if (!(await warehouse.hasTable(table))) {
    if (change.kind === "drop-table" && change.ifExists === true)
      return unchangedPlan(`There is no table ${name}.`);
    throw notFound(`There is no table ${name}.`, "Check the name.");
  }
  // A table whose metadata is lost must still be droppable.
  const load = (): Promise<{ metadataFile: string; root: string; metadata: { uuid?: string } } | undefined> =>
    warehouse
      .table(table)
      .load()
      .catch(() => undefined);
  const base = await load();

  if (change.kind === "rename-table") {
    const path = renamedPath(place, change.to);
    const [to, newName] = [identifierAt({ ...place, path }), nameOf(place, path)];
    await ensureFree(place, to, work);
    const preview = {
      summary: `Rename ${name} to ${newName}.`,
      details: base && [`Its files stay in ${base.root}.`],
      warnings: ["Jobs and queries that use the old name will fail."],
    };
    return planOf(
      { ...preview, details: preview.details ?? [] },
      `Another writer has created ${newName}.`,
      async () =>
        (await load())?.metadata.uuid === base?.metadata.uuid
          ? warehouse.renameTable(table, to)
          : `${name} is no longer the table that was previewed.`,
    );
  }
  const wayBack =
    base === undefined
      ? "Its metadata cannot be read, so it may not be possible to register it again."
      : `To bring it back, register ${base.metadataFile}.`;
  const warnings = [wayBack, "Lakescope deletes no file, but a catalog that manages its own storage may."];
  // The way back is a file, and holds only while that file is the newest.
  return planOf({ summary: `Drop ${name} from its catalog.`, warnings }, `${name} has changed.`, async () =>
    (await load())?.metadataFile === base?.metadataFile
      ? warehouse.dropTable(table)
      : `${name} has changed since the preview.`,
  );
}

export function planCatalogChange(place: CatalogPlace, change: CatalogChange, work: Work): Promise<Plan> {
  switch (change.kind) {
    case "create-namespace":
    case "drop-namespace":
      return planNamespace(place, change, work);
    case "register-table":
      return planRegistration(place, change, work);
    case "rename-table":
    case "drop-table":
      return planRenameOrDrop(place, change, work);
  }
}
