import type { Work } from "../plan";
import type { Storage } from "../storage/storage";
import type { Table } from "../table";

export interface Ledger {
  readonly totalBytes: number;
}

export declare function ledgerOf(storage: Storage, table: Table, work: Work): Promise<Ledger>;
