import { inBins } from "../../collections";
import { countText } from "../../display";
import type { Ranges } from "../../engine/live-ranges";
import { TableError, present } from "../../errors";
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
import { type FileEntry, fileText } from "./table/state";
import { describedColumns, isAbove } from "./table/statistics";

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
        message: `${fileText(entry)} holds ${countText(rowCount, "row")}, and its statistics say ${recorded}. Engines that count from the log give a wrong total. ${REMEDY}`,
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

function breachOf(claim: Claim | undefined, ranges: Ranges): string | undefined {
  for (const { column, lower, upper } of claim?.bounds ?? []) {
    const { lower: least, upper: greatest } = ranges.get(column.field.id) ?? {};
    if (least === undefined || greatest === undefined) continue;
    const held = (value: Scalar): string =>
      `${quoted(scalarText(column.field.type, value))} in ${quoted(nameOf(column))}`;
    if (lower !== undefined && !Number.isNaN(lower) && compareScalars(least, lower) < 0)
      return `${held(least)}, below the minimum`;
    if (upper !== undefined && isAbove(greatest, upper)) return `${held(greatest)}, above the maximum`;
  }
  return undefined;
}

async function* scannedProblems(
  table: InspectedTable,
  metadata: TableMetadata,
  entries: readonly FileEntry[],
): AsyncGenerator<TableProblem> {
  const { log, sites, work, unchecked } = table;
  const { fields, mapping } = metadata;
  const context = {
    storage: log.storage,
    identify: columnIdentifier(fields, mapping),
    fields,
    signal: work.signal,
  };
  const claimOf = claimsOf(table, metadata);
  const batches = inBins(
    entries,
    FILES_PER_QUERY,
    ({ file }) => 1 + (file.vector?.cardinality ?? 0) / POSITIONS_PER_FILE,
  );
  for (const [done, batch] of batches.entries()) {
    work.report({ message: "Reading rows", fraction: done / batches.length });
    const claims = batch.flatMap(claimOf);
    if (claims.length === 0) continue;
    const leaves = [...new Set(claims.flatMap(({ bounds }) => bounds.map(({ column }) => column.field)))];
    const { measureLiveRanges } = await import("../../engine/live-ranges");
    const results = await measureLiveRanges(
      { ...context, leaves },
      claims.map(({ file }) => file),
      (ranges, index) => breachOf(claims[index], ranges) === undefined,
    );
    for (const [index, claim] of claims.entries()) {
      const { entry } = claim;
      const result = present(results[index], "a file's ranges");
      if (result instanceof TableError) {
        unchecked.add("content of", entry.file.location, result, sites.of(entry, "path").at);
        continue;
      }
      const breach = breachOf(claim, result);
      if (breach === undefined) continue;
      yield {
        ...sites.of(entry, "stats"),
        message: `${fileText(entry)} holds ${breach} in its statistics. A filter for that value skips the file, and loses rows. ${REMEDY}`,
      };
    }
  }
}
