import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import fs from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { UNCANCELLABLE, mapConcurrently } from "../../base/concurrency";
import { TableError, asTableError, ioError, messageOf, unsupported } from "../../base/errors";
import { ensureReadableWhole } from "../../base/limits";
import { joinLocation, normalizeLocation, parentLocation, remoteScheme } from "../location";
import type { Storage } from "../storage";

const ABSENT = ["ENOENT", "ENOTDIR"];
/** A network disk may have done the work before it failed like this. Most of Windows' network errors are UNKNOWN. */
const UNCONFIRMED = /^(EIO|ETIMEDOUT|ESTALE|EINTR|ENXIO|ENOTCONN|E(CONN|HOST|NET)\w+|UNKNOWN)$/;
/** EISDIR is what Windows says on FAT and exFAT. */
const NO_HARD_LINKS = ["EPERM", "ENOTSUP", "EOPNOTSUPP", "ENOSYS", "EISDIR"];
/** How Windows refuses a file that another program, such as a virus scanner, has open. */
const IN_USE = ["EPERM", "EACCES", "EBUSY"];
const IN_USE_WAITS_MS = [10, 40, 150, 400];
export const STAGING_PREFIX = "lakescope-staging-";
const COPY_BUFFER_BYTES = 1024 * 1024;

const EXPLANATIONS: Readonly<Record<string, readonly [cause: string, remedy: string]>> = {
  EACCES: ["permission is denied", "Check the permissions of the file and its folder."],
  EPERM: ["permission is denied", "Check the permissions of the file and its folder."],
  EBUSY: ["another program has it open", "Close that program and try again."],
  ENAMETOOLONG: ["its path is too long for this disk", "Use a folder with a shorter path."],
  EROFS: ["the disk is read-only", "Work on a disk that can be written."],
  ENOSPC: ["the disk is full", "Free some space and try again."],
  EDQUOT: ["the disk quota is used up", "Free some space and try again."],
  EFBIG: ["the file is larger than this disk or process allows", "Use a disk with more space for one file."],
  EISDIR: ["it is a folder", "Give the path of a file."],
  ENOTDIR: ["part of its path is a file", "Choose another folder."],
};

export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

export function missingFile(location: string, cause?: unknown): TableError {
  return new TableError({
    code: "not-found",
    message: `${location} does not exist.`,
    remedy: "Check the path. If the table lists this file, it was deleted or left out of a copy.",
    damagedFile: location,
    cause,
  });
}

/** Runs one disk operation, and turns its failure into a message with a remedy. */
export async function attempt<T>(verb: string, location: string, operation: () => Promise<T>): Promise<T> {
  const scheme = remoteScheme(location);
  if (scheme !== undefined) {
    throw unsupported(
      `${location} is on ${scheme} storage, which a table in a local folder may not use.`,
      "Open the table through a connection, or copy its whole folder to this machine and open the copy.",
    );
  }
  try {
    return await operation();
  } catch (error) {
    if (error instanceof TableError) throw error;
    if (verb === "read" && ABSENT.includes(codeOf(error))) throw missingFile(location, error);
    const [cause, remedy] = EXPLANATIONS[codeOf(error)] ?? [
      messageOf(error),
      "Check the disk and try again.",
    ];
    throw ioError(`Cannot ${verb} ${location}: ${cause}.`, remedy, error);
  }
}

export async function unlessAbsent<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (ABSENT.includes(codeOf(error))) return undefined;
    throw error;
  }
}

/** On Windows, retries briefly while another program has the file open. Such a failure means that nothing was done. */
export async function onceFree(operation: () => Promise<void>): Promise<void> {
  for (const waitMs of process.platform === "win32" ? IN_USE_WAITS_MS : []) {
    try {
      await operation();
      return;
    } catch (error) {
      if (!IN_USE.includes(codeOf(error))) throw error;
      await sleep(waitMs);
    }
  }
  return operation();
}

function remove(path: string): Promise<void> {
  return onceFree(() => fs.rm(path, { force: true }));
}

export async function withFile<T>(
  path: string,
  flags: string | number,
  use: (file: fs.FileHandle) => Promise<T>,
): Promise<T> {
  const file = await fs.open(path, flags);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

/** A table's paths may name anything, and reading a pipe or a device would never end. */
function withRegularFile<T>(
  path: string,
  use: (file: fs.FileHandle, size: number) => Promise<T>,
): Promise<T> {
  return withFile(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK, async (file) => {
    const stats = await file.stat();
    if (stats.isFile() || stats.isDirectory()) return use(file, stats.size);
    throw unsupported(`${path} is a pipe or a device, and not a file.`, "Save its content as a file.");
  });
}

/** Makes a new name survive a power cut. Windows cannot open folders, and does not need to. */
async function syncFolderOf(location: string): Promise<void> {
  await withFile(parentLocation(location), "r", (folder) => folder.sync()).catch(() => undefined);
}

/** Writes the bytes durably under a hidden name beside `location`, and calls `publish` to give them their final name. */
async function viaTemporary<T>(
  location: string,
  bytes: Uint8Array,
  publish: (temporary: string) => Promise<T>,
): Promise<T> {
  const temporary = joinLocation(parentLocation(location), `.${randomUUID()}.tmp`);
  await fs.mkdir(parentLocation(location), { recursive: true });
  try {
    await withFile(temporary, "wx", async (file) => {
      await file.writeFile(bytes);
      await file.sync();
    });
    const result = await publish(temporary);
    await syncFolderOf(location);
    return result;
  } finally {
    // Failing to tidy up must not make a published file look like a failure.
    await remove(temporary).catch(() => undefined);
  }
}

/** A hard link is the one way to name a finished file that fails when the name is taken: rename overwrites. */
async function linkIfAbsent(temporary: string, location: string): Promise<boolean> {
  try {
    await onceFree(() => fs.link(temporary, location));
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    if (UNCONFIRMED.test(codeOf(error))) {
      throw new TableError({
        code: "uncertain",
        message: `The disk did not confirm writing ${location}: ${messageOf(error)}.`,
        remedy: "Check whether the file exists before trying again.",
        cause: error,
      });
    }
    if (!NO_HARD_LINKS.includes(codeOf(error))) throw error;
    throw unsupported(
      `The disk that holds ${location} has no hard links, so a commit there would not be atomic.`,
      "Keep tables that you change on a disk such as ext4, APFS or NTFS.",
    );
  }
}

/** For a file that cannot be linked. Unlike a link, this would replace a file created between the check and the rename. */
async function renameIfAbsent(from: string, to: string): Promise<boolean> {
  if ((await unlessAbsent(fs.lstat(to))) !== undefined) return false;
  await onceFree(() => fs.rename(from, to));
  await syncFolderOf(to);
  return true;
}

export const localStorage: Storage = {
  read: (location) =>
    attempt("read", location, () =>
      withRegularFile(location, (file, size) => {
        ensureReadableWhole(location, size);
        return file.readFile();
      }),
    ),

  readRange: (location, offset, length) =>
    attempt("read", location, () =>
      withRegularFile(location, async (file, size) => {
        // The length may come from a damaged file, so it is not trusted with an allocation.
        const available = Math.max(0, Math.min(length, size - offset));
        const { buffer, bytesRead } = await file.read(Buffer.alloc(available), 0, available, offset);
        return buffer.subarray(0, bytesRead);
      }),
    ),

  stat: (location) =>
    attempt("read", location, async () => {
      const stats = await unlessAbsent(fs.stat(location));
      return stats?.isFile() === true ? { size: stats.size, modifiedMs: stats.mtimeMs } : undefined;
    }),

  list: (folder) =>
    attempt("list", folder, async () => {
      const entries = (await unlessAbsent(fs.readdir(folder, { withFileTypes: true }))) ?? [];
      return entries.map((entry) => ({
        name: entry.name,
        kind: entry.isSymbolicLink() ? "link" : entry.isDirectory() ? "folder" : "file",
      }));
    }),

  async *walk(folder, signal) {
    signal.throwIfAborted();
    const entries = await localStorage.list(folder);
    const files = entries.filter(({ kind }) => kind !== "folder");
    const found = await mapConcurrently(files, signal, async ({ name, kind }) => {
      const location = joinLocation(folder, name);
      // A writer's temporary file may be gone by now.
      const stats = await attempt("list", location, () => unlessAbsent(fs.lstat(location)));
      return stats && { location, size: stats.size, modifiedMs: stats.mtimeMs, isLink: kind === "link" };
    });
    yield* found.filter((file) => file !== undefined);
    for (const { name, kind } of entries)
      if (kind === "folder") yield* localStorage.walk(joinLocation(folder, name), signal);
  },

  async isSameFolder(left, right) {
    if (left === right) return true;
    if (remoteScheme(left) !== undefined || remoteScheme(right) !== undefined) return false;
    const real = await Promise.all([left, right].map((folder) => fs.realpath(folder).catch(() => undefined)));
    return real[0] !== undefined && real[0] === real[1];
  },

  create: (location, bytes) =>
    attempt("write", location, () =>
      viaTemporary(location, bytes, (temporary) => linkIfAbsent(temporary, location)),
    ),

  overwrite: (location, bytes) =>
    attempt("write", location, () =>
      viaTemporary(location, bytes, (temporary) => onceFree(() => fs.rename(temporary, location))),
    ),

  delete: (location) => attempt("delete", location, () => remove(location)),

  async deleteAll(locations) {
    const failures = new Map<string, Error>();
    await mapConcurrently(locations, UNCANCELLABLE, (location) =>
      localStorage.delete(location).catch((error: unknown) => failures.set(location, asTableError(error))),
    );
    return failures;
  },

  move: (from, to) =>
    attempt("move", from, async () => {
      await fs.mkdir(parentLocation(to), { recursive: true });
      try {
        if (!(await linkIfAbsent(from, to))) return false;
      } catch (error) {
        // Linux lets nobody link a teammate's file that they cannot write, though they may rename it.
        if (error instanceof TableError && error.code === "unsupported") return renameIfAbsent(from, to);
        throw error;
      }
      await syncFolderOf(to);
      await remove(from);
      return true;
    }),

  localCopy: (location) => attempt("read", location, () => Promise.resolve(location)),

  adopt: (localPath, location) =>
    attempt("write", location, async () => {
      await fs.mkdir(parentLocation(location), { recursive: true });
      // Only a file that is created under a folder gets that folder's group and default ACL. From elsewhere, both
      // `rename` and `copyFile` would bring along the permissions that it had there.
      if (normalizeLocation(localPath).startsWith(joinLocation(parentLocation(location), STAGING_PREFIX))) {
        await onceFree(() => fs.rename(localPath, location));
        await onceFree(() => withFile(location, "r+", (file) => file.sync()));
      } else {
        await withFile(location, "wx", async (file) => {
          await fs.writeFile(file, createReadStream(localPath, { highWaterMark: COPY_BUFFER_BYTES }));
          await file.sync();
        });
        await remove(localPath);
      }
      await syncFolderOf(location);
    }),
};

/**
 * A new folder for files on their way into `folder`, which `adopt` then need not copy. Undefined if that is remote.
 * It is not hidden, so that clean-up finds what a killed process leaves in it.
 */
export async function stagingFolderIn(
  folder: string,
): Promise<(AsyncDisposable & { readonly path: string }) | undefined> {
  if (remoteScheme(folder) !== undefined) return undefined;
  const path = joinLocation(folder, `${STAGING_PREFIX}${randomUUID()}`);
  await attempt("write", folder, () => fs.mkdir(path, { recursive: true }));
  return {
    path,
    [Symbol.asyncDispose]: () => fs.rm(path, { recursive: true, force: true }).catch(() => undefined),
  };
}
