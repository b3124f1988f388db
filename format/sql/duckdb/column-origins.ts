// Which table's field each name in a query stands for, through aliases, subqueries and WITH clauses.
import { type Json, type JsonObject, isArray, isObject } from "../../base/json";
import { type DataType, type Field, byName, optionalField } from "../../model/schema";
import { childrenAt, isSameName, namesOf, nodesOf, receiverOf, textOf } from "./tree";

/** `type` is present if the column passes on a table's field unchanged. */
export interface Column {
  readonly name: string;
  readonly type?: DataType;
}

export interface Relation {
  readonly alias: string;
  readonly columns: readonly Column[];
  /** Whether it may have other columns too, as a file or a table function may. */
  readonly isOpen?: boolean;
}

interface Reference {
  readonly columns: readonly Column[];
  /** Whether it is a member of a struct, and not a column by itself. */
  readonly isMember?: boolean;
  /** Whether the name might instead belong to a relation in an inner scope, whose columns are unknown. */
  readonly mayBeShadowed?: boolean;
}

export interface Origins {
  /** For each name, star and position in an expression, the columns that it reads. */
  readonly references: ReadonlyMap<JsonObject, Reference>;
  /** For each query and each item of a FROM clause, the columns that it gives. */
  readonly outputs: ReadonlyMap<JsonObject, readonly Column[]>;
}

/** Innermost first. */
type Scopes = readonly (readonly Relation[])[];
type Ctes = ReadonlyMap<string, Omit<Relation, "alias">>;

export function columnNamed(columns: readonly Column[], name: string): Column | undefined {
  return columns.find((column) => isSameName(column.name, name));
}

function renamed(columns: readonly Column[], names: Json | undefined): Column[] {
  const given = namesOf(names);
  const length = Math.max(columns.length, given.length);
  return Array.from({ length }, (_, index) => ({
    ...columns[index],
    name: given[index] ?? columns[index]?.name ?? "",
  }));
}

function memberOf(column: Column, path: readonly string[]): Reference {
  let found = column;
  for (const name of path) {
    const member: Field | undefined =
      found.type?.kind === "struct" ? byName(found.type.fields, name) : undefined;
    found = member ?? found;
  }
  return { columns: [found], isMember: path.length > 0 };
}

function resolve(names: readonly string[], scopes: Scopes): Reference | undefined {
  let mayBeShadowed = false;
  for (const relations of scopes) {
    // A name may start with a catalog's and a schema's.
    for (const [index, name] of names.slice(0, -1).entries()) {
      const owner = relations.find(({ alias }) => isSameName(alias, name));
      const column = owner && columnNamed(owner.columns, names[index + 1] ?? "");
      if (column !== undefined) return memberOf(column, names.slice(index + 2));
      if (owner?.isOpen === true) return undefined;
    }
    const [first, ...rest] = names;
    if (first === undefined) return undefined;
    const column = columnNamed(
      relations.flatMap(({ columns }) => columns),
      first,
    );
    if (column !== undefined) return { ...memberOf(column, rest), mayBeShadowed };
    const row = relations.find(({ alias }) => rest.length === 0 && isSameName(alias, first));
    if (row !== undefined) return { columns: [{ name: first, type: rowType(row) }], isMember: true };
    mayBeShadowed ||= relations.some(({ isOpen }) => isOpen === true);
  }
  return undefined;
}

/** A relation's name by itself is its whole row, as a struct. */
function rowType({ columns }: Relation): DataType {
  const fields = columns.map(({ name, type }) => optionalField(name, type ?? { kind: "unknown" }));
  return { kind: "struct", fields };
}

function starColumns(star: JsonObject, scopes: Scopes): Column[] {
  const [relations = []] = scopes;
  const owner = textOf(star.relation_name);
  const own = relations.filter(({ alias }) => owner === "" || isSameName(alias, owner));
  // A star may also spread a struct.
  const struct = own.length === 0 ? resolve([owner], scopes)?.columns[0]?.type : undefined;
  const columns = struct?.kind === "struct" ? struct.fields : own.flatMap((relation) => relation.columns);
  const excluded = [
    ...namesOf(star.exclude_list),
    ...childrenAt(star, "qualified_exclude_list").map(({ column }) => textOf(column)),
  ];
  return columns
    .filter(({ name }) => !excluded.some((other) => isSameName(name, other)))
    .map(({ name, type }) => {
      const isReplaced = childrenAt(star, "replace_list").some(({ key }) => isSameName(textOf(key), name));
      const renaming = childrenAt(star, "rename_list").find(
        ({ key }) => isObject(key) && isSameName(textOf(key.column), name),
      );
      return { name: textOf(renaming?.value) || name, type: isReplaced ? undefined : type };
    });
}

/** `tables` has the fields of each table that the query names, by its node. `outer` are the relations around the query. */
export function originsOf(
  root: JsonObject,
  tables: ReadonlyMap<JsonObject, readonly Field[]>,
  outer: readonly Relation[],
): Origins {
  const references = new Map<JsonObject, Reference>();
  const outputs = new Map<JsonObject, readonly Column[]>();

  function visit(tree: Json | undefined, scopes: Scopes, ctes: Ctes): void {
    if (isArray(tree)) for (const child of tree) visit(child, scopes, ctes);
    if (!isObject(tree)) return;
    if (textOf(tree.type).endsWith("_NODE")) return void query(tree, scopes, ctes);
    // Only the `lambda` keyword binds names for certain. `->` may be the JSON operator, whose left side is a column.
    if (tree.class === "LAMBDA" && tree.syntax_type === "LAMBDA_KEYWORD") {
      const columns = nodesOf(tree.lhs).flatMap((node) =>
        namesOf(node.column_names).map((name) => ({ name })),
      );
      visit(tree.expr, [[{ alias: "", columns }], ...scopes], ctes);
      return;
    }
    const reference = referenceOf(tree, scopes);
    if (reference !== undefined) references.set(tree, reference);
    for (const child of Object.values(tree)) visit(child, scopes, ctes);
  }

  function relationsOf(item: Json | undefined, scopes: Scopes, ctes: Ctes): Relation[] {
    if (!isObject(item) || item.type === "EMPTY") return [];
    const { left, right, source, subquery, ...rest } = item;
    const inner = relationsOf(left ?? source, scopes, ctes);
    // The right side of a join may read the left.
    inner.push(...relationsOf(right, [inner, ...scopes], ctes));
    for (const part of Object.values(rest)) visit(part, [inner, ...scopes], ctes);

    const alias = textOf(item.alias) || textOf(item.table_name);
    const fields = tables.get(item);
    const { columns, isOpen } = (fields && { columns: fields, isOpen: false }) ??
      (isObject(subquery) && isObject(subquery.node) ? query(subquery.node, scopes, ctes) : undefined) ??
      ctes.get(textOf(item.table_name).toLowerCase()) ?? {
        columns: inner.flatMap((each) => each.columns),
        isOpen: true,
      };
    outputs.set(item, columns);
    return item.type === "JOIN" && alias === ""
      ? inner
      : [{ alias, columns: renamed(columns, item.column_name_alias), isOpen }];
  }

  function select(node: JsonObject, scopes: Scopes, ctes: Ctes): Omit<Relation, "alias"> {
    const { from_table: from, select_list: items, cte_map: defined, ...rest } = node;
    const relations = relationsOf(from, scopes, ctes);
    const columns: Column[] = [];
    // Later expressions may use the names that earlier ones were given.
    const within = [relations, [{ alias: "", columns }], ...scopes];
    for (const item of childrenAt(node, "select_list")) {
      visit(item, within, ctes);
      const read = references.get(item)?.columns;
      const name = textOf(item.alias) || (namesOf(item.column_names).at(-1) ?? "");
      if (item.class === "STAR") columns.push(...(read ?? []));
      else columns.push({ name, type: item.class === "FUNCTION" ? undefined : read?.[0]?.type });
    }
    for (const part of Object.values(rest)) visit(part, within, ctes);
    const hasStar = childrenAt(node, "select_list").some((item) => item.class === "STAR");
    return { columns, isOpen: hasStar && relations.some(({ isOpen }) => isOpen === true) };
  }

  function query(node: JsonObject, scopes: Scopes, outerCtes: Ctes): Omit<Relation, "alias"> {
    const ctes = new Map(outerCtes);
    for (const { key, value } of childrenAt(node.cte_map, "map")) {
      if (!isObject(value) || !isObject(value.query_node)) continue;
      const { columns, isOpen } = query(value.query_node, scopes, ctes);
      ctes.set(textOf(key).toLowerCase(), { columns: renamed(columns, value.aliases), isOpen });
    }
    // A set operation has the columns of its first part.
    const [first = { columns: [], isOpen: true }] =
      node.type === "SELECT_NODE"
        ? [select(node, scopes, ctes)]
        : partsOf(node).map((part) => query(part, scopes, ctes));
    if (node.type !== "SELECT_NODE") visit(node.modifiers, [[{ alias: "", ...first }], ...scopes], ctes);
    outputs.set(node, first.columns);
    return first;
  }

  query(root, [outer], new Map());
  return { references, outputs };
}

function referenceOf(node: JsonObject, scopes: Scopes): Reference | undefined {
  switch (node.class) {
    case "COLUMN_REF":
      return resolve(namesOf(node.column_names), scopes);
    case "STAR":
      return { columns: starColumns(node, scopes) };
    case "POSITIONAL_REFERENCE":
      return { columns: starColumns({}, scopes).slice(Number(node.index) - 1, Number(node.index)) };
    case "FUNCTION":
      return resolve(receiverOf(node), scopes);
    default:
      return undefined;
  }
}

/** The queries that a set operation or a recursion combines. */
export function partsOf(node: JsonObject): JsonObject[] {
  return [...childrenAt(node, "children"), node.left, node.right].filter(isObject);
}
