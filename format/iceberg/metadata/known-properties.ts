// The table properties that engines act on, and the values that each one takes.
import { type Json, isArray, isObject, parseJson } from "../../base/json";
import { unlessMalformed } from "../../base/errors";
import { quoted } from "../../model/finding";
import { parseInteger } from "../../model/value";

interface Domain {
  /** Completes the sentence "The property must be …". */
  readonly expected: string;
  /** Every legal value, where there are few. */
  readonly choices?: readonly string[];
  readonly accepts: (value: string) => boolean;
}

export interface KnownProperty {
  /** A key that ends in a dot is a prefix, which a column's name completes. */
  readonly key: string;
  readonly description: string;
  readonly domain: Domain;
}

export const NAME_MAPPING_PROPERTY = "schema.name-mapping.default";

/** Catalogs derive these from the metadata itself, so they are never stored. */
export const RESERVED_PROPERTIES: ReadonlySet<string> = new Set([
  "format-version",
  "uuid",
  "snapshot-count",
  "current-snapshot-id",
  "current-snapshot-summary",
  "current-snapshot-timestamp-ms",
  "current-schema",
  "default-partition-spec",
  "default-sort-order",
]);

function oneOf(...choices: string[]): Domain {
  return {
    expected: `${choices.slice(0, -1).join(", ")} or ${choices.at(-1) ?? ""}`,
    choices,
    accepts: (value) => choices.includes(value.toLowerCase()),
  };
}

function integer(bits: 32 | 64, least: bigint): Domain {
  return {
    expected: `a whole number from ${least} to ${bits === 32 ? 2 ** 31 - 1 : "2^63 - 1"}, with no unit`,
    accepts: (value) => (parseInteger(value, bits) ?? least - 1n) >= least,
  };
}

const TEXT: Domain = { expected: "text", accepts: () => true };
const FLAG = oneOf("true", "false");
const COUNT = integer(32, 0n);
const POSITIVE_INT = integer(32, 1n);
const AMOUNT = integer(64, 0n);
const POSITIVE_LONG = integer(64, 1n);
const LEVEL: Domain = {
  expected: "a whole number",
  accepts: (value) => parseInteger(value, 32) !== undefined,
};
const PROBABILITY: Domain = {
  expected: "a number above 0 and below 1",
  accepts: (value) => Number(value) > 0 && Number(value) < 1,
};
const METRICS_MODE: Domain = {
  expected: "none, counts, full or truncate(N) with N above 0",
  accepts: (value) => /^(none|counts|full|truncate\(0*[1-9]\d{0,8}\))$/i.test(value),
};
const NAME_MAPPING: Domain = {
  expected: "a JSON list of field mappings",
  accepts: (value) => nameMappingProblem(value) === undefined,
};
const FILE_FORMAT = oneOf("parquet", "avro", "orc");
const PLANNING_MODE = oneOf("auto", "local", "distributed");
const DISTRIBUTION = oneOf("none", "hash", "range");
const AVRO_CODEC = oneOf("gzip", "zstd", "snappy", "uncompressed");
const PARQUET_CODEC = oneOf("zstd", "gzip", "snappy", "brotli", "lz4", "lz4_raw", "lzo", "uncompressed");

type Row = readonly [key: string, domain: Domain, description: string];

/** Each of these follows `write.` for data files, and `write.delete.` for delete files. */
const FILE_SETTINGS: readonly Row[] = [
  ["format.default", FILE_FORMAT, "File format"],
  ["target-file-size-bytes", POSITIVE_LONG, "Size to aim for"],
  ["parquet.compression-codec", PARQUET_CODEC, "Parquet codec"],
  ["parquet.compression-level", LEVEL, "Parquet codec level"],
  ["parquet.row-group-size-bytes", POSITIVE_INT, "Size of a Parquet row group"],
  ["parquet.row-group-check-min-record-count", POSITIVE_INT, "Fewest rows between row group size checks"],
  ["parquet.row-group-check-max-record-count", POSITIVE_INT, "Most rows between row group size checks"],
  ["parquet.page-size-bytes", POSITIVE_INT, "Size of a Parquet page"],
  ["parquet.page-row-limit", POSITIVE_INT, "Most rows in a Parquet page"],
  ["parquet.page-version", oneOf("v1", "v2"), "Layout of Parquet data pages"],
  ["parquet.dict-size-bytes", POSITIVE_INT, "Largest Parquet dictionary"],
  ["avro.compression-codec", AVRO_CODEC, "Avro codec"],
  ["avro.compression-level", LEVEL, "Avro codec level"],
  ["orc.compression-codec", oneOf("zlib", "zstd", "snappy", "lz4", "lzo", "brotli", "none"), "ORC codec"],
  ["orc.compression-strategy", oneOf("speed", "compression"), "What ORC compression favours"],
  ["orc.stripe-size-bytes", POSITIVE_LONG, "Size of an ORC stripe"],
  ["orc.block-size-bytes", POSITIVE_LONG, "File system block size under ORC"],
  ["orc.vectorized.batch-size", POSITIVE_INT, "Rows in each batch handed to the ORC writer"],
];

function rowLevelSettings(command: string): Row[] {
  const name = command.toUpperCase();
  return [
    [`write.${command}.mode`, oneOf("copy-on-write", "merge-on-read"), `How ${name} changes rows.`],
    [`write.${command}.isolation-level`, oneOf("serializable", "snapshot"), `What ${name} conflicts with.`],
    [`write.${command}.distribution-mode`, DISTRIBUTION, `How ${name} shuffles rows among writers.`],
  ];
}

function retrySettings(prefix: string, attempts: string): Row[] {
  return [
    [`${prefix}.num-retries`, COUNT, `Most ${attempts}.`],
    [`${prefix}.min-wait-ms`, AMOUNT, `Shortest pause between ${attempts}.`],
    [`${prefix}.max-wait-ms`, AMOUNT, `Longest pause between ${attempts}.`],
    [`${prefix}.total-timeout-ms`, AMOUNT, `Time allowed for all ${attempts}.`],
  ];
}

const ROWS: readonly Row[] = [
  ["comment", TEXT, "What the table is for."],
  ["gc.enabled", FLAG, "Whether maintenance may delete the table's files."],
  ["identifier-fields.rely", FLAG, "Whether engines may assume that identifier fields are unique."],
  [NAME_MAPPING_PROPERTY, NAME_MAPPING, "Field ids by column name, for data files that carry no ids."],

  ["read.split.target-size", POSITIVE_LONG, "Bytes of data for each scan task."],
  ["read.split.metadata-target-size", POSITIVE_LONG, "Bytes for each task that scans a metadata table."],
  ["read.split.planning-lookback", POSITIVE_INT, "Tasks kept open while files are packed into them."],
  ["read.split.open-file-cost", AMOUNT, "Fewest bytes that a file counts for when tasks are packed."],
  ["read.split.adaptive-size.enabled", FLAG, "Whether small scans get smaller tasks."],
  ["read.parquet.vectorization.enabled", FLAG, "Whether Parquet is read in batches."],
  ["read.parquet.vectorization.batch-size", POSITIVE_INT, "Rows in each batch read from Parquet."],
  ["read.orc.vectorization.enabled", FLAG, "Whether ORC is read in batches."],
  ["read.orc.vectorization.batch-size", POSITIVE_INT, "Rows in each batch read from ORC."],
  ["read.data-planning-mode", PLANNING_MODE, "Where data manifests are read."],
  ["read.delete-planning-mode", PLANNING_MODE, "Where delete manifests are read."],

  ...FILE_SETTINGS.flatMap(([key, domain, subject]): Row[] => [
    [`write.${key}`, domain, `${subject}, in new data files.`],
    [`write.delete.${key}`, domain, `${subject}, in new delete files.`],
  ]),
  [
    "write.parquet.row-group-size-track-uncompressed",
    FLAG,
    "Whether row groups are sized before compression.",
  ],
  ["write.parquet.shred-variants", FLAG, "Whether variants are split into typed columns."],
  ["write.parquet.variant-inference-buffer-size", POSITIVE_INT, "Rows sampled to choose a variant's layout."],
  ["write.parquet.bloom-filter-max-bytes", POSITIVE_INT, "Largest Bloom filter."],
  ["write.parquet.bloom-filter-adaptive-enabled", FLAG, "Whether Bloom filters shrink to fit their values."],
  ["write.parquet.bloom-filter-enabled.column.", FLAG, "Whether the column gets a Bloom filter."],
  [
    "write.parquet.bloom-filter-fpp.column.",
    PROBABILITY,
    "False positive rate of the column's Bloom filter.",
  ],
  ["write.parquet.bloom-filter-ndv.column.", POSITIVE_LONG, "Distinct values to size the Bloom filter for."],
  ["write.parquet.stats-enabled.column.", FLAG, "Whether Parquet footers hold the column's statistics."],
  ["write.parquet.dict-encoding-enabled.column.", FLAG, "Whether the column may use a dictionary."],
  ["write.orc.bloom.filter.columns", TEXT, "Columns that get an ORC Bloom filter, separated by commas."],
  ["write.orc.bloom.filter.fpp", PROBABILITY, "False positive rate of ORC Bloom filters."],
  ["write.manifest.compression-codec", AVRO_CODEC, "Codec of new manifests."],
  ["write.manifest.compression-level", LEVEL, "Codec level of new manifests."],

  ["write.data.path", TEXT, "Folder for new data files."],
  ["write.metadata.path", TEXT, "Folder for new metadata files."],
  ["write.location-provider.impl", TEXT, "Java class that chooses the paths of new files."],
  ["write.object-storage.enabled", FLAG, "Whether paths carry a hash, to spread load on an object store."],
  ["write.object-storage.partitioned-paths", FLAG, "Whether hashed paths also show partition values."],
  ["write.object-storage.path", TEXT, "An old name for write.data.path."],
  ["write.folder-storage.path", TEXT, "An old name for write.data.path."],

  ["write.metadata.compression-codec", oneOf("none", "gzip"), "Codec of new metadata files."],
  ["write.metadata.previous-versions-max", COUNT, "Most entries in the metadata log."],
  [
    "write.metadata.delete-after-commit.enabled",
    FLAG,
    "Whether files that leave the metadata log are deleted.",
  ],
  ["write.metadata.metrics.default", METRICS_MODE, "Statistics that manifests keep for each column."],
  ["write.metadata.metrics.column.", METRICS_MODE, "Statistics that manifests keep for the column."],
  ["write.metadata.metrics.max-inferred-column-defaults", COUNT, "Columns that get statistics by default."],
  ["write.summary.partition-limit", COUNT, "Most partitions that a snapshot's summary itemises."],

  ["write.distribution-mode", DISTRIBUTION, "How rows are shuffled among writers."],
  ...["delete", "update", "merge"].flatMap(rowLevelSettings),
  ["write.delete.granularity", oneOf("partition", "file"), "What one position delete file covers."],
  ["write.upsert.enabled", FLAG, "Whether Flink replaces rows that share identifier fields."],
  ["write.wap.enabled", FLAG, "Whether writes may be staged for audit before they are published."],
  ["write.spark.fanout.enabled", FLAG, "Whether Spark keeps a file open for every partition."],
  ["write.spark.accept-any-schema", FLAG, "Whether Spark skips its own schema check on writes."],
  ["write.spark.auto-schema-evolution.enabled", FLAG, "Whether Spark's writes may change the schema."],
  ["write.spark.advisory-partition-size-bytes", POSITIVE_LONG, "Bytes for each of Spark's write tasks."],

  ...retrySettings("commit.retry", "retries of a commit"),
  ...retrySettings("commit.status-check", "checks on a commit whose outcome is unknown"),
  ["commit.manifest-merge.enabled", FLAG, "Whether commits merge small manifests."],
  ["commit.manifest.min-count-to-merge", COUNT, "Manifests that must gather before a merge."],
  ["commit.manifest.target-size-bytes", POSITIVE_LONG, "Size to aim for in a merged manifest."],

  ["history.expire.max-snapshot-age-ms", AMOUNT, "Age at which a snapshot may expire."],
  ["history.expire.min-snapshots-to-keep", POSITIVE_INT, "Snapshots that each branch keeps at any age."],
  ["history.expire.max-ref-age-ms", AMOUNT, "Age at which a tag, or a branch other than main, may expire."],

  ["encryption.key-id", TEXT, "The key that protects the table's other keys."],
  ["encryption.data-key-length", oneOf("16", "24", "32"), "Bytes in each file's key."],
  ["engine.hive.enabled", FLAG, "Whether the metastore entry is set up for Hive's engine."],
  ["engine.hive.lock-enabled", FLAG, "Whether commits take a Hive metastore lock."],
  ["compatibility.snapshot-id-inheritance.enabled", FLAG, "Whether v1 manifests may leave out snapshot ids."],
];

export const KNOWN_PROPERTIES: readonly KnownProperty[] = ROWS.map(([key, domain, description]) => ({
  key,
  description,
  domain,
}));

const BY_KEY = new Map(KNOWN_PROPERTIES.map((property) => [property.key, property]));
const PER_COLUMN = KNOWN_PROPERTIES.filter(({ key }) => key.endsWith("."));

export function knownProperty(key: string): KnownProperty | undefined {
  return BY_KEY.get(key) ?? PER_COLUMN.find((property) => key.startsWith(property.key));
}

/** A sentence that says why a known property cannot take the value. Unknown keys take any value. */
export function propertyProblem(key: string, value: string): string | undefined {
  const domain = knownProperty(key)?.domain;
  if (domain === undefined || domain.accepts(value)) return undefined;
  if (domain === NAME_MAPPING) return `The name mapping in "${key}" ${nameMappingProblem(value) ?? ""}.`;
  return `The property ${quoted(key)} must be ${domain.expected}, not ${quoted(value)}.`;
}

function nameMappingProblem(text: string): string | undefined {
  const levels = unlessMalformed((): Json[] => [parseJson(text)]);
  if (levels === undefined) return "is not JSON";
  for (const level of levels) {
    if (!isArray(level)) return "has fields that are not a list";
    const idsByName = new Map<string, number>();
    for (const mapping of level) {
      if (!isObject(mapping)) return "has an entry that is not an object";
      const { names = [], fields, "field-id": id = null } = mapping;
      if (id !== null && typeof id !== "number") return 'has a "field-id" that is not an integer';
      if (!isArray(names) || !names.every((name) => typeof name === "string")) {
        return 'has "names" that are not a list of strings';
      }
      if (fields !== undefined) levels.push(fields);
      if (id === null) continue;
      for (const name of names) {
        const earlier: number = idsByName.get(name) ?? id;
        if (earlier !== id) return `maps ${quoted(name)} to both field ${earlier} and field ${id}`;
        idsByName.set(name, id);
      }
    }
  }
  return undefined;
}
