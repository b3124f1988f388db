// Merges position delete files (v2) or turns them into deletion vectors (v3), and drops dangling ones.
import { groupBy, binPack, sumOf } from "../../../base/collections";
import { bytesText, countText } from "../../../base/display";
import { present } from "../../../base/errors";
import type { NewFiles } from "../../../common/commit/new-files";
import { memoized } from "../../../common/memoized";
import { type Session, type TouchedFile, deletedPositionQueries, filePredicate } from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import { type Plan, withPreview } from "../../../model/plan";
import type { ResultSet } from "../../../model/result";
import { ensureReadable } from "../../../model/scan";
import type { Work } from "../../../model/work";
import { fileName } from "../../../storage/location";
import { type CommitBase, type Edit, procedureResult } from "../../commit/plans";
import { type ContentFile, type ManifestEntry, fileKey, isDeletionVector } from "../../manifests/model";
import { allDeletes } from "../../scan/delete-index";
import {
  type LiveFiles,
  ensureKnownSpec,
  ensureListedOnce,
  ensureNotMisplaced,
  readLiveFiles,
} from "../../scan/live-files";
import { prunerFor } from "../../scan/pruning";
import { scanFileMaker, stateOf } from "../../scan/scan";
import { writeDeleteFiles } from "../rows/write-deletes";
import { type FileGroup, bytesOf, groupsBySize, scheduled, totalBytes } from "./groups";
import { deleteRewriteLayout } from "./layout-preview";
import { findMisspelt, misspellingWarnings } from "./misspelt-deletes";
import { type RewriteOptions, deleteRewriteOptions } from "./options";
import { type Rewrite, entriesOf, planRewrite } from "./rewrite-commits";

const usesVectors = ({ source }: LiveFiles): boolean => source.metadata.formatVersion >= 3;

const isPerFile = ({ source }: LiveFiles): boolean =>
  source.metadata.properties.get("write.delete.granularity")?.toLowerCase() !== "partition";

function positionDeletesOf({ index }: LiveFiles, data: ManifestEntry): ManifestEntry[] {
  return allDeletes({ ...index.deletesFor(data), equalities: [] });
}

const targetsByFileKey = memoized((live: LiveFiles) => {
  const pairs = live.data.flatMap((data) =>
    [...positionDeletesOf(live, data), ...live.index.misplacedFor(data)].map(({ file }) => ({ file, data })),
  );
  return groupBy(pairs, ({ file }) => fileKey(file));
});

/** The live data files that any of these deletes apply to, or name from another partition. */
function targetsOf(live: LiveFiles, deletes: readonly ManifestEntry[]): ManifestEntry[] {
  const pairs = deletes.flatMap(({ file }) => targetsByFileKey(live).get(fileKey(file)) ?? []);
  return [...new Set(pairs.map(({ data }) => data))];
}

function isDangling(live: LiveFiles, deletes: ManifestEntry): boolean {
  return targetsOf(live, [deletes]).length === 0;
}

function chooseGroups(
  live: LiveFiles,
  selected: readonly ManifestEntry[],
  options: RewriteOptions,
): FileGroup[] {
  const needed = selected.filter((entry) => !isDeletionVector(entry.file) && !isDangling(live, entry));
  /** Whether the only delete file of one data file would just be written again. */
  const isAlreadyMerged = (entry: ManifestEntry): boolean =>
    isPerFile(live) &&
    !options.rewriteAll &&
    live.index.targetOf(entry) !== undefined &&
    targetsOf(live, [entry]).every((data) => positionDeletesOf(live, data).length === 1);

  // A data file may have only one vector, so a partition's deletes cannot be shared among groups.
  const groups = usesVectors(live)
    ? groupsBySize(needed, { ...options, maxGroupBytes: Infinity }, () => true)
    : groupsBySize(needed, options, () => false).map((group) => ({
        ...group,
        entries: group.entries.filter((entry) => !isAlreadyMerged(entry)),
      }));
  const dangling = { entries: selected.filter((entry) => isDangling(live, entry)), changesSpec: false };
  return scheduled([dangling, ...groups], options);
}

function ensureMergeable(live: LiveFiles, inputs: readonly ManifestEntry[]): void {
  for (const entry of inputs) {
    const { file } = entry;
    ensureKnownSpec(live.source, file.specId, file.path);
    if (!isDeletionVector(file) && !isDangling(live, entry))
      ensureReadable({ location: file.path, format: file.format });
  }
  for (const data of targetsOf(live, inputs)) ensureNotMisplaced(live, data);
}

async function rewriteGroup(
  session: Session,
  live: LiveFiles,
  { entries }: FileGroup,
  options: RewriteOptions,
  files: NewFiles,
): Promise<ContentFile[]> {
  ensureMergeable(live, entries);
  const { source } = live;
  const targets = targetsOf(live, entries);
  const scan = stateOf(source);
  const locations = new Set(entries.map(({ file }) => source.resolve(file.path)));
  // A vector hides every other position delete of its file, so it must also hold those outside the group.
  const scanned = targets.map(scanFileMaker(source, live.index)).map((file) => ({
    ...file,
    positionDeletes: file.positionDeletes.filter(
      ({ location }) => usesVectors(live) || locations.has(location),
    ),
  }));
  const queries = await deletedPositionQueries(session, scan, scanned);
  if (queries.length === 0) return [];
  const table = session.uniqueName("positions");
  await session.run(
    `CREATE TABLE ${table} AS SELECT DISTINCT file, pos FROM (${queries.join(" UNION ALL ")}) ORDER BY file, pos`,
  );
  const counts = await session.rows(`SELECT file, count(*) FROM ${table} GROUP BY file ORDER BY file`);
  const touched = counts.map(([index, count]): TouchedFile => {
    const file = present(scanned[Number(index)], "a data file");
    const [removedCount, bare] = [Number(count), { ...file, positionDeletes: [], deletionVector: undefined }];
    return {
      file: bare,
      index: Number(index),
      removedCount,
      keptCount: (file.recordCount ?? removedCount) - removedCount,
    };
  });

  const byPath = new Map(targets.map((entry) => [entry.file.path, entry]));
  const entryOf = ({ recordedPath }: { recordedPath: string }): ManifestEntry =>
    present(byPath.get(recordedPath), recordedPath);
  const branch = { name: undefined, live, scan, entryOf };
  const deleteCount = sumOf(entries, ({ file }) => file.recordCount);
  const rowBytes = bytesOf(entries) / Math.max(1, deleteCount);
  const quiet = { signal: session.signal, report: () => undefined };
  const added: ContentFile[] = [];
  for (const dataFiles of binPack(
    touched,
    options.targetBytes,
    ({ removedCount }) => removedCount * rowBytes,
  )) {
    const positionsSql = `SELECT file, pos FROM ${table} WHERE file BETWEEN ${dataFiles[0]?.index ?? 0} AND ${dataFiles.at(-1)?.index ?? 0}`;
    for (const file of (await writeDeleteFiles({ session, branch, dataFiles, positionsSql }, files, quiet))
      .added)
      added.push(file);
  }
  if (sumOf(added, ({ recordCount }) => recordCount) !== sumOf(touched, ({ removedCount }) => removedCount))
    throw new Error("the rewritten deletes do not add up");
  return added;
}

/** Compares the planned and current files, so it also sees a rollback that revives a dangling delete's target. */
function conflictOf(
  live: LiveFiles,
  current: LiveFiles,
  inputs: readonly ManifestEntry[],
): string | undefined {
  const numbers = new Map(current.deletes.map(({ file, sequenceNumber }) => [fileKey(file), sequenceNumber]));
  const gone = inputs.find(({ file, sequenceNumber }) => numbers.get(fileKey(file)) !== sequenceNumber);
  if (gone !== undefined) return `Another commit removed ${fileName(gone.file.path)}.`;

  // Delete files add up, so later ones do no harm. A vector must be its file's only position delete.
  const deletesOf = (state: LiveFiles): Map<string, string> =>
    new Map(
      targetsOf(state, inputs).map((data) => {
        const keys = usesVectors(live) ? positionDeletesOf(state, data).map(({ file }) => fileKey(file)) : [];
        return [data.file.path, keys.sort().join()];
      }),
    );
  const [before, after] = [deletesOf(live), deletesOf(current)];
  const changed = [...before.keys(), ...after.keys()].find((path) => before.get(path) !== after.get(path));
  return changed && `Another commit changed ${fileName(changed)} or its deletes.`;
}

function resultOf(removed: readonly ContentFile[], added: readonly ContentFile[] | undefined): ResultSet {
  return procedureResult({
    rewritten_delete_files_count: removed.length,
    added_delete_files_count: added?.length ?? null,
    rewritten_bytes_count: totalBytes(removed),
    added_bytes_count: added === undefined ? null : totalBytes(added),
  });
}

function describe(
  live: LiveFiles,
  inputs: readonly ManifestEntry[],
  options: RewriteOptions,
): Omit<Edit, "updates"> {
  if (inputs.length === 0) {
    const details = [
      `A partition's position deletes are merged when it has ${Math.max(2, options.minInputFiles)} files of them under ${bytesText(options.minBytes)}. To rewrite more, set the option min-input-files or rewrite-all.`,
      "Each data file keeps a delete file of its own, unless write.delete.granularity is partition.",
    ];
    return {
      summary: "There are no position deletes to rewrite.",
      details: usesVectors(live) ? [] : details,
      result: resultOf([], []),
    };
  }
  const dangling = inputs.filter((entry) => isDangling(live, entry)).length;
  const merged = countText(inputs.length - dangling, "delete file");
  const details = [
    dangling < inputs.length &&
      (usesVectors(live) ? `Turns ${merged} into deletion vectors.` : `Merges ${merged}.`),
    dangling > 0 && `Drops ${countText(dangling, "dangling delete file")}, which no data file needs.`,
    "The rows do not change, and no data file is rewritten.",
  ];
  return {
    summary: `Rewrite ${inputs.length} of ${countText(live.deletes.length, "delete file")} (${bytesText(bytesOf(inputs))}).`,
    details: details.filter((detail) => detail !== false),
    result: resultOf(
      inputs.map(({ file }) => file),
      dangling === inputs.length ? [] : undefined,
    ),
  };
}

export async function planDeleteRewrite(
  base: CommitBase,
  change: OperationOf<"rewrite-deletes">,
  { signal, report, scope }: Work,
): Promise<Plan> {
  const { metadata } = base.source;
  const options = deleteRewriteOptions(metadata, change.options);
  report({ message: "Reading manifests" });
  const planned = await readLiveFiles(base.source, signal);
  const scan = stateOf(base.source);
  const pruner = prunerFor(metadata, scan.fields, await filePredicate(scan, change.where, { signal, scope }));
  const selected = planned.deletes.filter(
    ({ file }) => file.content === "position-deletes" && pruner.keepsPartition(file),
  );
  ensureListedOnce(planned);
  const chosen = chooseGroups(planned, selected, options);
  ensureMergeable(planned, entriesOf(chosen));
  const misspelt = await findMisspelt(planned, entriesOf(chosen), signal);
  const groups = chosen
    .map((group) => ({ ...group, entries: group.entries.filter((entry) => !misspelt.has(entry)) }))
    .filter(({ entries }) => entries.length > 0);
  const inputs = entriesOf(groups);

  const rewrite: Rewrite = {
    planned,
    groups,
    options,
    write: (session, live, group, files) => rewriteGroup(session, live, group, options, files),
    changeOn(live, current, rewritten) {
      const reason = conflictOf(live, current, entriesOf(rewritten));
      if (reason !== undefined) return reason;
      // A new file takes the highest sequence number of its inputs, so it applies to every data file that they did.
      const numbers = new Map(
        rewritten.flatMap(({ entries, added }) => {
          const highest = entries.reduce(
            (most, { sequenceNumber }) => (sequenceNumber > most ? sequenceNumber : most),
            0n,
          );
          return added.map((file) => [file, highest] as const);
        }),
      );
      const removed = entriesOf(rewritten).map(({ file }) => file);
      return {
        added: [...numbers.keys()],
        sequenceNumberOf: (file) => numbers.get(file),
        removed,
      };
    },
    summarize: ({ snapshots, added, removed }) => ({
      summary: `Rewrote ${countText(removed.length, "delete file")} (${bytesText(totalBytes(removed))}) into ${added.length} (${bytesText(totalBytes(added))}), as ${snapshots}.`,
      result: resultOf(removed, added),
    }),
  };
  const removed = inputs.map(({ file }) => file);
  const warnings = misspellingWarnings(misspelt, "It is left as it is.");
  const plan = planRewrite(base, rewrite, removed, { ...describe(planned, inputs, options), warnings });
  function filesFrom(entries: readonly ManifestEntry[]): number {
    const targets = targetsOf(planned, entries).length;
    if (usesVectors(planned) || isPerFile(planned)) return targets;
    return Math.min(targets, Math.ceil(bytesOf(entries) / options.targetBytes));
  }
  return removed.length === 0 ? plan : withPreview(plan, deleteRewriteLayout(planned, groups, filesFrom));
}
