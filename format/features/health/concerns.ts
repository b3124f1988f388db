// Judges a table's vitals. The checks of its files are here, and those of its past in history.ts.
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
import type { Advice, Concern } from "./concern";
import { historyConcerns } from "./history-concerns";

/** Five small files are worth merging, but it takes many more to slow a query. */
const MANY_SMALL_FILES = 25;
const PARTITIONS_SHOWN = 20;

interface PartitionCheck {
  readonly rule: string;
  /** How bad a partition is, or 0 if it is well. */
  readonly weigh: (partition: PartitionMetrics) => number;
  readonly isSerious: (flagged: readonly PartitionMetrics[]) => boolean;
  /** `extent` is one partition, or the whole table. */
  readonly describe: (flagged: readonly PartitionMetrics[], extent: FileAndRowCounts) => Omit<Advice, "fix">;
  readonly fix: (where: string) => string;
}

function percentText(share: number): string {
  return `${Number((share * 100).toPrecision(3))}%`;
}

function byPartition(
  vitals: HealthMetrics,
  { rule, weigh, isSerious, describe, fix }: PartitionCheck,
): Concern[] {
  const flagged = vitals.partitions
    .map((partition) => ({ partition, weight: weigh(partition) }))
    .filter(({ weight }) => weight > 0)
    .sort((left, right) => right.weight - left.weight)
    .map(({ partition }) => partition);
  if (flagged.length === 0) return [];
  const named = flagged.filter(({ name }) => name !== "");
  const names = named.map(({ name }) => name);
  const { title, message } = describe(flagged, vitals.whole);
  const where = ` Over the limit in ${countText(named.length, "partition")}: ${listText(names, 3)}.`;
  const partitions = named
    .slice(0, PARTITIONS_SHOWN)
    .map((each) => ({ partition: each.name, ...describe([each], each), fix: fix(each.where) }));
  const severity = isSerious(flagged) ? "warning" : "info";
  return [
    { rule, severity, title, message: message + (named.length > 0 ? where : ""), fix: fix(""), partitions },
  ];
}

function smallFiles(vitals: HealthMetrics): Concern[] {
  const smallIn = ({ fileSizes }: PartitionMetrics): number[] =>
    fileSizes.filter((size) => size < vitals.smallFileBytes);
  return byPartition(vitals, {
    rule: "small-files",
    weigh: (partition) => Math.max(0, smallIn(partition).length - FEWEST_SMALL_FILES + 1),
    isSerious: (flagged) => flagged.flatMap(smallIn).length >= MANY_SMALL_FILES,
    describe(flagged, { dataFiles }) {
      const sizes = flagged.flatMap(smallIn);
      const average = bytesText(Math.round(sumOf(sizes, (size) => size) / sizes.length));
      return {
        title: countText(sizes.length, "small file"),
        message: `${numberText(sizes.length)} of ${countText(dataFiles, "data file")} are small enough to merge: ${average} on average, against a target of ${bytesText(vitals.targetFileBytes)}. A query pays for each file that it opens.`,
      };
    },
    fix: vitals.compact,
  });
}

function deletedRows(vitals: HealthMetrics): Concern[] {
  const about = vitals.isDeletedEstimate ? "About " : "";
  return byPartition(vitals, {
    rule: "deleted-rows",
    weigh: (partition) => (hasManyDeletedRows(partition) ? partition.deletedRows : 0),
    isSerious: () => hasManyDeletedRows(vitals.whole),
    describe: (_flagged, extent) => ({
      title: `${about}${percentText(deletedRowShare(extent))} of rows deleted`,
      message: `${about}${numberText(extent.deletedRows)} of ${countText(extent.rows, "stored row")} (${percentText(deletedRowShare(extent))}) are deleted. Every query reads them and then drops them.`,
    }),
    fix: vitals.applyDeletes,
  });
}

function deleteFiles(vitals: HealthMetrics): Concern[] {
  return byPartition(vitals, {
    rule: "delete-files",
    weigh: (partition) => (hasManyDeleteFiles(partition) ? partition.deleteFiles : 0),
    isSerious: () => hasManyDeleteFiles(vitals.whole),
    describe(_flagged, extent) {
      const title = `${countText(extent.deleteFiles, vitals.deleteNoun)} for ${countText(extent.dataFiles, "data file")}`;
      return {
        title,
        message: `${title} (${percentText(deleteFileShare(extent))}). Every query opens and merges them.`,
      };
    },
    fix: vitals.applyDeletes,
  });
}

function* leftovers(vitals: HealthMetrics): Generator<Concern> {
  const { danglingDeletes, oldSpecFiles, manifests, whole } = vitals;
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
  if (manifests !== undefined && hasManyManifests(vitals)) {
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
export function concernsOf(vitals: HealthMetrics): Concern[] {
  const small = smallFiles(vitals);
  return [
    ...small,
    ...deletedRows(vitals),
    ...deleteFiles(vitals),
    ...leftovers(vitals),
    ...historyConcerns(vitals, small.length > 0),
  ].sort((left, right) => Number(right.severity === "warning") - Number(left.severity === "warning"));
}
