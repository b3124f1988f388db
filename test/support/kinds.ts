// Every format, version and mode that rows can be changed in.

const mode = (value) => ["delete", "update", "merge"].map((kind) => [`write.${kind}.mode`, value]);

function kind(name, format, properties) {
  /** `rest` is what follows the columns, such as PARTITIONED BY. */
  function create(columns, rest = "", more = []) {
    const pairs = [...properties, ...more].map(([key, value]) => `'${key}' = '${value}'`);
    return `CREATE TABLE t ${columns} USING ${format} ${rest} TBLPROPERTIES (${pairs.join(", ")})`;
  }
  return { name, format, create };
}

export const KINDS = [
  kind("Iceberg v1", "iceberg", [["format-version", 1]]),
  ...[2, 3].flatMap((version) =>
    ["copy-on-write", "merge-on-read"].map((value) =>
      kind(`Iceberg v${version} ${value}`, "iceberg", [["format-version", version], ...mode(value)]),
    ),
  ),
  kind("Delta copy-on-write", "delta", []),
  kind("Delta merge-on-read", "delta", [["delta.enableDeletionVectors", true]]),
];
