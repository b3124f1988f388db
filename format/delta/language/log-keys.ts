// The top level of each kind of file in the log: an action, a checksum, and `_last_checkpoint`.
import type { JsonNode } from "../../codec/json/node";
import { bytesText } from "../../base/display";
import type { Heading, Descriptor } from "../../common/language/language";
import {
  duration,
  filePath,
  flag,
  integerAt,
  list,
  map,
  notOffered,
  number,
  quotedNumber,
  record,
  shortTime,
  size,
  text,
  textAt,
  time,
  withHeading,
} from "../../common/language/descriptors";
import { fileName } from "../../storage/location";
import { joinDescription } from "../../model/outline";
import { type } from "./column-keys";
import { ADD, CDC, CLEANED, REMOVE, SIDECAR, logLink } from "./file-keys";
import type { Facts } from "./facts";
import { META_DATA, PROTOCOL } from "./table-keys";

const METRIC = text("A figure that the engine measured.");
const SIZE_METRIC = quotedNumber(size("A size that the engine measured."));
const TIME_METRIC = quotedNumber(duration("A time that the engine measured, in milliseconds."));

const COMMIT_INFO = record<Facts>(
  "Who made the commit, and how. It is for people: the table's state does not depend on it.",
  {
    timestamp: time(
      "The writer's clock at the commit. Time travel goes by the file's own time, or by `inCommitTimestamp`.",
    ),
    inCommitTimestamp: time(
      "The commit's time for time travel, under the `inCommitTimestamp` feature. It always rises.",
    ),
    operation: text("The command that made the commit, such as `WRITE`, `MERGE` or `OPTIMIZE`."),
    operationParameters: map("The command's arguments.", text("An argument of the command.")),
    operationMetrics: {
      ...map("What the command did, in figures."),
      other: (key) =>
        /bytes|FileSize$/i.test(key) ? SIZE_METRIC : /time_?ms$/i.test(key) ? TIME_METRIC : METRIC,
    },
    readVersion: number("The version that the writer had read when it prepared the commit."),
    isolationLevel: text("How strictly the commit was checked against those made since `readVersion`."),
    isBlindAppend: flag("Whether the commit only added files, without reading the table."),
    engineInfo: text("The engine that made the commit."),
    clientVersion: notOffered(text("The library that made the commit.")),
    txnId: text("An id of this one transaction."),
    userId: text("The id of the user who made the commit."),
    userName: text("The user who made the commit."),
    userMetadata: text("A note that the user attached to the commit."),
    clusterId: notOffered(text("The cluster that made the commit.")),
    notebook: notOffered(map("The notebook that made the commit.")),
    job: notOffered(map("The job that made the commit.")),
    tags: map("What the engine notes about the commit."),
  },
);

const TRANSACTION = record<Facts>(
  "How far one application has got, so that it does not write a batch twice.",
  {
    appId: text("The application, such as a streaming query."),
    version: number("The application's own number for its last batch. It is not a version of the table."),
    lastUpdated: time("When this was recorded, in milliseconds since 1970."),
  },
);

const DOMAIN = record<Facts>("Settings that one feature or application keeps in the table.", {
  domain: text("Whose settings they are. Names that start with `delta.` belong to table features.", {
    "delta.clustering": "The clustering columns.",
    "delta.rowTracking": "The highest row id given out.",
  }),
  configuration: text("The settings, usually as JSON in a string."),
  removed: flag("Whether this action removes the domain."),
});

const CHECKPOINT_METADATA = record<Facts>("Marks a V2 checkpoint.", {
  version: number("The version whose state the checkpoint holds."),
  tags: map("What the writer notes about the checkpoint.", text(), {
    sidecarNumActions: text("The actions in all its sidecars."),
    sidecarSizeInBytes: quotedNumber(size("The size of all its sidecars.")),
    numOfAddFiles: text("Its `add` actions."),
    sidecarFileSchema: text("The schema of its sidecars, as JSON."),
  }),
});

function action(
  descriptor: Descriptor<Facts>,
  kind: Heading["kind"],
  detail: (node: JsonNode) => string | undefined,
): Descriptor<Facts> {
  return withHeading(descriptor, ({ key = "", node }) => ({
    kind,
    name: key,
    detail: detail(node),
    isLeaf: true,
  }));
}

function fileAction(descriptor: Descriptor<Facts>): Descriptor<Facts> {
  return withHeading(descriptor, ({ key = "", node }) => {
    const bytes = integerAt(node, "size") ?? integerAt(node, "sizeInBytes");
    const name = `${key} ${fileName(textAt(node, "path") ?? "")}`;
    return { kind: "file", name, detail: bytes === undefined ? bytes : bytesText(bytes), isLeaf: true };
  });
}

/** Only a checkpoint has these actions. */
function inCheckpoints(descriptor: Descriptor<Facts>): Descriptor<Facts> {
  return { ...descriptor, isOffered: ({ name }) => name.includes(".checkpoint.") };
}

const ACTIONS = {
  commitInfo: action(COMMIT_INFO, "version", (node) =>
    joinDescription(textAt(node, "operation"), shortTime(integerAt(node, "timestamp"))),
  ),
  protocol: action(
    PROTOCOL,
    "value",
    (node) =>
      `reader ${textAt(node, "minReaderVersion") ?? "?"}, writer ${textAt(node, "minWriterVersion") ?? "?"}`,
  ),
  metaData: action(META_DATA, "schema", (node) => textAt(node, "name")),
  add: fileAction(ADD),
  remove: fileAction(REMOVE),
  cdc: fileAction(CDC),
  txn: action(TRANSACTION, "value", (node) =>
    joinDescription(textAt(node, "appId"), textAt(node, "version")),
  ),
  domainMetadata: action(DOMAIN, "value", (node) => textAt(node, "domain")),
  checkpointMetadata: inCheckpoints(action(CHECKPOINT_METADATA, "value", (node) => textAt(node, "version"))),
  sidecar: inCheckpoints(fileAction(SIDECAR)),
};

export const ACTION: Descriptor<Facts> = { ...record(undefined, ACTIONS), isSingle: true };

const HISTOGRAM = record<Facts>("How the sizes of the live files are spread.", {
  sortedBinBoundaries: list("The size at which each bin starts.", { ...size(), hint: undefined }),
  fileCounts: list("The files in each bin.", number()),
  totalBytes: list("The bytes in each bin.", { ...size(), hint: undefined }),
});

export const CHECKSUM = record<Facts>(undefined, {
  txnId: text("The id of the transaction that made this version."),
  tableSizeBytes: size("The size of all the live data files at this version."),
  numFiles: number("The live data files at this version."),
  numMetadata: number("The `metaData` actions in force, which is always 1."),
  numProtocol: number("The `protocol` actions in force, which is always 1."),
  inCommitTimestampOpt: time("The commit's own time, under the `inCommitTimestamp` feature."),
  setTransactions: list("The `txn` actions in force.", TRANSACTION),
  domainMetadata: list("The `domainMetadata` actions in force.", DOMAIN),
  metadata: { ...META_DATA, meaning: "The table's schema, partitioning and properties at this version." },
  protocol: PROTOCOL,
  fileSizeHistogram: HISTOGRAM,
  histogramOpt: notOffered(HISTOGRAM),
  allFiles: list(
    "The `add` action of every live file. Writers include it only for small tables.",
    fileAction(ADD),
  ),
  numDeletedRecordsOpt: number("The rows that deletion vectors hide."),
  numDeletionVectorsOpt: number("The live files that have a deletion vector."),
  deletedRecordCountsHistogramOpt: record("How the hidden rows are spread among files.", {
    deletedRecordCounts: list(
      "The files with no hidden rows, with 1 to 9, with 10 to 99, and so on.",
      number(),
    ),
  }),
});

export const LAST_CHECKPOINT = record<Facts>(undefined, {
  version: number(
    "The version of a recent checkpoint. It is a hint that saves listing the log, and may be stale.",
  ),
  size: number("The actions in that checkpoint."),
  parts: number("The files that the checkpoint is split into."),
  sizeInBytes: size("The size of the checkpoint."),
  numOfAddFiles: number("The `add` actions in the checkpoint."),
  checkpointSchema: {
    ...type("The schema of the checkpoint's Parquet files."),
    json: "object",
    choices: undefined,
  },
  tags: map("What the writer notes about the checkpoint."),
  checksum: text("An MD5 hash of this file's other values, to tell a torn write."),
  v2Checkpoint: record("The V2 checkpoint, whose name cannot be told from its version.", {
    path: filePath("The checkpoint's file, in the log's folder.", CLEANED, (path, { facts }) =>
      logLink(facts, path),
    ),
    sizeInBytes: size("The size of that file."),
    modificationTime: time("When that file was written, in milliseconds since 1970."),
    nonFileActions: list("A copy of the checkpoint's actions that name no file.", ACTION),
    sidecarFiles: list("A copy of the checkpoint's `sidecar` actions.", SIDECAR),
  }),
});
