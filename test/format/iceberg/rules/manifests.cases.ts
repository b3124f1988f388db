// Cases for the rules on manifest lists and manifests.
import { rmSync } from "node:fs";
import {
  blockEnds,
  dropField,
  editAvro,
  editBytes,
  fieldAt,
  orders,
  ordersV1,
  template,
} from "../../../support/iceberg-damage";
import { LIST, accepts, double, error, set, tag, warning } from "./support/case";

const byAmount = template(
  "CREATE TABLE t (amount DOUBLE) PARTITIONED BY (amount); INSERT INTO t VALUES (1), ('NaN'), (NULL)",
);
const byDay = template(
  "CREATE TABLE t (at DATE) PARTITIONED BY (day(at)); INSERT INTO t VALUES ('2026-03-01')",
);
const promoted = template(
  "CREATE TABLE t (id INT) PARTITIONED BY (id); INSERT INTO t VALUES (1); ALTER TABLE t ALTER COLUMN id TYPE BIGINT",
);

const editSchema = (edit) => (t) => t.editManifest(({ schema }) => edit(schema));
const editHeader = (edit) => (t) => t.editManifest(({ header }) => edit(header));
const editSummary = (changes) => (t) =>
  t.editListed(({ partitions }) => Object.assign(partitions[0], changes));
const cutAtHeader = (bytes) => bytes.subarray(0, blockEnds(bytes)[0]);
const asExisting = (sequenceNumber) => (t) => {
  t.editEntry((_, entry) => Object.assign(entry, { status: 0, sequence_number: sequenceNumber }));
  t.editListed(
    set({ added_files_count: 0, added_rows_count: 0n, existing_files_count: 1, existing_rows_count: 3n }),
  );
};

function inline(t) {
  const manifests = [0, 1].map((index) => t.manifest(index).replace(t.location, t.recorded));
  t.editMetadata(({ snapshots }) => Object.assign(snapshots[1], { manifests, "manifest-list": undefined }));
}

export const MANIFEST_CASES = {
  "manifest-unreadable": [
    error("a list that is not Avro", orders, (t) => editBytes(t.list(), () => "<html>"), /not an Avro file/),
    error("a list cut after its header", orders, (t) => editBytes(t.list(), cutAtHeader), /cut short/),
    error(
      "a list that has lost a manifest",
      orders,
      (t) => t.editList(({ records }) => records.pop()),
      /1 data file .* of the 2/,
    ),
    error(
      "a manifest cut inside a block",
      orders,
      (t) => editBytes(t.manifest(), (bytes) => bytes.subarray(0, -20)),
      /ends too early/,
    ),
    error(
      "a manifest cut after its header",
      orders,
      (t) => editBytes(t.manifest(), cutAtHeader),
      /the manifest list says/,
    ),
    error(
      "an inline manifest cut after its header",
      ordersV1,
      (t) => (editBytes(t.manifest(), cutAtHeader), inline(t)),
      /cut short/,
      { at: ["snapshots", 1, "manifests"] },
    ),
    error(
      "a v2 manifest without content",
      orders,
      editSchema((schema) => dropField(fieldAt(schema, "data_file").type, "content")),
      /required field content/,
    ),
    error(
      "a v1 manifest without snapshot_id",
      ordersV1,
      editSchema((schema) => dropField(schema, "snapshot_id")),
      /required field snapshot_id/,
    ),
    error(
      "a v2 list without sequence_number",
      orders,
      (t) => t.editList(({ schema }) => dropField(schema, "sequence_number")),
      /required field sequence_number/,
    ),
    error(
      "a null count in a v2 list",
      orders,
      (t) =>
        t.editList(({ schema, records }) => {
          fieldAt(schema, "added_rows_count").type = ["null", "long"];
          records[0].added_rows_count = null;
        }),
      /count is null/,
    ),
    error("a status of 3", orders, (t) => t.editEntry((_, entry) => (entry.status = 3)), /status/),
    error(
      "no field id",
      orders,
      editSchema((schema) => delete fieldAt(schema, "status")["field-id"]),
      /status has no id/,
    ),
    error(
      "no element id",
      orders,
      editSchema((schema) => delete fieldAt(schema, "data_file", "split_offsets").type[1]["element-id"]),
      /split_offsets.element has no id/,
    ),
    error(
      "no map logical type",
      orders,
      editSchema((schema) => delete fieldAt(schema, "data_file", "lower_bounds").type[1].logicalType),
      /lacks the logical type map/,
    ),
    warning(
      "a manifest's root record misnamed",
      orders,
      editSchema(set({ name: "r0" })),
      /not manifest_entry/,
    ),
    warning(
      "a list's root record misnamed",
      orders,
      (t) => t.editList(({ schema }) => (schema.name = "r0")),
      /not manifest_file/,
    ),
    warning("a damaged list of the past", orders, (t) => editBytes(t.list(0), cutAtHeader), /expire/, {
      at: LIST(0),
    }),
    accepts("a namespace", orders, editSchema(set({ name: "org.example.manifest_entry" }))),
    accepts("v1 manifests in an upgraded table", ordersV1, (t) =>
      t.editMetadata(set({ "format-version": 2, "last-sequence-number": 0 })),
    ),
    accepts("inline manifests", ordersV1, inline),
    accepts("old field names", orders, (t) =>
      t.editList(({ schema, records }) => {
        fieldAt(schema, "added_files_count").name = "added_data_files_count";
        for (const record of records) record.added_data_files_count = record.added_files_count;
      }),
    ),
  ],

  "manifest-header-invalid": [
    warning(
      "no schema",
      orders,
      editHeader((header) => delete header.schema),
      /no "schema"/,
    ),
    warning(
      "an Avro schema for a schema",
      orders,
      editHeader(set({ schema: '{"type":"record","fields":[{"name":"a","type":"int"}]}' })),
      /"schema" that is not Iceberg JSON/,
    ),
    warning(
      "no spec",
      orders,
      editHeader((header) => delete header["partition-spec"]),
      /no "partition-spec"/,
    ),
    warning(
      "a whole spec for its fields",
      orders,
      editHeader(set({ "partition-spec": '{"spec-id":0,"fields":[]}' })),
      /"partition-spec" that is not/,
    ),
    warning(
      "another spec id",
      orders,
      editHeader(set({ "partition-spec-id": "7" })),
      /"partition-spec-id" as "7"/,
    ),
    warning("another content", orders, editHeader(set({ content: "deletes" })), /"content" as "deletes"/),
    accepts(
      "no schema-id",
      orders,
      editHeader((header) => delete header["schema-id"]),
    ),
  ],

  "manifest-count-mismatch": [
    error(
      "no live files counted",
      orders,
      (t) => t.editListed(set({ added_files_count: 0, added_rows_count: 0n })),
      /no live files/,
    ),
    error(
      "a tag's own entry for a manifest that it shares",
      orders,
      (t) => {
        tag(t, 0);
        editAvro(t.list(0), ({ records }) => set({ added_files_count: 0 })(records[0]));
      },
      /no live files/,
      { at: LIST(0) },
    ),
    warning(
      "a wrong count of files",
      orders,
      (t) => t.editListed(set({ added_files_count: 2 })),
      /2 added files/,
    ),
    warning(
      "a wrong count of rows",
      orders,
      (t) => t.editListed(set({ deleted_rows_count: 1n })),
      /1 deleted row/,
    ),
    accepts("null counts in v1", ordersV1, (t) =>
      t.editListed(set({ added_files_count: null, added_rows_count: null })),
    ),
    accepts("only deleted entries, whose files are gone", orders, (t) => {
      rmSync(t.file());
      t.editEntry((_, entry) => (entry.status = 2));
      t.editListed(
        set({ added_files_count: 0, added_rows_count: 0n, deleted_files_count: 1, deleted_rows_count: 3n }),
      );
      t.editSummary({ "total-data-files": "1", "total-records": "2" });
    }),
  ],

  "entry-sequence-invalid": [
    error("an existing entry with no number", orders, asExisting(null), /no sequence number/),
    error(
      "a manifest above its snapshot",
      orders,
      (t) => t.editListed(set({ sequence_number: 3n })),
      /manifest .* number 3, above the 2/,
    ),
    error("an entry above its snapshot", orders, asExisting(3n), /data file .* number 3, above the 2/),
    error("an entry below the minimum", orders, asExisting(1n), /min_sequence_number 2/),
    accepts(
      "an entry older than its snapshot",
      orders,
      (t) => (asExisting(1n)(t), t.editListed(set({ min_sequence_number: 1n }))),
    ),
    accepts("an existing entry with no number in v1", ordersV1, asExisting(null)),
  ],

  "partition-tuple-invalid": [
    error("an unlisted spec", orders, (t) => t.editListed(set({ partition_spec_id: 9 })), /spec 9/),
    error(
      "a tuple without its field",
      orders,
      editSchema((schema) => dropField(fieldAt(schema, "data_file", "partition").type, "region")),
      /lack the field region/,
    ),
    error(
      "a number for a string",
      orders,
      (t) =>
        t.editManifest(({ schema, records }) => {
          fieldAt(schema, "data_file", "partition", "region").type = ["null", "int"];
          records[0].data_file.partition.region = 7;
        }),
      /region as int, not string/,
    ),
    accepts("a type from before a promotion", promoted),
    accepts(
      "an int for a day",
      byDay,
      editSchema(
        (schema) => (fieldAt(schema, "data_file", "partition").type.fields[0].type = ["null", "int"]),
      ),
    ),
  ],

  "partition-summary-wrong": [
    error(
      "a value below the bounds",
      orders,
      editSummary({ lower_bound: Buffer.from("ut") }),
      /below the lower bound "ut"/,
    ),
    error(
      "a value above the bounds",
      byAmount,
      editSummary({ upper_bound: double(0.5) }),
      /above the upper bound 0.5/,
    ),
    error(
      "a value with no bounds",
      orders,
      editSummary({ lower_bound: null, upper_bound: null }),
      /no bounds/,
    ),
    error("a null denied", byAmount, editSummary({ contains_null: false }), /contains_null/),
    error("a NaN denied", byAmount, editSummary({ contains_nan: false }), /contains_nan/),
    warning(
      "too few summaries",
      orders,
      (t) => t.editListed(set({ partitions: [] })),
      /0 partition summaries/,
    ),
    accepts(
      "wide bounds",
      orders,
      editSummary({ lower_bound: Buffer.from("a"), upper_bound: Buffer.from("z") }),
    ),
    accepts("NaN left unsaid", byAmount, editSummary({ contains_nan: null })),
    accepts("no summaries", orders, (t) => t.editListed(set({ partitions: null }))),
  ],

  "summary-totals-mismatch": [
    ...["total-records", "total-data-files", "total-delete-files"].map((key) =>
      warning(key, orders, (t) => t.editSummary({ [key]: "9" }), new RegExp(`"${key}" is "9"`), {
        at: ["snapshots", 1, "summary", key],
      }),
    ),
    warning(
      "totals that a writer got wrong together",
      orders,
      (t) => t.editSummary({ "total-records": "9", "total-data-files": "3" }),
      /, and /,
      { at: ["snapshots", 1, "summary", "total-records"] },
    ),
    warning(
      "a tag's total",
      orders,
      (t) => (tag(t, 0), t.editMetadata(({ snapshots }) => (snapshots[0].summary["total-records"] = "1"))),
      /the tag "audit"/,
      { at: ["snapshots", 0, "summary", "total-records"] },
    ),
    accepts("no totals", orders, (t) =>
      t.editMetadata(({ snapshots }) => (snapshots[1].summary = { operation: "append" })),
    ),
  ],
};
