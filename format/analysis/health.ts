import type { Operation } from "../operation";
import type { Severity } from "../finding";
import type { Work } from "../plan";
import type { Table } from "../table";

export interface HealthFinding {
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  /** A statement that mends it, on the table `t`. */
  readonly fix?: string;
  readonly operation?: Operation;
}

export interface Health {
  readonly findings: readonly HealthFinding[];
}

export declare function healthOf(table: Table, work: Work): Promise<Health>;
