import { collect, sumOf } from "../collections";
import { mapConcurrently } from "../concurrency";
import { TableError } from "../errors";
import type { OperationOf } from "../operation";
import type { Plan, Work } from "../plan";
import { joinLocation } from "../storage/location";
import type { Storage } from "../storage/storage";
import type { Table } from "../table";
import type { QuarantineBatch } from "./inventory";
import { QUARANTINE_FOLDER, batchIds, isChecksum, readBatch } from "./records";

export declare function planQuarantine(
  storage: Storage,
  root: string,
  table: Table,
  change: OperationOf<"restore-quarantine" | "purge-quarantine">,
  work: Work,
): Promise<Plan>;

/** Newest first. It leaves out a batch whose record is damaged or too new, which Restore and Purge report. */
export async function quarantineBatches(storage: Storage, root: string): Promise<QuarantineBatch[]> {
  const { signal } = new AbortController();
  const files = await collect(storage.walk(joinLocation(root, QUARANTINE_FOLDER), signal));
  const listed = new Map(files.map((file) => [file.location, file]));
  const batches = await mapConcurrently(batchIds(root, files), signal, (id) =>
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
      files: held.filter((file) => !isChecksum(file)).length,
      bytes: sumOf(held, ({ size }) => size),
    }))
    .sort((left, right) => right.createdMs - left.createdMs);
}
