import type { OperationOf } from "../../operation";
import type { Plan, Work } from "../../plan";
import type { DeltaSource } from "../log/source";

export declare function planLogCleanUp(
  source: DeltaSource,
  change: OperationOf<"clean-log">,
  work: Work,
): Promise<Plan>;
