export interface FileInfo {
  readonly size: number;
  readonly modifiedMs: number;
}

export interface FolderEntry {
  readonly name: string;
  readonly kind: "file" | "folder" | "link";
}

export interface StoredFile extends FileInfo {
  readonly location: string;
  /** A link is listed as it is, and never followed. */
  readonly isLink?: boolean;
}

export interface ByteRange {
  readonly offset: number;
  readonly length: number;
}

export type RangeReader = Pick<Storage, "stat" | "readRange">;

export interface CopyRequest {
  readonly signal?: AbortSignal;
  /** The copy is kept until this is aborted. Without it, until the process ends. */
  readonly until?: AbortSignal;
  /**
   * Called only when bytes must be fetched, with a reader of the very version that is being copied. The copy holds
   * what that reader read and the ranges returned. The rest may be zeros, and must not be read.
   */
  readonly ranges?: (file: RangeReader) => Promise<readonly ByteRange[]>;
}

/**
 * Bytes by location, with only the operations that an object store also has: no atomic rename and no append.
 * Locations are as `normalizeLocation` gives them. Failures are `TableError`s that name the location.
 */
export interface Storage {
  read(location: string): Promise<Buffer>;
  /** Fewer bytes than asked for come back only at the end of the file. */
  readRange(location: string, offset: number, length: number): Promise<Buffer>;
  /** Undefined when there is no such file. */
  stat(location: string): Promise<FileInfo | undefined>;
  /** The direct children, in no order. Empty when there is no such folder. */
  list(folder: string): Promise<FolderEntry[]>;
  /** Every file at any depth, hidden ones too, in no order. It throws rather than leave any out. */
  walk(folder: string, signal: AbortSignal): AsyncIterable<StoredFile>;
  /** Whether two locations are one folder, seeing through links and other aliases. */
  isSameFolder(left: string, right: string): Promise<boolean>;

  /**
   * Publishes a whole, durable file unless the name is taken, in which case it returns false. Readers never
   * see part of it. Unless the error's code is `uncertain`, a throw means that nothing was published.
   * A `unique` name is one that no other writer can choose, and that nothing refers to yet. Such a file is sent again
   * after a failure, and a throw, which is never `uncertain`, may leave it behind.
   */
  create(location: string, bytes: Uint8Array, naming?: "unique"): Promise<boolean>;
  /** Replaces a file atomically. Only for hints and symlink manifests: committed files are never edited. */
  overwrite(location: string, bytes: Uint8Array): Promise<void>;
  /** Succeeds when the file is already gone. */
  delete(location: string): Promise<void>;
  /** Deletes as many as it can, and returns the failures by location. */
  deleteAll(locations: readonly string[]): Promise<ReadonlyMap<string, Error>>;
  /** Returns false, and moves nothing, if `to` is taken. A failure may leave the file in both places, never in neither. */
  move(from: string, to: string): Promise<boolean>;

  /** A path on this machine from which the engine can read the file. */
  localCopy(location: string, request?: CopyRequest): Promise<string>;
  /** Takes over a finished file from this machine's scratch space, durably. The name must be unique. */
  adopt(localPath: string, location: string): Promise<void>;
}

export interface FileSource extends FileInfo {
  readonly storage: Storage;
  readonly location: string;
}
