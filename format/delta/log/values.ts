// Partition values and file statistics: how the log encodes values.
import { groupBy } from "../../base/collections";
import { corrupt, unsupported } from "../../base/errors";
import {
  type Json,
  JsonDecimal,
  type JsonObject,
  isObject,
  numberDigits,
  parseJson,
  printJson,
} from "../../base/json";
import { floorDiv, timestampText } from "../../base/time";
import {
  type DataType,
  type Field,
  type ResolvedField,
  type Scalar,
  isFloating,
  typeText,
} from "../../model/schema";
import { asBuffer, paddedText, parseScalar, scalarText, truncateUpper } from "../../model/value";
import { type LogFile, type TableMetadata, memberOf } from "./actions";
import { physicalName } from "./schema";
import { parseScalarIn } from "../../sql/spark/calendar/session-times";

const STRING_PREFIX = 32;

/** A string as it is, and any other value but null as JSON. */
export function textOf(json: Json | undefined): string | undefined {
  return json === undefined || json === null ? undefined : typeof json === "string" ? json : printJson(json);
}

function storedValue(file: LogFile, field: Field, { mapping }: TableMetadata): Json | undefined {
  const stored = memberOf(file, "partitionValues");
  const values = Object.entries(isObject(stored) ? stored : {});
  const key = physicalName(field, mapping).toLowerCase();
  return values.find(([name]) => name.toLowerCase() === key)?.[1];
}

/** The value's text in the log. Empty for null. */
export function storedPartitionText(file: LogFile, field: Field, metadata: TableMetadata): string {
  const stored = storedValue(file, field, metadata);
  return typeof stored === "string" ? stored : (numberDigits(stored) ?? "");
}

/** Undefined when the action has no value for the column. A zoneless timestamp is in the session's zone, as in Spark. */
export function partitionValue(
  file: LogFile,
  field: Field,
  metadata: TableMetadata,
): Scalar | null | undefined {
  const stored = storedValue(file, field, metadata);
  if (stored === undefined) return undefined;
  if (stored === null || stored === "") return null;
  const text = typeof stored === "string" ? stored : (numberDigits(stored) ?? "");
  if (field.type.kind === "binary") return Buffer.from(text, "utf8");
  // Spark records a CHAR(n) with its padding or without, and both are one partition.
  if (field.type.kind === "string") return paddedText(field.type, text);
  const value = parseScalarIn(
    field.type,
    isFloating(field.type) ? text.replace(/inf$/i, "Infinity") : text,
    metadata.timeZone,
  );
  if (value === undefined)
    throw corrupt(
      file.location,
      `its partition value "${text}" for ${field.name} is not a ${typeText(field.type)}`,
    );
  return value;
}

/** Null for null, and also for empty text and empty bytes, which the log cannot distinguish from null. */
export function partitionValueText({ name, type }: Field, value: Scalar | null): string | null {
  if (value === null) return null;
  if (type.kind === "timestamp") return scalarText(type, value).replace("T", " ");
  if (!(value instanceof Uint8Array)) return scalarText(type, value) || null;
  const text = asBuffer(value).toString("utf8");
  if (Buffer.from(text).equals(value)) return text || null;
  throw unsupported(
    `Delta stores a partition value as text, and a value of ${name} is not UTF-8.`,
    "Partition by another column.",
  );
}

/**
 * The text to record for rows of this file, one for each partition column. A timestamp with no zone is in
 * its writer's zone, which is not recorded, so its text is kept unchanged.
 */
export function partitionOf(file: LogFile, metadata: TableMetadata): (string | null)[] {
  return metadata.partitionFields.map(
    (field) =>
      zonelessText(file, field, metadata) ??
      partitionValueText(field, partitionValue(file, field, metadata) ?? null),
  );
}

/** Such as `region=eu/day=2026-03-01`. Empty for an unpartitioned table. */
export function partitionName({ partitionFields }: TableMetadata, texts: readonly (string | null)[]): string {
  return partitionFields.map(({ name }, index) => `${name}=${texts[index] ?? "null"}`).join("/");
}

export function groupByPartition(files: Iterable<LogFile>, metadata: TableMetadata): LogFile[][] {
  return [...groupBy(files, (file) => JSON.stringify(partitionOf(file, metadata))).values()];
}

/** The stored text of a `TIMESTAMP` partition value, if that text gives no zone. */
export function zonelessText(file: LogFile, field: Field, metadata: TableMetadata): string | undefined {
  const stored = storedValue(file, field, metadata);
  if (field.type.kind !== "timestamptz" || typeof stored !== "string") return undefined;
  return /^[\d-]+([ T][\d:.]+)?$/.test(stored) ? stored : undefined;
}

/** Empty when there are none, or they do not parse: statistics are optional. */
export function statisticsOf(file: LogFile, parse: (text: string) => Json = parseJson): JsonObject {
  try {
    const text = memberOf(file, "stats");
    const statistics = typeof text === "string" ? parse(text) : memberOf(file, "stats_parsed");
    return isObject(statistics) ? statistics : {};
  } catch {
    return {};
  }
}

/** A cache of one, because a scan prunes a file and then counts its rows from the same text. */
let lastParsed: { readonly text: string; readonly json: Json } | undefined;

function parseRounded(text: string): Json {
  if (lastParsed?.text !== text) lastParsed = { text, json: JSON.parse(text) as Json };
  return lastParsed.json;
}

/** Several times as fast as `statisticsOf`, but every number is rounded to a double. */
export function roundedStatisticsOf(file: LogFile): JsonObject {
  return statisticsOf(file, parseRounded);
}

export function recordCount(file: LogFile): number | undefined {
  const count = roundedStatisticsOf(file).numRecords;
  return typeof count === "number" && Number.isSafeInteger(count) && count >= 0 ? count : undefined;
}

export function statisticAt(
  section: Json | undefined,
  { field, ancestors }: ResolvedField,
  { mapping }: TableMetadata,
): Json | undefined {
  let level = section;
  for (let depth = 0; depth <= ancestors.length; depth++) {
    const name = physicalName(ancestors[depth] ?? field, mapping);
    level = isObject(level) && Object.hasOwn(level, name) ? level[name] : undefined;
  }
  return level;
}

export function boundFromJson(type: DataType, json: Json | undefined): Scalar | undefined {
  if (type.kind === "binary" || (type.kind === "string" && typeof json !== "string")) return undefined;
  const text = typeof json === "string" || typeof json === "boolean" ? String(json) : numberDigits(json);
  return text === undefined ? undefined : parseScalar(type, text);
}

/** Undefined where Delta keeps no bound, or other readers could not parse ours. */
export function boundToJson(type: DataType, value: Scalar, side: "lower" | "upper"): Json | undefined {
  if (typeof value === "boolean" || value instanceof Uint8Array) return undefined;
  if (typeof value === "string") {
    if (side === "upper") return truncateUpper(value, STRING_PREFIX) as string | undefined;
    const characters = Array.from(value.slice(0, STRING_PREFIX * 2));
    return characters.slice(0, STRING_PREFIX).join("");
  }
  const fourDigitYear = (text: string): string | undefined =>
    /^(?!0000)\d{4}-/.test(text) ? text : undefined;
  if (type.kind === "date") return fourDigitYear(scalarText(type, value));
  if (type.kind === "timestamp" || type.kind === "timestamptz") {
    const millis = floorDiv(BigInt(value) + (side === "upper" ? 999n : 0n), 1000n);
    return fourDigitYear(`${timestampText(millis, 1000n)}${type.kind === "timestamptz" ? "Z" : ""}`);
  }
  // A float is written with the digits of its exact double, so that the bound still holds once the column is widened.
  if (isFloating(type)) return Object.is(value, -0) ? -0 : new JsonDecimal(Number(value).toExponential());
  return type.kind === "decimal" ? new JsonDecimal(scalarText(type, value)) : value;
}
