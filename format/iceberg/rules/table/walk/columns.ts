// What the rules on statistics and on stored columns share.
import { quoted } from "../../../../model/finding";
import {
  type DataType,
  type Field,
  type ResolvedField,
  type Scalar,
  isRepeated,
  leafFields,
} from "../../../../model/schema";
import { scalarText } from "../../../../model/value";
import { memoized } from "../../../../common/memoized";
import { TIMESTAMPS } from "../../../metadata/transforms";

/** Engines disagree on the order of uuids, and the others have no bounds of the usual kind. */
const UNORDERED = ["uuid", "variant", "geometry", "geography", "unknown"];

export function isOrdered({ kind }: DataType): boolean {
  return !UNORDERED.includes(kind);
}

/** The fields whose bounds and counts mean the same to every engine. */
export const boundedFields = memoized((fields: readonly Field[]): readonly ResolvedField[] =>
  leafFields(fields).filter((placed) => !isRepeated(placed) && isOrdered(placed.field.type)),
);

export function valueText(type: DataType, value: Scalar): string {
  const text = scalarText(type, value);
  return typeof value === "string" || value instanceof Uint8Array ? quoted(text) : text;
}

const BYTES = ["binary", "string", "fixed", "uuid"];

/** What else a file may store each type as: the types it is promoted from, and its bare physical types. */
const ALSO_STORED_AS: Readonly<Partial<Record<DataType["kind"], readonly string[]>>> = {
  int: ["date"],
  long: ["int", "time", ...TIMESTAMPS],
  double: ["float"],
  date: ["int"],
  time: ["long"],
  timestamp: ["long", "date", ...TIMESTAMPS],
  timestamp_ns: ["long", "date", ...TIMESTAMPS],
  timestamptz: ["long", ...TIMESTAMPS],
  timestamptz_ns: ["long", ...TIMESTAMPS],
  string: ["binary"],
  binary: BYTES,
  fixed: ["binary", "uuid"],
  uuid: BYTES,
  variant: ["struct"],
  geometry: ["binary"],
  geography: ["binary", "geometry"],
};

/** Whether engines read a stored value as `wanted`. The members of nested types are not compared. */
export function isReadableAs(stored: DataType, wanted: DataType): boolean {
  if (stored.kind === "unknown" || wanted.kind === "unknown") return true;
  if (stored.kind === "decimal" && wanted.kind === "decimal") return stored.scale === wanted.scale;
  if (stored.kind === "fixed" && wanted.kind === "fixed") return stored.length === wanted.length;
  return stored.kind === wanted.kind || (ALSO_STORED_AS[wanted.kind]?.includes(stored.kind) ?? false);
}
