// The metadata of a table of events that has only ever been appended to, with the keys that Spark writes.
const KINDS = ["long", "double", "string", "int", "timestamptz"];
const FIRST_COMMIT_MS = Date.UTC(2026, 0, 1);

/** Twenty columns. The first is the partition. */
export const COLUMNS = Array.from({ length: 20 }, (_, index) => {
  const type = index === 0 ? "date" : KINDS[(index - 1) % KINDS.length];
  return { id: index + 1, name: index === 0 ? "day" : `${type}_${index + 1}`, required: false, type };
});

/** Numbers from 0 up to 1, the same on every run. */
export function seededRandom() {
  let state = 20260101;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

export function uuidFrom(random) {
  const words = Array.from({ length: 4 }, () => (2 ** 32 * (1 + random())).toString(16).slice(1, 9));
  return words.join("").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** One snapshot for each of `appends`, which says how many files, rows and bytes it adds. */
export function snapshotsOf(location, appends) {
  const random = seededRandom();
  const total = { files: 0, rows: 0, bytes: 0 };
  let parentId;
  return appends.map((added, index) => {
    const id = (BigInt(Math.floor(random() * 2 ** 31)) << 32n) | BigInt(random() * 2 ** 32);
    for (const key of Object.keys(total)) total[key] += added[key];
    const snapshot = {
      "sequence-number": index + 1,
      "snapshot-id": id,
      "parent-snapshot-id": parentId,
      "timestamp-ms": FIRST_COMMIT_MS + index * 60_000,
      summary: {
        operation: "append",
        "spark.app.id": "application_1767225600000_0042",
        "added-data-files": `${added.files}`,
        "added-records": `${added.rows}`,
        "added-files-size": `${added.bytes}`,
        "changed-partition-count": "1",
        "total-records": `${total.rows}`,
        "total-files-size": `${total.bytes}`,
        "total-data-files": `${total.files}`,
        "total-delete-files": "0",
        "total-position-deletes": "0",
        "total-equality-deletes": "0",
      },
      "manifest-list": `${location}/metadata/snap-${id}-1-${uuidFrom(random)}.avro`,
      "schema-id": 0,
    };
    parentId = id;
    return snapshot;
  });
}

export function metadataOf(location, snapshots) {
  const current = snapshots.at(-1);
  const day = { name: "day", transform: "identity", "source-id": 1, "field-id": 1000 };
  return {
    "format-version": 2,
    "table-uuid": uuidFrom(seededRandom()),
    location,
    "last-sequence-number": snapshots.length,
    "last-updated-ms": current["timestamp-ms"],
    "last-column-id": COLUMNS.length,
    "current-schema-id": 0,
    schemas: [{ type: "struct", "schema-id": 0, fields: COLUMNS }],
    "default-spec-id": 0,
    "partition-specs": [{ "spec-id": 0, fields: [day] }],
    "last-partition-id": 1000,
    "default-sort-order-id": 0,
    "sort-orders": [{ "order-id": 0, fields: [] }],
    properties: { "write.parquet.compression-codec": "zstd" },
    "current-snapshot-id": current["snapshot-id"],
    refs: { main: { "snapshot-id": current["snapshot-id"], type: "branch" } },
    snapshots,
    "snapshot-log": snapshots.map((snapshot) => ({
      "timestamp-ms": snapshot["timestamp-ms"],
      "snapshot-id": snapshot["snapshot-id"],
    })),
    "metadata-log": [],
  };
}
