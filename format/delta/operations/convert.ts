import { unsupported } from "../../errors";
import type { OperationOf } from "../../operation";
import type { Plan, Work } from "../../plan";
import type { Storage } from "../../storage/storage";

export const planConversion: (
  storage: Storage,
  root: string,
  change: OperationOf<"convert-to-delta">,
  work: Work,
) => Promise<Plan> = () => {
  throw unsupported("Lakescope cannot make this change.", "Make it with Spark.");
};
