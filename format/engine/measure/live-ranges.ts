// The least and greatest values that each data file really holds.
import { TableError, asTableError } from "../../base/errors";
import { type ScanFile, hasDeletes } from "../../model/scan";
import { type Field, isFloating } from "../../model/schema";
import { fieldSql, withSqlNames } from "../../sql/duckdb/sql-text";
import type { FileContext } from "../read/files";
import { readLiveRows } from "../read/relation";
import { openSession } from "../session/session";
import { scalarFromEngine } from "../session/values";
import { type MeasuredColumn, measureFiles } from "./file-metrics";

/** By field id, over the values that are neither null nor NaN. */
export type ValueRanges = ReadonlyMap<number, Pick<MeasuredColumn, "lower" | "upper">>;

interface RangeRequest extends FileContext {
  readonly fields: readonly Field[];
  /** Among `fields`, and not under a list or a map. */
  readonly leaves: readonly Field[];
  readonly signal: AbortSignal;
}

async function rangesAfterDeletes(request: RangeRequest, files: readonly ScanFile[]): Promise<ValueRanges[]> {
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
    const valueAt = (index: number): MeasuredColumn["lower"] =>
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
  isAcceptable: (ranges: ValueRanges, index: number) => boolean,
): Promise<(ValueRanges | TableError)[]> {
  const { leaves, signal } = request;
  const measured = leaves.map(({ id, type }) => ({ fieldId: id, type }));
  const stored = (await measureFiles(request, files, request.fields, measured, signal)).map((result) =>
    result instanceof TableError ? result : new Map(leaves.map(({ id }, index) => [id, result[index] ?? {}])),
  );
  const toRecheck = files.filter((file, index) => {
    const ranges = stored[index];
    return hasDeletes(file) && ranges instanceof Map && !isAcceptable(ranges, index);
  });
  if (toRecheck.length === 0) return stored;
  const live = await rangesAfterDeletes(request, toRecheck).catch((error: unknown) => {
    signal.throwIfAborted();
    return toRecheck.map(() => asTableError(error));
  });
  const revised = new Map(toRecheck.map((file, index) => [file, live[index]]));
  return files.flatMap((file, index) => revised.get(file) ?? stored[index] ?? []);
}
