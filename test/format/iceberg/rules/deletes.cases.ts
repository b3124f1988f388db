// Cases for the rules on delete files and deletion vectors.
import { dataFiles, deleteKeys, deletePositions } from "../../../support/deletes";
import {
  ORDERS,
  editBytes,
  frameVector,
  orders,
  positions,
  template,
  upgradeToV3,
  vectors,
  withPositions,
} from "../../../support/iceberg-damage";
import { accepts, error, info, set, warning } from "./support/case";

const ROWS = { depth: "rows" };
const keys = template(ORDERS, (table) => deleteKeys(table, 1, "3", { partition: ["us"] }));

/** A position delete file, with no bounds, whose one row spells its data file's path as `respell` does. */
const misspelt = (respell) =>
  template(ORDERS, async (table) => {
    const file = (await dataFiles(table)).at(-1);
    await deletePositions(table, [[{ ...file, path: respell(file.path) }, 0]]);
  });

const referTo = (path) => (t) =>
  t.editEntry(set({ referenced_data_file: path(t).replace(t.location, t.recorded) }));
const moveTo = (region) => (t) => (
  t.editEntry(set({ partition: { region } })),
  t.editListed(set({ partitions: null }))
);
const flipByte = (offset) => (t) => editBytes(t.file(), (bytes) => ((bytes[offset] ^= 1), bytes));
const numbered = (sequenceNumber) => (t) => {
  t.editEntry((_, entry) => (entry.sequence_number = sequenceNumber));
  t.editListed(set({ min_sequence_number: sequenceNumber }));
};
const asVersion = (version) => (t) =>
  t.editMetadata((document) =>
    Object.assign(document, { "format-version": version, "next-row-id": undefined }),
  );

export const DELETE_CASES = {
  "delete-file-invalid": [
    error("a delete among data", orders, (t) => t.editEntry(set({ content: 1 })), /other kind/),
    error("data among deletes", positions, (t) => t.editEntry(set({ content: 0 })), /other kind/),
    error(
      "deletes in v1",
      positions,
      (t) => {
        asVersion(1)(t);
        t.editMetadata((document) => {
          for (const snapshot of document.snapshots) delete snapshot["sequence-number"];
          delete document["last-sequence-number"];
        });
        t.editList(({ records }) => records.forEach(set({ sequence_number: 0n, min_sequence_number: 0n })));
      },
      /v1 table/,
    ),
    error("a vector in v2", vectors, asVersion(2), /v2 table/),
    error("no equality ids", keys, (t) => t.editEntry(set({ equality_ids: null })), /no equality_ids/),
    error(
      "an equality id that no schema has",
      keys,
      (t) => t.editEntry(set({ equality_ids: [99] })),
      /field 99/,
    ),
    ...["referenced_data_file", "content_offset", "content_size_in_bytes"].map((name) =>
      error(
        `a vector without ${name}`,
        vectors,
        (t) => t.editEntry(set({ [name]: null })),
        new RegExp(`lacks ${name}`),
      ),
    ),
    warning(
      "position deletes added in v3",
      positions,
      (t) => {
        upgradeToV3(t);
        t.editMetadata(({ snapshots }) =>
          Object.assign(snapshots[2], { "first-row-id": 0, "added-rows": 0 }),
        );
      },
      /v3 snapshot/,
    ),
    warning("unsorted positions", withPositions([2, 0]), () => {}, /not sorted/, ROWS),
    accepts("position deletes from before an upgrade", positions, upgradeToV3),
    accepts("equality deletes", keys),
  ],

  "delete-scope-mismatch": [
    error(
      "a vector in another partition",
      vectors,
      moveTo("eu"),
      /region=eu of spec 0, but .* region=us of spec 0/,
    ),
    error(
      "a delete file that refers to its target",
      positions,
      (t) => (referTo(() => t.file(1))(t), moveTo("eu")(t)),
      /region=eu/,
    ),
    error("a delete file whose rows name its target", positions, moveTo("eu"), /region=eu/, ROWS),
    error(
      "another spec",
      vectors,
      (t) => {
        t.editMetadata((document) => document["partition-specs"].push({ "spec-id": 1, fields: [] }));
        t.editManifest(({ header }) => (header["partition-spec-id"] = "1"));
        t.editListed(set({ partition_spec_id: 1 }));
      },
      /is in spec 1/,
    ),
    accepts(
      "the same partition",
      positions,
      referTo((t) => t.file(1)),
    ),
  ],

  "delete-path-mismatch": [
    ...[
      ["no scheme", (path) => path.replace("file://", "")],
      ["one slash after the scheme", (path) => path.replace("file://", "file:")],
      ["a host", (path) => path.replace("file://", "file://localhost")],
      ["another root", (path) => path.replace("/t/data/", "/old/data/")],
      ["escapes", (path) => path.replace("region=", "region%3D")],
      ["a doubled slash", (path) => path.replace("=us/", "=us//")],
    ].map(([title, respell]) =>
      warning(
        title,
        misspelt(respell),
        () => {},
        /names \S+, but the table spells that data file file:/,
        ROWS,
      ),
    ),
    warning(
      "a vector whose entry has another spelling",
      vectors,
      referTo((t) => t.file(1).replace("/region=", "//region=")),
      /Its deletes do not apply/,
    ),
    accepts("the same spelling", positions),
  ],

  "deletion-vector-duplicate": [
    error(
      "two for one file",
      () => vectors(["us", [0]], ["us", [1]]),
      () => {},
      /region=us.* two deletion vectors/,
    ),
    accepts("one for each of two files", () => vectors(["us", [0]], ["eu", [1]])),
  ],

  "deletion-vector-corrupt": [
    error(
      "a range past the end",
      vectors,
      (t) => t.editEntry(set({ content_offset: 9000n })),
      /not inside the file/,
    ),
    error(
      "a negative offset",
      vectors,
      (t) => t.editEntry(set({ content_offset: -1n })),
      /not inside the file/,
    ),
    error(
      "a file cut short",
      vectors,
      (t) => editBytes(t.file(), (bytes) => bytes.subarray(0, 20)),
      /not inside the file/,
    ),
    error("a wrong length", vectors, flipByte(7), /length/),
    error("a wrong checksum", vectors, flipByte(40), /checksum/),
    error(
      "a wrong magic number",
      vectors,
      (t) =>
        editBytes(
          t.file(),
          (bytes) => (frameVector(bytes.fill(0, 8, 12).subarray(8, 44)).copy(bytes, 4), bytes),
        ),
      /magic/,
    ),
    error(
      "a wrong cardinality",
      vectors,
      (t) => (t.editEntry(set({ record_count: 1n })), t.editListed(set({ added_rows_count: 1n }))),
      /2 positions/,
    ),
    warning("no Puffin header", vectors, flipByte(0), /no Puffin header/),
    warning(
      "no Puffin footer",
      vectors,
      (t) => t.editFile((bytes) => bytes.subarray(0, 48)),
      /no Puffin header and footer/,
    ),
    warning(
      "a position past the last row",
      () => vectors(["us", [3]]),
      () => {},
      /position 3 .* 3 rows/,
    ),
    accepts("the last row", () => vectors(["us", [2]])),
  ],

  "dangling-delete": [
    info(
      "a vector for a file that is gone",
      vectors,
      referTo((t) => `${t.recorded}/data/gone.parquet`),
      /applies to no data file/,
    ),
    info("position deletes older than their file", positions, numbered(1n), /applies to no data file/),
    info("equality deletes as old as their file", keys, numbered(2n), /applies to no data file/),
    info("equality deletes in an empty partition", keys, moveTo("asia"), /applies to no data file/),
    accepts("position deletes as old as their file", positions, numbered(2n)),
  ],
};
