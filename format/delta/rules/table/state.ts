// A replay for the rules. Unlike the reader's, it keys files as the protocol does, and remembers where each action was.
import { type JsonObject, asString, isObject, required } from "../../../base/json";
import { type Action, type LogFile, decodeLogPath, isAbsoluteLogPath, logFileFrom } from "../../log/actions";

/** An action, and where it was read. */
export interface Entry {
  readonly kind: string;
  readonly body: JsonObject;
  readonly source: string;
  readonly line: number;
}

export interface FileEntry extends Entry {
  readonly file: LogFile;
  /** The decoded path and the deletion vector's id. A relative path and its absolute form are different keys. */
  readonly key: string;
  /** The decoded path, for messages. */
  readonly name: string;
}

/** A version in brief, cheap enough to keep for every commit. */
export interface VersionSummary {
  readonly version: number;
  readonly fileCount: number;
  /** NaN once a file has had no size. */
  readonly bytes: number;
  readonly protocol?: Entry;
  readonly metaData?: Entry;
}

/** A `remove` that removed nothing, and the live file that it seems to mean. */
export interface UnmatchedRemove {
  readonly remove: FileEntry;
  readonly live: FileEntry;
}

export function isFileEntry(entry: Entry): entry is FileEntry {
  return "file" in entry;
}

export function isFromCheckpoint({ source }: Entry): boolean {
  return !/\/\d{20}(\.\d{20}\.compacted)?\.json$/.test(source);
}

const MAX_PATH_LENGTH = 160;

/** A file's path, safe to put in a message. A long one keeps its end, which is the distinctive part. */
export function fileText({ name }: FileEntry): string {
  return JSON.stringify(name.length > MAX_PATH_LENGTH ? `…${name.slice(-MAX_PATH_LENGTH)}` : name);
}

/** Throws a `DecodeError` for an action that cannot be replayed. */
export function entriesOf(root: string, source: string, action: Action, line: number): Entry[] {
  return Object.entries(action).flatMap(([kind, body]): Entry[] | FileEntry[] => {
    if (!isObject(body)) return [];
    if (kind !== "add" && kind !== "remove") return [{ kind, body, source, line }];
    const [file, path] = [logFileFrom(root, body), required(body, "path", asString)];
    const name = isAbsoluteLogPath(path) ? file.location : decodeLogPath(path);
    return [{ kind, body, source, line, file, name, key: `${name}\0${file.vectorId}` }];
  });
}

/** Equal for paths that differ only in deletion vector, absolute form, or a second round of escaping. */
function normalizedPath({ file }: FileEntry): string {
  return decodeLogPath(decodeLogPath(file.location));
}

function sizeOf(entry: Entry | undefined): number {
  return entry === undefined ? 0 : Number(entry.body.size);
}

export class LogState {
  readonly files = new Map<string, FileEntry>();
  readonly domains = new Map<string, Entry>();
  summary: VersionSummary = { version: -1, fileCount: 0, bytes: 0 };
  /** Built on the first `remove` that matches no key, which most logs never have. */
  #keysByPath: Map<string, Set<string>> | undefined;

  /** A commit's actions are unordered, so every `remove` goes before any `add`. */
  apply(version: number, entries: readonly Entry[]): UnmatchedRemove[] {
    let { bytes, protocol, metaData } = this.summary;
    const changes = entries.filter(isFileEntry);
    const removes = changes.filter(({ kind }) => kind === "remove");
    const unmatched = removes.filter(({ key }) => !this.files.has(key));
    for (const remove of removes) {
      bytes -= sizeOf(this.files.get(remove.key));
      this.files.delete(remove.key);
      this.#keysByPath?.get(normalizedPath(remove))?.delete(remove.key);
    }
    const missed = unmatched.flatMap((remove) => {
      const live = this.#similarLiveFile(remove);
      return live === undefined ? [] : [{ remove, live }];
    });
    for (const add of changes.filter(({ kind }) => kind === "add")) {
      bytes += sizeOf(add) - sizeOf(this.files.get(add.key));
      this.files.set(add.key, add);
      this.#index(add);
    }
    for (const entry of entries) {
      const { domain, removed } = entry.body;
      if (entry.kind === "protocol") protocol = entry;
      if (entry.kind === "metaData") metaData = entry;
      if (entry.kind !== "domainMetadata" || typeof domain !== "string") continue;
      if (removed === true) this.domains.delete(domain);
      else this.domains.set(domain, entry);
    }
    this.summary = { version, fileCount: this.files.size, bytes, protocol, metaData };
    return missed;
  }

  #index(entry: FileEntry): void {
    if (this.#keysByPath === undefined) return;
    const path = normalizedPath(entry);
    this.#keysByPath.set(path, (this.#keysByPath.get(path) ?? new Set<string>()).add(entry.key));
  }

  #similarLiveFile(remove: FileEntry): FileEntry | undefined {
    if (this.files.size === 0) return undefined;
    if (this.#keysByPath === undefined) {
      this.#keysByPath = new Map();
      for (const entry of this.files.values()) this.#index(entry);
    }
    const [key] = this.#keysByPath.get(normalizedPath(remove)) ?? [];
    return key === undefined ? undefined : this.files.get(key);
  }
}
