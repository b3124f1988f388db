import type { OperationOf } from "./operation";
import type { Plan, Work } from "./plan";
import type { Storage } from "./storage/storage";
import type { Table } from "./table";

export declare function planMaintenance(
  storage: Storage,
  root: string,
  table: Table,
  change: OperationOf<"maintain">,
  work: Work,
): Promise<Plan>;
