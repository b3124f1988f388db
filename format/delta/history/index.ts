import { sumOf } from "../../base/collections";
import { notFound } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import { type Json, isObject } from "../../base/json";
import type {
  CommitDetails,
  TableDefinition,
  History,
  HistoryCommit,
  CommitTotals,
} from "../../model/history";
import type { Work } from "../../model/work";
import { unlessDamaged } from "../../common/repair/repair";
import { type LogFile, type TableMetadata, actionsOf, bytesOf, hasFile } from "../log/actions";
import { type Commit, commitTimes, readCommits, resolveVersion, snapshotAt, versionOf } from "../log/history";
import { protocolText } from "../log/protocol";
import { type Snapshot, replay } from "../log/replay";
import type { DeltaSource } from "../log/source";
import { recordCount, textOf } from "../log/values";
import { alignedFields, differenceOf, widenedFor } from "./difference";
import { type FileSet, baseAt, earliestStart, commitChanges } from "./commit-changes";

function definitionOf({ metadata, protocol }: Snapshot, view: TableMetadata): TableDefinition {
  return {
    fields: alignedFields(metadata, view),
    settings: new Map([
      ["partitioning", metadata.partitionFields.map(({ name }) => name).join(", ") || "unpartitioned"],
      ["protocol", protocolText(protocol)],
    ]),
    properties: metadata.configuration,
  };
}

function onlyIn(own: Snapshot, other: Snapshot | undefined): FileSet {
  const files = [...own.files.values()].filter((file) => !hasFile(other?.files, file));
  return { version: own.version, metadata: own.metadata, files };
}

function factsOf({ info }: Commit): [string, string][] {
  const text = (value: Json | undefined): string => textOf(value) ?? "null";
  return Object.entries(info).flatMap(([name, value]): [string, string][] => {
    if (["operation", "timestamp", "inCommitTimestamp", "engineInfo", "userName"].includes(name)) return [];
    if (!isObject(value)) return [[name, text(value)]];
    const prefix = name.startsWith("operation") ? "" : `${name}.`;
    return Object.entries(value).map(([key, inner]) => [prefix + key, text(inner)]);
  });
}

function shapeOf({ fields }: TableMetadata): string {
  return JSON.stringify(fields, (key, value: unknown) =>
    key === "native" || key === "id" ? undefined : value,
  );
}

/** Which commits change the schema or the partitioning. Each `metaData` action is compared with the one before. */
async function definitionChanges(
  source: DeltaSource,
  commits: readonly Commit[],
  signal: AbortSignal,
): Promise<Map<number, CommitDetails["marks"]>> {
  const start = Math.max(0, earliestStart(source));
  const versions = commits
    .filter(({ version, actions }) => version > start && actionsOf(actions, "metaData").length > 0)
    .map(({ version }) => version);
  const marks = new Map<number, CommitDetails["marks"]>();
  if (versions.length === 0) return marks;
  try {
    const base = await baseAt(source, Math.min(...versions) - 1);
    const silent = { signal, report: () => undefined };
    for await (const { before, after } of commitChanges(source, base, Math.max(...versions), silent)) {
      const [previous, next] = [before.metadata, after.metadata];
      if (previous === next) continue;
      const aligned = alignedFields(previous, next);
      const sources = previous.partitionFields.map((field) => aligned[previous.fields.indexOf(field)]?.id);
      const isRepartitioned = sources.join() !== next.partitionFields.map(({ id }) => id).join();
      marks.set(after.version, [
        ...(shapeOf(previous) === shapeOf(next) ? [] : (["schema"] as const)),
        ...(isRepartitioned ? (["partitioning"] as const) : []),
      ]);
    }
  } catch (error) {
    // History must still be shown for a damaged table, so go on without these marks.
    unlessDamaged(error);
  }
  return marks;
}

async function totalsOf(source: DeltaSource, work: Work): Promise<CommitTotals[]> {
  const base = await baseAt(source, earliestStart(source));
  const sums = { rows: 0, uncounted: 0, files: 0, deleteFiles: 0, bytes: 0 };
  function count(files: readonly LogFile[], sign: number): void {
    const counts = files.map(recordCount);
    sums.rows +=
      sign * (sumOf(counts, (rows) => rows ?? 0) - sumOf(files, ({ vector }) => vector?.cardinality ?? 0));
    sums.uncounted += sign * counts.filter((rows) => rows === undefined).length;
    sums.files += sign * files.length;
    sums.deleteFiles += sign * files.filter(({ vector }) => vector !== undefined).length;
    sums.bytes += sign * bytesOf(files);
  }
  count([...(base?.files.values() ?? [])], 1);
  const totals: CommitTotals[] = [];
  for await (const { commit, before, after } of commitChanges(source, base, source.snapshot.version, work)) {
    count(before.files, -1);
    count(after.files, 1);
    const { rows, uncounted, ...rest } = sums;
    const { version, timestampMs } = commit;
    totals.push({ id: String(version), timestampMs, rows: uncounted > 0 ? undefined : rows, ...rest });
  }
  return totals;
}

export function historyOf(source: DeltaSource): History {
  return {
    async compare({ from, includesFrom = false, to }, columns, signal) {
      const first = (await resolveVersion(source, from, signal)) - (includesFrom ? 1 : 0);
      const last = await resolveVersion(source, to, signal);
      const start = await baseAt(source, first);
      const end = last === source.snapshot.version ? source.snapshot : await replay(source, last, start);
      const [older = end, newer = end] = first > last ? [end, start] : [start, end];
      const view =
        columns === "current" ? source.snapshot.metadata : widenedFor(newer.metadata, older.metadata);
      const ends = [
        start === undefined ? { version: first, metadata: end.metadata, files: [] } : onlyIn(start, end),
        onlyIn(end, start),
      ] as const;
      return {
        fields: view.fields,
        keyIds: [],
        fromId: start && String(first),
        toId: String(last),
        differ: (filter, differSignal) => differenceOf(source, ends, view, filter, differSignal),
        definitions: () => Promise.resolve([start && definitionOf(start, view), definitionOf(end, view)]),
      };
    },

    async ancestry(at, since, work) {
      const head = await snapshotAt(source, await resolveVersion(source, at, work.signal));
      const [asked, earliest] = [since === undefined ? -1 : Number(since), earliestStart(source)];
      const start = Math.max(asked, earliest);
      const base = start < head.version ? await baseAt(source, start) : head;
      const commits: HistoryCommit[] = [];
      for await (const { commit, before, after } of commitChanges(source, base, head.version, work)) {
        const actions = [...actionsOf(commit.actions, "add"), ...actionsOf(commit.actions, "remove")];
        commits.push({
          version: versionOf(source, commit),
          changesRows: actions.some(({ dataChange }) => dataChange !== false),
          differ: (filter, signal) => differenceOf(source, [before, after], head.metadata, filter, signal),
        });
      }
      return { fields: head.metadata.fields, keyIds: [], commits, isTruncated: asked < earliest };
    },

    transaction: (id) => Promise.resolve([id]),

    graph: () =>
      source.listing.commits
        .map((version) => ({
          id: String(version),
          parentId: version === 0 ? undefined : String(version - 1),
          isAncestor: true,
        }))
        .reverse(),

    async details(ids, signal) {
      const versions: number[] = [];
      for (const id of ids) versions.push(await resolveVersion(source, { kind: "version", id }, signal));
      const times = await commitTimes(source, signal);
      const gone = versions.find((version) => !times.has(version));
      if (gone !== undefined)
        throw notFound(
          `The commit of version ${gone} has been cleaned out of the log, so what it changed is no longer known.`,
          "Choose a later version. DESCRIBE HISTORY t lists those that remain.",
          inEditor("showHistory", "Choose a later version, from those in the history."),
        );
      const commits = await readCommits(source, versions, signal);
      const marks = await definitionChanges(source, commits, signal);
      const stringOf = (value?: Json): string | undefined => (typeof value === "string" ? value : undefined);
      return commits.map((commit) => ({
        ...versionOf(source, commit),
        parentId: commit.version === 0 ? undefined : String(commit.version - 1),
        marks: marks.get(commit.version) ?? [],
        engine: stringOf(commit.info.engineInfo) ?? stringOf(commit.info.clientVersion),
        user: stringOf(commit.info.userName),
        facts: factsOf(commit),
      }));
    },

    totals: (work) => totalsOf(source, work),
  };
}
