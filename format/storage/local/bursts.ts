// Speeds up thousands of small reads from a local disk. Node's thread pool costs many times as much as such a read.
import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { remoteScheme } from "../location";
import type { Storage } from "../storage";

const LARGEST_READ = 256 * 1024;
/** This many reads with no pause between them start a burst. They also show that the disk is responding. */
const BURST_READS = 32;
const PAUSE_MS = 100;
/** A slower read ends the burst, since a slow disk does better with several requests at once. */
const SLOW_READ_MS = 2;
const LONGEST_TURN_MS = 10;

function readSmallSync(path: string, offset: number, length: number): Buffer | undefined {
  const file = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const stats = fs.fstatSync(file);
    const available = Math.min(length, stats.size - offset);
    if (!stats.isFile() || !(available > 0 && available <= LARGEST_READ)) return undefined;
    const bytes = Buffer.allocUnsafeSlow(available);
    return fs.readSync(file, bytes, 0, available, offset) === available ? bytes : undefined;
  } finally {
    fs.closeSync(file);
  }
}

/** During a burst, small reads are synchronous, with regular yields. Other reads, and failed ones, go to `local`. */
export function withBurstReads(local: Storage): Storage {
  let [reads, lastRead, turnStart] = [0, 0, 0];

  async function readInBurst<T>(location: string, read: () => T | undefined): Promise<T | undefined> {
    const now = performance.now();
    reads = now - lastRead > PAUSE_MS ? 0 : reads + 1;
    lastRead = now;
    if (reads < BURST_READS || remoteScheme(location) !== undefined) return undefined;
    if (now - turnStart > LONGEST_TURN_MS) {
      await nextTurn();
      turnStart = performance.now();
    }
    const start = performance.now();
    try {
      return read();
    } catch {
      return undefined;
    } finally {
      if (performance.now() - start > SLOW_READ_MS) reads = 0;
    }
  }

  return {
    ...local,
    read: async (location) =>
      (await readInBurst(location, () => readSmallSync(location, 0, Infinity))) ?? local.read(location),
    readRange: async (location, offset, length) =>
      (await readInBurst(location, () =>
        offset >= 0 ? readSmallSync(location, offset, length) : undefined,
      )) ?? local.readRange(location, offset, length),
    async stat(location) {
      const stats = await readInBurst(location, () => fs.statSync(location, { throwIfNoEntry: false }));
      return stats?.isFile() === true
        ? { size: stats.size, modifiedMs: stats.mtimeMs }
        : local.stat(location);
    },
  };
}
