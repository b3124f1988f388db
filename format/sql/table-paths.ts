// Tables that are named by their format and path, as in delta.`/data/orders`.
import { invalid, unsupported } from "../base/errors";
import type { Operation } from "../model/operation";
import type { Cursor } from "./cursor";
import { inBackticks, splitDottedName } from "./tokens";

const TABLE_FORMATS = { delta: "a Delta table", iceberg: "an Iceberg table" };
/** Spark's other data sources that take a path. */
const FILE_FORMATS = ["parquet", "csv", "json", "orc", "avro", "text", "xml", "binaryfile"];

/** Spark's own catalog, which holds the tables that are named by their paths. */
export const SESSION_CATALOG = "spark_catalog";

export interface TablePath {
  /** In lower case. */
  readonly format: string;
  /** As written. */
  readonly path: string;
  /** The rest of the name, such as an inspection table. */
  readonly rest: readonly string[];
}

export function isPathFormat(name: string): boolean {
  return Object.hasOwn(TABLE_FORMATS, name.toLowerCase()) || FILE_FORMATS.includes(name.toLowerCase());
}

/** A path has a slash or a dot in it, because `delta.orders` is a table in the namespace `delta`. */
export function tablePathOf(name: readonly string[]): TablePath | undefined {
  const [format = "", path = "", ...rest] = name.slice(name[0]?.toLowerCase() === SESSION_CATALOG ? 1 : 0);
  return isPathFormat(format) && /[/\\.]/.test(path)
    ? { format: format.toLowerCase(), path, rest }
    : undefined;
}

export function isTablePath({ format }: TablePath): boolean {
  return Object.hasOwn(TABLE_FORMATS, format);
}

/** The name of the Delta table that a statement gives as a path in quotes. */
export function deltaPathName(path: string): string[] {
  if (path.trim() === "") throw invalid("The path is empty.", "Give a table's folder.");
  return ["delta", /[/\\.]/.test(path) ? path : `./${path}`];
}

/** A name, or a path in quotes, which Delta's utility statements also take. */
export function readNameOrPath(cursor: Cursor): string[] {
  return cursor.peek()?.kind === "string" ? deltaPathName(cursor.string()) : cursor.path("a table");
}

/** The table of `table_changes`, which is given as text. Text with a slash outside any quotes is a path. */
export function nameInText(text: string, isPath = false): string[] {
  return isPath || /^[^`"]*[/\\]/.test(text) ? deltaPathName(text) : splitDottedName(text);
}

/** Throws if a name gives a path, with another format than the table there has. */
export function ensurePathFormat(name: readonly string[], found: keyof typeof TABLE_FORMATS): void {
  const given = tablePathOf(name);
  if (given === undefined || given.format === found) return;
  throw invalid(
    `${given.path} is ${TABLE_FORMATS[found]}, and the statement reads it as ${given.format}.`,
    `Write ${found}.${inBackticks(given.path)}.`,
  );
}

/** Checks the format in the name of a change's target, and gives it to a new table that has no USING. */
export function withPathFormat(name: readonly string[], operation: Operation): Operation {
  const given = tablePathOf(name);
  if (given === undefined) return operation;
  const { format, path } = given;
  if (operation.kind === "convert-to-delta") {
    if (format === "parquet") return operation;
    throw unsupported(
      `CONVERT TO DELTA of ${format} data is not supported.`,
      "It takes parquet.`folder`. To copy a table's rows, write CREATE TABLE … USING delta AS SELECT ….",
    );
  }
  if (!isTablePath(given)) {
    throw unsupported(
      `${format}.${inBackticks(path)} names plain files, and Lakescope changes only Iceberg and Delta tables.`,
      "Write delta. or iceberg. before a table's path.",
    );
  }
  if (operation.kind !== "create-table" && operation.kind !== "replace-table") return operation;
  if ((operation.format ?? format) === format) return { ...operation, format };
  throw invalid(
    `The table is named as ${format}, and created USING ${operation.format ?? ""}.`,
    "Give the same format in both places.",
  );
}
