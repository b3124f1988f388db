import { inBins } from "../../collections";
import { countText } from "../../display";
import type { LiveRange } from "../../engine/live-ranges";
import type { Session } from "../../engine/session";
import { quoted } from "../../finding";
import type { ScanFile } from "../../scan";
import { type PlacedField, isNested, nameOf } from "../../schema";
import type { TableProblem, TableRule } from "../../table-rule";
import { type Scalar, compareScalars, scalarText } from "../../value";
import type { TableMetadata } from "../log/actions";
import { recordCount, statisticsOf } from "../log/values";
import { columnIdentifier, scanFileOf } from "../scan/scan";
import { columnRange } from "../scan/skipping";
import { isIntact } from "./delta-file-missing";
import { statisticsJudge } from "./delta-stats-invalid";
import type { InspectedTable } from "./table/data-files";
import { unlessMalformed } from "./table/definition";
import type { FileEntry } from "./table/state";
import { describedColumns } from "./table/statistics";

const FILES_PER_QUERY = 500;
/** A query holds all its files' deleted positions in memory, so each counts as part of a file. */
const POSITIONS_PER_FILE = 10_000;
const REMEDY = "Rewrite the file, or compute its statistics again.";

export const statsExcludeData: TableRule<InspectedTable> = {
  code: "delta-stats-exclude-data",
  severity: "warning",
  depth: "rows",
  explanation:
    "A file's statistics must cover its rows, or a filter skips the file and silently loses them. No undeleted " +
    "value other than NaN may lie below the minimum or above the maximum, and `numRecords` must be the footer's " +
    "row count. Writers cut timestamps to milliseconds and strings to a prefix, which is allowed for.",

  async *check(table) {
    const { sites, dataFiles, metadata } = table;
    const faultOf = statisticsJudge(metadata);
    const scannable: FileEntry[] = [];
    for (const { entry, rowCount = 0 } of dataFiles.filter(isIntact)) {
      // Statistics that contradict themselves have been reported.
      if (faultOf(entry.file) !== undefined) continue;
      const recorded = recordCount(entry.file) ?? rowCount;
      if (recorded === rowCount) {
        scannable.push(entry);
        continue;
      }
      yield {
        ...sites.of(entry, "stats"),
        message: `${quoted(entry.name)} holds ${countText(rowCount, "row")}, and its statistics say ${recorded}. Engines that count from the log give a wrong total. ${REMEDY}`,
      };
    }
    if (metadata !== undefined) yield* scannedProblems(table, metadata, scannable);
  },
};

interface Claim {
  readonly entry: FileEntry;
  readonly file: ScanFile;
  readonly bounds: readonly {
    readonly column: PlacedField;
    readonly lower?: Scalar;
    readonly upper?: Scalar;
  }[];
}

function claimsOf({ log }: InspectedTable, metadata: TableMetadata): (entry: FileEntry) => Claim[] {
  const columnsOf = describedColumns(metadata);
  return (entry) => {
    const statistics = statisticsOf(entry.file);
    const bounds = columnsOf(statistics)
      .filter(({ field }) => !isNested(field.type))
      .map((column) => ({ column, ...columnRange(statistics, column, metadata) }))
      .filter(({ lower, upper }) => (lower ?? upper) !== undefined);
    // A partition value that does not parse has been reported.
    const file =
      bounds.length === 0 ? undefined : unlessMalformed(() => scanFileOf(log, entry.file, metadata));
    return file === undefined ? [] : [{ entry, file, bounds }];
  };
}

function breachOf({ bounds }: Claim, ranges: ReadonlyMap<number, LiveRange> | undefined): string | undefined {
  for (const { column, lower, upper } of bounds) {
    const found = ranges?.get(column.field.id);
    if (found === undefined) continue;
    const held = (value: Scalar): string =>
      `${quoted(scalarText(column.field.type, value))} in ${quoted(nameOf(column))}`;
    if (lower !== undefined && !Number.isNaN(lower) && compareScalars(found.lower, lower) < 0)
      return `${held(found.lower)}, below the minimum`;
    if (upper !== undefined && compareScalars(found.upper, upper) > 0)
      return `${held(found.upper)}, above the maximum`;
  }
  return undefined;
}

async function* scannedProblems(
  table: InspectedTable,
  metadata: TableMetadata,
  entries: readonly FileEntry[],
): AsyncGenerator<TableProblem> {
  if (entries.length === 0) return;
  const { log, sites, work, unchecked } = table;
  const [{ openSession }, { measureLiveRanges }] = await Promise.all([
    import("../../engine/session"),
    import("../../engine/live-ranges"),
  ]);
  const context = { storage: log.storage, identify: columnIdentifier(metadata.fields, metadata.mapping) };

  /** A file that fails its query is found by halving, so that it costs the others little. */
  async function* scan(session: Session, claims: readonly Claim[]): AsyncGenerator<TableProblem> {
    const [first] = claims;
    if (first === undefined) return;
    const leaves = [...new Set(claims.flatMap(({ bounds }) => bounds.map(({ column }) => column.field)))];
    let ranges: Map<number, LiveRange>[];
    try {
      ranges = await measureLiveRanges(
        session,
        context,
        claims.map(({ file }) => file),
        metadata.fields,
        leaves,
      );
    } catch (error) {
      work.signal.throwIfAborted();
      const half = claims.length >> 1;
      if (half === 0)
        unchecked.add("content of", first.file.location, error, sites.of(first.entry, "path").at);
      else for (const part of [claims.slice(0, half), claims.slice(half)]) yield* scan(session, part);
      return;
    }
    for (const [index, claim] of claims.entries()) {
      const breach = breachOf(claim, ranges[index]);
      if (breach === undefined) continue;
      yield {
        ...sites.of(claim.entry, "stats"),
        message: `${quoted(claim.entry.name)} holds ${breach} in its statistics. A filter for that value skips the file, and loses rows. ${REMEDY}`,
      };
    }
  }

  const claimOf = claimsOf(table, metadata);
  const batches = inBins(
    entries,
    FILES_PER_QUERY,
    ({ file }) => 1 + (file.vector?.cardinality ?? 0) / POSITIONS_PER_FILE,
  );
  for (const [index, batch] of batches.entries()) {
    work.report({ message: "Reading rows", fraction: index / batches.length });
    // A session keeps the positions that it has loaded, so each batch has its own.
    await using session = await openSession(work.signal);
    yield* scan(session, batch.flatMap(claimOf));
  }
}
