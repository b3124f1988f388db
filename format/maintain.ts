import type { OperationOf } from "./operation";
import type { Plan, Work } from "./plan";
import type { Table } from "./table";

export declare function planMaintenance(
  table: Table,
  change: OperationOf<"maintain">,
  work: Work,
): Promise<Plan>;
