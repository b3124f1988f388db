// Finds the version before a file, for "Compare with Previous Version".
import { z } from "zod";
import { invalid, notFound } from "../../format/base/errors";
import type { Comparison } from "../../format/common/language/language";
import { LANGUAGES } from "../../format/features/lint/languages";
import { absoluteLocation, fileName } from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import { owningTable } from "../../format/features/lint/table-files";

export const comparisonSchema = z.object({ location: z.string().min(1), table: z.string().optional() });

export async function comparisonOf(storage: Storage, params: unknown): Promise<Comparison> {
  const given = comparisonSchema.safeParse(params).data?.location;
  if (given === undefined) throw invalid("The argument location is wrong.", "Give the path of a file.");
  const file = absoluteLocation(given);
  const owner = owningTable(file);
  const format = owner?.format ?? (file.endsWith("metadata.json") ? "iceberg" : undefined);
  const remedy = "Choose an Iceberg metadata file, or a commit in a Delta log.";
  if (format === undefined) throw invalid(`${fileName(file)} is not a version of a table.`, remedy);
  if ((await storage.stat(file)) === undefined) throw notFound(`There is no file ${file}.`, remedy);
  return LANGUAGES[format].comparison(storage, file, owner?.root);
}
