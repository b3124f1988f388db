import { unsupported } from "../../errors";
import type { OperationOf } from "../../operation";
import type { Plan, Work } from "../../plan";
import type { Base } from "./plans";

export const planAddFiles: (
  base: Base,
  change: OperationOf<"add-files">,
  work: Work,
) => Promise<Plan> = () => {
  throw unsupported("Lakescope cannot make this change.", "Make it with Spark.");
};
