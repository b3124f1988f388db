// CREATE TABLE and REPLACE TABLE. Each reader starts after the table's name.
import { invalid, unsupported } from "../../base/errors";
import type {
  ColumnDefinition,
  Operation,
  PartitionFieldDefinition,
  TableDefinition,
} from "../../model/operation";
import { Cursor } from "../cursor";
import { type Versions, withTableViews } from "../table-views";
import { isName, isToken, tokenize } from "../tokens";
import { readColumn, readPartitionField, readProperties } from "./definitions";
import { startsQuery } from "./row-statements";

const PARQUET_ONLY = "Leave it out, and write USING iceberg or USING delta.";
const CHECK_LATER =
  "Leave it out. A Delta table takes ALTER TABLE t ADD CONSTRAINT name CHECK (…) afterwards.";

/** What Spark or Databricks has and Lakescope lacks, each with its remedy. */
const LACKED = new Map([
  ["CLUSTER BY", "Leave it out. OPTIMIZE t ZORDER BY (…) lays a table out by several columns."],
  ["SORTED BY", "Leave it out. An Iceberg table takes ALTER TABLE t WRITE ORDERED BY … afterwards."],
  ["SKEWED BY", "Leave it out."],
  ["STORED AS", PARQUET_ONLY],
  ["STORED BY", PARQUET_ONLY],
  ["ROW FORMAT", PARQUET_ONLY],
  ["DEFAULT COLLATION", "Leave it out, or create the table with Spark."],
  ["COLLATE", "Leave it out, or create the table with Spark."],
  ["GENERATED", "Leave it out, or create the table with Spark."],
  ["PRIMARY KEY", "Leave it out. An Iceberg table takes ALTER TABLE t SET IDENTIFIER FIELDS … afterwards."],
  ["FOREIGN KEY", "Leave it out."],
  ["REFERENCES", "Leave it out."],
  ["UNIQUE", "Leave it out."],
  ["CONSTRAINT", CHECK_LATER],
  ["CHECK", CHECK_LATER],
  ["DEEP CLONE", "Copy the rows with CREATE TABLE … AS SELECT, or share the files with SHALLOW CLONE."],
  ["CLONE", "Write SHALLOW CLONE to share the files, or copy the rows with CREATE TABLE … AS SELECT."],
]);

function ensureSupported(cursor: Cursor): void {
  const [phrase, remedy = ""] = [...LACKED].find(([each]) => cursor.accept(each)) ?? [];
  if (phrase !== undefined) throw unsupported(`${phrase} is not supported in CREATE TABLE.`, remedy);
}

function readTableElement(cursor: Cursor): ColumnDefinition {
  // A column may be called "check" or "constraint", and its type then follows.
  const isNamed =
    cursor.sees("CONSTRAINT") && isToken(cursor.peek(2), "CHECK", "PRIMARY", "FOREIGN", "UNIQUE");
  if (isNamed || ["CHECK (", "UNIQUE (", "PRIMARY KEY", "FOREIGN KEY"].some((phrase) => cursor.sees(phrase)))
    ensureSupported(cursor);
  const column = readColumn(cursor);
  ensureSupported(cursor);
  return column;
}

/** As in Hive, `name TYPE` declares one more column, and partitions by it. */
function readPartitioning(cursor: Cursor, columns: ColumnDefinition[]): PartitionFieldDefinition[] {
  return cursor.enclosedList(() => {
    if (!isName(cursor.peek(1)) || isToken(cursor.peek(1), "AS")) return readPartitionField(cursor);
    const column = readTableElement(cursor);
    columns.push(column);
    return { column: column.path, transform: "identity" };
  });
}

/** `(column) INTO n BUCKETS`, which Spark makes the last partition field. */
function readBuckets(cursor: Cursor): PartitionFieldDefinition {
  const [column, ...others] = cursor.enclosedList(() => cursor.path());
  if (column === undefined || others.length > 0)
    throw unsupported("CLUSTERED BY takes one column here.", "Write PARTITIONED BY (bucket(n, column), …).");
  ensureSupported(cursor);
  cursor.expect("INTO");
  const size = Number(cursor.integer());
  cursor.expect("BUCKETS");
  return { column, transform: "bucket", size };
}

const AFTER_CLONE = ["TBLPROPERTIES", "LOCATION", "USING", "COMMENT", "OPTIONS", "PARTITIONED BY"];

function readCloneSource(cursor: Cursor): TableDefinition["clone"] {
  const table = cursor.path("a table");
  if (cursor.peek() === undefined || AFTER_CLONE.some((phrase) => cursor.sees(phrase))) return { table };
  const views: Versions = new Map();
  const rest = withTableViews(tokenize(`t ${cursor.expression(...AFTER_CLONE)}`), views);
  const [at] = [...views.values()].map((view) => view.at);
  // A view stands as three tokens, so any more were not part of it.
  if (at !== undefined && rest.length === 3) return { table, at };
  throw invalid(
    "A clone's source can be followed only by its version, TBLPROPERTIES and LOCATION.",
    "Write SHALLOW CLONE source VERSION AS OF 3, or TIMESTAMP AS OF '2026-03-01'.",
  );
}

function isBracketedQuery(cursor: Cursor): boolean {
  return cursor.sees("(") && isToken(cursor.peek(1), "SELECT", "WITH", "VALUES", "(");
}

/** Spark takes `path` for the location, and stores every other option twice. */
function withOptions(definition: TableDefinition, options: readonly [string, string][]): TableDefinition {
  const path = options.find(([key]) => key.toLowerCase() === "path");
  const others = options.filter((option) => option !== path);
  if (path !== undefined && definition.location !== undefined)
    throw invalid("LOCATION and the option path both say where the table goes.", "Give one of them.");
  if (others.length > 0 && definition.source !== undefined)
    throw unsupported(
      "OPTIONS is not supported with a query, where Spark may take them for write options.",
      "Give the table's properties in TBLPROPERTIES.",
    );
  const stored = others.flatMap(([key, value]) => [[key, value] as const, [`option.${key}`, value] as const]);
  return {
    ...definition,
    ...(path && { location: path[1] }),
    ...(stored.length > 0 && { properties: [...stored, ...(definition.properties ?? [])] }),
  };
}

function ensureCoherent({
  columns,
  partitioning,
  source,
  like,
  clone,
  format,
  location,
}: TableDefinition): void {
  if (location?.trim() === "")
    throw invalid("The location is empty.", "Give a folder, or leave LOCATION out.");
  if (like === undefined && clone === undefined) return;
  if (columns.length > 0 || (partitioning ?? source ?? (like && clone)) !== undefined)
    throw invalid(
      `${clone ? "SHALLOW CLONE" : "LIKE"} takes the columns and the partitioning from its source.`,
      "Leave out the other clauses, apart from TBLPROPERTIES and LOCATION.",
    );
  if (clone !== undefined && format !== "delta")
    throw unsupported("Only a Delta table can be a shallow clone.", "Leave out USING.");
}

/** The clauses may come in any order, and a query ends them. */
function readDefinition(cursor: Cursor): TableDefinition {
  const columns = cursor.sees("(") && !isBracketedQuery(cursor) ? cursor.enclosedList(readTableElement) : [];
  const declaredCount = columns.length;
  const buckets: PartitionFieldDefinition[] = [];
  const options: [string, string][] = [];
  let definition: TableDefinition = { columns };
  const withProperties = (added: [string, string][]): Partial<TableDefinition> => ({
    properties: [...(definition.properties ?? []), ...added],
  });
  function readClause(): Partial<TableDefinition> {
    if (cursor.accept("USING")) return { format: cursor.name("a format").toLowerCase() };
    if (cursor.accept("PARTITIONED BY")) return { partitioning: readPartitioning(cursor, columns) };
    if (cursor.accept("TBLPROPERTIES")) return withProperties(readProperties(cursor));
    if (cursor.accept("COMMENT")) return withProperties([["comment", cursor.string()]]);
    if (cursor.accept("LOCATION")) return { location: cursor.string() };
    if (cursor.accept("LIKE")) return { like: cursor.path("a table") };
    if (cursor.accept("SHALLOW CLONE")) return { clone: readCloneSource(cursor) };
    if (cursor.accept("AS") || startsQuery(cursor.peek())) return { source: cursor.expression() };
    if (cursor.accept("OPTIONS")) options.push(...readProperties(cursor));
    else if (cursor.accept("CLUSTERED BY")) buckets.push(readBuckets(cursor));
    else {
      ensureSupported(cursor);
      throw cursor.unexpected("USING, PARTITIONED BY, TBLPROPERTIES, COMMENT, LOCATION or AS");
    }
    return {};
  }
  while (cursor.peek() !== undefined) {
    const clause = readClause();
    if (Object.keys(clause).some((key) => key !== "properties" && key in definition))
      throw invalid("This clause is given twice.", "Give it once.");
    definition = { ...definition, ...clause };
  }
  if (definition.source !== undefined && declaredCount === 0 && columns.length > 0)
    throw invalid(
      "The query gives the partition columns their types.",
      "Leave the types out of PARTITIONED BY.",
    );
  definition = {
    ...(definition.clone && { format: "delta" }),
    ...withOptions(definition, options),
    ...(buckets.length > 0 && { partitioning: [...(definition.partitioning ?? []), ...buckets] }),
  };
  ensureCoherent(definition);
  return definition;
}

export function readCreateTable(cursor: Cursor, ifNotExists: boolean): Operation {
  return { kind: "create-table", ...readDefinition(cursor), ifNotExists };
}

/** Whether the statement gives nothing but a partitioning, and `SELECT * FROM` the table itself. */
function onlyRepartitions(definition: TableDefinition, table: readonly string[]): boolean {
  const { columns, properties, location, source = "" } = definition;
  const query = new Cursor(source);
  if (columns.length > 0 || (properties ?? location) !== undefined) return false;
  if (!query.accept("SELECT * FROM") || !isName(query.peek())) return false;
  return query.path().join(".").toLowerCase() === table.join(".").toLowerCase() && query.peek() === undefined;
}

export function readReplaceTable(cursor: Cursor, table: readonly string[], orCreate: boolean): Operation {
  if (cursor.sees("NOT EXISTS"))
    throw invalid("A table cannot be both replaced and left as it is.", "Leave out IF NOT EXISTS.");
  const definition = readDefinition(cursor);
  const replacement = { ...definition, onlyRepartitions: onlyRepartitions(definition, table) || undefined };
  return orCreate
    ? { kind: "create-table", ...replacement, orReplace: true }
    : { kind: "replace-table", ...replacement };
}
