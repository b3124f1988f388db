// A Parquet file's sections. Only its rows need the engine.
import { countText } from "../../base/display";
import { corrupt } from "../../base/errors";
import { annotationText } from "../../codec/parquet/annotations";
import {
  type Chunk,
  type ParquetLayout,
  type SchemaNode,
  readParquetLayout,
} from "../../codec/parquet/layout";
import { boundOf } from "../../codec/parquet/statistic-values";
import { MAX_DECIMAL_PRECISION } from "../../model/schema";
import type { FileSource } from "../../storage/storage";
import { type FileContents, ROWS, SCHEMA, type SectionLines, encrypted } from "./data-file";
import { BOOLEAN, INT, LONG, type Line, STRING, listing, metadataSection } from "./listing";

const SCHEMA_COLUMNS = {
  name: STRING,
  field_id: INT,
  physical_type: STRING,
  logical_type: STRING,
  nullable: BOOLEAN,
  repetition: STRING,
};

const CHUNK_COLUMNS = {
  row_group: INT,
  row_count: LONG,
  name: STRING,
  min: { kind: "variant" },
  max: { kind: "variant" },
  null_count: LONG,
  value_count: LONG,
  bytes: LONG,
  uncompressed: LONG,
  group_bytes: LONG,
  codec: STRING,
  exact_bounds: BOOLEAN,
  encodings: STRING,
} as const;

function schemaLine({ path, fieldId, physicalType, typeLength, annotation, repetition }: SchemaNode): Line {
  return [
    path.join("."),
    fieldId ?? null,
    physicalType === "FIXED_LEN_BYTE_ARRAY"
      ? `${physicalType}(${typeLength ?? "?"})`
      : (physicalType ?? "group"),
    annotation === undefined ? null : annotationText(annotation),
    repetition === "optional",
    repetition,
  ];
}

function chunkLine({ column, details }: Chunk, groupBytes: bigint): Line {
  const name = column.path.join(".");
  if (details === undefined) return [name, ...Array<null>(10).fill(null)];
  const { min, max } = details;
  return [
    name,
    ...[min, max].map((bytes) => (bytes === undefined ? null : boundOf(column, bytes))),
    details.nulls ?? null,
    details.values,
    details.compressedBytes,
    details.uncompressedBytes,
    groupBytes,
    details.codec,
    details.areBoundsExact ?? null,
    details.encodings.join(", "),
  ];
}

function chunksOf({ rowGroups }: ParquetLayout): SectionLines {
  const all = rowGroups.flatMap(({ rowCount, chunks }, index) => {
    const bytes = chunks.reduce((sum, { details }) => sum + (details?.compressedBytes ?? 0n), 0n);
    const group = [index, BigInt(rowCount)];
    return chunks.map((chunk) => ({ group, bytes, chunk }));
  });
  return listing(CHUNK_COLUMNS, all, ({ group, bytes, chunk }) => [...group, ...chunkLine(chunk, bytes)]);
}

function rowsOf(
  { storage, location }: FileSource,
  { schema, rowCount, isEncrypted }: ParquetLayout,
): SectionLines {
  const file = { storage, location };
  return {
    async count(filter = "", signal, settings) {
      if (filter === "") return rowCount;
      if (isEncrypted) throw encrypted(location);
      const { countParquetRows } = await import("../../engine");
      return countParquetRows(file, filter, signal, settings);
    },
    async page(query, signal) {
      if (schema.length === 0) return { columns: [], rows: [] };
      if (isEncrypted) throw encrypted(location);
      const { readParquetPage } = await import("../../engine");
      const page = await readParquetPage(file, query, signal);
      const expected = Math.max(0, Math.min(query.limit, rowCount - query.offset));
      if ((query.filter ?? "") === "" && page.rows.length !== expected)
        throw corrupt(location, `it does not hold the ${countText(rowCount, "row")} that its footer counts`);
      return page;
    },
  };
}

/** DuckDB reads a decimal that is too wide for it as a double. */
function rowsNote({ schema }: ParquetLayout): string {
  const isRounded = schema.some(
    ({ annotation }) => annotation?.name === "DECIMAL" && annotation.precision > MAX_DECIMAL_PRECISION,
  );
  return (
    ROWS.note + (isRounded ? ` Decimals of over ${MAX_DECIMAL_PRECISION} digits are shown rounded.` : "")
  );
}

export async function openParquetFile(source: FileSource): Promise<FileContents> {
  const layout = await readParquetLayout(source);
  return {
    kind: "parquet",
    highlights: [countText(layout.rowCount, "row"), countText(layout.rowGroups.length, "row group")],
    sections: [
      { ...ROWS, note: rowsNote(layout), ...rowsOf(source, layout) },
      { ...SCHEMA, ...listing(SCHEMA_COLUMNS, layout.schema, schemaLine) },
      { name: "rowGroups", title: "Row Groups", noun: "column chunk", ...chunksOf(layout) },
      metadataSection(
        [
          ["writer", layout.writer],
          ["format version", layout.version?.toString()],
          ["rows", String(layout.rowCount)],
          ["row groups", String(layout.rowGroups.length)],
          ["size in bytes", String(source.size)],
          ["footer size in bytes", String(layout.footerBytes)],
        ],
        layout.properties,
      ),
    ],
  };
}
