// A column that the name mapping leaves out reads as null until the mapping is corrected. A rewrite would keep the null.
import { readParquetFooter } from "../../../codec/parquet/footer";
import { mapConcurrently } from "../../../base/concurrency";
import { invalid } from "../../../base/errors";
import type { ScanFile } from "../../../model/scan";
import { type Field, NO_FIELD_ID, childrenOf } from "../../../model/schema";
import { NAME_MAPPING_PROPERTY } from "../../metadata/known-properties";
import { columnIdentifier, declaredMapping } from "../../metadata/name-mapping";
import type { TableSource } from "../../metadata/source";

type MappedFile = Pick<ScanFile, "location" | "format" | "constants">;

/** The paths of stored columns that got no id, yet are named like a field for which the file has no values. */
function unmappedPaths(stored: readonly Field[], fields: readonly Field[], file: MappedFile): string[] {
  return fields.flatMap(({ id, name, type }) => {
    const own = stored.find((column) => column.id === id);
    if (own !== undefined)
      return unmappedPaths(childrenOf(own.type), childrenOf(type), file).map((path) => `${own.name}.${path}`);
    if (file.constants.has(id)) return [];
    // Hive and others change the case of names, and a name mapping is case-sensitive.
    return stored
      .filter((column) => column.id === NO_FIELD_ID && column.name.toLowerCase() === name.toLowerCase())
      .map((column) => column.name);
  });
}

/** Call this before copying rows from these files into new ones. */
export async function ensureColumnsMapped(
  { storage, metadata }: TableSource,
  files: readonly MappedFile[],
  signal: AbortSignal,
): Promise<void> {
  if (declaredMapping(metadata) === undefined) return;
  const identify = columnIdentifier(metadata);
  const parquet = files.filter(({ format }) => format === "parquet");
  await mapConcurrently(parquet, signal, async (file) => {
    const stored = identify((await readParquetFooter(storage, file.location)).fields, file);
    const [path] = unmappedPaths(stored, metadata.schema.fields, file);
    if (path === undefined) return;
    throw invalid(
      `${file.location} has a column ${path} that the table's name mapping leaves out, so rewriting the file would lose its values.`,
      `Add that name to the property ${NAME_MAPPING_PROPERTY}. Nothing was changed.`,
    );
  });
}
