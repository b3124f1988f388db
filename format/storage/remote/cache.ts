// Parts of remote files, kept on disk and shared by a user's processes without locks.
//
// `<key>.<copy>.data` is a sparse file for one version of one object. It is created once, under a random name, and
// bytes are only ever added. `<key>.log` has a line for each batch of ranges, which names the copy and is written
// after the bytes are on disk. So a line stays true whatever other processes do, and a lost line costs a download.
// A reader works through a hard link of its own, `<owner>.<…>.pin`, which outlives any eviction.
import { createHash, randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import fs from "node:fs/promises";
import { homedir, hostname } from "node:os";
import path from "node:path";
import { sumOf } from "../../base/collections";
import { UNCANCELLABLE, mapConcurrently } from "../../base/concurrency";
import { invalid, ioError } from "../../base/errors";
import { attempt, codeOf, unlessAbsent, withFile } from "../local/local";
import { mergeRanges, missingRanges, splitRange } from "../ranges";
import type { ByteRange } from "../storage";

const DEFAULT_MAX_GB = 5;
const PART_BYTES = 8 * 2 ** 20;
/** A gap this small costs less than another request. */
const GAP_BYTES = 8 * 2 ** 10;
/** There is no way to ask whether another machine's process still runs, so its pins expire by age. */
const FOREIGN_PIN_MS = 7 * 86_400_000;

/** Where immutable files are kept between reads, and how much of them. */
export interface CacheOptions {
  readonly folder?: string;
  readonly maxBytes?: number;
}

export interface Version {
  /** Changes whenever the bytes do. */
  readonly tag: string;
  readonly size: number;
}

interface LogLine extends Version {
  readonly copy: string;
  readonly ranges: readonly ByteRange[];
}

export interface CachedFile {
  readonly path: string;
  /** Fetches, in parallel, whatever the copy lacks of these ranges. They must lie inside the file. */
  fill(ranges: readonly ByteRange[], fetch: (range: ByteRange) => Promise<Buffer>): Promise<void>;
  release(): Promise<void>;
}

const digest = (text: string): string => createHash("sha256").update(text).digest("hex");
const HOST = digest(hostname()).slice(0, 8);

function defaultFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const usual = path.join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
  return path.join(
    [XDG_CACHE_HOME, LOCALAPPDATA].find((folder) => path.isAbsolute(folder ?? "")) ?? usual,
    "lakescope",
  );
}

function defaultMaxBytes(): number {
  const asked = process.env.LAKESCOPE_CACHE_GB?.trim() ?? "";
  if (asked === "") return DEFAULT_MAX_GB * 2 ** 30;
  if (/^\d{1,6}(\.\d+)?$/.test(asked)) return Number(asked) * 2 ** 30;
  throw invalid(`LAKESCOPE_CACHE_GB cannot be ${asked}.`, "Give a number of gigabytes, such as 0.5 or 20.");
}

function isAbandoned(pin: string, changedMs: number): boolean {
  const [host, pid] = pin.split(".");
  if (host !== HOST) return Date.now() - changedMs > FOREIGN_PIN_MS;
  try {
    // Signal 0 only asks whether the process exists.
    return !process.kill(Number(pid), 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

export class FileCache {
  readonly #folder: string;
  readonly #maxBytes: number;
  /** How much more may be added before the folder is measured again. */
  #allowance = 0;
  #trimming = Promise.resolve();

  constructor({ folder = defaultFolder(), maxBytes = defaultMaxBytes() }: CacheOptions = {}) {
    this.#folder = path.resolve(folder, "objects");
    this.#maxBytes = maxBytes;
  }

  /** The version of an object that was cached last. Only the store can say whether it is still current. */
  async lastVersion(object: string): Promise<Version | undefined> {
    return (await this.#log(digest(object))).at(-1);
  }

  /** `name` goes into the path, so that the engine's messages say which file they mean. */
  open(object: string, version: Version, name: string): Promise<CachedFile> {
    return this.#onDisk(async () => {
      await this.#ensurePrivate();
      const key = digest(object);
      const pin = this.#path(
        `${HOST}.${process.pid}.${randomUUID()}.${name.replace(/[^\w.-]/g, "_").slice(-100)}.pin`,
      );
      const lines = (await this.#log(key)).filter(
        ({ tag, size }) => tag === version.tag && size === version.size,
      );
      let copy = lines.at(-1)?.copy;
      if (copy === undefined || !(await this.#pin(`${key}.${copy}.data`, pin, version.size))) {
        copy = randomUUID();
        await fs.writeFile(pin, "", { flag: "wx", mode: 0o600 });
        await fs.truncate(pin, version.size);
        // On Windows, and on any disk without sparse files, the file takes up its full size at once.
        const { blocks } = await fs.stat(pin);
        this.#allowance -= blocks * 512;
        await fs.link(pin, this.#path(`${key}.${copy}.data`));
      }
      const held = lines.flatMap((line) => (line.copy === copy ? line.ranges : []));
      return this.#cachedFile(key, pin, { tag: version.tag, size: version.size, copy, ranges: held });
    });
  }

  #cachedFile(key: string, pin: string, line: LogLine): CachedFile {
    let held = line.ranges;
    return {
      path: pin,
      fill: async (wanted, fetch) => {
        const ranges = mergeRanges(missingRanges(wanted, held), GAP_BYTES);
        if (ranges.length === 0) return;
        this.#allowance -= sumOf(ranges, ({ length }) => length);
        const parts = ranges.flatMap((range) => splitRange(range, PART_BYTES));
        await mapConcurrently(parts, UNCANCELLABLE, async (part) => {
          const bytes = await fetch(part);
          await this.#onDisk(() => withFile(pin, "r+", (file) => writeFully(file, bytes, part)));
        });
        await this.#onDisk(async () => {
          await withFile(pin, "r+", (file) => file.datasync());
          await fs.appendFile(this.#path(`${key}.log`), `\n${JSON.stringify({ ...line, ranges })}`, {
            mode: 0o600,
          });
        });
        held = [...held, ...ranges];
      },
      release: async () => {
        await fs.rm(pin, { force: true }).catch(() => undefined);
        this.#trimming = this.#trimming.then(() => this.#trim()).catch(() => undefined);
        await this.#trimming;
      },
    };
  }

  #path(name: string): string {
    return path.join(this.#folder, name);
  }

  #onDisk<T>(operation: () => Promise<T>): Promise<T> {
    return attempt("keep downloads in", this.#folder, operation);
  }

  async #ensurePrivate(): Promise<void> {
    await fs.mkdir(this.#folder, { recursive: true, mode: 0o700 });
    const stats = await fs.lstat(this.#folder);
    const uid = process.getuid?.();
    if (stats.isDirectory() && (uid === undefined || (stats.uid === uid && (stats.mode & 0o077) === 0)))
      return;
    throw ioError(
      `Cannot keep downloads in ${this.#folder}: it is not a folder that only you can open.`,
      "Remove it, or choose another folder for the cache.",
    );
  }

  async #log(key: string): Promise<LogLine[]> {
    const text = await fs.readFile(this.#path(`${key}.log`), "utf8").catch(() => "");
    return text.split("\n").flatMap((line) => {
      try {
        return [JSON.parse(line) as LogLine];
      } catch {
        // A crash may have cut the line short.
        return [];
      }
    });
  }

  /** False if the copy has been evicted. */
  async #pin(data: string, pin: string, size: number): Promise<boolean> {
    const stats = await unlessAbsent(fs.link(this.#path(data), pin).then(() => fs.stat(pin)));
    if (stats?.size === size) await fs.utimes(pin, new Date(), new Date());
    else await fs.rm(pin, { force: true });
    return stats?.size === size;
  }

  async #files(ending: string): Promise<{ name: string; stats: Stats }[]> {
    const names = (await fs.readdir(this.#folder)).filter((name) => name.endsWith(ending));
    const found = await mapConcurrently(names, UNCANCELLABLE, async (name) => {
      const stats = await unlessAbsent(fs.lstat(this.#path(name)));
      return stats === undefined ? [] : [{ name, stats }];
    });
    return found.flat();
  }

  /** Evicts the copies that were used longest ago. Those in use stay, even over the cap. */
  async #trim(): Promise<void> {
    if (this.#allowance >= 0) return;
    this.#allowance = 0;
    for (const { name, stats } of await this.#files(".pin"))
      if (isAbandoned(name, stats.ctimeMs)) await fs.rm(this.#path(name), { force: true });

    const copies = (await this.#files(".data")).sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs);
    let total = sumOf(copies, ({ stats }) => stats.blocks * 512);
    // Some room is left, so that a full cache is not measured after every download.
    const margin = this.#maxBytes / 10;
    for (const { name, stats } of copies) {
      if (total <= this.#maxBytes - margin) break;
      if (stats.nlink > 1) continue;
      await fs.rm(this.#path(name), { force: true });
      await fs.rm(this.#path(name.replace(/\..*/, ".log")), { force: true });
      total -= stats.blocks * 512;
    }
    this.#allowance += Math.min(margin, this.#maxBytes - total);
  }
}

async function writeFully(file: fs.FileHandle, bytes: Buffer, { offset, length }: ByteRange): Promise<void> {
  if (bytes.length !== length) throw new Error("a download is not as long as it should be");
  for (let done = 0; done < length;)
    done += (await file.write(bytes, done, length - done, offset + done)).bytesWritten;
}
