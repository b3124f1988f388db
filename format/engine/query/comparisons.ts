// Where a table's schema changes what a name or a comparison means, a query is made to agree with it, or refused.
import type { JsonObject } from "../../base/json";
import { type DataType, type Field, leafFields } from "../../model/schema";
import { ensureNoTwinsNamed } from "../../sql/duckdb/case-collisions";
import { padComparisons } from "./char-padding";
import { ensureCollationsUnused } from "../../sql/duckdb/collations";
import { type Column, type Relation, originsOf } from "../../sql/duckdb/column-origins";
import type { Session } from "../session/session";

/** Whether it is text that does not compare as its stored bytes do. */
export function hasOwnOrder(type: DataType): boolean {
  return type.kind === "string" && (type.paddedLength !== undefined || type.collation !== undefined);
}

/** What a statement's expressions can read without a FROM clause. */
export interface Surroundings {
  readonly target: { readonly alias: string; readonly fields: readonly Field[] };
  readonly source?: Relation & { readonly schemas: readonly (readonly Field[])[] };
}

/**
 * `tables` has the fields of each table that the query names, by its node and under their names in SQL. It may edit the
 * tree. `columns` are those that the query gives, as far as they matter here.
 */
export async function settleComparisons(
  session: Session,
  root: JsonObject,
  tables: ReadonlyMap<JsonObject, readonly Field[]>,
  around?: Surroundings,
): Promise<{ isEdited: boolean; columns: readonly Column[] }> {
  const schemas = [...tables.values(), around?.target.fields ?? []];
  for (const fields of [...schemas, ...(around?.source?.schemas ?? [])]) ensureNoTwinsNamed(root, fields);
  const isPlain = schemas
    .flatMap((fields) => leafFields(fields))
    .every(({ field }) => !hasOwnOrder(field.type));
  if (isPlain && (around?.source?.columns.length ?? 0) === 0) return { isEdited: false, columns: [] };

  const outer =
    around === undefined
      ? []
      : [{ alias: around.target.alias, columns: around.target.fields }, around.source ?? []].flat();
  const origins = originsOf(root, tables, outer);
  ensureCollationsUnused(root, origins);
  return { isEdited: await padComparisons(session, root, origins), columns: origins.outputs.get(root) ?? [] };
}
