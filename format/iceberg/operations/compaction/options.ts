// The options of Spark's rewrite_data_files and rewrite_position_delete_files, with their defaults.
import { MIN_SMALL_FILES, SMALL_FILE_SHARE } from "../../../common/health/thresholds";
import { invalid } from "../../../base/errors";
import type { OperationOf } from "../../../model/operation";
import type { Metadata } from "../../metadata/metadata";
import { integerProperty, targetFileBytes } from "../../metadata/settings";

const DEFAULT_DELETE_FILE_BYTES = 64 * 1024 ** 2;
const JOB_ORDERS = ["none", "bytes-asc", "bytes-desc", "files-asc", "files-desc"] as const;

type GivenOptions = OperationOf<"compact">["options"];

export interface RewriteOptions {
  readonly targetBytes: number;
  readonly minBytes: number;
  readonly maxBytes: number;
  readonly minInputFiles: number;
  readonly maxGroupBytes: number;
  readonly maxFiles: number;
  readonly rewriteAll: boolean;
  readonly jobOrder: (typeof JOB_ORDERS)[number];
  /** Absent when everything is committed at once. */
  readonly partialProgress?: { readonly maxCommits: number; readonly maxFailedCommits: number };
  /** The given options that only tune Spark, and have no effect here. */
  readonly ignored: readonly string[];
}

export interface CompactionOptions extends RewriteOptions {
  readonly deleteFileThreshold: number;
  readonly deleteRatioThreshold: number;
  readonly removeDanglingDeletes: boolean;
  readonly keepsSequenceNumber: boolean;
  readonly outputSpecId: number;
  readonly isOrdering: boolean;
  readonly applyDeletes: OperationOf<"compact">["applyDeletes"];
}

class OptionReader {
  readonly ignored: string[] = [];
  readonly #known: string[] = [];
  readonly #texts: ReadonlyMap<string, string>;

  constructor(given: GivenOptions) {
    this.#texts = new Map(given);
  }

  text(key: string, pattern: RegExp, expected: string): string | undefined {
    this.#known.push(key);
    const text = this.#texts.get(key)?.trim().toLowerCase();
    if (text !== undefined && !pattern.test(text))
      throw invalid(`The option ${key} cannot be ${text}.`, `Give ${expected}.`);
    return text;
  }

  positive(key: string, otherwise: number): number {
    return Number(this.text(key, /^[1-9]\d{0,18}$/, "a whole number above 0") ?? otherwise);
  }

  whole(key: string, otherwise: number): number {
    return Number(this.text(key, /^\d{1,19}$/, "a whole number") ?? otherwise);
  }

  flag(key: string, otherwise = "false"): boolean {
    return (this.text(key, /^(true|false)$/, "true or false") ?? otherwise) === "true";
  }

  ignore(...keys: string[]): void {
    for (const key of keys)
      if (this.text(key, /^(?=.*[1-9])\d*\.?\d+$/, "a number above 0") !== undefined) this.ignored.push(key);
  }

  ensureAllRead(purpose: string): void {
    const unknown = [...this.#texts.keys()].find((key) => !this.#known.includes(key));
    if (unknown !== undefined)
      throw invalid(
        `There is no ${purpose} option ${unknown}.`,
        `The options are ${this.#known.join(", ")}.`,
      );
  }
}

function sharedOptions(read: OptionReader, defaultTargetBytes: number): RewriteOptions {
  const targetBytes = read.positive("target-file-size-bytes", defaultTargetBytes);
  const minBytes = read.whole("min-file-size-bytes", targetBytes * SMALL_FILE_SHARE);
  const maxBytes = read.positive("max-file-size-bytes", targetBytes * 1.8);
  if (minBytes >= targetBytes || maxBytes <= targetBytes) {
    throw invalid(
      "The target file size must lie between the minimum and the maximum.",
      "Change one of the three size options.",
    );
  }
  const order = read.text(
    "rewrite-job-order",
    new RegExp(`^(${JOB_ORDERS.join("|")})$`),
    `one of ${JOB_ORDERS.join(", ")}`,
  );
  const isPartial = read.flag("partial-progress.enabled");
  const maxCommits = read.positive("partial-progress.max-commits", 10);
  const maxFailedCommits = read.whole("partial-progress.max-failed-commits", maxCommits);
  read.ignore("max-concurrent-file-group-rewrites");
  return {
    targetBytes,
    minBytes,
    maxBytes,
    minInputFiles: read.positive("min-input-files", MIN_SMALL_FILES),
    maxGroupBytes: read.positive("max-file-group-size-bytes", 100 * 1024 ** 3),
    maxFiles: read.positive("max-files-to-rewrite", Infinity),
    rewriteAll: read.flag("rewrite-all"),
    jobOrder: JOB_ORDERS.find((name) => name === order) ?? "none",
    partialProgress: isPartial ? { maxCommits, maxFailedCommits } : undefined,
    ignored: read.ignored,
  };
}

export function compactionOptions(
  metadata: Metadata,
  { options: given, order, applyDeletes }: Omit<OperationOf<"compact">, "kind"> = {},
): CompactionOptions {
  const read = new OptionReader(given);
  const isZOrder = typeof order === "object" && "zorderBy" in order;
  // Spark guesses the size of its output and interleaves bytes. Here sizes are measured, and whole values are ranked.
  if (order !== undefined) read.ignore("compression-factor", "shuffle-partitions-per-file");
  if (isZOrder) read.ignore("var-length-contribution", "max-output-size");
  const options = {
    ...sharedOptions(read, targetFileBytes(metadata)),
    deleteFileThreshold: read.whole("delete-file-threshold", Infinity),
    deleteRatioThreshold: Number(
      read.text("delete-ratio-threshold", /^(0?\.\d*[1-9]\d*|1(\.0*)?)$/, "a number above 0 and up to 1") ??
        0.3,
    ),
    removeDanglingDeletes: read.flag("remove-dangling-deletes"),
    keepsSequenceNumber: read.flag("use-starting-sequence-number", "true"),
    outputSpecId: read.whole("output-spec-id", metadata.spec.id),
    isOrdering: order !== undefined,
    applyDeletes,
  };
  read.ensureAllRead(`${order === undefined ? "binpack" : isZOrder ? "Z-order" : "sort"} compaction`);
  return options;
}

export function deleteRewriteOptions(metadata: Metadata, given: GivenOptions): RewriteOptions {
  const read = new OptionReader(given);
  const target =
    integerProperty(metadata, "write.delete.target-file-size-bytes") || DEFAULT_DELETE_FILE_BYTES;
  const options = sharedOptions(read, target);
  read.ensureAllRead("rewrite_position_delete_files");
  return options;
}
