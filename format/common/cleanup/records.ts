// The quarantine as it is stored. Later releases must open what this writes: docs/clean-up.md describes it.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { collect, sumOf } from "../../base/collections";
import { UNCANCELLABLE, mapConcurrently } from "../../base/concurrency";
import { TableError, messageOf, unsupported } from "../../base/errors";
import { joinLocation } from "../../storage/location";
import type { Storage, StoredFile } from "../../storage/storage";
import type { QuarantineBatch } from "../../model/inventory";
import { QUARANTINE_FOLDER, isPlainPath } from "./file-usage";

const RECORD_VERSION = 1;
const RECORD_NAME = /^(\w[\w-]*)\.json$/;

const recordSchema = z.object({
  version: z.literal(RECORD_VERSION),
  createdMs: z.number(),
  files: z.array(
    z.object({ path: z.string().refine(isPlainPath, "it must lead to a file under the table") }),
  ),
});

export interface QuarantinedFile extends StoredFile {
  /** Where it was, relative to the table's folder. */
  readonly path: string;
}

export interface Batch {
  readonly id: string;
  readonly createdMs: number;
  /** Those of the record's files that are there. The rest never arrived, or have been restored or purged. */
  readonly files: readonly QuarantinedFile[];
}

export function recordLocation(root: string, id: string): string {
  return joinLocation(root, QUARANTINE_FOLDER, `${id}.json`);
}

export function quarantinedLocation(root: string, id: string, path: string): string {
  return joinLocation(root, QUARANTINE_FOLDER, id, path);
}

export function newRecord(
  operation: string,
  files: readonly Pick<QuarantinedFile, "path" | "size">[],
): { id: string; bytes: Buffer } {
  const now = new Date();
  const record = {
    version: RECORD_VERSION,
    createdMs: now.getTime(),
    operation,
    files: files.map(({ path, size }) => ({ path, size })),
  };
  return {
    id: `${now.toISOString().replace(/[-:]|\.\d+/g, "")}-${randomUUID().slice(0, 8)}`,
    bytes: Buffer.from(`${JSON.stringify(record, undefined, 2)}\n`),
  };
}

function parseRecord(bytes: Buffer, location: string): z.infer<typeof recordSchema> {
  const damaged = (problem: string): TableError =>
    new TableError({
      code: "corrupt",
      message: `The quarantine record ${location} is damaged: ${problem}.`,
      remedy:
        "Move the files in the folder of the same name back by hand, or delete them. Then delete the record.",
    });
  let json: unknown;
  try {
    json = JSON.parse(bytes.toString("utf8"));
  } catch (error) {
    throw damaged(messageOf(error));
  }
  const version = z.object({ version: z.number() }).safeParse(json).data?.version ?? 0;
  if (version > RECORD_VERSION) {
    throw unsupported(
      `The quarantine record ${location} has version ${version}, and this Lakescope reads up to ${RECORD_VERSION}.`,
      "Update Lakescope.",
    );
  }
  const { data, error } = recordSchema.safeParse(json);
  if (data !== undefined) return data;
  throw damaged(error.issues.map(({ path, message }) => `at ${path.join(".")}, ${message}`)[0] ?? "");
}

/** The batches whose records are among `listed`. */
export function batchIds(root: string, listed: readonly StoredFile[]): string[] {
  const prefix = joinLocation(root, QUARANTINE_FOLDER, "");
  return listed.flatMap(({ location, isLink }) =>
    isLink !== true && location.startsWith(prefix)
      ? (RECORD_NAME.exec(location.slice(prefix.length))?.[1] ?? [])
      : [],
  );
}

export async function readBatch(
  storage: Storage,
  root: string,
  id: string,
  listed: ReadonlyMap<string, StoredFile>,
): Promise<Batch> {
  const location = recordLocation(root, id);
  const { createdMs, files } = parseRecord(await storage.read(location), location);
  const held = [...new Set(files.map(({ path }) => path))].flatMap((path) => {
    const file = listed.get(quarantinedLocation(root, id, path));
    return file === undefined || file.isLink === true ? [] : [{ ...file, path }];
  });
  return { id, createdMs, files: held };
}

/** A checksum moves with its file, and is not counted as one. */
export function withoutChecksums<File extends { readonly path: string }>(files: readonly File[]): File[] {
  return files.filter(({ path }) => !/(^|\/)\.[^/]+\.crc$/.test(path));
}

/** Newest first. It leaves out a batch whose record is damaged or too new, which Restore and Purge report. */
export async function quarantineBatches(storage: Storage, root: string): Promise<QuarantineBatch[]> {
  const files = await collect(storage.walk(joinLocation(root, QUARANTINE_FOLDER), UNCANCELLABLE));
  const listed = new Map(files.map((file) => [file.location, file]));
  const batches = await mapConcurrently(batchIds(root, files), UNCANCELLABLE, (id) =>
    readBatch(storage, root, id, listed).catch((error: unknown) => {
      if (error instanceof TableError && error.code !== "io") return [];
      throw error;
    }),
  );
  return batches
    .flat()
    .map(({ id, createdMs, files: held }) => ({
      id,
      createdMs,
      files: withoutChecksums(held).length,
      bytes: sumOf(held, ({ size }) => size),
    }))
    .sort((left, right) => right.createdMs - left.createdMs);
}
