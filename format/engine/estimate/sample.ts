// A bounded sample of a table's live rows, each with the number of rows that it stands for.
import { groupBy, sumOf } from "../../base/collections";
import type { Scan, ScanFile } from "../../model/scan";
import type { Field } from "../../model/schema";
import { withSqlNames } from "../../sql/duckdb/sql-text";
import { readLiveRows } from "../read/relation";
import type { Session } from "../session/session";
import { loadSimpleRows } from "../session/values";

export interface SampleLimits {
  /** Rows kept. */
  readonly rows: number;
  /** Files opened, and their total size. Each stratum still gets `MIN_FILES`. */
  readonly files: number;
  readonly bytes: number;
}

export const SAMPLE_LIMITS: SampleLimits = { rows: 200_000, files: 1000, bytes: 512 * 1024 ** 2 };

const MIN_FILES = 3;
/** A limit on the stored size of the kept rows, so that a sample of wide rows stays small. */
const MAX_KEPT_BYTES = 64 * 1024 ** 2;
/** Only sets the rate for a file whose rows the metadata does not count. */
const ASSUMED_ROW_BYTES = 20;
const DRAWS = 2 ** 30;

export interface SampleCandidate {
  /** Each stratum is sampled separately, so that the few files of a narrow filter are not missed. */
  readonly stratum: number;
  readonly sizeBytes: number;
  readonly file: ScanFile;
}

export interface Sample {
  /** A table with the columns `c0, c1, …`, `file`, `pos` and `weight`. */
  readonly table: string;
  readonly files: number;
  /** Whether it holds every live row. */
  readonly isWhole: boolean;
}

interface Draw {
  readonly candidate: SampleCandidate;
  /** The share of its rows that is kept. */
  readonly rate: number;
  readonly weight: number;
}

const bytesOf = (candidates: readonly SampleCandidate[]): number =>
  sumOf(candidates, ({ sizeBytes }) => sizeBytes);
const rowsIn = ({ file, sizeBytes }: SampleCandidate): number =>
  Math.max(1, file.recordCount ?? sizeBytes / ASSUMED_ROW_BYTES);

/** Systematic sampling: picks files at even intervals of rows, each with the number of rows that it stands for. */
function spread(
  candidates: readonly SampleCandidate[],
  count: number,
): (readonly [SampleCandidate, number])[] {
  if (count >= candidates.length) return candidates.map((candidate) => [candidate, rowsIn(candidate)]);
  const step = sumOf(candidates, rowsIn) / count;
  let passed = 0;
  return candidates.flatMap((candidate) => {
    const hits = Math.round((passed + rowsIn(candidate)) / step) - Math.round(passed / step);
    passed += rowsIn(candidate);
    return hits === 0 ? [] : [[candidate, hits * step] as const];
  });
}

function drawsOf(candidates: readonly SampleCandidate[], limits: SampleLimits): Draw[] {
  const [allRows, allBytes] = [sumOf(candidates, rowsIn), bytesOf(candidates)];
  const wanted = Math.min(limits.rows, (allRows * MAX_KEPT_BYTES) / allBytes);
  const opensAll = candidates.length <= limits.files && allBytes <= limits.bytes;
  const strata = [...groupBy(candidates, ({ stratum }) => stratum).values()];
  const draws = strata.flatMap((stratum) => {
    const rows = sumOf(stratum, rowsIn);
    // Half of the sample is shared out by size, and half evenly.
    const share = (rows / allRows + 1 / strata.length) / 2;
    const affordable = Math.floor(
      share * Math.min(limits.files, (limits.bytes * stratum.length) / bytesOf(stratum)),
    );
    const kept = allRows <= wanted ? Infinity : wanted * share;
    return spread(stratum, opensAll ? Infinity : Math.max(MIN_FILES, affordable)).map(
      ([candidate, standsFor]) => {
        const rate = Math.min(1, (kept * standsFor) / rows / rowsIn(candidate));
        return { candidate, rate, weight: standsFor / rowsIn(candidate) / rate };
      },
    );
  });
  // A rewrite keeps the order of the files wherever the sort keys leave a choice.
  const indexes = new Map(candidates.map((candidate, index) => [candidate, index]));
  return draws.sort(
    (left, right) => (indexes.get(left.candidate) ?? 0) - (indexes.get(right.candidate) ?? 0),
  );
}

export async function takeSample(
  session: Session,
  scan: Scan,
  fields: readonly Field[],
  candidates: readonly SampleCandidate[],
  limits: SampleLimits,
): Promise<Sample> {
  const draws = drawsOf(candidates, limits);
  const files = draws.map(({ candidate }) => candidate.file);
  const live = await readLiveRows(session, scan, files, withSqlNames(fields));
  const rows = draws.map(({ rate, weight }, index) => [index, rate, weight]);
  const rates = await loadSimpleRows(session, ["int", "double", "double"], rows);
  const table = session.uniqueName("sample");
  // A hash and not a random draw, so that asking again gives the same answer.
  await session.run(
    `CREATE TABLE ${table} AS SELECT live.*, rates.c2 AS weight FROM (${live.sql}) AS live
     JOIN ${rates} AS rates ON rates.c0 = live.file
     WHERE hash((CAST(live.file AS BIGINT) << 40) + live.pos) % ${DRAWS} < rates.c1 * ${DRAWS}`,
  );
  const isWhole = draws.length === candidates.length && draws.every(({ rate }) => rate === 1);
  return { table, files: files.length, isWhole };
}
