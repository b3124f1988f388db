// SHOW CREATE TABLE: statements that make an empty table with the same definition, here and in Spark.
import { unlessMalformed } from "../../base/errors";
import { type Json, isObject } from "../../base/json";
import { type Field, type Value, allFields, isNested, nameOf, typeText } from "../../model/schema";
import type { Table } from "../../model/table";
import { listedRows } from "../../model/version";
import type { Dialect } from "../../model/work";
import { withProperties } from "../../delta/operations/schema/properties";
import { FIRST_PROTOCOL } from "../../delta/log/protocol";
import { ensureSettable } from "../../iceberg/operations/schema/properties";
import { sortFieldsSql, termSql } from "./definitions";
import { pathsSql, sparkName, sparkPath, sparkText, sparkType, words } from "./text";

/** They describe the files or the commits of this one table. */
const OWN_PROPERTY =
  /^(schema\.name-mapping\.default|write\.(data|metadata|object-storage|folder-storage)\.path|delta\.(columnMapping\.maxColumnId|inCommitTimestampEnablement.*|rowTracking\.materialized.*))$/;

/** Spark sets these itself, and refuses a statement that does. */
const SET_BY_SPARK = ["owner", "provider", "location", "external", "is_managed_location"];

/** The keys of a Delta column's metadata that give it values, or change how it compares. */
const COLUMN_RULES =
  /^(delta\.(generationExpression|identity\.start|invariants)|CURRENT_DEFAULT|__COLLATIONS)$/;

/** Spark and both of our dialects read text alike, unless it needs a backslash. */
function textSql(text: string): string {
  const escaped = sparkText(text.replaceAll("'", ""));
  return escaped.includes("\\") ? sparkText(text) : `'${text.replaceAll("'", "''")}'`;
}

function metadataOf({ native }: Field): Readonly<Record<string, Json | undefined>> {
  return isObject(native?.metadata) ? native.metadata : {};
}

/** A type that Spark lacks keeps Lakescope's name for it. Spark cannot declare an element as required. */
function typeSql(field: Field): string {
  const { type } = field;
  const declared = metadataOf(field).__CHAR_VARCHAR_TYPE_STRING;
  if (type.kind === "string" && typeof declared === "string") return declared.toUpperCase();
  if (type.kind === "struct")
    return `STRUCT<${type.fields.map((member) => fieldSql(member, ":")).join(", ")}>`;
  if (type.kind === "list") return `ARRAY<${typeSql(type.element)}>`;
  if (type.kind === "map") return `MAP<${typeSql(type.key)}, ${typeSql(type.value)}>`;
  const own = typeText(type)
    .replace(/(?<=^geo\w+\()[^,)]+/, textSql)
    .replace(/^\w+/, (name) => name.toUpperCase());
  return unlessMalformed(() => sparkType(type)) ?? own;
}

function fieldSql(field: Field, separator = ""): string {
  const { name, required, doc } = field;
  return words(
    sparkName(name) + separator,
    typeSql(field),
    required && "NOT NULL",
    doc && `COMMENT ${textSql(doc)}`,
  );
}

function columnNotes(fields: readonly Field[]): string[] {
  return allFields(fields).flatMap((placed) => {
    const { field, ancestors } = placed;
    const [name, parent] = [nameOf(placed), ancestors.at(-1)?.type];
    const isElement = parent?.kind === "list" || (parent?.kind === "map" && parent.value === field);
    const rules = Object.entries(metadataOf(field)).filter(([key]) => COLUMN_RULES.test(key));
    const isForeign = !isNested(field.type) && unlessMalformed(() => sparkType(field.type)) === undefined;
    return [
      ...(isForeign ? [`Spark SQL has no type like that of ${name}.`] : []),
      ...(isElement && field.required ? [`Left out: ${name} is NOT NULL.`] : []),
      ...((field.writeDefault ?? null) === null ? [] : [`Left out: the default of ${name}.`]),
      ...rules.map(
        ([key, value]) => `Left out: ${name} has ${key}${typeof value === "string" ? ` ${value}` : ""}.`,
      ),
    ];
  });
}

function canSet({ format }: Table, fields: readonly Field[], pair: readonly [string, string]): boolean {
  const empty = { protocol: FIRST_PROTOCOL, fields: [], configuration: new Map() };
  const trySetting = (): true => {
    if (format === "iceberg") ensureSettable(...pair, fields);
    else withProperties(empty, [pair], true);
    return true;
  };
  return unlessMalformed(trySetting) ?? false;
}

/** It has no LOCATION, so that the statement cannot make a second table over the first one's files. */
export async function createTableText(
  table: Table,
  name: readonly string[],
  dialect: Dialect | undefined,
  signal: AbortSignal,
): Promise<string> {
  const { fields } = await table.stateAt(undefined, signal);
  const { partitioning, sortFields = [], identifierFields = [], constraints, properties } = table.choices();
  const detail = await table.inspect("detail", signal);
  const [facts] = await listedRows(detail, signal);
  const fact = (wanted: string): Value | undefined =>
    facts?.[detail.fields.findIndex((field) => field.name === wanted)];
  const [version, clustering] = [fact("formatVersion"), fact("clusteringColumns")];
  const comment = fact("description") ?? new Map(properties).get("comment");
  const chosen = properties.filter(
    ([key]) => key !== "comment" && !SET_BY_SPARK.includes(key) && !OWN_PROPERTY.test(key),
  );
  const kept = [
    ...chosen.filter((pair) => canSet(table, fields, pair)),
    ...(typeof version === "number" ? [["format-version", String(version)] as const] : []),
  ].sort(([left], [right]) => (left < right ? -1 : 1));
  const notes = [
    ...columnNotes(fields),
    ...chosen.flatMap((pair) =>
      canSet(table, fields, pair) ? [] : `Left out: the property ${pair.join(" = ")}.`,
    ),
    ...(Array.isArray(clustering) && clustering.length > 0
      ? [`Left out: CLUSTER BY (${clustering.join(", ")}).`]
      : []),
  ];
  const create = [
    `CREATE TABLE ${sparkPath(name)} (\n  ${fields.map((field) => fieldSql(field)).join(",\n  ")})`,
    `USING ${table.format}`,
    partitioning.length > 0 && `PARTITIONED BY (${partitioning.map(({ term }) => termSql(term)).join(", ")})`,
    typeof comment === "string" && `COMMENT ${textSql(comment)}`,
    kept.length > 0 &&
      `TBLPROPERTIES (\n  ${kept.map((pair) => pair.map(textSql).join(" = ")).join(",\n  ")})`,
  ];
  const mode = new Map(properties).get("write.distribution-mode");
  // Each form of WRITE sets the distribution mode too, or with LOCALLY leaves it alone.
  const write =
    mode === "range" ? "WRITE" : mode === "hash" ? "WRITE DISTRIBUTED BY PARTITION" : "WRITE LOCALLY";
  const changes = [
    ...(sortFields.length === 0 ? [] : [`${write} ORDERED BY ${sortFieldsSql(sortFields)}`]),
    ...(identifierFields.length === 0 ? [] : [`SET IDENTIFIER FIELDS ${pathsSql(identifierFields)}`]),
    ...constraints.map(([key, condition]) => `ADD CONSTRAINT ${sparkName(key)} CHECK (${condition})`),
  ];
  const statements = [
    create.filter(Boolean).join("\n"),
    ...changes.map((each) => `ALTER TABLE ${sparkPath(name)} ${each}`),
  ];
  // Spark takes this SET as one more setting. Constraints are stored in its dialect.
  if (dialect !== "spark" && (constraints.length > 0 || statements.some((each) => each.includes("\\"))))
    statements.unshift("SET dialect = 'spark'");
  const comments = notes.map((note) => `-- ${note.replace(/\p{Cc}|\$(?=\{)|\\$/gu, " ")}\n`);
  return comments.join("") + statements.join(";\n");
}
