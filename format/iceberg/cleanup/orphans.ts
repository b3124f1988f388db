import type { OperationOf } from "../../operation";
import type { Plan, Work } from "../../plan";
import type { Base } from "../operations/plans";

export declare function planOrphanRemoval(
  base: Base,
  change: OperationOf<"remove-orphans">,
  work: Work,
): Promise<Plan>;
