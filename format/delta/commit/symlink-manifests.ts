// Symlink manifests: a text file for each partition that lists its data files, for Presto, Athena, Redshift and Hive.
import { collect, groupBy } from "../../base/collections";
import { UNCANCELLABLE, mapConcurrently } from "../../base/concurrency";
import { type Refusal, asTableError, invalid } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import { joinLocation, parentLocation, remoteScheme } from "../../storage/location";
import { overwriteFile } from "../../common/commit/publish";
import { ensureNoRefusal } from "../../common/plans";
import { type LogFile, type TableMetadata, isEnabled } from "../log/actions";
import type { Log, Snapshot } from "../log/replay";
import { type DeltaSource, loadSource } from "../log/source";
import { TABLE_FEATURES } from "../log/table-features";
import { storedPartitionText } from "../log/values";

export const SYMLINK_MANIFESTS = "delta.compatibility.symlinkFormatManifest.enabled";
export const MANIFEST_FOLDER = "_symlink_format_manifest";
const MANIFEST = "manifest";
/** A concurrent writer updates the manifests after its own commits, so a few rounds are enough. */
const MAX_ROUNDS = 5;

/** What Hive escapes in a folder's name. Readers find a partition's manifest by that name. */
const ESCAPED = /(?=\p{ASCII})[\p{Cc}"#%'*/:=?\\{[\]^]/gu;
const ESCAPED_ON_WINDOWS = /[ <>|]/g;

type Configuration = TableMetadata["configuration"];

export function keepsManifests(configuration: Configuration): boolean {
  return isEnabled({ configuration }, SYMLINK_MANIFESTS);
}

/** Readers of a manifest read its Parquet files directly, and never see the log. */
export function manifestRefusal(configuration: Configuration, files: Iterable<LogFile>): Refusal | undefined {
  const { columnMapping, deletionVectors } = TABLE_FEATURES;
  if ((configuration.get(columnMapping.property) ?? "none").toLowerCase() !== "none") {
    return {
      message:
        "Symlink manifests do not work with column mapping, as their readers would not find the columns.",
      remedy: `Do without column mapping, or leave ${SYMLINK_MANIFESTS} unset and read the table as Delta.`,
    };
  }
  const mayGetVectors =
    keepsManifests(configuration) && isEnabled({ configuration }, deletionVectors.property);
  if (!mayGetVectors && [...files].every(({ vector }) => vector === undefined)) return undefined;
  return {
    message:
      "Symlink manifests do not work with deletion vectors, as their readers would see the deleted rows.",
    remedy: `Leave ${SYMLINK_MANIFESTS} unset until ${deletionVectors.property} is false and REORG TABLE t APPLY (PURGE) has run.`,
    ...inEditor(
      "purgeDeletionVectors",
      `Leave ${SYMLINK_MANIFESTS} unset until ${deletionVectors.property} is false and the deletion vectors are purged.`,
    ),
  };
}

export function ensureManifestsPossible(configuration: Configuration, files: Iterable<LogFile>): void {
  ensureNoRefusal("invalid", manifestRefusal(configuration, files));
}

function hiveName(text: string): string {
  const escape = (char: string): string =>
    `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  const name = text.replace(ESCAPED, escape);
  return process.platform === "win32" ? name.replace(ESCAPED_ON_WINDOWS, escape) : name;
}

function manifestOf(root: string, file: LogFile, metadata: TableMetadata): string {
  const folders = metadata.partitionFields.map(
    (field) =>
      `${hiveName(field.name)}=${hiveName(storedPartitionText(file, field, metadata) || "__HIVE_DEFAULT_PARTITION__")}`,
  );
  return joinLocation(root, MANIFEST_FOLDER, ...folders, MANIFEST);
}

/** The files of each manifest that a version has. A table with no partitions has its one manifest even when empty. */
export function manifestsOf(root: string, { files, metadata }: Snapshot): Map<string, LogFile[]> {
  if (metadata.partitionFields.length === 0)
    return new Map([[joinLocation(root, MANIFEST_FOLDER, MANIFEST), [...files.values()]]]);
  return groupBy(files.values(), (file) => manifestOf(root, file, metadata));
}

/** As Hadoop prints a path: with its scheme, and with no escapes added. */
function lineOf({ location }: LogFile): string {
  return `${remoteScheme(location) === undefined ? location.replace(/^\/?/, "file:/") : location}\n`;
}

async function ensureNoLink({ storage, root }: DeltaSource): Promise<void> {
  const entries = remoteScheme(root) === undefined ? await storage.list(root) : [];
  if (!entries.some(({ name, kind }) => name === MANIFEST_FOLDER && kind === "link")) return;
  throw invalid(
    `${joinLocation(root, MANIFEST_FOLDER)} is a link, and may lead to another table's manifests.`,
    "Replace the link with what it leads to.",
  );
}

export async function storedManifests(source: DeltaSource): Promise<string[]> {
  await ensureNoLink(source);
  const files = await collect(source.storage.walk(joinLocation(source.root, MANIFEST_FOLDER), UNCANCELLABLE));
  return files.map(({ location }) => location).filter((location) => location.endsWith(`/${MANIFEST}`));
}

/** The manifests that differ between two versions. Undefined if any of them may. */
function changedManifests(root: string, before: Snapshot, after: Snapshot): string[] | undefined {
  if (before.metadata.native !== after.metadata.native) return undefined;
  const onlyIn = (one: Snapshot, other: Snapshot): LogFile[] =>
    [...one.files.values()].filter(({ location }) => !other.files.has(location));
  return [...onlyIn(before, after), ...onlyIn(after, before)].map((file) =>
    manifestOf(root, file, after.metadata),
  );
}

/** Writes the `chosen` manifests, or all, and deletes those among them whose partitions are empty. */
async function writeManifests(source: DeltaSource, chosen: readonly string[] | undefined): Promise<void> {
  const { storage, root, snapshot } = source;
  ensureManifestsPossible(snapshot.metadata.configuration, snapshot.files.values());
  await ensureNoLink(source);
  const wanted = manifestsOf(root, snapshot);
  const locations = new Set(chosen ?? [...wanted.keys(), ...(await storedManifests(source))]);
  // Stopping halfway would leave readers with a mix of two versions.
  await mapConcurrently([...locations], UNCANCELLABLE, async (location) => {
    const files = wanted.get(location);
    if (files !== undefined) return overwriteFile(storage, location, files.map(lineOf).join(""));
    await storage.delete(location);
    await storage.delete(joinLocation(parentLocation(location), `.${MANIFEST}.crc`));
  });
}

/** Brings the manifests from `before` to the newest version. With no `before`, it writes them all. */
export async function updateManifests(
  { storage, root }: Pick<Log, "storage" | "root">,
  before: DeltaSource | undefined,
): Promise<void> {
  const exists = (await storage.list(joinLocation(root, MANIFEST_FOLDER))).length > 0;
  let written = exists ? before : undefined;
  // Another writer may commit meanwhile, and have its newer manifests overwritten by ours. So check again afterwards.
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const source = await loadSource(storage, root, written ?? before);
    if (source.snapshot.version === written?.snapshot.version) return;
    await writeManifests(source, written && changedManifests(root, written.snapshot, source.snapshot));
    written = source;
  }
}

/** Runs once `after` is committed, and so never throws. It returns a failure for the caller to report. */
export async function updateManifestsAfterCommit(
  log: Pick<Log, "storage" | "root">,
  before: DeltaSource | undefined,
  after: Snapshot,
): Promise<Refusal | undefined> {
  if (!keepsManifests(after.metadata.configuration)) return undefined;
  try {
    await updateManifests(log, before);
    return undefined;
  } catch (error) {
    const { message, remedy } = asTableError(error);
    return {
      message: `Version ${after.version} is committed, but its symlink manifests were not all written, so their readers may see old rows. ${message}`,
      remedy: `${remedy} Then run GENERATE symlink_format_manifest FOR TABLE t.`,
      ...inEditor("generateSymlinkManifests", `${remedy} Then generate the manifests again.`),
    };
  }
}
