// Repairs of the current snapshot. Only a data file may be dropped: without a manifest rows would vanish
// unaccounted for, and without a delete file they would come back.
import { sumOf } from "../../base/collections";
import { mapConcurrently } from "../../base/concurrency";
import { countText } from "../../base/display";
import { TableError } from "../../base/errors";
import { readParquetFooter } from "../../codec/parquet/footer";
import { droppingStep, rowsText } from "../../common/repair/losses";
import { type RepairStep, damageOf, namesText } from "../../common/repair/repair";
import type { Work } from "../../model/work";
import { type ContentFile, type Manifest, isDeletionVector } from "../manifests/model";
import { readLiveEntries, readManifestList } from "../manifests/read";
import { MAIN_BRANCH, type Snapshot, ancestry } from "../metadata/metadata";
import type { TableSource } from "../metadata/source";
import { readVector } from "../scan/scan";

interface Condition {
  /** Why the snapshot cannot be read correctly, whatever is dropped from it. */
  readonly damage?: string;
  readonly missing: readonly ContentFile[];
  readonly dataFileCount: number;
  /** In the data files that are there, before deletes. NaN when an entry does not tell. */
  readonly rowCount: number;
  readonly hasDeletes: boolean;
  readonly vectors: readonly ContentFile[];
}

export interface FileRepair {
  /** The snapshot to go on from. */
  readonly target: Snapshot | undefined;
  readonly dropped: readonly ContentFile[];
  readonly rowsLeft?: string;
  readonly steps: readonly RepairStep[];
  readonly warnings: readonly string[];
}

const damaged = (error: unknown): Condition => ({
  damage: damageOf(error),
  missing: [],
  dataFileCount: 0,
  rowCount: 0,
  hasDeletes: false,
  vectors: [],
});

function rowsIn(files: readonly ContentFile[]): number {
  return sumOf(files, ({ recordCount }) => (recordCount < 0 ? NaN : recordCount));
}

async function ensureDeletesReadable(source: TableSource, file: ContentFile): Promise<void> {
  const location = source.resolve(file.path);
  if (isDeletionVector(file)) await readVector(source, file);
  else if (file.format === "parquet") await readParquetFooter(source.storage, location);
  else await source.storage.readRange(location, 0, 1);
}

/** Snapshots share most of their manifests, so each manifest is looked at once. */
function examiner(source: TableSource, { signal }: Work): (snapshot: Snapshot) => Promise<Condition> {
  const known = new Map<string, Condition>();

  async function examineManifest(manifest: Manifest): Promise<Condition> {
    const files = (await readLiveEntries(source, manifest)).map(({ file }) => file);
    if (manifest.content === "deletes") {
      await mapConcurrently(files, signal, (file) => ensureDeletesReadable(source, file));
      return {
        missing: [],
        dataFileCount: 0,
        rowCount: 0,
        hasDeletes: files.length > 0,
        vectors: files.filter(isDeletionVector),
      };
    }
    const found = await mapConcurrently(files, signal, ({ path }) =>
      source.storage.stat(source.resolve(path)),
    );
    const missing = files.filter((_, index) => found[index] === undefined);
    const rowCount = rowsIn(files.filter((_, index) => found[index] !== undefined));
    return { missing, dataFileCount: files.length, rowCount, hasDeletes: false, vectors: [] };
  }

  async function examineSnapshot(snapshot: Snapshot): Promise<Condition> {
    const parts: Condition[] = [];
    for (const manifest of await readManifestList(source, snapshot, signal)) {
      const part = known.get(manifest.path) ?? (await examineManifest(manifest).catch(damaged));
      known.set(manifest.path, part);
      if (part.damage !== undefined) return part;
      parts.push(part);
    }
    return {
      missing: parts.flatMap(({ missing }) => missing),
      dataFileCount: sumOf(parts, ({ dataFileCount }) => dataFileCount),
      rowCount: sumOf(parts, ({ rowCount }) => rowCount),
      vectors: parts.flatMap(({ vectors }) => vectors),
      hasDeletes: parts.some(({ hasDeletes }) => hasDeletes),
    };
  }

  return (snapshot) => examineSnapshot(snapshot).catch(damaged);
}

/** `isEarlier` says that the metadata is that of a version to which the repair returns. */
export async function repairFiles(source: TableSource, isEarlier: boolean, work: Work): Promise<FileRepair> {
  const { metadata } = source;
  const examine = examiner(source, work);
  const line = ancestry(metadata, metadata.currentSnapshot);
  let cause: string | undefined;

  for (const [undone, target] of line.entries()) {
    work.report({ message: `Checking the files of snapshot ${target.id}` });
    const condition = await examine(target);
    cause ??= condition.damage;
    if (condition.damage !== undefined) continue;

    const lost = namesText(line.slice(0, undone).map(({ id }) => String(id)));
    const returning = {
      rule: "file-missing",
      title: `Return to snapshot ${target.id}, the last good one`,
      details: [`${cause ?? ""} It cannot just be dropped, since rows would vanish or come back.`],
      warning: `${countText(undone, "commit")} will be undone (${lost}): rows that ${undone === 1 ? "it" : "they"} added go, and rows that ${undone === 1 ? "it" : "they"} deleted come back. If the file can be restored, do that instead.`,
      doubt: cause,
    };
    const { missing, hasDeletes } = condition;
    // A deletion vector must go with its data file.
    const gone = new Set<string | undefined>(missing.map(({ path }) => path));
    const orphans = condition.vectors.filter(({ referencedDataFile }) => gone.has(referencedDataFile));
    const dropping = {
      rule: "file-missing",
      missing: missing.map(({ path }) => source.resolve(path)),
      fileCount: condition.dataFileCount,
      amount: rowsText(rowsIn(missing), hasDeletes),
      isEarlier: isEarlier || undone > 0,
    };
    const broken: string[] = [];
    for (const [name, { snapshotId }] of metadata.refs) {
      const head = name === MAIN_BRANCH ? undefined : metadata.snapshots.get(snapshotId);
      const state = head && (await examine(head));
      if (state !== undefined && (state.damage !== undefined || state.missing.length > 0)) broken.push(name);
    }
    return {
      target,
      dropped: [...missing, ...orphans],
      rowsLeft: rowsText(condition.rowCount, hasDeletes),
      steps: [
        ...(undone > 0 ? [returning] : []),
        ...(missing.length > 0 ? [await droppingStep(source.storage, dropping)] : []),
      ],
      warnings: broken.map(
        (name) =>
          `The ref ${name} needs a file that is missing or damaged. Restore the file, or drop the ref.`,
      ),
    };
  }
  if (cause === undefined)
    return { target: undefined, dropped: [], rowsLeft: rowsText(0), steps: [], warnings: [] };
  throw new TableError({
    code: "corrupt",
    message: `${cause} No earlier snapshot of the table is whole either.`,
    remedy: "Restore the file from a backup. Dropping it would make rows vanish or come back.",
  });
}
