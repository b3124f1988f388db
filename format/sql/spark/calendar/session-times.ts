// Instants as text in the session's time zone, for values that do not pass through a query.
import { MICROS_PER_SECOND, floorDiv, timestampText } from "../../../base/time";
import type { DataType, Scalar } from "../../../model/schema";
import { parseScalar, ticksPerSecond } from "../../../model/value";
import { offsetAt, offsetText, toInstants } from "./zones";

const ZONELESS = /^\s*[+-]?[\d-]+([T ][\d:.]+)?\s*$/i;

/** As `parseScalar`, but an instant that gives no zone is in `zone`. As in Spark, a repeated time is the earlier one. */
export function parseScalarIn(type: DataType, text: string, zone = "UTC"): Scalar | undefined {
  const value = parseScalar(type, text);
  if (zone === "UTC" || typeof value !== "bigint" || !type.kind.includes("tz") || !ZONELESS.test(text))
    return value;
  const ticksPerMicro = ticksPerSecond(type) / MICROS_PER_SECOND;
  const local = floorDiv(value, ticksPerMicro);
  return value + (toInstants(local, zone)[0] - local) * ticksPerMicro;
}

/** The local time and its offset. It stays in UTC where the offset has seconds, which ISO 8601 cannot write. */
export function instantTextIn(ticks: bigint, perSecond: bigint, zone = "UTC"): string {
  const offset = zone === "UTC" ? 0 : offsetAt(floorDiv(ticks, perSecond) * MICROS_PER_SECOND, zone);
  if (offset === 0 || offset % 60 !== 0) return `${timestampText(ticks, perSecond)}Z`;
  return timestampText(ticks + BigInt(offset) * perSecond, perSecond) + offsetText(offset);
}
