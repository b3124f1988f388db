import { type Refusal, present } from "../../base/errors";
import {
  joinLocation,
  normalizeLocation,
  qualifiedLocation,
  relativeLocation,
  remoteScheme,
} from "../../storage/location";
import type { Storage } from "../../storage/storage";
import type { Metadata } from "./metadata";

/** One version of a table's metadata, and the way to the files that it names. */
export interface TableSource {
  readonly storage: Storage;
  readonly metadata: Metadata;
  readonly metadataFile: string;
  /** The metadata file as a catalog spells it. */
  readonly pointer?: string;
  /** Differs whenever the metadata does. */
  readonly revision: string;
  /** How this version came to be taken as the current one, as a sentence. */
  readonly provenance: string;
  /** The folder that holds the table today. */
  readonly root: string;
  /** Whether `root` is another place than the one that the metadata records. */
  readonly isMoved: boolean;
  /** True when it was opened by its metadata file, and so follows no commits. */
  readonly isPinned?: boolean;
  /** Why nothing may be committed on top of this version, if that is so. */
  readonly readOnly?: Refusal;
  /** Why clean-up may delete none of its files, if its catalog says so. */
  readonly deleteRefusal?: Refusal;
  /** Why this may not be the table's current version. It can be browsed, but its rows are refused. */
  readonly doubt?: Refusal;
  /** Where storage finds a path that the metadata records. */
  readonly resolve: (path: string) => string;
}

function withoutAuthority(location: string): string {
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

/** How to record a file under the table's root. The root may have been reached through a link; the location is its name. */
export function recordedPath({ metadata, metadataFile, root }: TableSource, location: string): string {
  const inside = relativeLocation(root, location);
  // A catalog may keep the metadata file anywhere.
  if (inside === undefined && location === metadataFile) return qualifiedLocation(location);
  return joinLocation(recordedRoot(metadata.location), present(inside, `${location} under the table`));
}

/** An `s3a` location stays so, because the table's engines may know the store by no other name. */
export function recordedRoot(location: string): string {
  return remoteScheme(location) === undefined ? qualifiedLocation(normalizeLocation(location)) : location;
}
