// A version's column statistics: those of its add actions, and their partition values.
import { setImmediate } from "node:timers/promises";
import { ensureNoRefusal } from "../../common/plans";
import { type ResolvedField, isIntegral } from "../../model/schema";
import type { ColumnStatistics, FileStatistics, TableStatistics } from "../../model/statistics";
import type { Work } from "../../model/work";
import type { LogFile, TableMetadata } from "../log/actions";
import type { Snapshot } from "../log/replay";
import { columnMetadata } from "../log/schema";
import { type DeltaSource, checksumRefusal } from "../log/source";
import {
  boundFromJson,
  partitionValue,
  recordCount,
  roundedStatisticsOf,
  statisticAt,
  statisticsOf,
} from "../log/values";
import { stateOf } from "./scan";
import { survivesRounding, textPrefix, widened } from "./skipping";

const FILES_BETWEEN_PAUSES = 2000;

function fileStatistics(file: LogFile, metadata: TableMetadata): FileStatistics {
  const rows = recordCount(file);
  const deleted = file.vector?.cardinality ?? 0;
  let statistics = roundedStatisticsOf(file);
  let isRounded = true;
  const isWide = file.vector !== undefined || statistics.tightBounds === false;

  function column(leaf: ResolvedField): ColumnStatistics {
    const { field } = leaf;
    const { type } = field;
    if (metadata.partitionFields.includes(field))
      return { constant: partitionValue(file, field, metadata) ?? null };
    const least = statisticAt(statistics.minValues, leaf, metadata);
    const greatest = statisticAt(statistics.maxValues, leaf, metadata);
    if (isRounded && !(survivesRounding(type, least) && survivesRounding(type, greatest))) {
      [statistics, isRounded] = [statisticsOf(file), false];
      return column(leaf);
    }
    const count = statisticAt(statistics.nullCount, leaf, metadata);
    // In wide statistics, a null count means something only if it is none of the rows or all of them.
    const nulls = typeof count === "number" && (!isWide || count === 0 || count === rows) ? count : undefined;
    const [min, max] = [boundFromJson(type, least), boundFromJson(type, greatest)];
    // Only a double that was once a float can have a float's rounding.
    if (type.kind === "double" && columnMetadata(field)["delta.typeChanges"] === undefined)
      return { nulls, lower: min, upper: max };
    const [lower, upper] = [widened(type, min, -1), widened(type, max, 1)];
    const isKeptWhole = isIntegral(type) || ["date", "decimal", "boolean"].includes(type.kind);
    return {
      nulls,
      lower,
      upper,
      isTight: !isWide && isKeptWhole && lower === min && upper === max,
      upperPrefix: typeof max === "string" ? textPrefix(max) : undefined,
    };
  }
  return { rows, deleted: [deleted, deleted], column };
}

export function tableStatistics(
  source: DeltaSource,
  snapshot: Snapshot,
  { signal, report }: Work,
): TableStatistics {
  async function* files(): AsyncGenerator<FileStatistics> {
    if (snapshot.version === source.snapshot.version) ensureNoRefusal("corrupt", checksumRefusal(source));
    let done = 0;
    for (const file of snapshot.files.values()) {
      // The files are in memory, so without a pause no cancellation or other request would be heard.
      if (done++ % FILES_BETWEEN_PAUSES === 0) {
        report({ message: "Reading statistics", fraction: done / snapshot.files.size });
        await setImmediate();
        signal.throwIfAborted();
      }
      yield fileStatistics(file, snapshot.metadata);
    }
  }
  return { state: stateOf(source, snapshot), distinctCounts: new Map(), files: files() };
}
