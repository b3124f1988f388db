// Spark 2 wrote dates before October 1582 in the Julian calendar, and later releases still can. The footer says which.
import { type Element, physicalTypeOf } from "./schema";
import type { Struct } from "./thrift";

/** 1582-10-15, in days since 1970. From here on, the two calendars agree on dates. */
export const FIRST_GREGORIAN_DAY = -141_427;
/** 1900-01-01, in microseconds since 1970. From here on they agree on instants, in every zone. */
export const FIRST_AGREED_INSTANT = -2_208_988_800_000_000n;

export interface LegacyCalendar {
  /** `dates` is whether dates and INT64 timestamps use it, and `int96` whether INT96 timestamps do. */
  readonly dates: boolean;
  readonly int96: boolean;
  /** The writer's time zone. Spark records it from 3.2 on. */
  readonly zone: string;
}

/** From a footer's key-value pairs. Undefined for a file in the proleptic Gregorian calendar, which tables use. */
export function calendarOf(footer: Struct): LegacyCalendar | undefined {
  const keys = new Map<string, string>();
  for (const pair of footer.structs(5)) {
    const key = pair.bytes(1)?.toString() ?? "";
    // Other values, such as a whole schema, may be long.
    if (/^org\.apache\.spark\.\w+$/.test(key)) keys.set(key, pair.bytes(2)?.toString() ?? "");
  }
  const version = keys.get("org.apache.spark.version");
  if (version === undefined) return undefined;
  const [major = 0, minor = 0] = version.split(".").map((part) => Number.parseInt(part));
  const dates = major < 3 || keys.has("org.apache.spark.legacyDateTime");
  const int96 = major < 3 || (major === 3 && minor < 1) || keys.has("org.apache.spark.legacyINT96");
  return dates || int96 ? { dates, int96, zone: keys.get("org.apache.spark.timeZone") ?? "UTC" } : undefined;
}

/** Whether the leaf's values are in the legacy calendar. Timestamps with no zone came later, and never are. */
export function isLegacyLeaf(calendar: LegacyCalendar | undefined, { thrift, annotation }: Element): boolean {
  if (calendar === undefined) return false;
  if (physicalTypeOf(thrift) === "int96") return calendar.int96;
  const isInstant = annotation?.name === "TIMESTAMP" && annotation.isUtc && annotation.unit !== "NANOS";
  return calendar.dates && (isInstant || annotation?.name === "DATE");
}
