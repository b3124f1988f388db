import { type Refusal, corrupt, present } from "../../base/errors";
import {
  fileName,
  joinLocation,
  normalizeLocation,
  qualifiedLocation,
  relativeLocation,
  remoteScheme,
} from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { type Metadata, type PartitionSpec, parseMetadata } from "./metadata";

/** One loaded version of a table's metadata, with the storage that holds the files it names. */
export interface TableSource {
  readonly storage: Storage;
  readonly metadata: Metadata;
  readonly metadataFile: string;
  /** The metadata location exactly as the catalog stores it. */
  readonly pointer?: string;
  /** Differs whenever the metadata does. */
  readonly revision: string;
  /** How this version came to be taken as the current one, as a sentence. */
  readonly provenance: string;
  /** The folder that holds the table today. */
  readonly root: string;
  /** Whether `root` differs from the location that the metadata records. */
  readonly isMoved: boolean;
  /** True when it was opened by its metadata file, and so follows no commits. */
  readonly isPinned?: boolean;
  /** Why nothing may be committed on top of this version, if that is so. */
  readonly readOnly?: Refusal;
  /** Why clean-up may delete none of its files, if its catalog says so. */
  readonly deleteRefusal?: Refusal;
  /** Why this may not be the table's current version. It can be browsed, but its rows are refused. */
  readonly ambiguity?: Refusal;
  /** Turns a path that the metadata records into a location in storage. */
  readonly resolve: (path: string) => string;
}

/** Removes the scheme and the authority, such as `s3://bucket`. */
export function withoutAuthority(location: string): string {
  return location.replace(/^[a-z][a-z0-9+.-]+:(\/\/[^/]*)?/i, "");
}

/** For a table that has been moved or copied, paths under its old location lead into `root` instead. */
export function pathResolver(
  recordedLocation: string,
  root: string,
  isMoved: boolean,
): (path: string) => string {
  const recorded = normalizeLocation(recordedLocation);
  return (path) => {
    const location = normalizeLocation(path);
    // Some engines record the location without the scheme and host that they put on every file.
    const isComparable =
      isMoved && (remoteScheme(recorded) === undefined || remoteScheme(location) === undefined);
    const inside =
      relativeLocation(recorded, location) ??
      (isComparable ? relativeLocation(withoutAuthority(recorded), withoutAuthority(location)) : undefined);
    return inside === undefined ? location : joinLocation(root, inside);
  };
}

/** The path to record for a file under the root. It uses the table's location, as the root may be a symlink. */
export function recordedPath({ metadata, metadataFile, root }: TableSource, location: string): string {
  const inside = relativeLocation(root, location);
  // A catalog may keep the metadata file anywhere.
  if (inside === undefined && location === metadataFile) return qualifiedLocation(location);
  return joinLocation(recordedRoot(metadata.location), present(inside, `${location} under the table`));
}

/** A remote location keeps its scheme, such as `s3a`, because the table's engines may accept no other. */
export function recordedRoot(location: string): string {
  return remoteScheme(location) === undefined ? qualifiedLocation(normalizeLocation(location)) : location;
}

export function specWithId(source: TableSource, specId: number): PartitionSpec {
  const spec = source.metadata.specs.find(({ id }) => id === specId);
  if (spec === undefined)
    throw corrupt(source.metadataFile, `a manifest uses partition spec ${specId}, which is not listed`);
  return spec;
}

/** The names of the metadata file and of the earlier ones in its log. */
export function loggedFileNames({ metadata, metadataFile }: TableSource): Set<string> {
  return new Set([metadataFile, ...metadata.metadataLog.map(({ file }) => file)].map(fileName));
}

export async function readMetadata(storage: Storage, location: string): Promise<Metadata> {
  return parseMetadata(await storage.read(location), location);
}
