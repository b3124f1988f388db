import type { OperationOf } from "../../operation";
import type { Plan, Work } from "../../plan";
import type { Base } from "../operations/plans";

export declare function planManifestRewrite(
  base: Base,
  change: OperationOf<"rewrite-manifests">,
  work: Work,
): Promise<Plan>;
