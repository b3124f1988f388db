// Row lineage: the two columns by which v3 follows a row through rewrites.
import type { Field } from "../../schema";
import type { Metadata } from "./metadata";

export const ROW_ID: Field = { id: 2147483540, name: "_row_id", type: { kind: "long" }, required: false };

export const LAST_UPDATED: Field = {
  id: 2147483539,
  name: "_last_updated_sequence_number",
  type: { kind: "long" },
  required: false,
};

/** What a rewrite must read and write beside the schema's columns. A null is inherited from the new file. */
export function lineageFields({ formatVersion }: Metadata): readonly Field[] {
  return formatVersion >= 3 ? [ROW_ID, LAST_UPDATED] : [];
}
