import type { OperationOf } from "../../operation";
import type { Plan, Work } from "../../plan";
import type { DeltaSource } from "../log/source";

export declare function planVacuum(
  source: DeltaSource,
  change: OperationOf<"vacuum">,
  work: Work,
): Promise<Plan>;
