// Where a query names tables, and which rows and columns it can need from each.
import { type Json, type JsonObject, isArray, isObject } from "../../base/json";
import { isWithinEdits } from "../../base/spelling";
import { LAST_UPDATED, ROW_ID } from "../../model/scan";
import type { Field } from "../../model/schema";
import { childrenAt, namesOf, nodesOf, receiverOf, textOf } from "./tree";

export interface TableUse {
  /** As written: `["t"]`, `["sales", "orders", "snapshots"]`. */
  readonly path: readonly string[];
  /** The name by which the query's columns refer to it. */
  readonly alias: string;
  /** Rows that fail any of these cannot change the result. */
  readonly conditions: readonly JsonObject[];
  /** Whether a column's name in a condition, given part by part, may mean another table's column. */
  readonly isForeign: (names: readonly string[]) => boolean;
  /** Whether its columns can be reached without being named, as by `*`. */
  readonly needsEveryColumn: boolean;
  /** The stars that expand to its columns. */
  readonly stars: readonly JsonObject[];
  readonly node: JsonObject;
  /** The query in whose FROM clause it stands. */
  readonly select: JsonObject | undefined;
}

/** The conditions and shared names that apply to one branch of a FROM clause. */
interface FromBranch {
  readonly conditions: readonly JsonObject[];
  /** Unqualified names that USING resolves to the other side of a join. In a natural join, any name may be one. */
  readonly shared: readonly string[] | "any";
  readonly isNatural: boolean;
}

const UNFILTERED: FromBranch = { conditions: [], shared: [], isNatural: false };

/** By join type: the sides that a later filter may prune, and those that the join's own condition may. */
const PRUNABLE: Readonly<Record<string, Record<"later" | "own", readonly string[]>>> = {
  INNER: { later: ["left", "right"], own: ["left", "right"] },
  LEFT: { later: ["left"], own: ["right"] },
  RIGHT: { later: ["right"], own: ["left"] },
  SEMI: { later: ["left"], own: ["left", "right"] },
  ANTI: { later: ["left"], own: ["right"] },
};

function lower(value: Json | undefined): string {
  return textOf(value).toLowerCase();
}

function joinBranch(join: JsonObject, side: string, outer: FromBranch): FromBranch {
  // ASOF and POSITIONAL joins choose a row's partner from among all the others.
  const isPlain = ["REGULAR", "CROSS", "NATURAL"].includes(textOf(join.ref_type));
  const prunable = isPlain && !join.sample && !join.alias ? PRUNABLE[textOf(join.join_type)] : undefined;
  const own = prunable?.own.includes(side) && isObject(join.condition) ? [join.condition] : [];
  const isNatural = join.ref_type === "NATURAL";
  let { shared } = outer;
  if (shared !== "any" && side !== (join.join_type === "RIGHT" ? "right" : "left"))
    shared = isNatural ? "any" : [...shared, ...namesOf(join.using_columns).map(lower)];
  return {
    conditions: [...(prunable?.later.includes(side) ? outer.conditions : []), ...own],
    shared,
    isNatural: isNatural || outer.isNatural || Boolean(join.alias),
  };
}

function fromItems(item: Json | undefined, branch: FromBranch): [JsonObject, FromBranch][] {
  if (!isObject(item)) return [];
  if (item.type !== "JOIN") return [[item, branch]];
  return ["left", "right"].flatMap((side) => fromItems(item[side], joinBranch(item, side, branch)));
}

/** The expressions of one query, without those of the queries inside it. */
function ownNodes(tree: Json | undefined): JsonObject[] {
  if (!isObject(tree) && !isArray(tree)) return [];
  const inner = Object.values(tree).filter((child) => !isObject(child) || child.type !== "SELECT_NODE");
  return [...(isObject(tree) ? [tree] : []), ...inner.flatMap(ownNodes)];
}

function aliasOf(item: JsonObject): string {
  return textOf(item.alias) || textOf(item.table_name);
}

/** `node` is an item of the FROM clause of `select`. */
export function useOf(node: JsonObject, select: JsonObject | undefined): TableUse {
  const where = isObject(select?.where_clause) && !select.sample ? [select.where_clause] : [];
  const items = fromItems(select?.from_table, { ...UNFILTERED, conditions: where });
  const branch = items.find(([item]) => item === node)?.[1];
  const others = items.filter(([item]) => item !== node).map(([item]) => lower(aliasOf(item)));
  const alias = aliasOf(node);
  const own = ownNodes(select);
  const stars = own.filter(
    (each) => each.class === "STAR" && ["", lower(alias)].includes(lower(each.relation_name)),
  );
  // Renamed columns and sampling both come before WHERE, and change what it means.
  const isRenamed = namesOf(node.column_name_alias).length > 0;
  const isWholeRow = (each: JsonObject): boolean =>
    each.class === "POSITIONAL_REFERENCE" ||
    (each.class === "STAR" && lower(each.relation_name) === lower(alias)) ||
    lower((each.class === "FUNCTION" ? receiverOf(each) : namesOf(each.column_names)).at(-1)) ===
      lower(alias);
  return {
    path: namesOf(isObject(node.qualified_name) ? node.qualified_name.path : undefined),
    alias,
    conditions: isRenamed || node.sample ? [] : (branch?.conditions ?? []),
    isForeign: ([first, second]) =>
      (second !== undefined && others.includes(lower(first))) ||
      (lower(first) !== lower(alias) &&
        (branch?.shared === "any" || !!branch?.shared.includes(lower(first)))),
    needsEveryColumn:
      branch === undefined ||
      branch.isNatural ||
      isRenamed ||
      own.some((each) => each.class === "STAR") ||
      nodesOf(select).some(isWholeRow),
    stars: branch === undefined ? [] : stars,
    node,
    select,
  };
}

/** Outer queries come first. A name that refers to a WITH clause is left out. */
export function tableUses(root: JsonObject): TableUse[] {
  const uses: TableUse[] = [];
  function visit(tree: Json | undefined, outer: readonly string[], select: JsonObject | undefined): void {
    if (isArray(tree)) for (const child of tree) visit(child, outer, select);
    if (!isObject(tree)) return;
    let defined = outer;
    for (const { key, value } of childrenAt(tree.cte_map, "map")) {
      visit(value, defined, undefined);
      defined = [...defined, lower(key)];
    }
    const isRecursion = tree.type === "RECURSIVE_CTE_NODE";
    const schema = lower(tree.schema_name);
    const isDefined = ["", "recurring"].includes(schema) && defined.includes(lower(tree.table_name));
    if (tree.type === "BASE_TABLE" && !isDefined) uses.push(useOf(tree, select));
    for (const [key, child] of Object.entries(tree)) {
      const visible = isRecursion && key !== "left" ? [...defined, lower(tree.cte_name)] : defined;
      if (key !== "cte_map") visit(child, visible, tree.type === "SELECT_NODE" ? tree : select);
    }
  }
  visit(root, [], undefined);
  return uses;
}

/** Every name, in lower case, by which any part of a query may mean a column. */
export function mentionedNames(root: JsonObject): Set<string> {
  const names = nodesOf(root).flatMap((node) => [
    ...namesOf(node.column_names),
    ...namesOf(node.using_columns),
    ...receiverOf(node),
  ]);
  return new Set(names.map(lower));
}

/** The fields that the query mentions. One that is close to an unknown name is kept too, so that DuckDB can suggest it. */
export function neededFields(fields: readonly Field[], mentioned: ReadonlySet<string>): readonly Field[] {
  const names = [...mentioned];
  const known = new Set(fields.map(({ name }) => name.toLowerCase()));
  const unknown = names.filter((name) => name.length > 2 && !known.has(name));
  const needed = fields.filter(({ name }) => {
    const lowered = name.toLowerCase();
    return mentioned.has(lowered) || unknown.some((other) => isWithinEdits(other, lowered, 2));
  });
  return needed.length > 0 ? needed : fields.slice(0, 1);
}

/**
 * The hidden fields that the query names. In `SELECT row_number() OVER () AS _pos … QUALIFY _pos = 1` the name means
 * the query's own column, and the hidden one must not take its place.
 */
export function namedHiddenFields(
  hidden: readonly Field[],
  { select, alias }: TableUse,
  mentioned: ReadonlySet<string>,
): Field[] {
  const named = hidden.filter(({ name }) => mentioned.has(name));
  const nodes = named.length === 0 ? [] : nodesOf(select);
  return named.filter(({ id, name }) => {
    // Row lineage is stored with the row, and like any column comes before an alias.
    if (id === ROW_ID.id || id === LAST_UPDATED.id) return true;
    const isQualified = (node: JsonObject): boolean =>
      namesOf(node.column_names).join(".").toLowerCase() === `${lower(alias)}.${name}`;
    const isOwnColumn = (node: JsonObject): boolean =>
      node.class !== undefined && lower(node.alias) === name && !mentionedNames(node).has(name);
    return nodes.some(isQualified) || !nodes.some(isOwnColumn);
  });
}
