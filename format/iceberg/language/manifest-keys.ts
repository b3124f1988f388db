// The views of a manifest list and of a manifest. Their keys are those of ../views/documents.ts.
import { countText } from "../../base/display";
import { bullets, code, grid, paragraphs } from "../../common/language/markdown";
import type { DescribedValue, Descriptor } from "../../common/language/language";
import { objectsOf } from "../../codec/json/node";
import {
  codeAt,
  filePath,
  flag,
  integerAt,
  list,
  map,
  number,
  record,
  size,
  text,
  textAt,
  withHeading,
} from "../../common/language/descriptors";
import { fileName } from "../../storage/location";
import { joinDescription } from "../../model/outline";
import { columnType } from "./descriptions";
import type { Facts } from "./facts";
import { FIELD, ORDER, SCHEMA, SNAPSHOT, SPEC, refersTo } from "./ids";
import { PARTITION_FIELDS, SCHEMA_OBJECT } from "./schema-keys";
import { EXPIRED, avroPath } from "./snapshot-keys";

function bound(meaning: string): Descriptor<Facts> {
  return {
    ...text(meaning),
    explain({ parent, facts }) {
      if (parent === undefined) return undefined;
      const field = facts.fields.get(textAt(parent.node, "field_id") ?? "");
      const own = (key: string): string | undefined => codeAt(parent.node, [key]);
      return paragraphs(
        joinDescription(own("name") ?? own("field"), field && code(columnType(field))),
        bullets({
          "At least": own("lower_bound"),
          "At most": own("upper_bound"),
          Nulls: own("null_value_count") ?? own("contains_null"),
        }),
      );
    },
  };
}

/** A list of objects, which its hover shows as a table. `columns` gives the key under each heading. */
function tabulated(
  descriptor: Descriptor<Facts>,
  columns: Readonly<Record<string, string>>,
): Descriptor<Facts> {
  return {
    ...descriptor,
    explain: (value) =>
      grid(
        Object.keys(columns),
        objectsOf(value.node).map((node) => Object.values(columns).map((key) => codeAt(node, [key], 40))),
      ),
  };
}

function file(
  descriptor: Descriptor<Facts>,
  pathKey: string,
  detail: (value: DescribedValue<Facts>) => string,
): Descriptor<Facts> {
  return withHeading(descriptor, (value) => ({
    kind: "file",
    name: fileName(textAt(value.node, pathKey) ?? "?"),
    detail: detail(value),
    isLeaf: true,
  }));
}

const PARTITION_RANGES = tabulated(
  list(
    "The range of each partition field over the manifest's files. A query outside it skips the manifest.",
    record<Facts>(undefined, {
      field: text("The partition field."),
      lower_bound: bound("No file has a smaller value in this partition field, nulls and NaN aside."),
      upper_bound: bound("No file has a larger value in this partition field, nulls and NaN aside."),
      contains_null: flag("Whether some file has null in this partition field."),
      contains_nan: flag("Whether some file has NaN in this partition field."),
    }),
  ),
  { Field: "field", Lower: "lower_bound", Upper: "upper_bound", "Has null": "contains_null" },
);

const MANIFEST = record<Facts>(undefined, {
  manifest_path: avroPath(
    "manifest",
    "The Avro file that lists some of the snapshot's data files or delete files.",
  ),
  manifest_length: size("The size of the manifest."),
  partition_spec_id: refersTo(SPEC, "The partition spec of every file in the manifest."),
  content: text("What the manifest lists.", {
    data: "Data files.",
    deletes: "Delete files and deletion vectors.",
  }),
  sequence_number: number(
    "The sequence number of the commit that added the manifest. Its new entries inherit it.",
  ),
  min_sequence_number: number("The lowest data sequence number among the manifest's live files."),
  added_snapshot_id: refersTo(SNAPSHOT, "The snapshot that added the manifest."),
  added_files_count: number("Files that were new when the manifest was written."),
  existing_files_count: number("Files that the manifest took over from earlier ones."),
  deleted_files_count: number("Files that the manifest records as removed."),
  added_rows_count: number("Rows in the new files."),
  existing_rows_count: number("Rows in the files that were taken over."),
  deleted_rows_count: number("Rows in the removed files."),
  partitions: PARTITION_RANGES,
  first_row_id: number("The row id from which the manifest's new data files are numbered."),
});

const COLUMNS = tabulated(
  list(
    "The statistics of each column, decoded. A query whose filter falls outside the bounds skips the file.",
    record<Facts>(undefined, {
      name: text("The column's name today."),
      field_id: {
        ...refersTo(FIELD, "The column's id, which is all that the manifest stores of it."),
        hint({ parent, facts }) {
          const field = facts.fields.get(textAt(parent?.node, "field_id") ?? "");
          return field && columnType(field);
        },
      },
      lower_bound: bound("No value in the file is smaller, nulls and NaN aside. Long text may be cut short."),
      upper_bound: bound(
        "No value in the file is larger, nulls and NaN aside. Long text may be cut and rounded up.",
      ),
      value_count: number("Values in the column, nulls and NaN included."),
      null_value_count: number("Nulls in the column."),
      nan_value_count: number("NaN values in the column."),
      column_size: size("What the column takes up in the file."),
    }),
  ),
  {
    Column: "name",
    Lower: "lower_bound",
    Upper: "upper_bound",
    Nulls: "null_value_count",
    Values: "value_count",
  },
);

function dataPath(meaning: string): Descriptor<Facts> {
  return filePath(meaning, EXPIRED, (path, { facts, parent }) => {
    const location = facts.resolve(path);
    // Files that were taken over from Hive have no extension.
    const isOrc = path.endsWith(".orc") || textAt(parent?.node, "file_format") === "orc";
    return location === undefined ? location : { location, isData: !isOrc };
  });
}

const ENTRY = record<Facts>(undefined, {
  status: text("What the commit that wrote the manifest did with the file.", {
    added: "New in that commit.",
    existing: "Taken over from an earlier manifest.",
    deleted: "Removed. Scans ignore the entry.",
  }),
  snapshot_id: refersTo(SNAPSHOT, "The snapshot that added the file, or that removed it."),
  sequence_number: number("The age of the file's rows, which decides what deletes apply to them."),
  file_sequence_number: number("The sequence number of the commit that added the file."),
  content: text("What the file holds.", {
    data: "Rows.",
    "position-deletes": "The positions of deleted rows in data files.",
    "equality-deletes": "Column values. Older rows that match them are deleted.",
  }),
  file_path: dataPath("The data file or delete file."),
  file_format: text("How the file is encoded."),
  partition: map("The partition values that all the file's rows share.", text("A partition value, decoded.")),
  record_count: number("Rows in the file, or positions in the deletion vector."),
  file_size_in_bytes: size("The size of the file."),
  key_metadata: text("What is needed to decrypt the file, in hex."),
  split_offsets: list(
    "The offsets at which the file can be split among readers, such as its row groups.",
    number(),
  ),
  equality_ids: list("The columns by which an equality delete matches rows.", refersTo(FIELD)),
  sort_order_id: refersTo(ORDER, "The order of the file's rows."),
  first_row_id: number("The row id of the file's first row."),
  referenced_data_file: dataPath("The one data file that all these deletes apply to."),
  content_offset: number("Where the deletion vector starts in its Puffin file."),
  content_size_in_bytes: size("The size of the deletion vector."),
  columns: COLUMNS,
});

const HEADER = record<Facts>("The metadata of the Avro file.", {
  schema: {
    ...SCHEMA_OBJECT,
    meaning: "The table's schema when the manifest was written.",
    heading: undefined,
  },
  "schema-id": refersTo(SCHEMA, "The id of that schema."),
  "partition-spec": { ...PARTITION_FIELDS, meaning: "The partition fields of the manifest's files." },
  "partition-spec-id": refersTo(SPEC, "The id of that partition spec."),
  "format-version": number("The version of the Iceberg format that the manifest was written in."),
  content: text("Whether the manifest lists data files or delete files."),
  "avro.schema": map("The Avro schema of the entries as they are stored."),
  "avro.codec": text("How the file's blocks are compressed."),
  "iceberg.schema": map("The same schema of entries, in Iceberg's notation."),
});

export const MANIFEST_VIEW = record<Facts>(undefined, {
  note: text("What this view leaves out."),
  manifests: list(
    "The manifests that together make up the snapshot.",
    file(MANIFEST, "manifest_path", ({ node }) =>
      joinDescription(
        textAt(node, "content"),
        ...["added", "existing", "deleted"].map((status) => {
          const count = integerAt(node, `${status}_files_count`) ?? 0n;
          return count > 0n && `${count} ${status}`;
        }),
      ),
    ),
  ),
  entries: list(
    "One entry for each file, with the values that it inherits filled in.",
    file(ENTRY, "file_path", ({ node }) =>
      joinDescription(textAt(node, "status"), countText(integerAt(node, "record_count") ?? 0, "row")),
    ),
  ),
  header: withHeading(HEADER, () => ({ kind: "group", name: "header", isLeaf: true })),
});
