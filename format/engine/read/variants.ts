// DuckDB reads a variant that holds JSON's null as SQL's NULL, so copying it would change the row, and a test for null
// would take the wrong rows.
import { sumOf } from "../../base/collections";
import { unsupported } from "../../base/errors";
import type { Field } from "../../model/schema";
import { quotePath, quoteText } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { type FileContext, type ReadableFile, readFiles } from "./files";
import { localParquet } from "./parquet-copy";

/** Call this before copying these fields into new files, or testing them for null. */
export async function ensureNoVariantNulls(
  session: Session,
  context: FileContext,
  files: readonly ReadableFile[],
  fields: readonly Field[],
): Promise<void> {
  const variants = fields.filter(({ type }) => type.kind === "variant");
  if (variants.length === 0) return;
  for (const file of files.filter(({ format }) => format === "parquet")) {
    const { footer, localPath } = await localParquet(session, context.storage, file.location, () => []);
    const stored = context.identify(footer.fields, file);
    const path = quotePath(localPath);
    for (const variant of variants) {
      const name = stored.find(({ id }) => id === variant.id)?.name;
      if (name === undefined) continue;
      const { sql } = await readFiles(session, context, [file], [variant]);
      const readAsNull = await session.count(`SELECT count(*) - count(c0) FROM (${sql})`);
      // Only a row with no variant at all lacks the metadata part.
      const absent = await session.rows(
        `SELECT stats_null_count FROM parquet_metadata(${path}) WHERE path_in_schema = ${quoteText(`${name}, metadata`)}`,
      );
      if (readAsNull <= sumOf(absent, ([count]) => Number(count ?? 0))) continue;
      throw unsupported(
        `${file.location} may hold a JSON null in ${variant.name} (variant), which Lakescope cannot tell from NULL.`,
        "Run the statement with Spark. Nothing was changed.",
      );
    }
  }
}
