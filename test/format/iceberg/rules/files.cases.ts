// Cases for the rules on data files, their statistics and their rows.
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { writeAvro } from "../../../../format/codec/avro/container";
import { openSession } from "../../../../format/engine/session/session";
import { blockEnds, editBytes, orders, positions, template, vectors } from "../../../support/iceberg-damage";
import { signal, temporaryFolder } from "../../../support/tables";
import { LIST, accepts, double, error, int, set, tag, warning } from "./support/case";

const ROWS = { depth: "rows" };
const nested = template(
  `CREATE TABLE t (id INT, home STRUCT<n: INT>, tags ARRAY<INT>, token UUID);
   INSERT INTO t VALUES (1, {n: 5}, [1, NULL], '10000000-1111-4222-8333-444444444444'), (2, NULL, NULL, NULL)`,
);
const partitioned = (type, term, values) =>
  template(`CREATE TABLE t (v ${type}) PARTITIONED BY (${term}); INSERT INTO t VALUES ${values}`);
const before1970 = partitioned("DATE", "month(v)", "('1969-06-15')");
const after1970 = partitioned("DATE", "month(v)", "('1970-06-15')");
const bucketed = partitioned("INT", "bucket(4, v)", "(34)");
const truncated = partitioned("STRING", "truncate(2, v)", "('abc'), ('abz')");

const metric = (name, id, value) => (t) => t.editEntry((file) => file[name].set(id, value));
const editColumns = (edit) => (t) => t.editMetadata((document) => edit(document.schemas[0].fields, document));
const addColumn = (column) =>
  editColumns((fields, document) =>
    fields.push({ id: ++document["last-column-id"], name: "added", type: "int", ...column }),
  );
const retype = (index, type) => editColumns((fields) => (fields[index].type = type));

function rollBack(t) {
  t.editMetadata((document) => {
    const id = document.snapshots[0]["snapshot-id"];
    document["current-snapshot-id"] = document.refs.main["snapshot-id"] = id;
  });
}

const statistics = (key, size) => (t) => {
  if (size !== undefined) writeFileSync(`${t.location}/metadata/a.stats`, Buffer.alloc(size));
  const entry = {
    "statistics-path": `${t.recorded}/metadata/a.stats`,
    "file-size-in-bytes": 8,
    "file-footer-size-in-bytes": 4,
    "blob-metadata": [],
  };
  t.editMetadata(
    (document) => (document[key] = [{ "snapshot-id": document["current-snapshot-id"], ...entry }]),
  );
};

/** Moves the newest file to another partition, in its entry and in the list's summary alike. */
const repartition = (change) => (t) => {
  t.editEntry(({ partition }) =>
    Object.entries(partition).forEach(([name, value]) => (partition[name] = change(value))),
  );
  t.editListed(set({ partitions: null }));
};

const US_ROWS =
  "FROM (VALUES (3, 'us', 3.5::DOUBLE, 'c'), (4, 'us', 4.5, NULL), (5, 'us', 5.5, 'e')) AS v(id, region, amount, note)";

/** Puts a query's rows in the place of the newest file. */
const rewrite = (query, fieldIds) => async (t) => {
  const file = `${temporaryFolder()}/new.parquet`;
  await using session = await openSession(signal);
  await session.run(
    `COPY (${query}) TO '${file}' (FORMAT parquet${fieldIds ? `, FIELD_IDS ${fieldIds}` : ""})`,
  );
  t.editFile(() => readFileSync(file));
};

const asAvro =
  (edit = (bytes) => bytes) =>
  (t) => {
    const schema = { type: "record", name: "row", fields: [{ name: "id", type: "int", "field-id": 1 }] };
    t.editFile(() => edit(writeAvro(schema, {}, [[3], [4], [5]])));
    t.editEntry(set({ file_format: "AVRO" }));
  };

export const FILE_CASES = {
  "file-missing": [
    error(
      "a manifest list",
      orders,
      (t) => rmSync(t.list()),
      /manifest list metadata\/.*Copy it from the original/,
    ),
    error(
      "a manifest that two snapshots share",
      orders,
      (t) => rmSync(t.manifest(1)),
      /manifest metadata\/.*current snapshot/,
    ),
    error(
      "a data file that two snapshots share",
      orders,
      (t) => rmSync(t.file(1)),
      /data file data\/region=eu.*Copy it from the original/,
    ),
    error("a delete file", positions, (t) => rmSync(t.file()), /delete file .*Copy it from the original/),
    error(
      "a Puffin file of two vectors",
      () => vectors(["us", [0]], ["eu", [0]]),
      (t) => rmSync(t.file()),
      /Puffin file/,
    ),
    error("a tag's list", orders, (t) => (tag(t, 0), rmSync(t.list(0))), /the tag "audit"/, { at: LIST(0) }),
    warning("an older snapshot's list", orders, (t) => rmSync(t.list(0)), /expire/, { at: LIST(0) }),
    warning(
      "a file that was rolled back",
      orders,
      (t) => (rollBack(t), rmSync(t.file())),
      /data file .*expire/,
    ),
    ...["statistics", "partition-statistics"].map((key) =>
      warning(key, orders, statistics(key), /statistics file/, { at: [key, 0, "statistics-path"] }),
    ),
    accepts("a lost file of the metadata log", orders, (t) =>
      rmSync(`${t.location}/metadata/v1.metadata.json`),
    ),
    accepts("statistics that exist", orders, statistics("statistics", 8)),
  ],

  "file-size-mismatch": [
    error(
      "a manifest's length",
      orders,
      (t) => t.editListed((listed) => listed.manifest_length++),
      /manifest metadata/,
    ),
    error("a data file's size", orders, (t) => t.editEntry((file) => file.file_size_in_bytes++), /data file/),
    error(
      "a data file cut short",
      orders,
      (t) => editBytes(t.file(), (bytes) => bytes.subarray(0, 100)),
      /has 100 bytes/,
    ),
    warning("a Puffin file", vectors, (t) => appendFileSync(t.file(), "x"), /Puffin file/),
    warning("a statistics file", orders, statistics("statistics", 9), /has 9 bytes/, {
      at: ["statistics", 0, "statistics-path"],
    }),
    warning(
      "a file that was rolled back",
      orders,
      (t) => (rollBack(t), appendFileSync(t.file(), "x")),
      /expire/,
    ),
    accepts(
      "a rewritten file whose size was recorded",
      orders,
      rewrite(US_ROWS, "{id: 1, region: 2, amount: 3, note: 4}"),
    ),
  ],

  "duplicate-live-file": [
    error(
      "a manifest listed twice",
      orders,
      (t) => t.editList(({ records }) => records.push(records[0])),
      /rows twice/,
    ),
    error(
      "a file in two manifests, spelled two ways",
      orders,
      (t) => {
        const other = t.file(1).replace(t.location, t.recorded).replace("file://", "file:");
        t.editEntry(
          set({
            file_path: other,
            record_count: 2n,
            file_size_in_bytes: BigInt(readFileSync(t.file(1)).length),
            partition: { region: "eu" },
            lower_bounds: null,
            upper_bounds: null,
          }),
        );
        t.editListed(set({ partitions: null, added_rows_count: 2n }));
      },
      /region=eu.* is live twice/,
    ),
    warning(
      "a delete file",
      positions,
      (t) => t.editList(({ records }) => records.push(records[0])),
      /delete file/,
    ),
    warning("a vector", vectors, (t) => t.editList(({ records }) => records.push(records[0])), /Puffin file/),
    accepts("two vectors in one Puffin file", () => vectors(["us", [0]], ["eu", [0]])),
  ],

  "metrics-invalid": [
    error(
      "a bound of the wrong length",
      orders,
      metric("lower_bounds", 1, Buffer.alloc(8)),
      /8 bytes is no int/,
    ),
    error(
      "bounds out of order",
      orders,
      metric("lower_bounds", 1, int(6)),
      /lower bound 6 exceeds the upper bound 5/,
    ),
    error("a struct member's bounds", nested, metric("lower_bounds", 5, int(6)), /home\.n/),
    warning("a NaN bound", orders, metric("lower_bounds", 3, double(NaN)), /NaN/),
    warning("a bound that is not UTF-8", orders, metric("upper_bounds", 4, Buffer.of(0xff)), /UTF-8/),
    warning("more nulls than values", orders, metric("null_value_counts", 4, 4n), /4 nulls/),
    warning(
      "a negative record count",
      orders,
      (t) => (t.editEntry(set({ record_count: -1n })), t.editListed(set({ added_rows_count: -1n }))),
      /record_count is -1/,
    ),
    warning(
      "unsorted split offsets",
      orders,
      (t) => t.editEntry(set({ split_offsets: [40n, 4n] })),
      /not in order/,
    ),
    warning(
      "a split offset at the end",
      orders,
      (t) => t.editEntry((file) => (file.split_offsets = [file.file_size_in_bytes])),
      /not inside/,
    ),
    accepts("a bound from before a promotion", orders, retype(0, "long")),
    accepts("no metrics", orders, (t) =>
      t.editEntry(set({ lower_bounds: null, upper_bounds: null, value_counts: null })),
    ),
    accepts("nonsense for a dropped id, a uuid and a list's element", nested, (t) =>
      [99, 4, 6].forEach((id) => metric("lower_bounds", id, Buffer.of(0xff))(t)),
    ),
  ],

  "data-file-mismatch": [
    error(
      "no footer",
      orders,
      (t) => t.editFile((bytes) => bytes.subarray(0, -4)),
      /does not end as a Parquet file/,
    ),
    error(
      "another row count",
      orders,
      (t) => (t.editEntry(set({ record_count: 4n })), t.editListed(set({ added_rows_count: 4n }))),
      /holds 3 rows, but its entry says 4/,
    ),
    error(
      "a column of another type",
      orders,
      rewrite(`SELECT id::VARCHAR AS id ${US_ROWS}`, "{id: 1}"),
      /id as string/,
    ),
    error(
      "a member of another type",
      nested,
      editColumns((fields) => (fields[1].type.fields[0].type = "string")),
      /home\.n as int/,
    ),
    error("a required column from nowhere", nested, addColumn({ required: true }), /required column added/),
    error(
      "an Avro file with no header",
      orders,
      asAvro((bytes) => bytes.subarray(0, 30)),
      /ends too early|past the end/,
    ),
    error(
      "an Avro file with no rows",
      orders,
      asAvro((bytes) => bytes.subarray(0, blockEnds(bytes)[0])),
      /holds 0 rows/,
      ROWS,
    ),
    error(
      "pages that do not decode",
      orders,
      (t) => t.editFile((bytes) => bytes.fill(0xff, 4, 40)),
      /region=us.* cannot be read/,
      ROWS,
    ),
    error(
      "bytes that are not text",
      orders,
      rewrite(String.raw`SELECT id, '\xFF'::BLOB AS note ${US_ROWS}`, "{id: 1, note: 4}"),
      /cannot be read/,
      ROWS,
    ),
    warning("no ids and no mapping", orders, rewrite(US_ROWS), /no field ids/),
    accepts("no ids with a mapping", orders, async (t) => {
      await rewrite(US_ROWS)(t);
      t.editMetadata(
        ({ properties }) => (properties["schema.name-mapping.default"] = '[{"field-id":1,"names":["id"]}]'),
      );
    }),
    accepts("an optional column from nowhere", nested, addColumn({ required: false })),
    accepts("a required column from the partition", orders, async (t) => {
      await rewrite(`SELECT id ${US_ROWS}`, "{id: 1}")(t);
      editColumns((fields) => (fields[1].required = true))(t);
    }),
    accepts(
      "a dropped column",
      orders,
      editColumns((fields) => fields.pop()),
    ),
    accepts("an Avro file", orders, asAvro()),
  ],

  "bounds-exclude-data": [
    error("a value below", orders, metric("lower_bounds", 1, int(4)), /id holds 3, below its lower bound 4/),
    error(
      "a value above",
      orders,
      metric("upper_bounds", 4, Buffer.from("d")),
      /note holds "e", above its upper bound "d"/,
    ),
    error("a null denied", orders, metric("null_value_counts", 4, 0n), /1 null/),
    error(
      "a deleted row",
      positions,
      (t) => t.editEntry((file) => file.upper_bounds.set(1, int(4)), 1),
      /id holds 5/,
    ),
    accepts("wide bounds", orders, metric("lower_bounds", 1, int(-9))),
    accepts(
      "a NaN beside the bounds",
      orders,
      rewrite(`SELECT id, if(id = 4, 'NaN', amount)::DOUBLE AS amount ${US_ROWS}`, "{id: 1, amount: 3}"),
    ),
    accepts("a null struct's member counted as no null", nested, metric("null_value_counts", 5, 0n)),
  ],

  "partition-value-wrong": [
    error(
      "identity",
      orders,
      repartition(() => "eu"),
      /region "eu", but holds a row that belongs in "us"/,
    ),
    error(
      "null for a value",
      orders,
      repartition(() => null),
      /region "null"/,
    ),
    error(
      "one stray row",
      orders,
      rewrite(`SELECT id, nullif(region, if(id = 4, 'us', '')) AS region ${US_ROWS}`, "{id: 1, region: 2}"),
      /belongs in "null"/,
    ),
    error(
      "bucket",
      bucketed,
      repartition((bucket) => bucket - 1),
      /"2", but holds a row that belongs in "3"/,
    ),
    error(
      "truncate",
      truncated,
      repartition(() => "ac"),
      /belongs in "ab"/,
    ),
    error(
      "a month after 1970, one too high",
      after1970,
      repartition((month) => month + 1),
      /"1970-07"/,
    ),
    error(
      "a month before 1970, one too low",
      before1970,
      repartition((month) => month - 1),
      /"1969-05"/,
    ),
    warning(
      "a month before 1970, one too high",
      before1970,
      repartition((month) => month + 1),
      /Early Java/,
    ),
    accepts("a month before 1970", before1970),
    accepts("a bucket", bucketed),
    accepts(
      "a source that the file lacks",
      orders,
      async (t) => (await rewrite(`SELECT id ${US_ROWS}`, "{id: 1}")(t), repartition(() => "eu")(t)),
    ),
  ],
};
