// Row lineage: the two columns by which v3 follows a row through rewrites.
import { LAST_UPDATED, ROW_ID } from "../../model/scan";
import type { Field } from "../../model/schema";
import type { Metadata } from "./metadata";

/** The columns that a rewrite copies besides the schema's. Where one is null, readers inherit it from the file. */
export function lineageFields({ formatVersion }: Metadata): readonly Field[] {
  return formatVersion >= 3 ? [ROW_ID, LAST_UPDATED] : [];
}
