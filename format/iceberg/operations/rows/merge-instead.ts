// Offers the MERGE that leaves the same rows as an upsert, and writes no equality deletes.
import { sourceColumns } from "../../../engine";
import { offerOf } from "../../../model/offer";
import type { OperationOf } from "../../../model/operation";
import type { Preview } from "../../../model/preview";
import { type Field, allFields, isIntegral, nameOf, typeText } from "../../../model/schema";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { quoteIfNeeded } from "../../../sql/tokens";
import type { Metadata } from "../../metadata/metadata";

/** An upsert converts a key to its column's type before it matches rows. A merge compares it as it is given. */
function isSameKey({ type: given }: Field, { type }: Field): boolean {
  return typeText(given) === typeText(type) || (isIntegral(given) && isIntegral(type));
}

/** In Spark's dialect, an upsert takes a struct's members by position. A merge takes them by name. */
function hasSameMembers(given: Field, column: Field): boolean {
  const members = (field: Field): string => allFields([field]).slice(1).map(nameOf).join().toLowerCase();
  return members(given) === "" || members(given) === members(column);
}

/** `targets` are the columns that the upsert's source fills, in its order. Undefined if a merge could differ. */
export async function mergeInstead(
  table: Table,
  { schema: { fields, identifierIds } }: Metadata,
  upsert: OperationOf<"upsert">,
  targets: readonly Field[],
  work: Work,
): Promise<Preview["alternative"]> {
  // A merge would keep the old values of the columns that the rows leave out.
  if (targets.length < fields.length || upsert.partition !== undefined) return undefined;
  const source = `(${upsert.source}) AS incoming(${targets.map(({ name }) => quoteIfNeeded(name)).join(", ")})`;
  // A list of VALUES with DEFAULT in it, or with several types in a column, is no source for a merge.
  const found = await sourceColumns(table, fields, `SELECT * FROM ${source}`, work).catch(() => undefined);
  work.signal.throwIfAborted();
  const isKey = ({ id }: Field): boolean => identifierIds.includes(id);
  const isAlike = targets.every((column, at) => {
    const given = found?.columns[at];
    return given !== undefined && (isKey(column) ? isSameKey : hasSameMembers)(given, column);
  });
  if (!isAlike) return undefined;
  const keys = fields.filter(isKey).map(({ name }) => quoteIfNeeded(name));
  return offerOf("Merge Instead…", {
    kind: "merge",
    source,
    on: keys.map((key) => `t.${key} = incoming.${key}`).join(" AND "),
    clauses: [
      { when: "matched", action: "update" },
      { when: "not-matched", action: "insert" },
    ],
    branch: upsert.branch,
  });
}
