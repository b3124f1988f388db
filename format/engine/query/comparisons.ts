// Makes a query respect CHAR(n) padding, collations and names that differ only in case, or refuses it.
import { invalid, present } from "../../base/errors";
import { type JsonObject, isObject } from "../../base/json";
import { type Field, leafFields } from "../../model/schema";
import { ensureNoCaseCollisions } from "../../sql/duckdb/case-collisions";
import { ensureCollationsUnused, isPaddedOrCollated } from "../../sql/duckdb/collations";
import {
  type Column,
  type Relation,
  originsOf,
  type Origins,
  columnNamed,
} from "../../sql/duckdb/column-origins";
import { childrenAt, namesOf, nodesOf, replaceNode, textOf } from "../../sql/duckdb/tree";
import type { Session } from "../session/session";
import { expressionsSql, parseQuery } from "../session/syntax";

// Spark compares a CHAR(n) column with a constant, or with another such column, after padding the shorter with spaces.
// It pads for nothing else: not for BETWEEN or LIKE, a plain text column, or a member of a struct.

function paddedLengthOf(column: Column | undefined): number | undefined {
  return column?.type?.kind === "string" ? column.type.paddedLength : undefined;
}

function columnLength(node: JsonObject, { references }: Origins): number | undefined {
  const reference = node.class === "COLUMN_REF" ? references.get(node) : undefined;
  const length = reference?.isMember === true ? undefined : paddedLengthOf(reference?.columns[0]);
  if (length === undefined || reference?.mayBeShadowed !== true) return length;
  const name = namesOf(node.column_names).join(".");
  throw invalid(
    `${name} may be a CHAR(${length}) column of the outer query, or a column of this one.`,
    "Put its table's alias before it.",
  );
}

function isConstant(expression: JsonObject): boolean {
  return nodesOf(expression).every(
    (node) => !["COLUMN_REF", "SUBQUERY", "STAR", "WINDOW"].includes(textOf(node.class)),
  );
}

/** The length of each constant that is text. */
async function constantLengths(
  session: Session,
  constants: readonly JsonObject[],
): Promise<(number | undefined)[]> {
  const probes = (await expressionsSql(session, constants)).map(
    (sql) => `(CASE WHEN typeof(${sql}) = 'VARCHAR' THEN coalesce(length(CAST(${sql} AS VARCHAR)), 0) END)`,
  );
  const rows = await session.rows(`VALUES ${probes.join(", ")}`);
  return rows.map(([length = null]) => (length === null ? undefined : Number(length)));
}

/** The length of each operand that is to be padded to the longest. */
async function operandLengths(
  session: Session,
  node: JsonObject,
  origins: Origins,
): Promise<(readonly [JsonObject, number | undefined])[]> {
  const isList = node.type === "COMPARE_IN" || node.type === "COMPARE_NOT_IN";
  const operands = isList
    ? childrenAt(node, "children")
    : node.class === "COMPARISON"
      ? [node.left, node.right].filter(isObject)
      : [];
  const columns = operands.map((operand) => [operand, columnLength(operand, origins)] as const);
  const padded = columns.filter(([, length]) => length !== undefined);
  const others = operands.filter((_, index) => columns[index]?.[1] === undefined);
  if (others.length === 0) return padded;
  if (padded.length !== 1 || (isList && others[0] === operands[0]) || !others.every(isConstant)) return [];
  const lengths = await constantLengths(session, others);
  // Beside a constant of another type, a bare NULL included, Spark casts the column and forgets its length.
  if (lengths.includes(undefined)) return [];
  return [...padded, ...others.map((other, index) => [other, lengths[index]] as const)];
}

/** USING and NATURAL joins have no condition in the tree to pad, so they are refused if the lengths differ. */
function ensureJoinable(join: JsonObject, { outputs }: Origins): void {
  const [left = [], right = []] = [join.left, join.right].map((side) =>
    isObject(side) ? outputs.get(side) : [],
  );
  const isNatural = join.ref_type === "NATURAL";
  for (const name of isNatural ? left.map((column) => column.name) : namesOf(join.using_columns)) {
    const [one, other] = [left, right].map((side) => paddedLengthOf(columnNamed(side, name)));
    if (one !== undefined && other !== undefined && one !== other)
      throw invalid(
        `${name} is CHAR(${one}) on one side of a join, and CHAR(${other}) on the other.`,
        "Join them with ON.",
      );
  }
}

/** Edits the tree, and returns whether it did. */
async function padComparisons(session: Session, root: JsonObject, origins: Origins): Promise<boolean> {
  let isEdited = false;
  for (const node of nodesOf(root)) {
    if (node.type === "JOIN") ensureJoinable(node, origins);
    const operands = await operandLengths(session, node, origins);
    const longest = operands.reduce((most, [, length = 0]) => Math.max(most, length), 0);
    const shorter = operands.filter(([, length = longest]) => length < longest).map(([operand]) => operand);
    if (shorter.length === 0) continue;
    const padded = (await expressionsSql(session, shorter)).map((sql) => `rpad(${sql}, ${longest}, ' ')`);
    const replacements = childrenAt(await parseQuery(session, `SELECT ${padded.join(", ")}`), "select_list");
    for (const [index, operand] of shorter.entries())
      replaceNode(operand, present(replacements[index], "an operand"));
    isEdited = true;
  }
  return isEdited;
}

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
