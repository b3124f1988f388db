// A snapshot's summary, under the keys that Iceberg's own library writes.
import { sumOf } from "../../base/collections";
import type { JsonObject } from "../../base/json";
import {
  type ContentFile,
  type Manifest,
  type ManifestEntry,
  contentBytes,
  isDeletionVector,
} from "../manifests/model";
import type { Snapshot } from "../metadata/metadata";
import { partitionKey } from "../metadata/partitioning";
import { summaryCount } from "../metadata/versions";

type Measure = (files: readonly ContentFile[]) => number;

const measure =
  (isCounted: (file: ContentFile) => boolean, amountOf: (file: ContentFile) => number = () => 1): Measure =>
  (files) =>
    sumOf(files.filter(isCounted), amountOf);

const isData = ({ content }: ContentFile): boolean => content === "data";
const isPositional = ({ content }: ContentFile): boolean => content === "position-deletes";
const isPositionDeleteFile = (file: ContentFile): boolean => isPositional(file) && !isDeletionVector(file);
const isEquality = ({ content }: ContentFile): boolean => content === "equality-deletes";
const records = ({ recordCount }: ContentFile): number => recordCount;

/** What is counted, the word for its removal, and whether a running total is kept. */
const COUNTERS: readonly (readonly [noun: string, removal: string, hasTotal: boolean, measure: Measure])[] = [
  ["data-files", "deleted", true, measure(isData)],
  ["delete-files", "removed", true, measure((file) => !isData(file))],
  ["position-delete-files", "removed", false, measure(isPositionDeleteFile)],
  ["equality-delete-files", "removed", false, measure(isEquality)],
  ["dvs", "removed", false, measure(isDeletionVector)],
  ["records", "deleted", true, measure(isData, records)],
  ["files-size", "removed", true, (files) => sumOf(files, contentBytes)],
  ["position-deletes", "removed", true, measure(isPositional, records)],
  ["equality-deletes", "removed", true, measure(isEquality, records)],
];

export function summaryOf(parent: Snapshot | undefined, change: SnapshotChange): JsonObject {
  const { operation, added, removed } = change;
  const partitions = new Set([...added, ...removed].map((file) => partitionKey(file.specId, file.partition)));
  const changes = [
    ...COUNTERS.flatMap(([noun, removal, , amount]) => [
      [`added-${noun}`, amount(added)] as const,
      [`${removal}-${noun}`, amount(removed)] as const,
    ]),
    ["changed-partition-count", partitions.size] as const,
  ];
  // A total that the parent lacks is omitted, because readers would trust a guess.
  const totals = COUNTERS.filter(([, , hasTotal]) => hasTotal).map(([noun, , , amount]) => {
    const before = parent ? (summaryCount(parent, `total-${noun}`) ?? NaN) : 0;
    return [`total-${noun}`, before + amount(added) - amount(removed)] as const;
  });
  const counters = [
    ...changes.filter(([, amount]) => amount > 0),
    ...totals.filter(([, total]) => total >= 0),
  ];
  return {
    operation,
    ...change.summary,
    ...Object.fromEntries(counters.map(([key, amount]) => [key, String(amount)])),
    "engine-name": "lakescope",
  };
}

export interface SnapshotChange {
  readonly operation: "append" | "replace" | "overwrite" | "delete";
  /** By default, main. */
  readonly branch?: string;
  /** Summary properties to add to the counters. */
  readonly summary?: JsonObject;
  /** Data and delete files, of any specs. */
  readonly added: readonly ContentFile[];
  /** The data sequence number that a rewritten file keeps. Without one, a file inherits the commit's. */
  readonly sequenceNumberOf?: (added: ContentFile) => bigint | undefined;
  /** Data and delete files, each of which must be live. */
  readonly removed: readonly ContentFile[];
  /** Only for a change that adds and removes nothing. */
  readonly regrouping?: Regrouping;
}

/** A rewrite of manifests: the live entries of `replaced`, divided among new manifests. */
export interface Regrouping {
  readonly replaced: readonly Manifest[];
  /** Each has one spec and one kind of content. */
  readonly groups: readonly (readonly ManifestEntry[])[];
}
