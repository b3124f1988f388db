import { unsupported } from "../../errors";
import type { OperationOf } from "../../operation";
import type { Plan, Work } from "../../plan";
import type { Metadata } from "../metadata/metadata";
import type { Base, Edit } from "./plans";

export const fastForward: (metadata: Metadata, change: OperationOf<"fast-forward">) => Edit = () => {
  throw unsupported("Lakescope cannot make this change.", "Make it with Spark.");
};

export const planCherryPick: (
  base: Base,
  change: OperationOf<"cherry-pick">,
  work: Work,
) => Promise<Plan> = () => {
  throw unsupported("Lakescope cannot make this change.", "Make it with Spark.");
};
