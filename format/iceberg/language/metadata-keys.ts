// The top level of a metadata file, and of a REST catalog's reply that holds one.
import { choicesOf } from "../../common/language/completion";
import { paragraphs } from "../../common/language/markdown";
import type { Descriptor } from "../../common/language/language";
import { plainHeading } from "../../common/language/structure";
import {
  type Descriptors,
  duration,
  filePath,
  withHeading,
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
import { memoized } from "../../common/memoized";
import { KNOWN_PROPERTIES, type KnownProperty, knownProperty } from "../metadata/known-properties";
import { metadataDocument } from "../views/documents";
import { columnPath } from "./descriptions";
import type { Facts } from "./facts";
import { FIELD, ORDER, PARTITION_FIELD, SCHEMA, SNAPSHOT, SPEC, refersTo } from "./ids";
import { ORDER_OBJECT, PARTITION_FIELDS, SCHEMA_OBJECT, SPEC_OBJECT, since } from "./schema-keys";
import { EXPIRED, REFS, SNAPSHOT_OBJECT } from "./snapshot-keys";

const METRICS_MODES = {
  none: "No statistics.",
  counts: "Counts of values and nulls.",
  "truncate(16)": "Counts, and bounds cut to this length.",
  full: "Counts, and whole bounds.",
};

function propertyDescriptor({ key, description, domain }: KnownProperty): Descriptor<Facts> {
  const meaning = paragraphs(description, domain.expected === "text" ? "" : `It must be ${domain.expected}.`);
  const isSize = /(-bytes|target-size|open-file-cost)$/.test(key);
  const descriptor = quotedNumber(
    isSize ? size(meaning) : key.endsWith("-ms") ? duration(meaning) : text(meaning),
  );
  const isMetrics = /^write\.metadata\.metrics\.(default|column)/.test(key);
  const choices = isMetrics
    ? METRICS_MODES
    : Object.fromEntries(domain.choices?.map((value) => [value, ""]) ?? []);
  const suggestions = choicesOf(descriptor, choices);
  return withHeading(
    { ...descriptor, ...(suggestions.length > 0 && { suggest: () => suggestions }) },
    plainHeading,
  );
}

const PROPERTY_DESCRIPTORS = new Map(
  KNOWN_PROPERTIES.map((property) => [property, propertyDescriptor(property)]),
);
const CUSTOM_PROPERTY = withHeading<Facts>(
  text("A property of the table's owner or of one engine."),
  plainHeading,
);

/** Each per-column property is offered once for each column, which a wide table would make thousands. */
const MAX_COLUMNS = 100;

const propertyKeys = memoized(({ currentSchema }: Facts): Descriptors<Facts> => {
  const columns = currentSchema?.fields.items.slice(0, MAX_COLUMNS).map(columnPath) ?? [];
  return Object.fromEntries(
    [...PROPERTY_DESCRIPTORS].flatMap(([{ key }, descriptor]) =>
      (key.endsWith(".") ? columns : [""]).map((column) => [key + column, descriptor] as const),
    ),
  );
});

const PROPERTIES: Descriptor<Facts> = {
  json: "object",
  meaning: "Settings for readers, writers and maintenance. Every value is a string.",
  keys: ({ facts }) => propertyKeys(facts),
  other(key) {
    const known = knownProperty(key);
    return known === undefined ? CUSTOM_PROPERTY : PROPERTY_DESCRIPTORS.get(known);
  },
};

function metadataPath(meaning: string): Descriptor<Facts> {
  const whenMissing = "Writers may delete a metadata file once later ones exist.";
  return filePath(meaning, whenMissing, (path, { facts: { resolve } }) => {
    const location = resolve(path);
    if (location === undefined) return undefined;
    // An editor cannot show a gzipped file as it is.
    const isGzipped = /\.gz(\.metadata\.json)?$/.test(location);
    return { location, view: isGzipped ? { table: location, ...metadataDocument(location) } : undefined };
  });
}

const STATISTICS_KEYS: Descriptors<Facts> = {
  "snapshot-id": refersTo(SNAPSHOT, "The snapshot that the statistics describe."),
  "statistics-path": filePath("The file that holds the statistics.", EXPIRED, (path, { facts }) => {
    const location = facts.resolve(path);
    return location === undefined ? location : { location, isData: !location.endsWith(".orc") };
  }),
  "file-size-in-bytes": size("The size of that file."),
};

const STATISTICS = record(undefined, {
  ...STATISTICS_KEYS,
  "file-footer-size-in-bytes": size("The size of the Puffin footer, so that one read can fetch it."),
  "key-metadata": text("What is needed to decrypt the file, in Base64."),
  "blob-metadata": list(
    "The statistics in the file, one entry a blob.",
    record(undefined, {
      type: text("What the blob holds.", {
        "apache-datasketches-theta-v1": "A sketch that estimates a column's distinct values.",
      }),
      "snapshot-id": refersTo(SNAPSHOT, "The snapshot that the blob was computed from."),
      "sequence-number": number("That snapshot's sequence number."),
      fields: list("The columns that the blob was computed from, in order.", refersTo(FIELD)),
      properties: map("More about the blob.", text(), {
        ndv: text("The estimated number of distinct values."),
      }),
    }),
  ),
});

const ENCRYPTION_KEY = record(undefined, {
  "key-id": text("The name by which snapshots and other keys refer to this key."),
  "encrypted-key-metadata": text("The key and its details, encrypted, in Base64."),
  "encrypted-by-id": text("The key that this one is encrypted with."),
  properties: map("What the encryption scheme keeps about the key."),
});

/** For a key that later format versions replace with a list. */
function onlyV1(descriptor: Descriptor<Facts>, meaning: string): Descriptor<Facts> {
  return { ...descriptor, meaning, isOffered: ({ version }) => version === 1 };
}

/** The outline shows how long such a list is, and not its entries. */
function log(meaning: string, item: Descriptor<Facts>): Descriptor<Facts> {
  return withHeading(list(meaning, item), (value) => ({ ...plainHeading(value), isLeaf: true }));
}

/** A counter is the highest id ever assigned, and that item may be gone. Suggesting existing ids would only lower it. */
function counter(descriptor: Descriptor<Facts>): Descriptor<Facts> {
  return { ...descriptor, hint: undefined, suggest: undefined, explain: undefined };
}

export const METADATA = record<Facts>(undefined, {
  "format-version": number(
    "The version of the Iceberg format. A reader refuses a table whose version it does not know.",
    {
      1: "Immutable data files only.",
      2: "Adds delete files and sequence numbers.",
      3: "Adds deletion vectors, row lineage, default values and more types.",
    },
  ),
  "table-uuid": text(
    "The table's identity for life. A reader that sees it change knows that the table was replaced.",
  ),
  location: text(
    "The folder under which writers put new files. Existing files are found by their own full paths.",
  ),
  "last-sequence-number": since(
    2,
    number("The highest sequence number given to a snapshot. The next commit takes one more."),
  ),
  "last-updated-ms": time("When this metadata was written, in milliseconds since 1970."),
  "last-column-id": counter(
    refersTo(
      FIELD,
      "The highest field id ever given. If it is too low, a new column reads an old one's values.",
    ),
  ),
  schema: onlyV1(SCHEMA_OBJECT, "The current schema, as version 1 stores it. `schemas` has replaced it."),
  "current-schema-id": refersTo(SCHEMA, "The schema that the table has now."),
  schemas: list("Every schema that the table keeps. Older ones serve time travel.", SCHEMA_OBJECT),
  "partition-spec": onlyV1(
    PARTITION_FIELDS,
    "The current partition fields, as version 1 stores them. `partition-specs` has replaced it.",
  ),
  "default-spec-id": refersTo(SPEC, "The partition spec that new files are written with."),
  "partition-specs": list(
    "Every way in which the table has been partitioned. Files keep the spec that they were written with.",
    SPEC_OBJECT,
  ),
  "last-partition-id": counter(
    refersTo(PARTITION_FIELD, "The highest partition field id ever given, or 999 if none has been."),
  ),
  "default-sort-order-id": refersTo(
    ORDER,
    "The order that writers should sort new files by. Readers cannot rely on it.",
  ),
  "sort-orders": list("Every sort order that the table keeps.", ORDER_OBJECT),
  properties: PROPERTIES,
  "current-snapshot-id": refersTo(
    SNAPSHOT,
    "The snapshot that a plain query reads. It is the head of `main`.",
  ),
  "next-row-id": since(3, number("The first row id that has not been given out.")),
  refs: REFS,
  snapshots: list("The states of the table that can still be read. Expiry removes them.", SNAPSHOT_OBJECT),
  statistics: log("Puffin files with statistics for query planners. Readers may ignore them.", STATISTICS),
  "partition-statistics": log(
    "Files with the totals of each partition, at most one a snapshot.",
    record(undefined, STATISTICS_KEYS),
  ),
  "snapshot-log": log(
    "When each snapshot became the current one. Time travel to a timestamp follows this.",
    record(undefined, {
      "timestamp-ms": time("When the snapshot became the current one, in milliseconds since 1970."),
      "snapshot-id": refersTo(SNAPSHOT, "The snapshot that became the current one."),
    }),
  ),
  "metadata-log": log(
    "The metadata files before this one, oldest first.",
    record(undefined, {
      "timestamp-ms": time("When that metadata file was written, in milliseconds since 1970."),
      "metadata-file": metadataPath("An earlier version of this file."),
    }),
  ),
  "encryption-keys": since(3, log("The keys of an encrypted table, each encrypted itself.", ENCRYPTION_KEY)),
});

export const REST_REPLY = record<Facts>(undefined, {
  "metadata-location": metadataPath("The file that the catalog has as the table's current metadata."),
  metadata: { ...METADATA, meaning: "The table's metadata, as the catalog returned it.", isWrapper: true },
  config: map("Settings that the catalog gives its client for this table. They may hold credentials."),
  "storage-credentials": notOffered(list("Credentials for the table's files, by path prefix.", text())),
});
