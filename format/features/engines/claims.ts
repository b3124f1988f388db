// The features that each engine supports, with a source for each claim. docs/engines.md is generated from this.
import type { FormatName } from "../../model/version";

export interface Source {
  readonly title: string;
  /** A URL, or a path in this repository. */
  readonly address: string;
  /** The date of the commit, release or test run. For an undated copy, the day that it was read. */
  readonly date: string;
  readonly isUndated?: boolean;
}

interface Claim {
  readonly features: readonly string[];
  /** Absent where the source does not say. Writing means appending rows. */
  readonly read?: boolean;
  readonly write?: boolean;
  readonly note?: string;
  /** Whether the note has no bearing on reading. */
  readonly isNoteOnWriting?: boolean;
  readonly source: Source;
}

export interface Engine {
  readonly name: string;
  readonly format: FormatName;
  /** The release that the claims are about. */
  readonly version: string;
  readonly claims: readonly Claim[];
}

const CHECKED = "2026-12-25";

/** A document goes by its name. The name of a test or a source file would mean nothing to a reader. */
function titleOf(path: string): string {
  if (/\.mdx?$/.test(path)) return path.split("/").at(-1) ?? "";
  return /(^|\/)test\//.test(path) ? "its tests" : "its source code";
}

function repository(name: string, commit: string, date?: string): (path: string) => Source {
  return (path) => ({
    title: `${name}: ${titleOf(path)}`,
    address: `https://github.com/${name}/blob/${commit}/${path}`,
    date: date ?? CHECKED,
    ...(date === undefined ? { isUndated: true } : {}),
  });
}

function tested(path: string): Source {
  return { title: "Tested with Lakescope", address: `test/interop/${path}`, date: CHECKED };
}

const iceberg = repository("apache/iceberg", "7f879b11366e17a676a03f15247a821751415529", "2026-08-21");
const delta = repository("delta-io/delta", "bb1057f4367f555b01e299fd1690d85aafc0ac4c", "2026-08-22");
const pyIceberg = repository(
  "apache/iceberg-python",
  "30730987d43db2081692646a8f19506bd78a3f32",
  "2026-08-22",
);
const duckIceberg = repository(
  "duckdb/duckdb-iceberg",
  "68623ff99d4135074a6b8a405577f16bf3660c75",
  "2026-08-21",
);
const duckDelta = repository("duckdb/duckdb-delta", "e74cf88ebf64a6638de443025510d8269c31616a", "2026-07-13");

function trino(page: string, commit: string, date?: string): Source {
  return repository("trinodb/trino", commit, date)(`docs/src/main/sphinx/${page}.md`);
}

// An undated page may be out of date, so it is cited only for what Trino can do, never for what it cannot.
const TRINO_ICEBERG = trino("connector/iceberg", "0102113bc89898aaa98c411ea3d793a0a30449b6");
const TRINO_DELTA = trino("connector/delta-lake", "00eb4ff2febed6362a2e2448d6b6ab2e4ee7aeaa");
const TRINO_480 = trino("release/release-480", "01d25713f05f519ebffd70a0a8f9cee23078a8f4", "2026-01-19");
const TRINO_481 = trino("release/release-481", "477b6595a478989efe9e6ebc0987dd8d2a1a39f2", "2026-05-11");

const duckTest = (path: string): Source =>
  duckIceberg(`test/sql/local/catalog_test_config_setup/catalog_agnostic/${path}.test`);

const BOTH = { read: true, write: true };
const NEITHER = { read: false, write: false };
const BOTH_BY_REST = { ...BOTH, note: "It writes through a REST catalog.", isNoteOnWriting: true };

const ALL_DELETES = ["position-deletes", "equality-deletes", "deletion-vectors"];

const [V3, LIMITS, DELETES] = [
  tested("iceberg/v3.cases.ts"),
  tested("iceberg/limits.cases.ts"),
  tested("iceberg/deletes.cases.ts"),
];
const DELTA_RS = tested("engines.test.ts");

export const ENGINES: readonly Engine[] = [
  {
    name: "Spark",
    format: "iceberg",
    version: "4.1 with Iceberg 1.12",
    claims: [
      { features: ["v1", "v2", "v3", "defaults", "variant", "unknown"], ...BOTH, source: V3 },
      { features: ALL_DELETES, read: true, source: DELETES },
      { features: ["geometry"], read: true, note: "It needs spark.sql.geospatial.enabled.", source: V3 },
      { features: ["avro", "orc"], read: true, source: iceberg("site/docs/status.md") },
      {
        features: ["time", "nanoseconds"],
        ...NEITHER,
        source: iceberg("docs/docs/spark-getting-started.md"),
      },
    ],
  },
  {
    name: "Trino",
    format: "iceberg",
    version: "481",
    claims: [
      { features: ["v1", "v2", "time"], ...BOTH, source: TRINO_ICEBERG },
      { features: ["avro", "orc"], read: true, source: TRINO_ICEBERG },
      { features: ["v3", "defaults"], ...BOTH, source: TRINO_480 },
      { features: ALL_DELETES, read: true, source: TRINO_480 },
      { features: ["nanoseconds"], ...BOTH, source: TRINO_481 },
      { features: ["variant"], ...BOTH, note: "Variant support is experimental.", source: TRINO_481 },
    ],
  },
  {
    name: "Flink",
    format: "iceberg",
    version: "2.1 with Iceberg's main branch",
    claims: [
      {
        features: ["v1", "v2", "time", "nanoseconds", "unknown"],
        ...BOTH,
        source: iceberg("docs/docs/flink.md"),
      },
      { features: ["variant", "geometry", "geography"], ...NEITHER, source: iceberg("docs/docs/flink.md") },
      { features: ["v3"], ...BOTH, source: iceberg("docs/docs/flink-writes.md") },
      {
        features: [...ALL_DELETES, "avro", "orc"],
        read: true,
        source: iceberg(
          "flink/v2.1/flink/src/test/java/org/apache/iceberg/flink/source/TestFlinkReaderDeletesBase.java",
        ),
      },
      {
        features: ["defaults"],
        read: true,
        note: "Defaults are read for Parquet files.",
        source: iceberg("site/docs/releases.md"),
      },
    ],
  },
  {
    name: "DuckDB",
    format: "iceberg",
    version: "main branch of its iceberg extension",
    claims: [
      { features: ["v2"], ...BOTH_BY_REST, source: duckIceberg("README.md") },
      { features: ["v1"], read: true, source: duckIceberg("src/core/metadata/iceberg_table_metadata.cpp") },
      { features: ["v3"], ...BOTH_BY_REST, source: duckTest("insert/test_insert_to_v3_tables") },
      {
        features: ALL_DELETES,
        read: true,
        source: duckIceberg("src/planning/deletes/iceberg_delete_file_scanner.cpp"),
      },
      {
        features: ["avro", "orc"],
        read: false,
        source: duckIceberg("src/planning/iceberg_multi_file_list.cpp"),
      },
      {
        features: ["defaults", "time"],
        ...BOTH,
        source: duckTest("create/default/test_create_default_time"),
      },
      {
        features: ["nanoseconds"],
        ...BOTH,
        source: duckTest("create/default/test_create_default_timestamp_ns"),
      },
      { features: ["variant"], read: true, source: duckTest("reads/filtering/variant/types") },
      {
        features: ["variant"],
        write: true,
        source: duckTest("insert/iceberg_types/variant/test_write_variant_bounds_simple"),
      },
      { features: ["geometry"], ...BOTH, source: duckTest("insert/iceberg_types/test_geometry_type") },
      { features: ["unknown"], ...BOTH, source: duckTest("create/test_create_unknown_type") },
      {
        features: ["geography"],
        ...NEITHER,
        source: duckIceberg("src/core/metadata/schema/iceberg_column_definition.cpp"),
      },
    ],
  },
  {
    name: "PyIceberg",
    format: "iceberg",
    version: "0.12",
    claims: [
      { features: ["v1", "v2"], write: true, source: iceberg("site/docs/status.md") },
      { features: ["time"], ...BOTH, source: iceberg("site/docs/status.md") },
      { features: ["v1", "v2", "v3", "defaults", "nanoseconds"], read: true, source: V3 },
      { features: ["v3"], write: false, source: pyIceberg("pyiceberg/table/metadata.py") },
      { features: ["position-deletes", "deletion-vectors"], read: true, source: DELETES },
      { features: ["equality-deletes", "avro"], read: false, source: LIMITS },
      { features: ["variant", "geometry-crs", "nanosecond-partitions"], read: false, source: V3 },
    ],
  },
  {
    name: "Spark",
    format: "delta",
    version: "4.1 with Delta Lake 4.3",
    claims: [
      {
        features: [
          ...[
            "delta",
            "checkConstraints",
            "generatedColumns",
            "columnMapping",
            "changeDataFeed",
            "deletionVectors",
          ],
          ...[
            "timestampNtz",
            "icebergCompatV1",
            "icebergCompatV2",
            "v2Checkpoint",
            "domainMetadata",
            "clustering",
          ],
          ...["rowTracking", "typeWidening", "typeWidening-preview", "identityColumns", "variantType"],
          ...["variantShredding-preview", "checkpointProtection", "vacuumProtocolCheck"],
        ],
        ...BOTH,
        source: delta("docs/src/content/docs/versioning.mdx"),
      },
      { features: ["inCommitTimestamp"], write: true, source: tested("delta/foreign.cases.ts") },
    ],
  },
  {
    name: "Trino",
    format: "delta",
    version: "not stated in the source",
    claims: [
      {
        features: ["delta", "columnMapping", "deletionVectors", "timestampNtz", "vacuumProtocolCheck"],
        ...BOTH,
        source: TRINO_DELTA,
      },
      { features: ["checkConstraints", "changeDataFeed"], write: true, source: TRINO_DELTA },
      { features: ["typeWidening", "v2Checkpoint"], read: true, source: TRINO_DELTA },
    ],
  },
  { name: "Flink", format: "delta", version: "none checked", claims: [] },
  {
    name: "DuckDB",
    format: "delta",
    version: "main branch of its delta extension",
    claims: [
      {
        features: ["delta"],
        ...BOTH,
        note: "Its only write is INSERT.",
        isNoteOnWriting: true,
        source: duckDelta("README.md"),
      },
      { features: ["deletionVectors", "variantType"], read: true, source: duckDelta("README.md") },
      {
        features: ["columnMapping"],
        read: true,
        source: duckDelta("test/sql/generated/column_mapping.test"),
      },
      {
        features: ["timestampNtz"],
        read: true,
        source: duckDelta("test/sql/delta_kernel_rs/timestamp_ntz.test"),
      },
      { features: ["v2Checkpoint"], read: true, source: duckDelta("test/sql/golden_tests/generated.test") },
      {
        features: ["typeWidening"],
        read: true,
        source: duckDelta("test/sql/generated/schema_evolution.test"),
      },
    ],
  },
  {
    name: "delta-rs",
    format: "delta",
    version: "1.7",
    claims: [
      {
        features: ["delta", "timestampNtz", "v2Checkpoint", "variantType", "variantType-preview"],
        ...BOTH,
        source: DELTA_RS,
      },
      {
        features: ["columnMapping", "deletionVectors", "vacuumProtocolCheck"],
        ...BOTH,
        note: 'In Python, read with engine="datafusion".',
        source: DELTA_RS,
      },
      {
        features: ["typeWidening", "typeWidening-preview", "variantShredding", "variantShredding-preview"],
        ...NEITHER,
        source: DELTA_RS,
      },
      {
        features: [
          "checkConstraints",
          "changeDataFeed",
          "generatedColumns",
          "domainMetadata",
          "inCommitTimestamp",
          "checkpointProtection",
        ],
        write: true,
        source: DELTA_RS,
      },
      {
        features: [
          "identityColumns",
          "allowColumnDefaults",
          "rowTracking",
          "clustering",
          "icebergCompatV1",
          "icebergCompatV2",
        ],
        write: false,
        source: DELTA_RS,
      },
    ],
  },
];
