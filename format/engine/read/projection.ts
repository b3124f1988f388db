// SQL that turns a file's columns into the table's, matching by field id at every depth.
import { type TableError, unsupported } from "../../base/errors";
import { type DataType, type Field, childrenOf, isNested, typeText } from "../../model/schema";
import {
  eachElement,
  eachEntry,
  failure,
  literal,
  memberAt,
  padded,
  quoteText,
  structUnlessNull,
} from "../../sql/duckdb/sql-text";
import { conversionOf } from "./conversions";

interface ProjectionContext {
  /** For messages. */
  readonly location: string;
  /** SQL for the location of a row's own file, among several. */
  readonly locationSql?: string;
  /** SQL for the value of a field that the file lacks, when its partition gives one. */
  readonly constantSql: (field: Field) => string | undefined;
  /** Wraps the SQL of each geometry, at any depth. */
  readonly geometrySql?: (sql: string, crs: string | undefined) => string;
}

const MISMATCH_REMEDY =
  "The file does not match the table's schema. Have the engine that wrote it rewrite it.";

export function mismatch(location: string, column: string, stored: string, wanted: DataType): TableError {
  return unsupported(
    `${location} stores ${column} as ${stored}, which cannot be read as ${typeText(wanted)}.`,
    MISMATCH_REMEDY,
  );
}

/** Whether a value needs nothing done to it. Identical nested columns are then not taken apart and rebuilt. */
function isIdentical(wanted: DataType, stored: DataType): boolean {
  if (!isNested(wanted)) {
    const isPadded = wanted.kind === "string" && wanted.paddedLength !== undefined;
    const isAltered =
      isPadded || wanted.kind === "geometry" || wanted.kind === "unknown" || wanted.kind.startsWith("time");
    return !isAltered && typeText(wanted) === typeText(stored);
  }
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

function leafSql(
  type: DataType,
  stored: DataType,
  sql: string,
  context: ProjectionContext,
  path: readonly string[],
): string {
  const conversion = isNested(type) || isNested(stored) ? undefined : conversionOf(stored, type, sql);
  if (conversion === undefined) throw mismatch(context.location, path.join("."), typeText(stored), type);
  let value = conversion.sql;
  if (conversion.fits !== undefined) {
    const { locationSql = quoteText(context.location) } = context;
    const words = quoteText(` has a value in ${path.join(".")} that ${typeText(type)} cannot hold: `);
    const refusal = failure(`${locationSql} || ${words} || left(CAST(${sql} AS VARCHAR), 80) || '.'`, {
      remedy: MISMATCH_REMEDY,
    });
    value = `CASE WHEN ${sql} IS NULL OR ${conversion.fits} THEN ${value} ELSE ${refusal} END`;
  }
  return type.kind === "geometry"
    ? (context.geometrySql?.(value, type.parameters) ?? value)
    : padded(type, value);
}

function convert(
  wanted: Field,
  stored: DataType,
  sql: string,
  context: ProjectionContext,
  above: readonly string[],
): string {
  const { type } = wanted;
  if (isIdentical(type, stored)) return sql;
  if (type.kind === "unknown" || stored.kind === "unknown") return literal(type, null);
  const path = [...above, wanted.name];
  const item = `item${above.length}`;
  const inner = (field: Field, from: Field, at: string): string =>
    convert(field, from.type, at, context, path);

  if (type.kind === "struct" && stored.kind === "struct") {
    return structUnlessNull(sql, type.fields, (field) =>
      projectField(field, stored.fields, (index) => memberAt(sql, index), context, path),
    );
  }
  if (type.kind === "list" && stored.kind === "list")
    return eachElement(sql, item, inner(type.element, stored.element, item));
  if (type.kind === "map" && stored.kind === "map") {
    const key = inner(type.key, stored.key, memberAt(item, 0));
    return eachEntry(sql, item, key, inner(type.value, stored.value, memberAt(item, 1)));
  }
  if (type.kind === "variant" && stored.kind === "struct" && stored.fields.length === 2) {
    return `variant_bytes_to_variant(struct_extract(${sql}, 'metadata') || struct_extract(${sql}, 'value'))`;
  }
  return leafSql(type, stored, sql, context, path);
}

/** A field that the file lacks takes its partition's value, else its initial default, else null. */
export function projectField(
  wanted: Field,
  stored: readonly Field[],
  storedSql: (index: number) => string,
  context: ProjectionContext,
  above: readonly string[] = [],
): string {
  const { type, initialDefault = null } = wanted;
  const [match, duplicate] = stored.filter(({ id }) => id === wanted.id);
  if (match === undefined) return padded(type, context.constantSql(wanted) ?? literal(type, initialDefault));
  if (duplicate !== undefined) {
    throw unsupported(
      `${context.location} has the columns ${match.name} and ${duplicate.name}, and either could be ${[...above, wanted.name].join(".")}.`,
      MISMATCH_REMEDY,
    );
  }
  return convert(wanted, match.type, storedSql(stored.indexOf(match)), context, above);
}
