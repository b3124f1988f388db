// What can be relied on in the footer of a Parquet file that someone else wrote.
import { isUtf8 } from "node:buffer";
import { sumOf } from "../../base/collections";
import { invalid, unsupported } from "../../base/errors";
import { annotationText } from "../../codec/parquet/annotations";
import { FIRST_AGREED_INSTANT, FIRST_GREGORIAN_DAY, isLegacyLeaf } from "../../codec/parquet/calendar";
import { type ParquetFooter, readParquetFooter } from "../../codec/parquet/footer";
import { type ChunkDetails, type SchemaNode, readParquetLayout } from "../../codec/parquet/layout";
import { boundOf } from "../../codec/parquet/statistic-values";
import type { ColumnStatistics } from "../../model/file-layout";
import {
  type DataType,
  type Field,
  type ResolvedField,
  type Scalar,
  isFloating,
  isRepeated,
  leafFields,
  mapFields,
} from "../../model/schema";
import { compareScalars, parseScalar } from "../../model/value";
import type { FileSource } from "../../storage/storage";

export interface ForeignColumn {
  readonly node: SchemaNode;
  readonly chunks: readonly ChunkDetails[];
  readonly isRepeated: boolean;
  /** Whether it is in Spark's legacy calendar. */
  readonly isLegacy: boolean;
}

export interface ForeignFile {
  readonly footer: ParquetFooter;
  readonly fields: readonly Field[];
  /** By each leaf of `fields`. */
  readonly columns: ReadonlyMap<Field, ForeignColumn>;
}

/** Neither format has these, and engines differ over what they make of them. */
function ensureTableType(location: string, { path, annotation }: SchemaNode): void {
  const isForeign =
    annotation?.name === "INT"
      ? !annotation.isSigned
      : ["FLOAT16", "INTERVAL", "BSON", "UNKNOWN"].includes(annotation?.name ?? "");
  if (!isForeign || annotation === undefined) return;
  throw unsupported(
    `${location} stores ${path.join(".")} as ${annotationText(annotation)}, which tables have no type for.`,
    "Import the file instead, which converts its values.",
  );
}

export async function readForeignFile(source: FileSource): Promise<ForeignFile> {
  const { storage, location } = source;
  if (!(await storage.readRange(location, 0, 4)).toString("latin1").startsWith("PAR"))
    throw invalid(
      `${location} is not a Parquet file.`,
      "Move it out of the folder, or start its name with an underscore.",
    );
  const footer = await readParquetFooter(storage, location);
  const layout = await readParquetLayout(source);
  if (layout.isEncrypted) throw unsupported(`${location} is encrypted.`, "Use an engine that has its keys.");
  const nodes = layout.schema.filter(({ physicalType }) => physicalType !== undefined);
  for (const node of nodes) ensureTableType(location, node);

  const stored = leafFields(footer.fields).map(({ field }) => field);
  // Spark and Hive write instants as INT96.
  const instants = new Set(
    stored.filter((_, index) => nodes[index]?.physicalType === "INT96").map(({ type }) => type),
  );
  const fields = mapFields(footer.fields, (field) =>
    instants.has(field.type) ? { ...field, type: { kind: "timestamptz" } } : field,
  );
  const leaves = leafFields(fields);
  if (leaves.length !== nodes.length)
    throw unsupported(
      `${location} has a variant column, or a group with no columns.`,
      "Import the file instead.",
    );
  const columnOf = (placed: ResolvedField, index: number): [Field, ForeignColumn][] => {
    const chunks = layout.rowGroups.flatMap((group) => group.chunks[index]?.details ?? []);
    const [node, leaf] = [nodes[index], footer.leaves[index]];
    const isLegacy = leaf !== undefined && isLegacyLeaf(footer.calendar, leaf);
    return node === undefined
      ? []
      : [[placed.field, { node, chunks, isRepeated: isRepeated(placed), isLegacy }]];
  };
  return { footer, fields, columns: new Map(leaves.flatMap(columnOf)) };
}

/**
 * Floats have none, as a footer does not say whether there is a NaN. Nor do INT96 and bytes, which writers have
 * ordered in different ways. Truncated text is still a bound, unless the cut split a character.
 */
function trustedBounds({ node, chunks, isLegacy }: ForeignColumn, type: DataType): Scalar[] {
  if (isFloating(type) || node.physicalType === "INT96" || ["binary", "fixed", "uuid"].includes(type.kind))
    return [];
  const bounds: Scalar[] = [];
  for (const { min, max, nulls, values } of chunks) {
    if (nulls === values) continue;
    const [lower, upper] = [min, max].map((bytes) => {
      if (bytes === undefined) return undefined;
      if (type.kind === "string") return isUtf8(bytes) ? bytes.toString("utf8") : undefined;
      return parseScalar(type, String(boundOf(node, bytes)));
    });
    if (lower === undefined || upper === undefined || compareScalars(lower, upper) > 0) return [];
    // Early dates are rebased when rows are read, so the footer's bounds do not describe them.
    if (isLegacy && Number(lower) < (type.kind === "date" ? FIRST_GREGORIAN_DAY : FIRST_AGREED_INSTANT))
      return [];
    bounds.push(lower, upper);
  }
  return bounds.sort(compareScalars);
}

/** In the terms of `type`, the table's. Under a list or a map, a footer counts empty collections among the nulls. */
export function trustedStatistics(column: ForeignColumn, type: DataType): ColumnStatistics | undefined {
  if (column.isRepeated) return undefined;
  const { chunks } = column;
  const bounds = trustedBounds(column, type);
  const hasNullCounts = chunks.every(
    ({ nulls, values }) => nulls !== undefined && nulls >= 0n && nulls <= values,
  );
  return {
    valueCount: sumOf(chunks, ({ values }) => Number(values)),
    nullCount: hasNullCounts ? sumOf(chunks, ({ nulls }) => Number(nulls)) : undefined,
    lower: bounds[0],
    upper: bounds.at(-1),
  };
}

/** Some readers take a value from the folder's name and some from the file, so the two must agree. */
export function ensureAgrees(
  location: string,
  name: string,
  value: Scalar | null,
  statistics: ColumnStatistics | undefined,
): void {
  const { lower, upper, nullCount, valueCount } = statistics ?? {};
  const agrees =
    value === null
      ? nullCount !== undefined && nullCount === valueCount
      : nullCount === 0 &&
        [lower, upper].every((bound) => bound !== undefined && compareScalars(bound, value) === 0);
  if (agrees) return;
  throw invalid(
    `${location} has its own column ${name}, and its footer does not show that every row has the folder's value.`,
    "Import the file instead.",
  );
}
