import { unsupported } from "../base/errors";
import { ICEBERG_MARKER } from "../common/table-folder";
import type { TableFormat } from "../common/table-format";
import { childrenAt, factsOf, pageOf } from "../model/outline";
import type { Table } from "../model/table";
import { parentLocation } from "../storage/location";
import { plannedOperations, plannedSource } from "./commit/definition";
import type { TableOperations } from "./commit/table-operations";
import { currentMetadataFiles, fileOperations, folderOperations } from "./folder/table-operations";
import { ancestorsOf } from "./metadata/metadata";
import type { TableSource } from "./metadata/source";
import { newestFirst, resolveVersion, versionOf } from "./metadata/versions";
import { openedSources } from "./metadata/opened";
import { planChange, refusalOf } from "./operations/index";
import { choicesOf } from "./operations/schema/choices";
import { stateOf } from "./scan/scan";
import { renderDocument } from "./views/documents";
import { inspect } from "./views/inspections";
import { outlineOf } from "./views/outline";

function tableOf(location: string, operations: TableOperations, source: TableSource): Table {
  const { metadata } = source;
  const table: Table = {
    format: "iceberg",
    id: metadata.uuid,
    location,
    root: source.root,
    storage: source.storage,
    revision: source.revision,
    description: `Iceberg v${metadata.formatVersion}`,
    facts: factsOf({
      Location: metadata.location,
      UUID: metadata.uuid,
      "Metadata file": source.metadataFile,
      "Chosen as": source.provenance,
      "Current snapshot": metadata.currentSnapshot?.id,
    }),
    commitFolder: parentLocation(source.metadataFile),

    reopen: () => openWithOperations(operations, location, table),
    versions(page) {
      const ancestors = new Set(ancestorsOf(metadata, metadata.currentSnapshot));
      return Promise.resolve(
        pageOf(newestFirst(metadata), page, (snapshot) =>
          versionOf(metadata, snapshot, ancestors.has(snapshot)),
        ),
      );
    },
    refs: () =>
      [...metadata.refs].map(([name, { type, snapshotId }]) => ({
        name,
        type,
        versionId: String(snapshotId),
      })),
    history: async () => (await import("./history")).historyOf(source),
    stateAt: (at) =>
      Promise.resolve(at).then((selector) => stateOf(source, resolveVersion(metadata, selector))),
    changes: () =>
      Promise.reject(
        unsupported(
          "table_changes reads a Delta table's change data feed.",
          "An Iceberg table has t.changes, and CALL system.create_changelog_view('t').",
        ),
      ),
    inspect: (...args) => inspect(source, ...args),
    outline: (path, page, signal) => childrenAt(outlineOf(source, signal), path, page),
    document: (ref, signal) => renderDocument(source, ref, signal),
    inventory: async (work) => (await import("./operations/cleanup/listing")).inventoryOf(source, work),
    healthMetrics: async (work) => (await import("./views/health-metrics")).healthMetricsOf(source, work),
    pruningReport: async (at, work) =>
      (await import("./scan/pruning-report")).pruningReportOf(source, resolveVersion(metadata, at), work),
    statistics: async (at, work) =>
      (await import("./scan/statistics")).tableStatistics(source, resolveVersion(metadata, at), work),
    proposedLayout: async (proposal) =>
      (await import("./operations/compaction/proposed-layout")).proposedLayoutOf(metadata, proposal),
    features: async (work) => (await import("./scan/features")).featuresOf(source, work),
    definitionParts: async () => (await import("./views/definition-parts")).definitionPartsOf(metadata),

    refusal: (kind) => refusalOf(source, kind),
    choices: () => choicesOf(metadata),
    columnId: ({ field }) => String(field.id),
    plan: (change, work) => planChange({ operations, source }, table, change, work),
  };
  openedSources.set(table, source);
  return table;
}

/** `location` identifies the table to the user. Returns `previous` itself when the table has not changed. */
export async function openWithOperations(
  operations: TableOperations,
  location: string,
  previous?: Table,
): Promise<Table> {
  const known = previous && openedSources.get(previous);
  const source = await operations.load(known);
  return previous !== undefined && source === known ? previous : tableOf(location, operations, source);
}

export const iceberg: TableFormat = {
  ...ICEBERG_MARKER,
  isCurrentFile: async (storage, root, file) => (await currentMetadataFiles(storage, root)).includes(file),

  async open(storage, location, previous) {
    const isFile = (await storage.stat(location)) !== undefined;
    const operations = isFile ? fileOperations(storage, location) : folderOperations(storage, location);
    return openWithOperations(operations, location, previous);
  },
  withDefinition(storage, location, definition, before) {
    const source = plannedSource(storage, location, definition, before && openedSources.get(before));
    return tableOf(before?.location ?? location, plannedOperations(source), source);
  },
  planCreate: async (...args) => (await import("./operations/create/like")).planCreate(...args),
  planCreateFilled: async (...args) =>
    (await import("./operations/create/create-filled")).planCreateFilled(...args),
  planRepair: async (...args) => (await import("./repair/in-folder")).planRepair(...args),
  fixesIn: async (storage, _root, file) => (await import("./repair/metadata")).fixesIn(storage, file),
  appliesFixes: true,
  repairedRules: {
    "file-missing": "error",
    "manifest-unreadable": "error",
    "metadata-pointer-suspect": "warning",
  },
};
