// `TableOperations` for a table with no catalog, where the folder's file names say which metadata file is current.
import { gzipSync } from "node:zlib";
import { type Refusal, TableError, notFound } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import { offerOf } from "../../model/offer";
import { type JsonObject, printJson } from "../../base/json";
import { type CommitResult, overwriteFile, publishCommit } from "../../common/commit/publish";
import { METADATA_FOLDER, type VersionedFile, versionedFile } from "../../common/table-folder";
import { checksumLocation } from "../../common/cleanup/file-usage";
import {
  isRelative,
  fileName,
  joinLocation,
  normalizeLocation,
  parentLocation,
} from "../../storage/location";
import type { Storage } from "../../storage/storage";
import type { TableOperations } from "../commit/table-operations";
import { documentAfter } from "../commit/updates";
import { HINT_FILE, listVersionedFiles, uuidIn, versionByHint } from "../metadata/file-names";
import { type Metadata, metadataFrom } from "../metadata/metadata";
import { deletesOldMetadata, hasGzippedMetadata } from "../metadata/settings";
import { type TableSource, pathResolver, readMetadata } from "../metadata/source";
import { isElsewhere, withLoadRemedy } from "./damage";

interface CurrentFiles {
  /** More than one when only their contents can tell which is newest. */
  readonly candidates: readonly string[];
  readonly provenance: string;
  readonly readOnly?: Refusal;
  /** The files to check for a competing current version, newest first. */
  readonly sameNaming: readonly VersionedFile[];
}

export function catalogRefusal(root: string): Refusal {
  return {
    message: `${root} belongs to a catalog, which would not see a commit made in the folder.`,
    remedy: "Add a connection to its catalog, and change it there.",
  };
}

async function chooseCurrent(storage: Storage, root: string): Promise<CurrentFiles> {
  const folder = joinLocation(root, METADATA_FOLDER);
  const files = await listVersionedFiles(storage, folder);
  const newest = (naming: string): string[] => {
    const sameNaming = files.filter((file) => file.naming === naming);
    return sameNaming.filter(({ version }) => version === sameNaming[0]?.version).map(({ name }) => name);
  };
  const [highest] = files;
  if (highest === undefined) {
    throw notFound(
      `${folder} has no numbered metadata file.`,
      "Give the table's folder, or the path of one metadata file.",
    );
  }
  if (newest("catalog").length > 0) {
    return {
      candidates: [...newest("catalog"), ...newest("folder")],
      sameNaming: files.filter(({ naming }) => naming === "catalog"),
      provenance:
        "The highest-numbered file. Only the table's catalog knows for sure: this could be a commit that failed.",
      readOnly: catalogRefusal(root),
    };
  }

  const version = (await versionByHint(storage, folder, files)) ?? highest.version;
  const candidates = files.filter((file) => file.version === version).map(({ name }) => name);
  if (version === highest.version && candidates.length === 1)
    return { candidates, sameNaming: [], provenance: "The highest-numbered file." };
  const reason =
    candidates.length > 1
      ? `${candidates.join(" and ")} claim one version`
      : `${HINT_FILE} leads to v${version}, but ${highest.name} exists`;
  return {
    candidates,
    sameNaming: files.filter((file) => file.version === version),
    provenance: `Uncertain: ${reason}.`,
    readOnly: {
      message: `It is unclear which version of ${root} is current: ${reason}.`,
      remedy: `Move the stray file out of the folder, or run Repair Table to correct ${HINT_FILE}.`,
      ...inEditor("repairTable"),
    },
  };
}

export async function currentMetadataFiles(storage: Storage, root: string): Promise<string[]> {
  return (await chooseCurrent(storage, root)).candidates.map((name) =>
    joinLocation(root, METADATA_FOLDER, name),
  );
}

export async function revisionOf(storage: Storage, files: readonly string[]): Promise<string> {
  const stats = await Promise.all(files.map((file) => storage.stat(file)));
  return files
    .map((file, index) => `${fileName(file)}:${stats[index]?.size ?? 0}:${stats[index]?.modifiedMs ?? 0}`)
    .join();
}

export async function sourceFrom(
  storage: Storage,
  loaded: Omit<TableSource, "storage" | "isMoved" | "resolve">,
): Promise<TableSource> {
  const { location } = loaded.metadata;
  const isMoved = await isElsewhere(storage, location, loaded.root);
  const moved = {
    message: isRelative(location)
      ? `${loaded.root} records its location as ${location}, which is not an absolute path.`
      : `${loaded.root} was moved or copied from ${location}, and its metadata still names that place.`,
    remedy:
      "Change the table at its own location, or make this copy a table of its own with CALL system.adopt_copy('t').",
    ...inEditor("adoptCopy", "Change the table at its own location, or make this copy a table of its own."),
    offer: offerOf("Adopt This Copy…", { kind: "adopt-copy" }),
  } as const;
  // A copy belongs to no catalog, whatever its files are called. A single metadata file keeps its own refusal.
  const readOnly = isMoved && !loaded.isPinned ? moved : loaded.readOnly;
  return { ...loaded, storage, readOnly, isMoved, resolve: pathResolver(location, loaded.root, isMoved) };
}

/** Best effort: readers probe upwards from the hint, so a stale one costs nothing but time. */
export async function updateHint(storage: Storage, folder: string, version: number): Promise<void> {
  await overwriteFile(storage, joinLocation(folder, HINT_FILE), String(version));
  // A faster writer's hint may just have been overwritten, and some readers trust the hint alone.
  const [newest] = await listVersionedFiles(storage, folder);
  if (newest !== undefined && newest.version > version) await updateHint(storage, folder, newest.version);
}

/** Publishes `document` as `version`, if the folder's newest is the one before. */
export async function publishVersion(
  storage: Storage,
  root: string,
  version: number,
  document: JsonObject,
  isGzipped: boolean,
): Promise<CommitResult> {
  const folder = joinLocation(root, METADATA_FOLDER);
  const text = Buffer.from(printJson(document, 2));
  const bytes = isGzipped ? gzipSync(text) : text;
  const file = joinLocation(folder, `v${version}${isGzipped ? ".gz" : ""}.metadata.json`);

  // Create-if-absent guards one file name. Listing also catches this version under another name, or already deleted.
  const existing = await listVersionedFiles(storage, folder);
  if ((existing[0]?.version ?? 0) !== version - 1 || existing.some(({ naming }) => naming === "catalog"))
    return { kind: "conflict" };

  const result = await publishCommit(storage, file, bytes);
  if (result.kind === "committed") await updateHint(storage, folder, version).catch(() => undefined);
  return result;
}

/**
 * When a catalog's table is opened by its folder, the highest-numbered of `files`, which are newest first, is assumed
 * to be current. This finds signs that the assumption is wrong.
 */
async function ambiguityAmong(
  storage: Storage,
  folder: string,
  files: readonly VersionedFile[],
): Promise<Refusal | undefined> {
  const [highest, second] = files;
  const lowest = files.at(-1);
  if (highest === undefined || second === undefined || lowest === undefined) return undefined;
  const between = (other: VersionedFile, how: string): Refusal => ({
    message: `It is unclear which file in ${folder} is current: ${highest.name} and ${other.name} ${how}.`,
    remedy:
      "Add a connection to the table's catalog, or open the metadata file that you mean in place of the folder.",
  });
  // Of two writers that race, the loser leaves its file behind.
  if (second.version === highest.version) return between(second, "claim one version");

  // A table that is dropped and recreated in its folder numbers its files from 0 again, among the old table's.
  if (files.every(({ version }, index) => version === highest.version - index)) return undefined;
  const earliest = files.filter(({ version }) => version === lowest.version);
  const [own, ...others] = await Promise.all(
    [highest, ...earliest].map(({ name }) => uuidIn(storage, joinLocation(folder, name))),
  );
  const foreign = earliest.find((_, index) => own !== undefined && (others[index] ?? own) !== own);
  return foreign && between(foreign, "belong to different tables");
}

async function loadFolder(storage: Storage, root: string, previous?: TableSource): Promise<TableSource> {
  const { candidates, sameNaming, ...choice } = await chooseCurrent(storage, root);
  const files = candidates.map((name) => joinLocation(root, METADATA_FOLDER, name));
  const ambiguity = await ambiguityAmong(storage, joinLocation(root, METADATA_FOLDER), sameNaming);
  const revision = `${await revisionOf(storage, files)} ${choice.provenance}${ambiguity?.message ?? ""}`;
  if (previous?.revision === revision) return previous;
  let loaded: Pick<TableSource, "metadata" | "metadataFile">[];
  try {
    loaded = await Promise.all(
      files.map(async (file) => ({ metadataFile: file, metadata: await readMetadata(storage, file) })),
    );
  } catch (error) {
    // Later commits may have deleted the file since it was chosen.
    const isGone = error instanceof TableError && error.code === "not-found";
    if (isGone && (await currentMetadataFiles(storage, root))[0] !== files[0])
      return loadFolder(storage, root, previous);
    throw await withLoadRemedy(storage, root, error);
  }
  const latest = loaded.reduce((best, next) =>
    next.metadata.lastUpdatedMs > best.metadata.lastUpdatedMs ? next : best,
  );
  return sourceFrom(storage, { ...latest, ...choice, ambiguity, revision, root });
}

/**
 * Deleting a version frees its name, so a slow writer can publish a version that other writers passed long ago.
 * Versions are deleted oldest first, so that cannot have happened while the base still exists.
 */
async function isInHistory(
  { storage, metadataFile }: TableSource,
  version: number,
  next: Metadata,
): Promise<boolean> {
  if ((await storage.stat(metadataFile)) !== undefined) return true;
  const folder = parentLocation(metadataFile);
  const [newest] = await listVersionedFiles(storage, folder);
  if (newest === undefined || newest.version === version) return newest !== undefined;
  const location = joinLocation(folder, newest.name);
  return (await readMetadata(storage, location)).metadataLog.some(
    ({ file, timestampMs }) =>
      versionedFile(fileName(file))?.version === version && timestampMs === next.lastUpdatedMs,
  );
}

async function deleteUnlogged(base: TableSource, version: number, next: Metadata): Promise<void> {
  const { storage, metadata, metadataFile, resolve } = base;
  const folder = parentLocation(metadataFile);
  // Readers count upwards from the hint. If it could not be moved, a gap would hide every later commit from them.
  const hinted = Number(String(await storage.read(joinLocation(folder, HINT_FILE))));
  const logged = new Set(next.metadataLog.map(({ file }) => resolve(file)));
  for (const location of metadata.metadataLog.map(({ file }) => resolve(file))) {
    // The log is untrusted input, so delete only earlier versions in this folder.
    const file = parentLocation(location) === folder ? versionedFile(fileName(location)) : undefined;
    if (logged.has(location) || file === undefined || !(file.version < Math.min(hinted, version))) continue;
    await storage.delete(location);
    await storage.delete(checksumLocation(location));
  }
}

/**
 * Applies `write.metadata.delete-after-commit.enabled` once `next` has been published as `version`. It never throws:
 * a file that stays is only an orphan.
 */
async function finishCommit(base: TableSource, version: number, next: Metadata): Promise<CommitResult> {
  if (deletesOldMetadata(base.metadata) && !(await isInHistory(base, version, next).catch(() => false))) {
    return {
      kind: "unknown",
      reason: `It is not known whether this commit is version ${version} of ${base.root}, since other writers delete old versions.`,
      remedy: "Look at the table's history before making the change again. Nothing was deleted.",
    };
  }
  if (deletesOldMetadata(next)) await deleteUnlogged(base, version, next).catch(() => undefined);
  return { kind: "committed" };
}

export function folderOperations(storage: Storage, root: string): TableOperations {
  return {
    load: (previous) => loadFolder(storage, root, previous),

    // The commit succeeds only directly on top of `base`, which is stricter than any requirement.
    async commit(base, { updates }) {
      const { metadata, metadataFile } = base;
      const version = (versionedFile(fileName(metadataFile))?.version ?? NaN) + 1;
      // The base's settings decide the file name, so that writers racing from the same base race for the same name.
      const isGzipped = hasGzippedMetadata(metadata);
      const document = documentAfter(base, updates);
      const next = metadataFrom(document);
      const result = await publishVersion(storage, root, version, document, isGzipped);
      return result.kind === "committed" ? finishCommit(base, version, next) : result;
    },
  };
}

/** One version of a table, opened by its metadata file. */
export function fileOperations(storage: Storage, metadataFile: string): TableOperations {
  const readOnly = {
    message: `${metadataFile} is one version of a table, and later ones may exist.`,
    remedy: "To change the table, open its folder.",
  };
  const pinned = { metadataFile, readOnly, isPinned: true, provenance: "The file that was opened." };
  return {
    async load(previous) {
      const revision = await revisionOf(storage, [metadataFile]);
      if (previous?.revision === revision) return previous;
      const metadata = await readMetadata(storage, metadataFile);
      const folder = parentLocation(metadataFile);
      const root =
        fileName(folder) === METADATA_FOLDER ? parentLocation(folder) : normalizeLocation(metadata.location);
      return sourceFrom(storage, { ...pinned, metadata, revision, root });
    },
    commit: () => Promise.reject(new TableError({ code: "read-only", ...readOnly })),
  };
}
