// Reads every stored row of some files, without applying deletes, so that rules can compare them with the metadata.
import { type TableError, asTableError, present } from "../../base/errors";
import type { DerivedValue } from "../../model/file-layout";
import { type Field, type Scalar, fieldById, isFloating } from "../../model/schema";
import { fieldSql, withSqlNames } from "../../sql/duckdb/sql-text";
import type { Storage } from "../../storage/storage";
import { type FileContext, type ReadableFile, readFiles } from "../read/files";
import { POSITION_DELETE_FIELDS, identifyPositions } from "../read/position-deletes";
import { type FileRead, decodingAll, findUnreadable } from "../read/unreadable";
import { type Session, openSession } from "../session/session";
import { derivedSql, scalarFromEngine } from "../session/values";

export interface MeasuredColumn {
  /** Over the values that are neither null nor NaN. */
  readonly lower?: Scalar;
  readonly upper?: Scalar;
  readonly nanCount: number;
  readonly nullCount: number;
  /** How many of the nulls are null because the parent struct is. */
  readonly inheritedNullCount: number;
}

export interface PositionDeleteSummary {
  /** The data files that it names. */
  readonly paths: readonly string[];
  readonly isSorted: boolean;
}

const AGGREGATES_PER_MEASURE = 5;

/**
 * One result for each file, from a single query. If that fails, the files are bisected to find which of them is the
 * cause.
 */
async function readEach<Result>(
  whole: FileRead,
  signal: AbortSignal,
  read: (session: Session, rows: string, files: readonly ReadableFile[]) => Promise<Result[]>,
): Promise<(Result | TableError)[]> {
  let session = await openSession(signal);
  async function attempt(files: readonly ReadableFile[]): Promise<(Result | TableError)[]> {
    try {
      const { sql } = await readFiles(session, whole.context, files, whole.fields);
      return await read(session, sql, files);
    } catch (error) {
      signal.throwIfAborted();
      // After some failures DuckDB refuses every statement.
      await session.run("SELECT 1").catch(async () => {
        const broken = session;
        session = await openSession(signal);
        await broken[Symbol.asyncDispose]();
      });
      if (files.length === 1)
        return [(await findUnreadable({ ...whole, files }, signal)) ?? asTableError(error)];
      const half = Math.ceil(files.length / 2);
      return [...(await attempt(files.slice(0, half))), ...(await attempt(files.slice(half)))];
    }
  }
  try {
    return await attempt(whole.files);
  } finally {
    await session[Symbol.asyncDispose]();
  }
}

async function aggregatesOf(
  session: Session,
  fields: readonly Field[],
  derived: DerivedValue,
): Promise<string[]> {
  const { fieldId, type } = derived;
  const source = present(fieldSql(fields, fieldId), `field ${fieldId}`);
  const value = await derivedSql(session, fields, derived);
  const parent = fieldById(fields, fieldId)?.ancestors.at(-1);
  const number = isFloating(type) ? `CASE WHEN NOT isnan(${value}) THEN ${value} END` : value;
  return [
    `min(${number})`,
    `max(${number})`,
    isFloating(type) ? `count(${source}) - count(${number})` : "0",
    `count(*) - count(${source})`,
    parent === undefined ? "0" : `count(*) - count(${present(fieldSql(fields, parent.id), parent.name)})`,
  ];
}

/** For each file, the metrics of each of `measured`, or why it cannot be read. Every column is decoded. */
export function measureFiles(
  context: FileContext,
  files: readonly ReadableFile[],
  schema: readonly Field[],
  measured: readonly DerivedValue[],
  signal: AbortSignal,
): Promise<(MeasuredColumn[] | TableError)[]> {
  const fields = withSqlNames(schema);
  const measuredIds = new Set(measured.map(({ fieldId }) => fieldId));
  const others = decodingAll(fields.flatMap(({ id }, index) => (measuredIds.has(id) ? [] : [index])));

  return readEach({ context, files, fields }, signal, async (session, sql, some) => {
    const aggregates: string[] = [];
    for (const derived of measured) aggregates.push(...(await aggregatesOf(session, fields, derived)));
    const rows = await session.rows(
      `SELECT ${["file", ...aggregates, ...others].join(", ")} FROM (${sql}) GROUP BY file`,
    );
    const byFile = new Map(rows.map(([file, ...values]) => [Number(file), values]));
    return some.map((_, file) =>
      measured.map((_derived, index): MeasuredColumn => {
        const first = index * AGGREGATES_PER_MEASURE;
        const [lower = null, upper = null, nans = 0, nulls = 0, inherited = 0] =
          byFile.get(file)?.slice(first, first + AGGREGATES_PER_MEASURE) ?? [];
        return {
          lower: scalarFromEngine(lower) ?? undefined,
          upper: scalarFromEngine(upper) ?? undefined,
          nanCount: Number(nans),
          nullCount: Number(nulls),
          inheritedNullCount: Number(inherited),
        };
      }),
    );
  });
}

/** For each position delete file, its summary, or why it cannot be read. */
export function summarizePositionDeletes(
  storage: Storage,
  files: readonly ReadableFile[],
  signal: AbortSignal,
): Promise<(PositionDeleteSummary | TableError)[]> {
  const context = { storage, identify: identifyPositions };
  const read = { context, files, fields: POSITION_DELETE_FIELDS };
  return readEach(read, signal, async (session, sql, some) => {
    const rows = await session.rows(
      `SELECT file, c0, bool_or(is_early) FROM (
         SELECT file, c0, c0 < lag(c0) OVER earlier OR (c0 = lag(c0) OVER earlier AND c1 < lag(c1) OVER earlier) AS is_early
         FROM (${sql}) WINDOW earlier AS (PARTITION BY file ORDER BY pos)
       ) GROUP BY file, c0 ORDER BY file, c0`,
    );
    const results = some.map(() => ({ paths: [] as string[], isSorted: true }));
    for (const [file, path, isEarly] of rows) {
      const result = present(results[Number(file)], "a file");
      if (typeof path === "string") result.paths.push(path);
      if (isEarly === true) result.isSorted = false;
    }
    return results;
  });
}
