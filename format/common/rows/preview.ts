// The preview of every change to rows, for both formats. A format adds only the warnings that are its own.
// Where there is nothing to commit, these functions return the finished plan in place of a preview.
import { sumOf } from "../../base/collections";
import { bytesText, countText, listText } from "../../base/display";
import { type RowChanges, type RowCommand, type RowCounts, statementKindOf } from "../../engine";
import { type Plan, unchangedPlan } from "../../model/plan";
import type { ResultSet } from "../../model/result";
import { countsResult } from "../plans";
import { type ModeFacts, modeLines } from "./modes";

export interface RowPreview {
  readonly summary: string;
  /** The summary once it has been committed. It has no full stop, so that a format can go on. */
  readonly done: string;
  readonly details: readonly string[];
  readonly warnings: readonly string[];
  readonly result: ResultSet;
}

export function isNothingToDo(preview: RowPreview | Plan): preview is Plan {
  return "apply" in preview;
}

type SizedFiles = readonly { readonly sizeBytes: number }[];

const PARTITIONS_SHOWN = 5;

export function filesText(files: SizedFiles): string {
  return `${countText(files.length, "file")} (${bytesText(sumOf(files, ({ sizeBytes }) => sizeBytes))})`;
}

export function partitionLines(names: readonly string[]): string[] {
  if (names.length === 0) return [];
  return [`Into ${countText(names.length, "partition")}: ${listText(names, PARTITIONS_SHOWN)}.`];
}

export function removalLine(removed: SizedFiles): string {
  return `Removes ${filesText(removed)}, which earlier versions keep.`;
}

function onBranch(branch: string | undefined): string {
  return branch === undefined ? "" : ` on the branch ${branch}`;
}

function headline(planned: string, done: string, branch?: string): Pick<RowPreview, "summary" | "done"> {
  return { summary: `${planned}${onBranch(branch)}.`, done: done + onBranch(branch) };
}

/** `partitions` is empty for an unpartitioned table. `schemaChange` is the summary of adding the rows' new columns. */
export function insertPreview(
  rowCount: number,
  partitions: readonly string[],
  schemaChange: string | undefined,
  branch?: string,
): RowPreview | Plan {
  const result = countsResult({ num_inserted_rows: rowCount });
  if (rowCount === 0) return unchangedPlan("The query gives no rows to insert.", result);
  return {
    summary: `Insert ${countText(rowCount, "row")}${onBranch(branch)}.`,
    done: `Inserted ${countText(rowCount, "row")}`,
    details: partitionLines(partitions),
    warnings: schemaChange === undefined ? [] : [`The schema changes too. ${schemaChange}`],
    result,
  };
}

/** What an overwrite replaces. */
export interface Replaced {
  /** A noun phrase, such as `3 partitions`. */
  readonly what: string;
  readonly details: readonly string[];
}

/** `rowCount` is undefined if the rows cannot be counted. */
export function replacedTable(rowCount: number | undefined): Replaced {
  const what =
    rowCount === undefined ? "every row of the table" : `the table's ${countText(rowCount, "row")}`;
  return { what, details: [] };
}

export function replacedPartitions(rowCount: number | undefined, names: readonly string[]): Replaced {
  const details = [`Replaces ${listText(names, PARTITIONS_SHOWN)}. The other partitions stay.`];
  const rows = rowCount === undefined ? "" : `the ${countText(rowCount, "row")} of `;
  return { what: rows + countText(names.length, "partition"), details };
}

export function replacedRows({ deleted }: RowChanges): Replaced {
  return { what: countText(deleted, "row"), details: [] };
}

export function overwritePreview(
  { what, details }: Replaced,
  rowCount: number,
  removed: SizedFiles,
  branch?: string,
): RowPreview | Plan {
  const result = countsResult({ num_inserted_rows: rowCount });
  if (rowCount + removed.length === 0)
    return unchangedPlan("There are no rows to write, and none to replace.", result);
  const change = `${what} with ${countText(rowCount, "row")}`;
  const sentences = headline(`Replace ${change}`, `Replaced ${change}`, branch);
  return { ...sentences, details: [...details, removalLine(removed)], warnings: [], result };
}

export function upsertPreview(rowCount: number, key: readonly string[], branch?: string): RowPreview | Plan {
  const result = countsResult({ num_affected_rows: rowCount });
  if (rowCount === 0) return unchangedPlan("The query gives no rows.", result);
  const change = `${countText(rowCount, "row")} by ${key.join(", ")}`;
  return { ...headline(`Upsert ${change}`, `Upserted ${change}`, branch), details: [], warnings: [], result };
}

const VERBS = [
  ["updated", "Update", "Updated"],
  ["deleted", "Delete", "Deleted"],
  ["inserted", "Insert", "Inserted"],
] as const;

/** Such as `Update 2 rows and insert 1 row`. */
function countsSentence(counts: RowCounts, tense: "planned" | "done"): string {
  const parts = VERBS.filter(([key]) => counts[key] > 0).map(([key, planned, done], index) => {
    const verb = tense === "planned" ? planned : done;
    return `${index === 0 && counts.purpose === undefined ? verb : verb.toLowerCase()} ${countText(counts[key], "row")}`;
  });
  return [counts.purpose?.[tense] ?? [], new Intl.ListFormat("en-GB").format(parts)].flat().join(": ");
}

/** The columns that Spark returns for a Delta table. For an Iceberg table it returns none. */
function affectedRows(statement: RowCommand, { updated, deleted, inserted }: RowCounts): ResultSet {
  const detail = { num_updated_rows: updated, num_deleted_rows: deleted, num_inserted_rows: inserted };
  const isMerge = statementKindOf(statement) === "merge";
  return countsResult({ num_affected_rows: updated + deleted + inserted, ...(isMerge && detail) });
}

export function everyRowWarnings(statement: RowCommand): string[] {
  return (statement.kind === "delete" || statement.kind === "update") && statement.where === undefined
    ? ["There is no WHERE, so this is every row."]
    : [];
}

export function noMatchPlan(statement: RowCommand, counts: RowCounts): Plan {
  return unchangedPlan(counts.purpose?.unchanged ?? "No row matches.", affectedRows(statement, counts));
}

export function rowChangePreview(statement: RowCommand, changes: RowChanges, facts: ModeFacts): RowPreview {
  const branch = "branch" in statement ? statement.branch : undefined;
  return {
    ...headline(countsSentence(changes, "planned"), countsSentence(changes, "done"), branch),
    details: modeLines(changes, facts),
    warnings: everyRowWarnings(statement),
    result: affectedRows(statement, changes),
  };
}
