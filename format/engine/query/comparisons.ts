// Makes a query respect CHAR(n) padding, collations and names that differ only in case, or refuses it.
import type { JsonObject } from "../../base/json";
import { type Field, leafFields } from "../../model/schema";
import { ensureNoCaseCollisions } from "../../sql/duckdb/case-collisions";
import { ensureCollationsUnused, isPaddedOrCollated } from "../../sql/duckdb/collations";
import { type Column, type Relation, originsOf } from "../../sql/duckdb/column-origins";
import type { Session } from "../session/session";
import { padComparisons } from "./char-padding";

/** The relations that the expressions of a DELETE, UPDATE or MERGE can read without a FROM clause. */
export interface OuterScope {
  readonly target: { readonly alias: string; readonly fields: readonly Field[] };
  readonly source?: Relation & { readonly schemas: readonly (readonly Field[])[] };
}

/**
 * `tables` maps the node of each table in the query to its fields, under their names in SQL. The tree may be edited.
 * `columns` are the query's output columns, or none if no table has padded or collated text.
 */
export async function adaptComparisons(
  session: Session,
  root: JsonObject,
  tables: ReadonlyMap<JsonObject, readonly Field[]>,
  outer?: OuterScope,
): Promise<{ isEdited: boolean; columns: readonly Column[] }> {
  const schemas = [...tables.values(), outer?.target.fields ?? []];
  for (const fields of [...schemas, ...(outer?.source?.schemas ?? [])]) ensureNoCaseCollisions(root, fields);
  const isPlain = schemas
    .flatMap((fields) => leafFields(fields))
    .every(({ field }) => !isPaddedOrCollated(field.type));
  if (isPlain && (outer?.source?.columns.length ?? 0) === 0) return { isEdited: false, columns: [] };

  const relations =
    outer === undefined
      ? []
      : [{ alias: outer.target.alias, columns: outer.target.fields }, outer.source ?? []].flat();
  const origins = originsOf(root, tables, relations);
  ensureCollationsUnused(root, origins);
  return { isEdited: await padComparisons(session, root, origins), columns: origins.outputs.get(root) ?? [] };
}
