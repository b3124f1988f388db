// CREATE TABLE and ALTER TABLE as Spark SQL.
import { locationIn } from "../../common/create/replacement";
import type {
  ColumnDefinition,
  ColumnPosition,
  OperationOf,
  PartitionFieldDefinition,
  SortFieldDefinition,
  Term,
} from "../../model/operation";
import { DURATION_UNITS } from "../../sql/statements/alter-table";
import { parseType } from "../../sql/types";
import { notInSpark, sparkName, sparkPath, sparkText, sparkType, untranslatable, words } from "./text";
import { type Translator, tableSql } from "./translator";

function positionSql(position: ColumnPosition | undefined): string | undefined {
  return position && (position === "first" ? "FIRST" : `AFTER ${sparkName(position.after)}`);
}

export function columnsSql(columns: readonly ColumnDefinition[]): string {
  const each = columns.map(({ path, type, required, comment, position, default: initial }) => {
    if (initial !== undefined) throw notInSpark("way to give this column a default");
    return words(
      sparkPath(path),
      sparkType(parseType(type)),
      required && "NOT NULL",
      comment && `COMMENT ${sparkText(comment)}`,
      positionSql(position),
    );
  });
  return `(${each.join(", ")})`;
}

export function termSql({ column, transform, size }: Term): string {
  if (transform === "void") throw notInSpark("void transform");
  if (transform === "identity") return sparkPath(column);
  return size === undefined
    ? `${transform}s(${sparkPath(column)})`
    : `${transform}(${size}, ${sparkPath(column)})`;
}

export function partitionFieldSql(field: PartitionFieldDefinition): string {
  return words(termSql(field), field.name && `AS ${sparkName(field.name)}`);
}

export function propertiesSql(properties: readonly (readonly [string, string])[]): string {
  return `TBLPROPERTIES (${properties.map((pair) => pair.map(sparkText).join(" = ")).join(", ")})`;
}

export async function createTableSql(
  translator: Translator,
  create: OperationOf<"create-table" | "replace-table">,
): Promise<string> {
  const { columns, partitioning = [], properties = [], source, like, clone, location } = create;
  const { target, scope } = translator;
  // Neither format's catalog takes LIKE for a table that is named as these are.
  if (like !== undefined)
    throw notInSpark("LIKE for this table", "List the columns, as SHOW CREATE TABLE gives them.");
  if (source !== undefined && columns.length > 0)
    throw notInSpark(
      "CREATE TABLE with both columns and a query",
      "Create the table, and then insert the rows.",
    );
  if (partitioning.some(({ name }) => name !== undefined))
    throw notInSpark("names for partition fields in CREATE TABLE", "Add those fields with ALTER TABLE.");
  const comment = clone ? undefined : properties.findLast(([key]) => key === "comment")?.[1];
  const others = properties.filter(([key]) => comment === undefined || key !== "comment");
  const lines = [
    words(
      create.orReplace
        ? "CREATE OR REPLACE TABLE"
        : create.kind === "create-table"
          ? "CREATE TABLE"
          : "REPLACE TABLE",
      "ifNotExists" in create && create.ifNotExists && "IF NOT EXISTS",
      tableSql(translator.target),
      columns.length > 0 && columnsSql(columns),
    ),
    clone ? `SHALLOW CLONE ${await translator.rowsSql(clone)}` : `USING ${target.format}`,
    partitioning.length > 0 && `PARTITIONED BY (${partitioning.map(termSql).join(", ")})`,
    // A Delta table's name is its location already.
    location && target.format === "iceberg" && `LOCATION ${sparkText(locationIn(scope, location))}`,
    comment && `COMMENT ${sparkText(comment)}`,
    others.length > 0 && propertiesSql(others),
    source && `AS ${await translator.rows(source, [])}`,
  ];
  return lines.filter(Boolean).join("\n");
}

/** Spark changes one thing about a column at a time. */
export function alterColumnSql(change: OperationOf<"alter-column">): string[] {
  if (change.required === true) throw notInSpark("way to make an optional column required");
  if (change.default !== undefined) throw untranslatable("a change of a column's default");
  const clauses = [
    change.type && `TYPE ${sparkType(parseType(change.type))}`,
    change.required === false && "DROP NOT NULL",
    change.comment !== undefined && `COMMENT ${sparkText(change.comment)}`,
    positionSql(change.position),
  ];
  return clauses.filter(Boolean).map((clause) => words("ALTER COLUMN", sparkPath(change.column), clause));
}

export function sortFieldsSql(fields: readonly SortFieldDefinition[]): string {
  const keys = fields.map(({ descending, nullsFirst = !descending, ...term }) =>
    words(termSql(term), descending ? "DESC" : "ASC", nullsFirst ? "NULLS FIRST" : "NULLS LAST"),
  );
  return keys.join(", ");
}

export function sortOrderSql({ fields, distribution }: OperationOf<"set-sort-order">): string[] {
  const order =
    fields.length > 0 && words(distribution !== "range" && "LOCALLY", "ORDERED BY", sortFieldsSql(fields));
  if (distribution === "hash") return [words("WRITE DISTRIBUTED BY PARTITION", order)];
  const mode =
    order && distribution === "none" ? [`SET ${propertiesSql([["write.distribution-mode", "none"]])}`] : [];
  return [`WRITE ${order || "UNORDERED"}`, ...mode];
}

function durationSql(ms: number): string {
  const unit = DURATION_UNITS.find(([, length]) => ms % length === 0);
  if (unit === undefined) throw notInSpark("retention that is not a whole number of minutes");
  return `${ms / unit[1]} ${unit[0]}S`;
}

export async function createRefSql(translator: Translator, ref: OperationOf<"create-ref">): Promise<string> {
  const { whenExists, maxRefAgeMs, minSnapshotsToKeep: least, maxSnapshotAgeMs: age } = ref;
  const kept = words(least !== undefined && `${least} SNAPSHOTS`, age !== undefined && durationSql(age));
  return words(
    whenExists === "replace"
      ? "REPLACE"
      : words("CREATE", whenExists === "create-or-replace" && "OR REPLACE"),
    ref.type.toUpperCase(),
    whenExists === "keep" && "IF NOT EXISTS",
    sparkName(ref.name),
    ref.at && `AS OF VERSION ${await translator.versionId(ref.at)}`,
    maxRefAgeMs !== undefined && `RETAIN ${durationSql(maxRefAgeMs)}`,
    kept && `WITH SNAPSHOT RETENTION ${kept}`,
  );
}
