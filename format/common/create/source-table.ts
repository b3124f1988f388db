// The table that LIKE or SHALLOW CLONE names.
import { unsupported } from "../../base/errors";
import type { TableDefinition } from "../../model/operation";
import type { FormatName } from "../../model/version";
import type { QueryTable, Work } from "../../model/work";
import { noSuchTable } from "../../sql/table-names";

function isTable(table: QueryTable): table is QueryTable & { readonly format: FormatName } {
  return table.format !== "parquet";
}

/** Undefined for a definition that names none. */
export async function sourceTableOf(
  { like, clone }: TableDefinition,
  { scope }: Work,
): Promise<(QueryTable & { readonly format: FormatName }) | undefined> {
  const name = like ?? clone?.table;
  if (name === undefined) return undefined;
  const table = await scope?.tableNamed?.(name);
  if (table === undefined) throw noSuchTable(name, scope?.tableNames);
  if (isTable(table)) return table;
  throw unsupported(
    `${like ? "LIKE" : "SHALLOW CLONE"} of plain Parquet files is not supported.`,
    "Write CREATE TABLE … AS SELECT * FROM the files, with LIMIT 0 for only their columns.",
  );
}

/** The source's own metadata, from `opened`, which holds that of every open table of the format. */
export async function sourceMetadataOf<Source>(
  definition: TableDefinition,
  format: FormatName,
  opened: WeakMap<QueryTable, Source>,
  work: Work,
): Promise<Source | undefined> {
  const table = await sourceTableOf(definition, work);
  if (table === undefined) return undefined;
  const [clause, limit] = definition.clone ? ["SHALLOW CLONE", ""] : ["LIKE", " LIMIT 0"];
  if (table.format !== format)
    throw unsupported(
      `${clause} needs a source that is ${format} too, and ${table.location} is ${table.format}.`,
      `Write USING ${format} AS SELECT * FROM source${limit} in its place.`,
    );
  const source = opened.get(table);
  if (source !== undefined) return source;
  throw unsupported(
    `${clause} needs its source as it is stored, and an earlier statement has yet to change it.`,
    "Run the earlier statements first.",
  );
}
