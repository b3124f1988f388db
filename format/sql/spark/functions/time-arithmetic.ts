// The arithmetic operators, on dates, timestamps and intervals.
import { untranslated } from "../values/errors";
import { type Typed, typed } from "../values/typed";
import { isAnsiInterval, isDatetime } from "../values/types";
import type { Call } from "./definition";

/** `call.name` is the operator. Undefined if neither operand is a date, a timestamp or an interval. */
export function timeArithmetic({ name, zone }: Call, left: Typed, right: Typed): Typed | undefined {
  if (![left, right].some(({ type }) => isDatetime(type) || isAnsiInterval(type) || type.kind === "interval"))
    return undefined;
  if (left.type.kind === "timestamp" && isAnsiInterval(right.type) && "+-".includes(name) && zone === "UTC")
    return typed(`${left.sql} ${name} ${right.sql}`, left.type, "same");
  throw untranslated(`${name} on these types`);
}
