// DuckDB reads a variant that holds JSON's null as SQL's NULL, so rewriting its file would change the row.
import { sumOf } from "../collections";
import { unsupported } from "../errors";
import type { Field } from "../schema";
import { type FileContext, type ReadableFile, readFiles } from "./files";
import { localParquet } from "./parquet-copy";
import type { Session } from "./session";
import { quotePath, quoteText } from "./sql-text";

/** Whatever copies rows from these files into new ones must ask this first. */
export async function ensureVariantsSurvive(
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
        `${file.location} may hold a JSON null in ${variant.name} (variant), which Lakescope would rewrite as NULL.`,
        "Rewrite this file with Spark. Nothing was changed.",
      );
    }
  }
}
