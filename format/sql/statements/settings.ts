// Spark's settings: those that Lakescope honours, those that it has one value for, and those that change no result.
import { invalid, unsupported } from "../../base/errors";
import { nearest } from "../../base/spelling";
import { DIALECTS } from "../../model/work";
import type { ScriptState } from "./state";

export const DIALECT = "dialect";
export const TIME_ZONE = "spark.sql.session.timeZone";
export const OVERWRITE_MODE = "spark.sql.sources.partitionOverwriteMode";
export const DEFAULT_FORMAT = "spark.sql.sources.default";
export const AUTO_MERGE = "spark.databricks.delta.schema.autoMerge.enabled";
export const WAP_BRANCH = "spark.wap.branch";
/** What follows it names a property of new Delta tables, without its `delta.`. */
export const DELTA_DEFAULTS = "spark.databricks.delta.properties.defaults.";

/** Each with the values that it takes. */
const CHOICES = new Map([
  [OVERWRITE_MODE, ["static", "dynamic"]],
  [AUTO_MERGE, ["true", "false"]],
  [DEFAULT_FORMAT, ["iceberg", "delta"]],
]);

/** The value at which Lakescope always is, and what to do in place of another. */
const FIXED = new Map<string, readonly [value: string, remedy?: string]>(
  Object.entries({
    "spark.sql.ansi.enabled": [
      "true",
      "Use try_cast, try_divide and their like where a failure should give null.",
    ],
    "spark.sql.ansi.doubleQuotedIdentifiers": ["false", "Quote names with backticks."],
    "spark.sql.caseSensitive": ["false"],
    "spark.sql.storeAssignmentPolicy": ["ansi", "Write a CAST where a value's type is not its column's."],
    "spark.sql.timestampType": ["timestamp_ltz", "Write TIMESTAMP_NTZ where you mean it."],
    "spark.sql.parser.escapedStringLiterals": ["false", "Write r'…' for text without escapes."],
    "spark.sql.legacy.timeParserPolicy": ["corrected"],
    "spark.sql.mapKeyDedupPolicy": ["exception"],
    "spark.sql.decimalOperations.allowPrecisionLoss": ["true"],
    "spark.sql.parquet.datetimeRebaseModeInWrite": ["corrected"],
    "spark.sql.iceberg.merge-schema": ["false", "Write INSERT INTO t WITH ('merge-schema' = 'true')."],
    "spark.databricks.delta.retentionDurationCheck.enabled": [
      "true",
      "Lower the table's delta.deletedFileRetentionDuration with ALTER TABLE … SET TBLPROPERTIES.",
    ],
    "spark.databricks.delta.replaceWhere.constraintCheck.enabled": ["true"],
    "spark.databricks.delta.autoCompact.enabled": ["false", "Run OPTIMIZE after the change."],
    "hive.exec.dynamic.partition": ["true"],
    "hive.exec.dynamic.partition.mode": ["nonstrict"],
  } as const),
);

/** These decide how Spark divides its work, and never which rows result. A final dot stands for any ending. */
const TUNING =
  `spark.sql.shuffle.partitions spark.default.parallelism spark.sql.adaptive. spark.sql.cbo. spark.sql.codegen.
  spark.sql.autoBroadcastJoinThreshold spark.sql.broadcastTimeout spark.sql.join.preferSortMergeJoin
  spark.sql.files.maxPartitionBytes spark.sql.files.openCostInBytes spark.sql.files.minPartitionNum
  spark.sql.optimizer.dynamicPartitionPruning. spark.sql.optimizer.runtime. spark.sql.execution.arrow.
  spark.sql.sources.v2.bucketing. spark.sql.requireAllClusterKeysForCoPartition spark.sql.parquet.filterPushdown
  spark.sql.parquet.enableVectorizedReader spark.sql.iceberg.vectorization.enabled spark.sql.iceberg.distribution-mode
  spark.sql.iceberg.planning.preserve-data-grouping spark.sql.iceberg.advisory-partition-size
  spark.sql.iceberg.aggregate-push-down.enabled spark.sql.iceberg.locality.enabled spark.databricks.io.cache.enabled
  spark.databricks.delta.optimizeWrite.enabled spark.databricks.delta.optimize.maxThreads
  spark.databricks.delta.optimize.repartition.enabled spark.databricks.delta.vacuum.parallelDelete.
  spark.databricks.delta.merge.repartitionBeforeWrite.enabled`.split(/\s+/);

/** The settings that change something, each with the values to suggest. */
export const HONOURED_SETTINGS = new Map([
  [DIALECT, DIALECTS.map((name) => `'${name}'`)],
  [TIME_ZONE, []],
  ...CHOICES,
  [WAP_BRANCH, []],
]);

export function onlyTunes(key: string): boolean {
  return TUNING.some((known) => (known.endsWith(".") ? key.startsWith(known) : key === known));
}

/** The value of a setting that the script has not set, if Lakescope has one. */
export function defaultSetting(key: string): string | undefined {
  return key === AUTO_MERGE ? "false" : FIXED.get(key)?.[0];
}

/** The value to keep. Throws for a setting that Lakescope cannot honour. */
export function checkedSetting(key: string, value: string): string {
  const [choices, fixed, lowered] = [CHOICES.get(key), FIXED.get(key), value.toLowerCase()];
  if (choices?.includes(lowered) === true || fixed?.[0] === lowered) return lowered;
  if (choices !== undefined) throw invalid(`${key} cannot be ${value}.`, `Write ${choices.join(" or ")}.`);
  if (fixed !== undefined)
    throw unsupported(
      `Lakescope runs only as Spark does with ${key}=${fixed[0]}.`,
      `Leave this SET out. ${fixed[1] ?? ""}`.trim(),
    );
  if (key === WAP_BRANCH || key.startsWith(DELTA_DEFAULTS) || onlyTunes(key)) return value;
  // Spark takes any key, so one in the wrong case does nothing there.
  const known = [...HONOURED_SETTINGS.keys(), ...FIXED.keys()];
  const guess = known.find((each) => each.toLowerCase() === key.toLowerCase()) ?? nearest(key, known);
  throw unsupported(
    `The setting ${key} is not supported.`,
    guess === undefined
      ? "Leave this SET out, if the script does not depend on it: docs/sql.md#settings lists the settings."
      : `Did you mean ${guess}?`,
  );
}

/**
 * Whether an INSERT OVERWRITE replaces only the partitions that get rows. `option` is the statement's own choice.
 * Spark's default is static, even for a partition column without a value.
 */
export function overwritesDynamically(
  { dialect, settings }: ScriptState,
  option: boolean | undefined,
  hasBareColumn: boolean,
): boolean {
  const mode = settings?.get(OVERWRITE_MODE);
  // In Spark the option wins for Delta, and the setting for Iceberg.
  if (mode === "dynamic" && option === false)
    throw invalid(
      `The statement asks for a static overwrite, and ${OVERWRITE_MODE} is dynamic.`,
      `Put RESET ${OVERWRITE_MODE} before it.`,
    );
  return option ?? (mode === undefined ? hasBareColumn && dialect !== "spark" : mode === "dynamic");
}
