import { DELTA_MARKER, LOG_FOLDER } from "../common/table-folder";
import type { TableFormat } from "../common/table-format";
import { childrenAt, factsOf } from "../model/outline";
import type { Table } from "../model/table";
import { joinLocation } from "../storage/location";
import { plannedSource } from "./commit/definition";
import { refusalOf } from "./commit/refusals";
import { readCommits, resolveVersion, snapshotAt, versionOf } from "./log/history";
import { protocolText } from "./log/protocol";
import { type DeltaSource, loadSource } from "./log/source";
import { textOf } from "./log/values";
import { openedSources } from "./log/opened";
import { planChange } from "./operations/index";
import { physicalPath } from "./log/schema";
import { choicesOf } from "./operations/schema/choices";
import { changeFeed } from "./scan/changes";
import { stateOf } from "./scan/scan";
import { renderDocument } from "./views/documents";
import { inspect } from "./views/inspections";
import { outlineOf } from "./views/outline";
import { snapshotInZone } from "./log/replay";

const CHECKSUMS = {
  absent: undefined,
  matches: "Matches the log",
  differs: "Does not match the log, which may be damaged",
};

function tableOf(source: DeltaSource): Table {
  const { root, snapshot, listing } = source;
  const table: Table = {
    format: "delta",
    id: textOf(snapshot.metadata.native.id),
    location: root,
    root,
    storage: source.storage,
    revision: source.revision,
    description: source.checksum === "differs" ? "Delta, checksum mismatch" : "Delta",
    facts: factsOf({
      Location: root,
      Id: textOf(snapshot.metadata.native.id),
      Description: textOf(snapshot.metadata.native.description),
      "Current version": snapshot.version,
      Protocol: protocolText(snapshot.protocol),
      Checksum: CHECKSUMS[source.checksum],
    }),
    commitFolder: joinLocation(root, LOG_FOLDER),

    reopen: () => delta.open(source.storage, root, table),
    inTimeZone: (timeZone) => tableOf({ ...source, timeZone, snapshot: snapshotInZone(snapshot, timeZone) }),
    async versions({ offset, limit }, signal) {
      const versions = listing.commits.toReversed().slice(offset, offset + limit);
      const commits = await readCommits(source, versions, signal);
      return { items: commits.map((commit) => versionOf(source, commit)), total: listing.commits.length };
    },
    refs: () => [],
    history: async () => (await import("./history")).historyOf(source),
    stateAt: async (at, signal) =>
      stateOf(source, await snapshotAt(source, await resolveVersion(source, at, signal))),
    changes: (from, to, signal) => changeFeed(source, from, to, signal),
    inspect: (...args) => inspect(source, ...args),
    outline: (path, page, signal) => childrenAt(outlineOf(source, signal), path, page),
    document: (ref) => renderDocument(source.storage, ref),
    inventory: async (work) => (await import("./operations/cleanup/listing")).inventoryOf(source, work),
    healthMetrics: async (work) => (await import("./views/health-metrics")).healthMetricsOf(source, work),
    async pruningReport(at, work) {
      const chosen = await snapshotAt(source, await resolveVersion(source, at, work.signal));
      return (await import("./scan/pruning-report")).pruningReportOf(source, chosen, work);
    },
    async statistics(at, work) {
      const chosen = await snapshotAt(source, await resolveVersion(source, at, work.signal));
      return (await import("./scan/statistics")).tableStatistics(source, chosen, work);
    },
    proposedLayout: async (proposal) =>
      (await import("./operations/compaction/proposed-layout")).proposedLayoutOf(snapshot, proposal),
    features: async () => (await import("./scan/features")).featuresOf(snapshot),
    async definitionParts(view) {
      const { metadata } = openedSources.get(view)?.snapshot ?? snapshot;
      return (await import("./views/definition-parts")).definitionPartsOf(snapshot, metadata);
    },

    refusal: (kind) => refusalOf(source, kind),
    choices: () => choicesOf(snapshot.metadata),
    columnId: physicalPath,
    plan: (change, work) => planChange(source, table, change, work),
  };
  openedSources.set(table, source);
  return table;
}

export const delta: TableFormat = {
  ...DELTA_MARKER,
  isCurrentFile: () => Promise.resolve(true),

  async open(storage, location, previous) {
    const known = previous && openedSources.get(previous);
    const source = await loadSource(storage, location, known);
    return previous !== undefined && source === known ? previous : tableOf(source);
  },
  withDefinition: (storage, location, definition, before) =>
    tableOf(plannedSource(storage, location, definition, before && openedSources.get(before))),
  planCreate: async (...args) => (await import("./operations/create/copy")).planCreateOrCopy(...args),
  planCreateFilled: async (...args) =>
    (await import("./operations/create/create-filled")).planCreateFilled(...args),
  planRepair: async (...args) => (await import("./repair/plan")).planRepair(...args),
  fixesIn: async (...args) => (await import("./repair/plan")).fixesIn(...args),
  appliesFixes: false,
  repairedRules: {
    "delta-action-invalid": "error",
    "delta-file-missing": "error",
    "delta-dv-corrupt": "error",
    "delta-log-incomplete": "error",
    "delta-checkpoint-invalid": "error",
    "delta-hint-mismatch": "warning",
    "delta-column-mapping-invalid": "warning",
  },
};
