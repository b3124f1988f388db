// The things that completion offers, each spelled as a statement needs it.
import { agoText, instantText } from "../../../format/base/display";
import { asTableError } from "../../../format/base/errors";
import { type Field, typeText } from "../../../format/model/schema";
import { PROCEDURE_PARAMETERS } from "../../../format/sql/statements/procedures";
import { quoteIfNeeded } from "../../../format/sql/tokens";
import type { SqlSuggestion } from "../../protocol";
import { tableName } from "../../../format/tables/discovery";
import { type Draft, type Drafts, refsOf } from "./drafts";

const MAX_VERSIONS = 100;

export const STATEMENTS =
  "SELECT,WITH,INSERT INTO,INSERT OVERWRITE,UPDATE,DELETE FROM,MERGE INTO,UPSERT INTO,CREATE TABLE,CREATE OR REPLACE TABLE,MERGE WITH SCHEMA EVOLUTION INTO,ALTER TABLE,CALL,DESCRIBE,DESCRIBE HISTORY,DESCRIBE DETAIL,SHOW TABLES,SHOW NAMESPACES,SHOW COLUMNS FROM,SHOW PARTITIONS,SHOW CREATE TABLE,SHOW TBLPROPERTIES,USE,SET,RESET,CREATE OR REPLACE TEMPORARY VIEW,DROP VIEW,EXPLAIN,OPTIMIZE,RESTORE TABLE,GENERATE symlink_format_manifest FOR TABLE";
export const CLAUSES =
  "FROM,WHERE,JOIN,LEFT JOIN,ON,AND,OR,NOT,AS,IN,IS NULL,GROUP BY,ORDER BY,HAVING,LIMIT,SET,VALUES,USING,SELECT,VERSION AS OF,TIMESTAMP AS OF,SHALLOW CLONE,WHEN MATCHED THEN,WHEN NOT MATCHED THEN";
export const ALTERATIONS =
  "ADD COLUMN,RENAME COLUMN,DROP COLUMN,ALTER COLUMN,ADD PARTITION FIELD,DROP PARTITION FIELD,WRITE ORDERED BY,SET TBLPROPERTIES,UNSET TBLPROPERTIES,CREATE BRANCH,CREATE TAG,DROP BRANCH,DROP TAG,ADD CONSTRAINT,DROP CONSTRAINT";

export function keywords(list: string): SqlSuggestion[] {
  return list.split(",").map((label) => ({ kind: "keyword", label, text: label }));
}

export function asText(suggestion: SqlSuggestion): SqlSuggestion {
  return { ...suggestion, text: `'${suggestion.label.replaceAll("'", "''")}'` };
}

export function named(kind: SqlSuggestion["kind"], label: string, detail?: string): SqlSuggestion {
  return { kind, label, text: quoteIfNeeded(label), detail };
}

/** With a namespace, the tables in it, by their last names. */
export function tables({ names }: Drafts, namespace: readonly string[] = []): SqlSuggestion[] {
  const prefix = `${namespace.join(".").toLowerCase()}.`;
  return (names.tables ?? []).flatMap(({ name, location }): SqlSuggestion[] => {
    const detail = tableName(location, 3).replaceAll(".", "/");
    if (namespace.length === 0)
      return [{ kind: "table", label: name, text: name.split(".").map(quoteIfNeeded).join("."), detail }];
    const isInside = tableName(location, namespace.length + 1)
      .toLowerCase()
      .startsWith(prefix);
    return isInside ? [named("table", tableName(location), detail)] : [];
  });
}

export function columns(fields: readonly Field[], owner: string): SqlSuggestion[] {
  return fields.map(({ name, type }) => named("column", name, `${typeText(type)} · ${owner}`));
}

export function refs(draft: Draft | undefined, wanted?: string): SqlSuggestion[] {
  const all = draft === undefined ? [] : refsOf(draft);
  return [...new Map(all.map(({ name, type }) => [name, type]))]
    .filter(([, type]) => wanted === undefined || type === wanted)
    .map(([name, type]) => named("ref", name, type));
}

export async function versions(
  draft: Draft | undefined,
  by: "id" | "time",
  signal: AbortSignal,
): Promise<SqlSuggestion[]> {
  const page = await draft?.stored?.versions({ offset: 0, limit: MAX_VERSIONS }, signal);
  return (page?.items ?? []).map(({ id, timestampMs, operation, description }) => {
    const detail = [operation, description, agoText(timestampMs)].filter(Boolean).join(" · ");
    const version = { kind: "version", label: id, text: id, detail } as const;
    return by === "id" ? version : asText({ ...version, label: instantText(timestampMs) });
  });
}

/** What may follow a table's name and a dot. */
export async function members(draft: Draft | undefined, signal: AbortSignal): Promise<SqlSuggestion[]> {
  // Asked for an inspection table that does not exist, a table lists those that do in the error's remedy.
  const listing = await draft?.stored?.inspect("", signal).then(
    () => "",
    (error: unknown) => asTableError(error).remedy,
  );
  return [
    ...(listing?.match(/\w+(?=[,.])/g) ?? []).map((name) => named("table", name, "inspection table")),
    ...refs(draft).map(({ label, detail = "" }) => named("ref", `${detail}_${label}`, detail)),
  ];
}

export function procedures(prefix: string): SqlSuggestion[] {
  return [...PROCEDURE_PARAMETERS].map(([label, parameters]) => ({
    kind: "procedure",
    label,
    text: prefix + label,
    detail: `(${parameters.join(", ")})`,
  }));
}
