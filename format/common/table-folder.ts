// Recognises a table's folder by its file names alone, so that it works on a damaged table.
import { joinLocation, parentLocation } from "../storage/location";
import type { Storage } from "../storage/storage";
import type { FormatName } from "../model/version";

export const METADATA_FOLDER = "metadata";

export interface VersionedFile {
  readonly name: string;
  readonly version: number;
  /** A `catalog` name has a UUID in it, and means that a catalog holds the pointer. */
  readonly naming: "folder" | "catalog";
}

const NAMINGS = [
  ["folder", /^v(\d{1,15})(\.gz)?\.metadata\.json(\.gz)?$/],
  ["catalog", /^(\d{1,15})-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(\.gz)?\.metadata\.json(\.gz)?$/i],
] as const;

export function versionedFile(name: string): VersionedFile | undefined {
  for (const [naming, pattern] of NAMINGS) {
    const version = pattern.exec(name)?.[1];
    if (version !== undefined) return { name, version: Number(version), naming };
  }
  return undefined;
}

export const LOG_FOLDER = "_delta_log";

export const COMMIT = /^\d{20}\.json$/;
export const CHECKPOINT =
  /^\d{20}\.checkpoint\.(?:parquet|\d{10}\.(\d{10})\.parquet|([^.]+)\.(?:json|parquet))$/;

export function isLogFile(name: string): boolean {
  return COMMIT.test(name) || CHECKPOINT.test(name);
}

/** How a format's tables are recognised. */
export interface FolderMarker {
  readonly name: FormatName;
  /** The subfolder that marks a folder as one of this format's tables. */
  readonly markerFolder: string;
  /** Whether a file of this name in the marker folder is a commit. */
  readonly isCommitFile: (name: string) => boolean;
}

export const DELTA_MARKER: FolderMarker = {
  name: "delta",
  markerFolder: LOG_FOLDER,
  isCommitFile: isLogFile,
};

export const ICEBERG_MARKER: FolderMarker = {
  name: "iceberg",
  markerFolder: METADATA_FOLDER,
  isCommitFile: (name) => versionedFile(name) !== undefined,
};

/** Delta comes first, because a Delta table may keep an Iceberg mirror of itself that lags behind. */
export const MARKERS = [DELTA_MARKER, ICEBERG_MARKER];

/** The first of `formats` that has a commit in the folder. */
export async function formatOfFolder<Format extends FolderMarker>(
  storage: Storage,
  folder: string,
  formats: readonly Format[],
): Promise<Format | undefined> {
  for (const format of formats) {
    const entries = await storage.list(joinLocation(folder, format.markerFolder));
    if (entries.some(({ name }) => format.isCommitFile(name))) return format;
  }
  return undefined;
}

/** The table whose folder this is, or lies in. */
export async function enclosingTable(storage: Storage, folder: string): Promise<string | undefined> {
  if ((await formatOfFolder(storage, folder, MARKERS).catch(() => undefined)) !== undefined) return folder;
  const outer = parentLocation(folder);
  return outer.length < folder.length ? enclosingTable(storage, outer) : undefined;
}
