// Exact statistics of a Parquet file that the engine has just written.
import { sumOf } from "../../base/collections";
import type { ColumnChunk, ParquetFooter } from "../../codec/parquet/footer";
import { type PhysicalType, physicalTypeOf } from "../../codec/parquet/schema";
import type { ColumnStatistics } from "../../model/file-layout";
import { type DataType, type Field, type Scalar, isFloating, isRepeated } from "../../model/schema";
import { storedLeaves } from "../../model/storable";
import { compareScalars, signedFromBytes } from "../../model/value";
import { fieldSql, positionalNames, quotePath } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { scalarFromEngine } from "../session/values";

function decodePlain(type: DataType, physical: PhysicalType, bytes: Buffer): Scalar {
  switch (physical) {
    case "boolean":
      return bytes[0] !== 0;
    case "int32":
      return type.kind === "decimal" ? BigInt(bytes.readInt32LE()) : bytes.readInt32LE();
    case "int64":
      return bytes.readBigInt64LE();
    case "float":
      return bytes.readFloatLE();
    case "double":
      return bytes.readDoubleLE();
    default:
      if (type.kind === "decimal") return signedFromBytes(bytes);
      return type.kind === "string" ? bytes.toString("utf8") : bytes;
  }
}

/** Undefined when a chunk with values has no bounds, as DuckDB leaves them out for NaN, infinity and long text. */
function footerBounds(
  type: DataType,
  physical: PhysicalType,
  chunks: readonly ColumnChunk[],
): Partial<ColumnStatistics> | undefined {
  const bounds: Scalar[] = [];
  for (const { min, max, nullCount, valueCount } of chunks) {
    if (nullCount === valueCount) continue;
    if (min === undefined || max === undefined) return undefined;
    bounds.push(decodePlain(type, physical, min), decodePlain(type, physical, max));
  }
  bounds.sort(compareScalars);
  return { lower: bounds[0], upper: bounds.at(-1), nanCount: isFloating(type) ? 0 : undefined };
}

async function scannedBounds(
  session: Session,
  path: string,
  fields: readonly Field[],
  field: Field,
): Promise<Partial<ColumnStatistics>> {
  const from = `read_parquet(${quotePath(path)}, hive_partitioning = false, can_have_nan = true) AS written(${positionalNames(fields.length).join(", ")})`;
  const isNaN = isFloating(field.type) ? "isnan(value)" : "false";
  const [[lower = null, upper = null, nanCount] = []] = await session.rows(
    `SELECT min(value) FILTER (NOT ${isNaN}), max(value) FILTER (NOT ${isNaN}), count(*) FILTER (${isNaN})
     FROM (SELECT ${fieldSql(fields, field.id) ?? "NULL"} AS value FROM ${from})`,
  );
  return {
    lower: scalarFromEngine(lower) ?? undefined,
    upper: scalarFromEngine(upper) ?? undefined,
    nanCount: isFloating(field.type) ? Number(nanCount) : undefined,
  };
}

/** By field id, for each leaf that is not under a list or a map. */
export async function measureColumns(
  session: Session,
  path: string,
  footer: ParquetFooter,
  fields: readonly Field[],
  wholeBounds: boolean,
): Promise<Map<number, ColumnStatistics>> {
  const statistics = new Map<number, ColumnStatistics>();
  for (const placed of storedLeaves(fields)) {
    const { field, index } = placed;
    const leaf = footer.leaves[index];
    if (leaf === undefined || isRepeated(placed)) continue;
    const chunks = footer.rowGroups.flatMap((group) => group.chunks[index] ?? []);
    const mustScan = wholeBounds && (field.type.kind === "string" || field.type.kind === "binary");
    const isUnordered = field.type.kind === "variant" || field.type.kind === "geometry";
    const bounds = isUnordered
      ? {}
      : ((mustScan ? undefined : footerBounds(field.type, physicalTypeOf(leaf.thrift), chunks)) ??
        (await scannedBounds(session, path, fields, field)));
    const hasNullCounts = chunks.every(({ nullCount }) => nullCount !== undefined);
    statistics.set(field.id, {
      ...bounds,
      // DuckDB does not tell the zeros apart, so either bound is widened to cover both.
      ...(isFloating(field.type) && bounds.lower === 0 ? { lower: -0 } : {}),
      ...(isFloating(field.type) && bounds.upper === 0 ? { upper: 0 } : {}),
      valueCount: footer.rowCount,
      nullCount: hasNullCounts ? sumOf(chunks, ({ nullCount = 0 }) => nullCount) : undefined,
    });
  }
  return statistics;
}
