// The actions that define a table: `protocol` and `metaData`.
import { choicesOf } from "../../common/language/completion";
import type { Descriptor } from "../../common/language/language";
import {
  type Descriptors,
  list,
  map,
  number,
  quotedNumber,
  record,
  size,
  text,
  time,
  notOffered,
} from "../../common/language/descriptors";
import { KNOWN_PROPERTIES } from "../operations/schema/properties";
import { PARTITION_COLUMNS, SCHEMA_STRING } from "./column-keys";
import type { Facts } from "./facts";
import { FEATURES } from "../log/table-features";

const WRITER_FEATURES = Object.fromEntries(FEATURES.map(({ name, description }) => [name, description]));
const READER_FEATURES = Object.fromEntries(
  FEATURES.filter(({ isReaderWriter }) => isReaderWriter).map(({ name, description }) => [name, description]),
);

function feature(offered: Readonly<Record<string, string>>): Descriptor<Facts> {
  const previews = FEATURES.filter(({ hasPreviewName }) => hasPreviewName).map(
    ({ name, description }) =>
      [`${name}-preview`, `${description} This is the name from before the feature was final.`] as const,
  );
  return {
    ...text(undefined, { ...WRITER_FEATURES, ...Object.fromEntries(previews) }),
    suggest: ({ descriptor }) => choicesOf(descriptor, offered),
  };
}

export const PROTOCOL = record<Facts>(
  "What an engine must support in order to read the table, and to write it.",
  {
    minReaderVersion: number("The lowest version of the protocol that a reader must support.", {
      1: "No features.",
      2: "Column mapping.",
      3: "The features that `readerFeatures` lists.",
    }),
    minWriterVersion: number("The lowest version of the protocol that a writer must support.", {
      1: "No features.",
      2: "Append-only tables and column invariants.",
      3: "CHECK constraints, and all of version 2.",
      4: "The change data feed and generated columns, and all of version 3.",
      5: "Column mapping, and all of version 4.",
      6: "Identity columns, and all of version 5.",
      7: "The features that `writerFeatures` lists.",
    }),
    readerFeatures: list(
      "The features that a reader must support. Only with reader version 3.",
      feature(READER_FEATURES),
    ),
    writerFeatures: list(
      "The features that a writer must support. Only with writer version 7.",
      feature(WRITER_FEATURES),
    ),
  },
);

function property(meaning: string, values: readonly string[]): Descriptor<Facts> {
  const choices = Object.fromEntries(values.map((value) => [value, ""]));
  return text(meaning, values.length === 0 ? undefined : choices);
}

/** Completion offers each property the values here that it accepts. */
const COMMON_VALUES = [
  ...["true", "false", "none", "name", "id", "classic", "v2", "Serializable"],
  ...["interval 7 days", "interval 30 days"],
];

const FLAG = ["true", "false"];

const PROPERTIES: Descriptors<Facts> = {
  ...Object.fromEntries(
    KNOWN_PROPERTIES.map(({ key, description, domain, feature: needed }) => {
      const meaning = `${description}. It takes ${domain.expected}.${needed === undefined ? "" : ` It needs the \`${needed}\` feature.`}`;
      const descriptor = property(meaning, COMMON_VALUES.filter(domain.accepts));
      return [key, key === "delta.targetFileSize" ? quotedNumber(size(meaning)) : descriptor];
    }),
  ),
  // Lakescope does not set the rest, but other engines do.
  "delta.isolationLevel": property("How strictly commits are checked against each other.", [
    "Serializable",
    "WriteSerializable",
  ]),
  "delta.dataSkippingStatsColumns": text("The columns that get statistics, separated by commas."),
  "delta.enableRowTracking": property(
    "Whether every row has a lasting id. It needs the `rowTracking` feature.",
    FLAG,
  ),
  "delta.rowTrackingSuspended": property("Whether writers have stopped giving out row ids.", FLAG),
  "delta.enableVariantShredding": property("Whether writers may split variants into typed columns.", FLAG),
  "delta.enableIcebergCompatV1": property("Whether writers obey the `icebergCompatV1` feature.", FLAG),
  "delta.enableIcebergCompatV2": property("Whether writers obey the `icebergCompatV2` feature.", FLAG),
  "delta.universalFormat.enabledFormats": text("The other formats whose metadata is written beside the log."),
  "delta.compatibility.symlinkFormatManifest.enabled": property(
    "Whether each commit updates the lists of files in `_symlink_format_manifest`.",
    FLAG,
  ),
  "delta.parquet.compression.codec": property("The codec of new Parquet files.", [
    "zstd",
    "snappy",
    "gzip",
    "lz4_raw",
    "uncompressed",
  ]),
  "delta.parquet.format.version": text("The layout of data pages in new Parquet files."),
  "delta.columnMapping.maxColumnId": notOffered(
    text("The highest column id ever given. The table keeps it."),
  ),
  "delta.inCommitTimestampEnablementVersion": notOffered(
    text("The version from which commits store their own time."),
  ),
  "delta.inCommitTimestampEnablementTimestamp": notOffered(
    quotedNumber(time("The time of the first commit to store its own.")),
  ),
  "delta.rowTracking.materializedRowIdColumnName": notOffered(
    text("The hidden column that keeps the ids of rewritten rows."),
  ),
  "delta.rowTracking.materializedRowCommitVersionColumnName": notOffered(
    text("The hidden column that keeps the version in which a rewritten row last changed."),
  ),
};

const CONSTRAINT = text("A CHECK constraint: a SQL condition that every row must meet.");
const CUSTOM_PROPERTY = text("A property of the table's owner or of one engine.");

export const META_DATA = record<Facts>(
  "The table's schema, partitioning and properties. It replaces all of the one before it.",
  {
    id: text("The table's identity for life."),
    name: text("A name for people. Catalogs keep their own."),
    description: text("A comment for people."),
    format: record("How the data files are encoded.", {
      provider: text("The file format.", { parquet: "The only one that engines support." }),
      options: map("Settings of the file format."),
    }),
    schemaString: SCHEMA_STRING,
    partitionColumns: PARTITION_COLUMNS,
    configuration: {
      ...record("The table's properties. Every value is a string.", PROPERTIES),
      other: (key) => (key.startsWith("delta.constraints.") ? CONSTRAINT : CUSTOM_PROPERTY),
    },
    createdTime: time("When this metadata was created, in milliseconds since 1970."),
  },
);
