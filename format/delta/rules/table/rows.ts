// Reads every column of every live data file once, for the rules that need rows.
import { binPack } from "../../../base/collections";
import { TableError, present, unlessMalformed } from "../../../base/errors";
import { type Depth, rowsFault } from "../../../common/lint/table-rule";
import type { ValueRanges } from "../../../engine";
import { quoted } from "../../../model/finding";
import type { ScanFile } from "../../../model/scan";
import { type ResolvedField, type Scalar, isNested, nameOf } from "../../../model/schema";
import { compareScalars, scalarText } from "../../../model/value";
import type { TableMetadata } from "../../log/actions";
import { statisticsOf } from "../../log/values";
import { columnIdentifier, scanFileOf } from "../../scan/scan";
import { columnRange } from "../../scan/skipping";
import { type DataFile, type InspectedTable, isIntact } from "./data-files";
import type { FileEntry } from "./state";
import { describedColumns, isAbove, statisticsChecker } from "./statistics";

export interface ScannedTable extends InspectedTable {
  /** Each error starts with the file's location. */
  readonly unreadable: { readonly entry: FileEntry; readonly error: TableError }[];
  /** Files with a value outside their statistics. `violation` is a phrase that gives the value. */
  readonly violations: { readonly entry: FileEntry; readonly violation: string }[];
}

const FILES_PER_QUERY = 500;
/** A query holds all its files' deleted positions in memory, so each counts as part of a file. */
const POSITIONS_PER_FILE = 10_000;

/** A file, and the bounds that its statistics give. */
interface BoundedFile {
  readonly entry: FileEntry;
  readonly file: ScanFile;
  readonly bounds: readonly {
    readonly column: ResolvedField;
    readonly lower?: Scalar;
    readonly upper?: Scalar;
  }[];
}

function boundsReader({ log }: InspectedTable, metadata: TableMetadata): (data: DataFile) => BoundedFile[] {
  const [columnsOf, faultOf] = [describedColumns(metadata), statisticsChecker(metadata)];
  return ({ entry, rowCount }) => {
    // A partition value that does not parse has been reported.
    const file = unlessMalformed(() => scanFileOf(log, entry.file, metadata));
    if (file === undefined) return [];
    // So have statistics that contradict themselves or the footer.
    const isConsistent = faultOf(entry.file) === undefined && (file.recordCount ?? rowCount) === rowCount;
    const statistics = isConsistent ? statisticsOf(entry.file) : {};
    const bounds = columnsOf(statistics)
      .filter(({ field }) => !isNested(field.type))
      .map((column) => ({ column, ...columnRange(statistics, column, metadata) }))
      .filter(({ lower, upper }) => (lower ?? upper) !== undefined);
    return [{ entry, file: { ...file, recordCount: rowCount }, bounds }];
  };
}

function violationOf(bounded: BoundedFile | undefined, ranges: ValueRanges): string | undefined {
  for (const { column, lower, upper } of bounded?.bounds ?? []) {
    const { lower: least, upper: greatest } = ranges.get(column.field.id) ?? {};
    if (least === undefined || greatest === undefined) continue;
    const valueText = (value: Scalar): string =>
      `${quoted(scalarText(column.field.type, value))} in ${quoted(nameOf(column))}`;
    if (lower !== undefined && !Number.isNaN(lower) && compareScalars(least, lower) < 0)
      return `${valueText(least)}, below the minimum`;
    if (upper !== undefined && isAbove(greatest, upper)) return `${valueText(greatest)}, above the maximum`;
  }
  return undefined;
}

async function scanBatch(
  table: ScannedTable,
  metadata: TableMetadata,
  files: readonly BoundedFile[],
): Promise<void> {
  const { log, sites, work, unchecked } = table;
  const { fields, mapping } = metadata;
  const leaves = [...new Set(files.flatMap(({ bounds }) => bounds.map(({ column }) => column.field)))];
  const { measureLiveRanges } = await import("../../../engine");
  const results = await measureLiveRanges(
    {
      storage: log.storage,
      identify: columnIdentifier(fields, mapping),
      fields,
      leaves,
      signal: work.signal,
    },
    files.map(({ file }) => file),
    (ranges, index) => violationOf(files[index], ranges) === undefined,
  );
  for (const [index, bounded] of files.entries()) {
    const { entry, file } = bounded;
    const result = present(results[index], "a file's ranges");
    if (result instanceof TableError) {
      const error = rowsFault(file.location, result);
      if (error !== undefined) table.unreadable.push({ entry, error });
      else unchecked.add("content of", file.location, result, sites.of(entry, "path").at);
      continue;
    }
    const violation = violationOf(bounded, result);
    if (violation !== undefined) table.violations.push({ entry, violation });
  }
}

export async function scanRows(inspected: InspectedTable, depth: Depth): Promise<ScannedTable> {
  const table: ScannedTable = { ...inspected, unreadable: [], violations: [] };
  const { dataFiles, metadata, work, unchecked } = table;
  if (depth !== "rows" || metadata === undefined) return table;
  const withBounds = boundsReader(table, metadata);
  const batches = binPack(
    dataFiles.filter(isIntact),
    FILES_PER_QUERY,
    ({ entry }) => 1 + (entry.file.vector?.cardinality ?? 0) / POSITIONS_PER_FILE,
  );
  for (const [done, batch] of batches.entries()) {
    work.report({ message: "Reading rows", fraction: done / batches.length });
    const files = batch.flatMap(withBounds);
    if (files.length === 0) continue;
    await scanBatch(table, metadata, files).catch((error: unknown) => {
      // The engine did not start, so these files are unchecked, not damaged.
      for (const { file } of files) unchecked.add("content of", file.location, error);
    });
  }
  return table;
}
