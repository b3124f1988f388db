// The file viewer's model of one Parquet, Avro or Puffin file: several sections, each shown as a grid.
import { TableError, unsupported } from "../../base/errors";
import type { PageRequest } from "../../model/outline";
import type { ResultSet } from "../../model/result";
import type { SqlSettings } from "../../model/work";
import type { SortKey } from "../../sql/duckdb/sort";

export type FileKind = "parquet" | "avro" | "puffin";
export type SectionName = "rows" | "schema" | "rowGroups" | "blobs" | "metadata";

export interface SectionHeading {
  readonly name: SectionName;
  readonly title: string;
  /** What one of its lines is, such as `column chunk`. */
  readonly noun: string;
  /** A caveat to show with the section. */
  readonly note?: string;
}

interface SectionQuery extends PageRequest, SqlSettings {
  /** A SQL predicate over the section's columns. */
  readonly filter?: string;
  readonly sort?: readonly SortKey[];
}

export interface SectionLines {
  count(filter: string | undefined, signal: AbortSignal, settings?: SqlSettings): Promise<number>;
  /** A page shorter than `limit` is the last. */
  page(query: SectionQuery, signal: AbortSignal): Promise<ResultSet>;
}

export interface Section extends SectionHeading, SectionLines {}

export interface FileContents {
  readonly kind: FileKind;
  /** The few facts that fit on one line. */
  readonly highlights: readonly string[];
  readonly sections: readonly Section[];
}

export const ROWS: Required<SectionHeading> = {
  name: "rows",
  title: "Rows",
  noun: "row",
  note: "Rows are as stored in this file. No deletes are applied.",
};
export const SCHEMA: SectionHeading = { name: "schema", title: "Schema", noun: "field" };

export function cutShort(location: string, missing: string): TableError {
  return new TableError({
    code: "corrupt",
    message: `${location} is cut short, or damaged at its end: ${missing}.`,
    remedy:
      "If it is still being written or copied, wait for that to finish. Otherwise restore it from a backup.",
  });
}

export function encrypted(location: string): TableError {
  return unsupported(`${location} is encrypted.`, "Read it with an engine that has its keys.");
}
