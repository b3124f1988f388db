// Repairs a current snapshot that has lost files. Only a data file may be dropped from it. Dropping a manifest would
// lose an unknown number of rows, and dropping a delete file would bring rows back, so those need a rollback.
import { sumOf } from "../../base/collections";
import { mapConcurrently } from "../../base/concurrency";
import { countText } from "../../base/display";
import { TableError } from "../../base/errors";
import { readParquetFooter } from "../../codec/parquet/footer";
import { dropMissingFilesStep, rowsText } from "../../common/repair/losses";
import { type RepairStep, damageOf, namesText } from "../../common/repair/repair";
import type { Work } from "../../model/work";
import { type ContentFile, type Manifest, isDeletionVector } from "../manifests/model";
import { readLiveEntries, readManifestList } from "../manifests/read";
import { MAIN_BRANCH, type Snapshot, ancestorsOf } from "../metadata/metadata";
import type { TableSource } from "../metadata/source";
import { readVector } from "../scan/scan";

interface FileCheck {
  /** Why the snapshot cannot be read correctly, whatever is dropped from it. */
  readonly damage?: string;
  readonly missing: readonly ContentFile[];
  readonly dataFileCount: number;
  /** Rows in the data files that exist, before deletes. NaN when an entry has no row count. */
  readonly rowCount: number;
  readonly hasDeletes: boolean;
  readonly vectors: readonly ContentFile[];
}

export interface FileRepair {
  /** The snapshot that the repaired table continues from. */
  readonly target: Snapshot | undefined;
  readonly dropped: readonly ContentFile[];
  readonly rowsLeft?: string;
  readonly steps: readonly RepairStep[];
  readonly warnings: readonly string[];
}

const NO_FILES: FileCheck = { missing: [], dataFileCount: 0, rowCount: 0, hasDeletes: false, vectors: [] };

const damaged = (error: unknown): FileCheck => ({ ...NO_FILES, damage: damageOf(error) });

function rowsIn(files: readonly ContentFile[]): number {
  return sumOf(files, ({ recordCount }) => (recordCount < 0 ? NaN : recordCount));
}

async function ensureDeletesReadable(source: TableSource, file: ContentFile): Promise<void> {
  const location = source.resolve(file.path);
  if (isDeletionVector(file)) await readVector(source, file);
  else if (file.format === "parquet") await readParquetFooter(source.storage, location);
  else await source.storage.readRange(location, 0, 1);
}

/** Snapshots share most of their manifests, so each manifest is checked only once. */
function snapshotChecker(source: TableSource, { signal }: Work): (snapshot: Snapshot) => Promise<FileCheck> {
  const known = new Map<string, FileCheck>();

  async function checkManifest(manifest: Manifest): Promise<FileCheck> {
    const files = (await readLiveEntries(source, manifest)).map(({ file }) => file);
    if (manifest.content === "deletes") {
      await mapConcurrently(files, signal, (file) => ensureDeletesReadable(source, file));
      return { ...NO_FILES, hasDeletes: files.length > 0, vectors: files.filter(isDeletionVector) };
    }
    const found = await mapConcurrently(files, signal, ({ path }) =>
      source.storage.stat(source.resolve(path)),
    );
    const missing = files.filter((_, index) => found[index] === undefined);
    const rowCount = rowsIn(files.filter((_, index) => found[index] !== undefined));
    return { missing, dataFileCount: files.length, rowCount, hasDeletes: false, vectors: [] };
  }

  async function checkSnapshot(snapshot: Snapshot): Promise<FileCheck> {
    const parts: FileCheck[] = [];
    for (const manifest of await readManifestList(source, snapshot, signal)) {
      const part = known.get(manifest.path) ?? (await checkManifest(manifest).catch(damaged));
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

  return (snapshot) => checkSnapshot(snapshot).catch(damaged);
}

/** `isEarlier` means that the repair has already fallen back to an earlier metadata file. */
export async function repairFiles(source: TableSource, isEarlier: boolean, work: Work): Promise<FileRepair> {
  const { metadata } = source;
  const checkFiles = snapshotChecker(source, work);
  const ancestors = ancestorsOf(metadata, metadata.currentSnapshot);
  let cause: string | undefined;

  for (const [undone, target] of ancestors.entries()) {
    work.report({ message: `Checking the files of snapshot ${target.id}` });
    const check = await checkFiles(target);
    cause ??= check.damage;
    if (check.damage !== undefined) continue;

    const lost = namesText(ancestors.slice(0, undone).map(({ id }) => String(id)));
    const they = undone === 1 ? "it" : "they";
    const rollback = {
      rule: "file-missing",
      title: `Return to snapshot ${target.id}, the last good one`,
      details: [`${cause ?? ""} It cannot just be dropped, since rows would vanish or come back.`],
      warning: `${countText(undone, "commit")} will be undone (${lost}): rows that ${they} added go, and rows that ${they} deleted come back. If the file can be restored, do that instead.`,
      whyRecoverable: cause,
    };
    const { missing, hasDeletes } = check;
    // A deletion vector must go with its data file.
    const gone = new Set<string | undefined>(missing.map(({ path }) => path));
    const orphans = check.vectors.filter(({ referencedDataFile }) => gone.has(referencedDataFile));
    const dropping = {
      rule: "file-missing",
      missing: missing.map(({ path }) => source.resolve(path)),
      fileCount: check.dataFileCount,
      amount: rowsText(rowsIn(missing), hasDeletes),
      isEarlier: isEarlier || undone > 0,
    };
    const broken: string[] = [];
    for (const [name, { snapshotId }] of metadata.refs) {
      const head = name === MAIN_BRANCH ? undefined : metadata.snapshots.get(snapshotId);
      const state = head && (await checkFiles(head));
      if (state !== undefined && (state.damage !== undefined || state.missing.length > 0)) broken.push(name);
    }
    return {
      target,
      dropped: [...missing, ...orphans],
      rowsLeft: rowsText(check.rowCount, hasDeletes),
      steps: [
        ...(undone > 0 ? [rollback] : []),
        ...(missing.length > 0 ? [await dropMissingFilesStep(source.storage, dropping)] : []),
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
