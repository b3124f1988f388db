import type { OperationOf } from "../../operation";
import type { Plan, Work } from "../../plan";
import type { Base } from "../operations/plans";

export declare function planExpiry(
  base: Base,
  change: OperationOf<"expire-snapshots">,
  work: Work,
): Promise<Plan>;
