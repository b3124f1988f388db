// Which minimums and maximums in a Parquet footer are true bounds. The numbers are field ids in parquet.thrift.
import { type Element, physicalTypeOf } from "./schema";
import type { Struct } from "./thrift";

/** What a footer says about how a column's bounds were computed. */
export interface BoundsOrigin {
  /** The footer's `created_by`. */
  readonly writer: string;
  /** Whether its `column_orders` gives this column the order of its type. */
  readonly isTypeOrder: boolean;
}

/** Until Arrow 4, and in other libraries for longer, negative decimals in bytes were put in the wrong order. */
const ORDERS_DECIMAL_BYTES = /^(parquet-mr|DuckDB) |^parquet-cpp-arrow version ([4-9]|\d\d)/;

function isNaNBound(physical: "float" | "double", bytes: Buffer): boolean {
  return physical === "float"
    ? bytes.length !== 4 || Number.isNaN(bytes.readFloatLE())
    : bytes.length !== 8 || Number.isNaN(bytes.readDoubleLE());
}

/** Whether a reader may skip rows by the bounds in a chunk's `Statistics`, and by those in its pages' headers. */
export function areBoundsSound(leaf: Element, statistics: Struct | undefined, origin: BoundsOrigin): boolean {
  // The fields 1 and 2 are deprecated, and a reader falls back on them.
  const [max, min] = [5, 6].map((id) => statistics?.bytes(id) ?? statistics?.bytes(id - 4));
  const isDeprecated = [5, 6].some((id) => statistics?.has(id - 4) === true && !statistics.has(id));
  const { annotation } = leaf;
  const physical = physicalTypeOf(leaf.thrift);

  // Writers of the deprecated bounds left out every page that starts with a NaN.
  if (physical === "float" || physical === "double")
    return !isDeprecated && ![min, max].some((bound) => bound !== undefined && isNaNBound(physical, bound));
  const isBytes = physical === "bytes" || physical === "fixed" || physical === "int96";
  const isSignedOrder = !isBytes && !(annotation?.name === "INT" && !annotation.isSigned);
  if (isSignedOrder) return true;
  // The deprecated bounds compare everything as signed. Before parquet-mr 1.8, those of bytes could be any garbage.
  if (isDeprecated) return false;
  if (min !== undefined && max?.equals(min) === true) return true;
  // A chunk with no bounds, as when they are too long, may still have pages with some.
  if (!origin.isTypeOrder) return false;
  if (physical === "int96" || annotation?.name === "INTERVAL") return min === undefined && max === undefined;
  return annotation?.name !== "DECIMAL" || ORDERS_DECIMAL_BYTES.test(origin.writer);
}
