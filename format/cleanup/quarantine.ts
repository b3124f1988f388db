import type { OperationOf } from "../operation";
import type { Plan, Work } from "../plan";
import type { Storage } from "../storage/storage";
import type { Table } from "../table";

export declare function planQuarantine(
  storage: Storage,
  root: string,
  table: Table,
  change: OperationOf<"restore-quarantine" | "purge-quarantine">,
  work: Work,
): Promise<Plan>;

/** Newest first. */
export declare function quarantineBatches(
  storage: Storage,
  root: string,
): Promise<import("./inventory").QuarantineBatch[]>;
