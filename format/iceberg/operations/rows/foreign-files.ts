// A Parquet file that someone else wrote, checked against a table and described for its manifests.
import { sumOf } from "../../../base/collections";
import { type TableError, invalid, present } from "../../../base/errors";
import { type ForeignColumn, ensureAgrees, trustedStatistics } from "../../../common/import/foreign-file";
import { type FolderFile, folderValue } from "../../../common/import/parquet-folder";
import type { ColumnStatistics } from "../../../model/file-layout";
import {
  type Field,
  NO_FIELD_ID,
  type Scalar,
  allFields,
  byName,
  childrenOf,
  fieldById,
  isNested,
  typeText,
} from "../../../model/schema";
import { type EditorRemedy, inEditor } from "../../../base/remedy-actions";
import { compareScalars } from "../../../model/value";
import { qualifiedLocation } from "../../../storage/location";
import { keepsWholeBounds, metricsOf } from "../../commit/data-files";
import type { ContentFile } from "../../manifests/model";
import type { Metadata, PartitionField } from "../../metadata/metadata";
import { applyTransform } from "../../metadata/transforms";
import { isPromotion } from "../../metadata/types";

const IMPORT_INSTEAD = "Import the file instead, which converts its values.";

function mismatch(
  { location }: FolderFile,
  problem: string,
  remedy = IMPORT_INSTEAD,
  editor?: EditorRemedy,
): TableError {
  return invalid(`${location} ${problem}.`, remedy, editor);
}

/** The file's columns by the table's field ids. Readers match by the file's ids if it has any, or else by exact name. */
function matchColumns(
  metadata: Metadata,
  file: FolderFile,
  fromFolders: ReadonlyMap<number, unknown>,
): Map<number, ForeignColumn> {
  const matched = new Map<number, ForeignColumn>();
  const hasIds = allFields(file.fields).some(({ field }) => field.id !== NO_FIELD_ID);

  function matchField(wanted: Field, stored: Field, name: string): void {
    if (hasIds && stored.id !== wanted.id)
      throw mismatch(
        file,
        `does not give ${name} the table's field id, ${wanted.id}, so readers would take it for another column`,
      );
    const fits = isNested(wanted.type)
      ? stored.type.kind === wanted.type.kind
      : typeText(stored.type) === typeText(wanted.type) ||
        // Only a promotion that keeps the meaning of the stored bounds will do.
        (stored.type.kind !== "date" && isPromotion(stored.type, wanted.type, metadata.formatVersion));
    if (!fits)
      throw mismatch(
        file,
        `stores ${name} as ${typeText(stored.type)}, and the table's is ${typeText(wanted.type)}`,
      );
    const column = file.columns.get(stored);
    const hasNoNulls =
      stored.required || (column !== undefined && trustedStatistics(column, wanted.type)?.nullCount === 0);
    if (wanted.required && !hasNoNulls) throw mismatch(file, `may hold nulls in ${name}, which is required`);
    if (column !== undefined) matched.set(wanted.id, column);
    matchMembers(childrenOf(wanted.type), childrenOf(stored.type), `${name}.`);
  }

  function matchMembers(wanted: readonly Field[], stored: readonly Field[], prefix: string): void {
    for (const member of stored) {
      const field = byName(wanted, member.name);
      if (field === undefined)
        throw mismatch(
          file,
          `has a column ${prefix}${member.name}, which the table lacks`,
          "Add it first, with ALTER TABLE t ADD COLUMN.",
          inEditor("addColumn", "Add the column first."),
        );
      if (field.name !== member.name)
        throw mismatch(file, `spells ${prefix}${field.name} as ${member.name}, so readers would not find it`);
      matchField(field, member, prefix + field.name);
    }
    const missing = wanted.find(
      ({ id, name, required }) => required && !fromFolders.has(id) && byName(stored, name) === undefined,
    );
    if (missing !== undefined)
      throw mismatch(
        file,
        `has no column ${prefix}${missing.name}, which is required`,
        "Make the column optional.",
      );
  }

  matchMembers(metadata.schema.fields, file.fields, "");
  return matched;
}

/** The values in the file's folder names, by field id. Readers fill in a column only from an identity partition. */
function folderValues(metadata: Metadata, file: FolderFile, zone?: string): Map<number, Scalar | null> {
  const values = new Map<number, Scalar | null>();
  for (const { name, text } of file.partition) {
    const column = byName(metadata.schema.fields, name);
    const isIdentity = metadata.spec.fields.some(
      ({ sourceId, transform }) => sourceId === column?.id && transform.kind === "identity",
    );
    if (column !== undefined && isIdentity) values.set(column.id, folderValue(file, column, text, zone));
    else if (byName(file.fields, name) === undefined && byName(metadata.spec.fields, name) === undefined) {
      throw mismatch(
        file,
        `has ${name} only in its folder's name, and the table is not partitioned by it, so its values would be lost`,
        `Partition the table by a column ${name}, or add that one folder alone.`,
      );
    }
  }
  return values;
}

/** The one partition that the file's bounds show all its rows to be in. */
function boundedValue(
  metadata: Metadata,
  file: FolderFile,
  { name, sourceId, transform }: PartitionField,
  statistics: ColumnStatistics | undefined,
): Scalar | null {
  const type = fieldById(metadata.schema.fields, sourceId)?.field.type;
  const { lower, upper, nullCount, valueCount } = statistics ?? {};
  if (nullCount !== undefined && nullCount === valueCount) return null;
  if (type !== undefined && lower !== undefined && upper !== undefined && nullCount === 0) {
    const [first, last] = [applyTransform(transform, type, lower), applyTransform(transform, type, upper)];
    // Buckets do not follow the order of values.
    const isOne =
      transform.kind === "bucket"
        ? compareScalars(lower, upper) === 0
        : first !== null && last !== null && compareScalars(first, last) === 0;
    if (isOne) return first;
  }
  throw mismatch(
    file,
    `may span more than one partition of ${name}: neither its folder nor its footer rules that out`,
    "Import the file instead, which splits its rows.",
  );
}

export function describeForeignFile(metadata: Metadata, file: FolderFile, zone?: string): ContentFile {
  const { footer, location } = file;
  if (/[#?]/.test(location))
    throw mismatch(file, "has a # or a ? in its path, which other engines take for its end", "Rename it.");
  const fromFolders = folderValues(metadata, file, zone);
  const statistics = new Map<number, ColumnStatistics>();
  const columnBytes = new Map<number, number>();
  for (const [id, column] of matchColumns(metadata, file, fromFolders)) {
    const { name, type } = present(fieldById(metadata.schema.fields, id), "a matched field").field;
    const figures = trustedStatistics(column, type);
    if (fromFolders.has(id)) ensureAgrees(location, name, fromFolders.get(id) ?? null, figures);
    columnBytes.set(
      id,
      sumOf(column.chunks, ({ compressedBytes }) => Number(compressedBytes)),
    );
    if (figures !== undefined) statistics.set(id, figures);
  }
  const partition = metadata.spec.fields.map((field) => {
    if (field.transform.kind === "void") return null;
    const given = fromFolders.get(field.sourceId);
    const type = fieldById(metadata.schema.fields, field.sourceId)?.field.type;
    if (given === undefined || type === undefined)
      return boundedValue(metadata, file, field, statistics.get(field.sourceId));
    return given === null ? null : applyTransform(field.transform, type, given);
  });
  // The file's writer may have truncated text bounds, so drop them where readers take bounds for actual values.
  for (const [id, figures] of keepsWholeBounds(metadata) ? statistics : [])
    if (typeof figures.lower === "string")
      statistics.set(id, { ...figures, lower: undefined, upper: undefined });

  const { rowCount, sizeBytes } = footer;
  const rowGroupOffsets = footer.rowGroups.map(({ offset }) => offset);
  const metrics = metricsOf(metadata, {
    localPath: location,
    rowCount,
    sizeBytes,
    rowGroupOffsets,
    columnBytes,
    statistics,
  });
  return {
    content: "data",
    path: qualifiedLocation(location),
    format: "parquet",
    specId: metadata.spec.id,
    partition,
    recordCount: rowCount,
    sizeBytes,
    metrics: () => metrics,
  };
}
