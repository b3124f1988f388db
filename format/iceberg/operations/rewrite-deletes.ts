import type { OperationOf } from "../../operation";
import type { Plan, Work } from "../../plan";
import type { Base } from "../operations/plans";

export declare function planDeleteRewrite(
  base: Base,
  change: OperationOf<"rewrite-deletes">,
  work: Work,
): Promise<Plan>;
