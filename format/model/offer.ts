import type { Offer } from "../base/errors";
import type { Operation } from "./operation";

/** base/errors.ts cannot import `Operation`, so offers are built here, where the compiler checks their operations. */
export function offerOf(title: string, ...operations: readonly Operation[]): Offer<Operation> {
  return { title, operations };
}
