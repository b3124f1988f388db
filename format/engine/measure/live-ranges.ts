// The least and greatest values that each data file really holds.
import { TableError, asTableError } from "../../base/errors";
import { type ScanFile, hasDeletes } from "../../model/scan";
import { type Field, isFloating } from "../../model/schema";
import type { FileContext } from "../read/files";
import { readLiveRows } from "../read/relation";
import { type Measure, measureFiles } from "./file-metrics";
import { openSession } from "../session/session";
import { fieldSql, withSqlNames } from "../../sql/duckdb/sql-text";
import { scalarFromEngine } from "../session/values";

/** By field id, over the values that are neither null nor NaN. */
export type Ranges = ReadonlyMap<number, Pick<Measure, "lower" | "upper">>;

export interface RangeRequest extends FileContext {
  readonly fields: readonly Field[];
  /** Among `fields`, and not under a list or a map. */
  readonly leaves: readonly Field[];
  readonly signal: AbortSignal;
}

async function rangesAfterDeletes(request: RangeRequest, files: readonly ScanFile[]): Promise<Ranges[]> {
  const { leaves, signal } = request;
  const fields = withSqlNames(request.fields);
  const aggregates = leaves.flatMap(({ id, type }) => {
    const value = fieldSql(fields, id) ?? "NULL";
    const filter = isFloating(type) ? ` FILTER (NOT isnan(${value}))` : "";
    return [`min(${value})${filter}`, `max(${value})${filter}`];
  });
  await using session = await openSession(signal);
  const { sql } = await readLiveRows(session, request, files, fields);
  const rows = await session.rows(`SELECT file, ${aggregates.join(", ")} FROM (${sql}) GROUP BY file`);
  const byFile = new Map(rows.map(([file, ...cells]) => [Number(file), cells]));
  return files.map((_, file) => {
    const valueAt = (index: number): Measure["lower"] =>
      scalarFromEngine(byFile.get(file)?.[index] ?? null) ?? undefined;
    return new Map(
      leaves.map(({ id }, index) => [id, { lower: valueAt(index * 2), upper: valueAt(index * 2 + 1) }]),
    );
  });
}

/**
 * For each file, its ranges or why it cannot be read. Every column is decoded. Deletes only narrow a range, so they
 * are loaded and applied only for a file whose stored rows are not acceptable.
 */
export async function measureLiveRanges(
  request: RangeRequest,
  files: readonly ScanFile[],
  isAcceptable: (ranges: Ranges, index: number) => boolean,
): Promise<(Ranges | TableError)[]> {
  const { leaves, signal } = request;
  const measured = leaves.map(({ id, type }) => ({ fieldId: id, type }));
  const stored = (await measureFiles(request, files, request.fields, measured, signal)).map((result) =>
    result instanceof TableError ? result : new Map(leaves.map(({ id }, index) => [id, result[index] ?? {}])),
  );
  const doubtful = files.filter((file, index) => {
    const ranges = stored[index];
    return hasDeletes(file) && ranges instanceof Map && !isAcceptable(ranges, index);
  });
  if (doubtful.length === 0) return stored;
  const live = await rangesAfterDeletes(request, doubtful).catch((error: unknown) => {
    signal.throwIfAborted();
    return doubtful.map(() => asTableError(error));
  });
  const revised = new Map(doubtful.map((file, index) => [file, live[index]]));
  return files.flatMap((file, index) => revised.get(file) ?? stored[index] ?? []);
}
