import { unsupported } from "../../errors";
import type { OperationOf } from "../../operation";
import type { Plan, Work } from "../../plan";
import type { Table } from "../../table";
import type { Base } from "./plans";

export const planRowChange: (
  base: Base,
  table: Table,
  change: OperationOf<"delete" | "update" | "merge">,
  work: Work,
) => Promise<Plan> = () => {
  throw unsupported("Lakescope cannot make this change.", "Make it with Spark.");
};
