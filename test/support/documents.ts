// Complete, healthy metadata in each format version, for tests to break.
import { printJson } from "../../format/base/json";

const LOCATION = "s3://lake/sales/orders";
const START_MS = 1_772_323_200_000;

/** Far beyond 2^53, and far enough apart that no two round alike. */
export const snapshotId = (index: number) => 4_000_000_000_000_000_001n + BigInt(index) * 1_000_003n;

function schemaOf(version: number, id: number) {
  const address = { type: "struct", fields: [{ id: 6, name: "city", required: false, type: "string" }] };
  const tags = { type: "list", "element-id": 7, element: "string", "element-required": true };
  const prices = {
    type: "map",
    "key-id": 9,
    key: "string",
    "value-id": 10,
    value: "decimal(9, 2)",
    "value-required": false,
  };
  const note = { id: 11, name: "note", required: false, type: "string", "initial-default": "none" };
  return {
    type: "struct",
    "schema-id": id,
    "identifier-field-ids": [1],
    fields: [
      { id: 1, name: "id", required: true, type: id === 0 ? "int" : "long", doc: "The order's number" },
      { id: 2, name: "placed_at", required: true, type: "timestamptz" },
      { id: 3, name: "address", required: false, type: address },
      { id: 4, name: "tags", required: false, type: tags },
      { id: 5, name: "prices", required: false, type: prices },
      ...(version === 3 && id === 1
        ? [note, { id: 12, name: "extra", required: false, type: "variant" }]
        : []),
    ],
  };
}

function snapshotOf(version: number, index: number) {
  const id = snapshotId(index);
  return {
    "snapshot-id": id,
    "parent-snapshot-id": snapshotId(index - 1),
    "sequence-number": version > 1 ? index + 1 : undefined,
    "timestamp-ms": START_MS + index,
    summary: {
      operation: "append",
      "spark.app.id": "application_1772323200000_0001",
      "added-data-files": "1",
      "added-records": "10",
      "added-files-size": "4096",
      "changed-partition-count": "1",
      "total-records": String(index * 10 + 10),
      "total-files-size": String(index * 4096 + 4096),
      "total-data-files": String(index + 1),
      "total-delete-files": "0",
      "total-position-deletes": "0",
      "total-equality-deletes": "0",
    },
    "manifest-list": `${LOCATION}/metadata/snap-${id}-1-0b1d7c52-6f1e-4a5c-9d57-3c1f0e2ab9d4.avro`,
    "schema-id": Math.min(index, 1),
    ...(version === 3 && { "first-row-id": index * 10, "added-rows": 10 }),
  };
}

export function healthyMetadata(version: number, snapshotCount = 2) {
  const snapshots = Array.from({ length: snapshotCount }, (_, index) => snapshotOf(version, index));
  const currentId = snapshotId(snapshotCount - 1);
  const byDay = { name: "placed_at_day", transform: "day", "source-id": 2, "field-id": 1000 };
  const byBucket = { name: "id_bucket", transform: "bucket[16]", "source-id": 1, "field-id": 1001 };
  const sortField = { transform: "identity", "source-id": 6, direction: "asc", "null-order": "nulls-first" };
  const blob = {
    type: "apache-datasketches-theta-v1",
    "snapshot-id": currentId,
    "sequence-number": 0,
    fields: [1],
  };
  const statisticsFile = {
    "snapshot-id": currentId,
    "statistics-path": `${LOCATION}/a.stats`,
    "file-size-in-bytes": 90,
  };
  return {
    "format-version": version,
    "table-uuid": "7f0c3a9e-52d1-4b8a-a6e4-91d2c07b5f33",
    location: LOCATION,
    "last-sequence-number": version > 1 ? snapshotCount : undefined,
    "last-updated-ms": START_MS + snapshotCount,
    "last-column-id": 12,
    ...(version === 1 && { schema: schemaOf(version, 1), "partition-spec": [byDay, byBucket] }),
    "current-schema-id": 1,
    schemas: [schemaOf(version, 0), schemaOf(version, 1)],
    "default-spec-id": 1,
    "partition-specs": [
      { "spec-id": 0, fields: [byDay] },
      { "spec-id": 1, fields: [byDay, byBucket] },
    ],
    "last-partition-id": 1001,
    "default-sort-order-id": 1,
    "sort-orders": [
      { "order-id": 0, fields: [] },
      { "order-id": 1, fields: [sortField] },
    ],
    properties: { owner: "sales", "write.parquet.compression-codec": "zstd" },
    "current-snapshot-id": currentId,
    "next-row-id": version === 3 ? snapshotCount * 10 : undefined,
    refs: {
      main: { "snapshot-id": currentId, type: "branch" },
      audit: { "snapshot-id": snapshotId(0), type: "tag", "max-ref-age-ms": 86_400_000 },
    },
    snapshots,
    statistics: [{ ...statisticsFile, "file-footer-size-in-bytes": 40, "blob-metadata": [blob] }],
    "partition-statistics": [statisticsFile],
    "snapshot-log": snapshots.map((item) => ({
      "timestamp-ms": item["timestamp-ms"],
      "snapshot-id": item["snapshot-id"],
    })),
    "metadata-log": [{ "timestamp-ms": START_MS, "metadata-file": `${LOCATION}/metadata/v1.metadata.json` }],
  };
}

export const healthyText = (version: number, indent = 2) => printJson(healthyMetadata(version), indent);
