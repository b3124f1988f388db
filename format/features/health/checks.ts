// The health checks of a table's current files. Those of its history are in history-checks.ts.
import { sumOf } from "../../base/collections";
import { bytesText, countText, listText, numberText } from "../../base/display";
import {
  FEWEST_SMALL_FILES,
  deleteFileShare,
  deletedRowShare,
  hasManyDeleteFiles,
  hasManyDeletedRows,
  hasManyManifests,
} from "../../common/health/thresholds";
import type { FileAndRowCounts, PartitionMetrics, HealthMetrics } from "../../model/health-metrics";
import type { Advice, HealthProblem } from "./problem";
import { checkHistory } from "./history-checks";

/** Five small files are worth merging, but it takes many more to slow a query. */
const MANY_SMALL_FILES = 25;
const MAX_PARTITIONS_SHOWN = 20;

interface PartitionCheck {
  readonly rule: string;
  /** Ranks the partitions that fail the check. It is 0 for one that passes. */
  readonly weigh: (partition: PartitionMetrics) => number;
  readonly isSerious: (flagged: readonly PartitionMetrics[]) => boolean;
  /** `counts` are those of one partition, or of the whole table. */
  readonly describe: (flagged: readonly PartitionMetrics[], counts: FileAndRowCounts) => Omit<Advice, "fix">;
  readonly fix: (where: string) => string;
}

function percentText(share: number): string {
  return `${Number((share * 100).toPrecision(3))}%`;
}

function byPartition(
  metrics: HealthMetrics,
  { rule, weigh, isSerious, describe, fix }: PartitionCheck,
): HealthProblem[] {
  const flagged = metrics.partitions
    .map((partition) => ({ partition, weight: weigh(partition) }))
    .filter(({ weight }) => weight > 0)
    .sort((left, right) => right.weight - left.weight)
    .map(({ partition }) => partition);
  if (flagged.length === 0) return [];
  const named = flagged.filter(({ name }) => name !== "");
  const names = named.map(({ name }) => name);
  const { title, message } = describe(flagged, metrics.whole);
  const where = ` Over the limit in ${countText(named.length, "partition")}: ${listText(names, 3)}.`;
  const partitions = named
    .slice(0, MAX_PARTITIONS_SHOWN)
    .map((each) => ({ partition: each.name, ...describe([each], each), fix: fix(each.where) }));
  const severity = isSerious(flagged) ? "warning" : "info";
  return [
    { rule, severity, title, message: message + (named.length > 0 ? where : ""), fix: fix(""), partitions },
  ];
}

function smallFiles(metrics: HealthMetrics): HealthProblem[] {
  const smallIn = ({ fileSizes }: PartitionMetrics): number[] =>
    fileSizes.filter((size) => size < metrics.smallFileBytes);
  return byPartition(metrics, {
    rule: "small-files",
    weigh: (partition) => Math.max(0, smallIn(partition).length - FEWEST_SMALL_FILES + 1),
    isSerious: (flagged) => flagged.flatMap(smallIn).length >= MANY_SMALL_FILES,
    describe(flagged, { dataFiles }) {
      const sizes = flagged.flatMap(smallIn);
      const average = bytesText(Math.round(sumOf(sizes, (size) => size) / sizes.length));
      return {
        title: countText(sizes.length, "small file"),
        message: `${numberText(sizes.length)} of ${countText(dataFiles, "data file")} are small enough to merge: ${average} on average, against a target of ${bytesText(metrics.targetFileBytes)}. A query pays for each file that it opens.`,
      };
    },
    fix: metrics.compact,
  });
}

function deletedRows(metrics: HealthMetrics): HealthProblem[] {
  const about = metrics.isDeletedEstimate ? "About " : "";
  return byPartition(metrics, {
    rule: "deleted-rows",
    weigh: (partition) => (hasManyDeletedRows(partition) ? partition.deletedRows : 0),
    isSerious: () => hasManyDeletedRows(metrics.whole),
    describe: (_flagged, counts) => ({
      title: `${about}${percentText(deletedRowShare(counts))} of rows deleted`,
      message: `${about}${numberText(counts.deletedRows)} of ${countText(counts.rows, "stored row")} (${percentText(deletedRowShare(counts))}) are deleted. Every query reads them and then drops them.`,
    }),
    fix: metrics.applyDeletes,
  });
}

function deleteFiles(metrics: HealthMetrics): HealthProblem[] {
  return byPartition(metrics, {
    rule: "delete-files",
    weigh: (partition) => (hasManyDeleteFiles(partition) ? partition.deleteFiles : 0),
    isSerious: () => hasManyDeleteFiles(metrics.whole),
    describe(_flagged, counts) {
      const title = `${countText(counts.deleteFiles, metrics.deleteNoun)} for ${countText(counts.dataFiles, "data file")}`;
      return {
        title,
        message: `${title} (${percentText(deleteFileShare(counts))}). Every query opens and merges them.`,
      };
    },
    fix: metrics.applyDeletes,
  });
}

function* metadataProblems(metrics: HealthMetrics): Generator<HealthProblem> {
  const { danglingDeletes, oldSpecFiles, manifests, whole } = metrics;
  if (danglingDeletes !== undefined && danglingDeletes.count > 0) {
    yield {
      rule: "dangling-deletes",
      severity: "info",
      title: countText(danglingDeletes.count, "dangling delete file"),
      message: `The table lists ${countText(danglingDeletes.count, "delete file")} that no data file needs. Engines still plan with them.`,
      fix: danglingDeletes.fix,
    };
  }
  if (oldSpecFiles !== undefined && oldSpecFiles.count > 0) {
    yield {
      rule: "old-spec-files",
      severity: "info",
      title: `${countText(oldSpecFiles.count, "file")} under an old partitioning`,
      message: `An earlier partitioning still holds ${numberText(oldSpecFiles.count)} of ${countText(whole.dataFiles, "data file")}. The current one cannot prune them.`,
      fix: oldSpecFiles.fix,
    };
  }
  if (manifests !== undefined && hasManyManifests(metrics)) {
    yield {
      rule: "many-manifests",
      severity: "warning",
      title: countText(manifests.count, "manifest"),
      message: `The current snapshot has ${countText(manifests.count, "manifest")}, where about ${numberText(manifests.needed)} would do. Planning a query may open each.`,
      fix: manifests.fix,
    };
  }
}

/** Warnings come first. */
export function checkHealth(metrics: HealthMetrics): HealthProblem[] {
  const small = smallFiles(metrics);
  return [
    ...small,
    ...deletedRows(metrics),
    ...deleteFiles(metrics),
    ...metadataProblems(metrics),
    ...checkHistory(metrics, small.length > 0),
  ].sort((left, right) => Number(right.severity === "warning") - Number(left.severity === "warning"));
}
