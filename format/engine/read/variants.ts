// DuckDB reads a variant that holds JSON's null as SQL's NULL, so copying it would change the row, and a test for null
// would take the wrong rows.
import { sumOf } from "../../base/collections";
import { unsupported } from "../../base/errors";
import { type DataType, type Field, allFields, childrenOf } from "../../model/schema";
import { eachElement, memberAt, quotePath } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { type FileContext, type ReadableFile, readFiles } from "./files";
import { localParquet } from "./parquet-copy";

/** SQL for how many variants, at any depth in a value, are not null. */
function presentCount(type: DataType, sql: string, depth = 0): string {
  if (type.kind === "variant") return `CAST(${sql} IS NOT NULL AS INTEGER)`;
  const item = `item${depth}`;
  const total = (list: string, inner: DataType): string =>
    `coalesce(list_sum(${eachElement(list, item, presentCount(inner, item, depth + 1))}), 0)`;
  if (type.kind === "list") return total(sql, type.element.type);
  if (type.kind === "map") return total(`map_values(${sql})`, type.value.type);
  return [
    "0",
    ...childrenOf(type).map((member, at) => presentCount(member.type, memberAt(sql, at), depth)),
  ].join(" + ");
}

/** How many variants a file stores under a top-level column. Each has a metadata part, beside its value. */
async function storedCount(session: Session, path: string, name: string): Promise<number> {
  const leaves = await session.rows(
    `SELECT path_in_schema, num_values - coalesce(stats_null_count, 0) FROM parquet_metadata(${quotePath(path)})`,
  );
  const paths = [...new Set(leaves.map(([leaf]) => String(leaf)))].filter((leaf) =>
    leaf.startsWith(`${name}, `),
  );
  const parts = paths.filter((leaf) => {
    const group = /^(.*, )metadata$/s.exec(leaf)?.[1];
    return (
      group !== undefined &&
      paths.some((other) => other === `${group}value` || other.startsWith(`${group}typed_value`))
    );
  });
  return sumOf(leaves, ([leaf, count]) => (parts.includes(String(leaf)) ? Number(count) : 0));
}

/** Call this before copying these fields into new files, or testing them for null. */
export async function ensureNoVariantNulls(
  session: Session,
  context: FileContext,
  files: readonly ReadableFile[],
  fields: readonly Field[],
): Promise<void> {
  const variants = fields.filter((column) =>
    allFields([column]).some(({ field }) => field.type.kind === "variant"),
  );
  if (variants.length === 0) return;
  for (const file of files.filter(({ format }) => format === "parquet")) {
    const { footer, localPath } = await localParquet(session, context.storage, file.location, () => []);
    const stored = context.identify(footer.fields, file);
    for (const variant of variants) {
      const name = stored.find(({ id }) => id === variant.id)?.name;
      if (name === undefined) continue;
      const { sql } = await readFiles(session, context, [file], [variant]);
      const read = await session.count(
        `SELECT coalesce(sum(${presentCount(variant.type, "c0")}), 0) FROM (${sql})`,
      );
      if (read >= (await storedCount(session, localPath, name))) continue;
      throw unsupported(
        `${file.location} may hold a JSON null in ${variant.name} (variant), which Lakescope cannot tell from NULL.`,
        "Run the statement with Spark. Nothing was changed.",
      );
    }
  }
}
