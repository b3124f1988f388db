import type { Offer } from "../base/errors";
import type { Operation } from "./operation";

/** Errors lie below operations and carry any value, so this is where the compiler checks what they offer. */
export function offerOf(title: string, ...operations: readonly Operation[]): Offer<Operation> {
  return { title, operations };
}
