// SQL that turns a file's columns into the table's, matching by field id at every depth.
import { unsupported } from "../errors";
import { type DataType, type Field, childrenOf, isNested, typeText } from "../schema";
import { cast, literal, memberAt, structOf } from "./sql-text";

export interface ProjectionContext {
  /** For messages. */
  readonly location: string;
  /** SQL for the value of a field that the file lacks, when its partition gives one. */
  readonly constantSql: (field: Field) => string | undefined;
  /** Has the last word on each geometry, at any depth. */
  readonly geometrySql?: (sql: string, crs: string | undefined) => string;
}

/** Whether a value needs nothing done to it. Identical nested columns are then not taken apart and rebuilt. */
function isIdentical(wanted: DataType, stored: DataType): boolean {
  if (!isNested(wanted))
    return (
      wanted.kind !== "geometry" && !wanted.kind.startsWith("time") && typeText(wanted) === typeText(stored)
    );
  const storedChildren = childrenOf(stored);
  return (
    wanted.kind === stored.kind &&
    childrenOf(wanted).length === storedChildren.length &&
    childrenOf(wanted).every((child, index) => {
      const other = storedChildren[index];
      return other?.id === child.id && other.name === child.name && isIdentical(child.type, other.type);
    })
  );
}

function leafSql(wanted: DataType, stored: DataType, sql: string): string {
  if (wanted.kind === "unknown") return literal(wanted, null);
  if (stored.kind === "geometry" && wanted.kind === "binary") return `st_aswkb(${sql})`;
  // Hive and Impala store text without saying that it is text.
  if (wanted.kind === "string" && stored.kind === "binary") return `decode(${sql})`;
  if (wanted.kind === "binary" && stored.kind === "string") return `encode(${sql})`;
  return cast(sql, wanted);
}

function convert(
  wanted: Field,
  stored: DataType,
  sql: string,
  context: ProjectionContext,
  depth: number,
): string {
  const { type } = wanted;
  if (isIdentical(type, stored)) return sql;
  const item = `item${depth}`;
  const inner = (field: Field, from: Field, at: string): string =>
    convert(field, from.type, at, context, depth + 1);

  if (type.kind === "struct" && stored.kind === "struct") {
    const members = structOf(type.fields, (field) =>
      projectField(field, stored.fields, (index) => memberAt(sql, index), context, depth),
    );
    return `CASE WHEN ${sql} IS NULL THEN NULL ELSE ${members} END`;
  }
  if (type.kind === "list" && stored.kind === "list") {
    return `list_transform(${sql}, lambda ${item}: ${inner(type.element, stored.element, item)})`;
  }
  if (type.kind === "map" && stored.kind === "map") {
    const [key, value] = [
      inner(type.key, stored.key, memberAt(item, 0)),
      inner(type.value, stored.value, memberAt(item, 1)),
    ];
    return `map_from_entries(list_transform(map_entries(${sql}), lambda ${item}: struct_pack(key := ${key}, value := ${value})))`;
  }
  if (type.kind === "variant" && stored.kind === "struct" && stored.fields.length === 2) {
    return `variant_bytes_to_variant(struct_extract(${sql}, 'metadata') || struct_extract(${sql}, 'value'))`;
  }
  if (isNested(type) || isNested(stored)) {
    throw unsupported(
      `${context.location} stores ${wanted.name} as ${typeText(stored)}, which cannot be read as ${typeText(type)}.`,
      "The file does not match the table's schema. Have the engine that wrote it rewrite it.",
    );
  }
  const leaf = leafSql(type, stored, sql);
  return type.kind === "geometry" ? (context.geometrySql?.(leaf, type.parameters) ?? leaf) : leaf;
}

/** A field that the file lacks takes its partition's value, else its initial default, else null. */
export function projectField(
  wanted: Field,
  stored: readonly Field[],
  storedSql: (index: number) => string,
  context: ProjectionContext,
  depth = 0,
): string {
  const index = stored.findIndex(({ id }) => id === wanted.id);
  const match = stored[index];
  if (match !== undefined) return convert(wanted, match.type, storedSql(index), context, depth);
  return context.constantSql(wanted) ?? literal(wanted.type, wanted.initialDefault ?? null);
}
