// Faults that Repair Table must mend, for the unit tests and for other engines to check.
import { readFileSync, readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { dataFiles, deletePositions } from "./deletes";
import { commitOf, logPath, writeCommit } from "./delta";
import { work } from "./tables";

export const localPath = (recorded) => recorded.replace(/^file:(\/\/)?(\/(?=[A-Z]:))?/, "");

/** The rules of the errors and warnings that lint finds, rows included. */
export async function faultsOf(table, severities = ["error", "warning"]) {
  const { findings } = await table.service.lint(table.location, "rows", work);
  return [
    ...new Set(findings.filter(({ severity }) => severities.includes(severity)).map(({ rule }) => rule)),
  ];
}

export const WISH = "CALL system.repair_table('t', accept_loss => true)";

/** The statement that repairs one of these faults. */
export const repairOf = ({ needsAcceptLoss }) => (needsAcceptLoss ? WISH : "FSCK REPAIR TABLE t");

const ROWS =
  "INSERT INTO t VALUES (1, 'a'), (2, 'a'); INSERT INTO t VALUES (3, 'b'); INSERT INTO t VALUES (4, 'c')";
const ALL = [1, 2, 3, 4];

export const icebergScript = (version) =>
  `CREATE TABLE t (id INT, part STRING) PARTITIONED BY (part) TBLPROPERTIES ('format-version' = '${version}'); ${ROWS}`;

const editing = (edit) => (table) => table.editMetadata(edit);
const rewriting = (edit) => async (table) => {
  const file = await table.metadataFile();
  writeFileSync(file, edit(readFileSync(file, "utf8")));
};
const hinting = (text) => (table) =>
  writeFileSync(path.join(table.location, "metadata/version-hint.text"), text);
const newestList = async (table) => localPath((await table.metadata()).snapshots.at(-1)["manifest-list"]);

/** `stays` are the rules that still warn, and truly, of snapshots that are no longer current. */
export const ICEBERG_FAULTS = [
  {
    name: "a low column counter",
    rule: "id-counter-low",
    cause: editing((json) => (json["last-column-id"] = 1)),
  },
  {
    name: "a low partition counter",
    rule: "id-counter-low",
    cause: editing((json) => (json["last-partition-id"] = 999)),
  },
  {
    name: "a low sequence counter",
    versions: [2, 3],
    rule: "snapshot-sequence-invalid",
    cause: editing((json) => (json["last-sequence-number"] = 1)),
  },
  {
    name: "ids that JavaScript has rounded",
    rule: "snapshot-id-rounded",
    cause: rewriting((text) => JSON.stringify(JSON.parse(text))),
  },
  {
    name: "a rounded current id",
    rule: "snapshot-id-rounded",
    cause: editing((json) => {
      const exact = json["current-snapshot-id"];
      const roundings = [BigInt(String(Number(exact))), BigInt(Number(exact))];
      json["current-snapshot-id"] = roundings.find((id) => id !== exact);
    }),
  },
  {
    name: "a dangling tag",
    rule: "ref-invalid",
    cause: editing((json) => (json.refs.gone = { "snapshot-id": 5, type: "tag" })),
  },
  {
    name: "a dangling main",
    rule: "ref-invalid",
    cause: editing((json) => (json.refs.main["snapshot-id"] = 5)),
  },
  {
    name: "an unlisted current snapshot",
    rule: "current-id-unresolved",
    cause: editing((json) => (json["current-snapshot-id"] = 5)),
  },
  {
    name: "a current id that main and the log contradict",
    rule: "ref-invalid",
    cause: editing((json) => (json["current-snapshot-id"] = json.snapshots[0]["snapshot-id"])),
  },
  {
    name: "a current snapshot that was cut from the list",
    rule: "current-id-unresolved",
    cause: editing((json) => json.snapshots.pop()),
    needsAcceptLoss: true,
    ids: [1, 2, 3],
  },
  {
    name: "an unlisted current schema and spec",
    rule: "current-id-unresolved",
    cause: editing((json) => Object.assign(json, { "current-schema-id": 7, "default-spec-id": 7 })),
  },
  {
    name: "a misspelt property",
    rule: "property-invalid",
    cause: editing((json) => (json.properties["write.target-file-size-byte"] = "1000000")),
  },
  { name: "a misspelt type", cause: rewriting((text) => text.replace('"string"', '"strng"')) },
  {
    name: "a quoted id and a trailing comma",
    rule: "json-invalid",
    cause: rewriting((text) =>
      text.replace(/("current-snapshot-id": )(\d+)/, '$1"$2"').replace(/\s*}\s*$/, ",}"),
    ),
  },
  {
    name: "a time written as a float",
    rule: "field-type-invalid",
    cause: rewriting((text) => text.replace(/"last-updated-ms": \d+/, "$&.0")),
  },
  { name: "a stray brace at the end", rule: "json-invalid", cause: rewriting((text) => `${text}\n}\n`) },
  {
    name: "absent counters",
    rule: "required-field-missing",
    cause: editing((json) => {
      for (const key of ["last-column-id", "last-partition-id", "last-sequence-number"])
        json[key] = undefined;
    }),
  },
  { name: "a byte-order mark", rule: "json-invalid", cause: rewriting((text) => `\uFEFF${text}`) },
  {
    name: "UTF-16",
    rule: "json-invalid",
    cause: rewriting((text) => Buffer.from(`\uFEFF${text}`, "utf16le")),
  },
  { name: "a stale version hint", rule: "metadata-pointer-suspect", cause: hinting("2") },
  { name: "a garbled version hint", rule: "metadata-pointer-suspect", cause: hinting("\0\0") },
  {
    name: "a metadata file that is cut short",
    rule: "json-invalid",
    cause: rewriting((text) => text.slice(0, text.length / 2)),
    ids: [1, 2, 3],
  },
  { name: "an empty metadata file", rule: "json-invalid", cause: rewriting(() => ""), ids: [1, 2, 3] },
  {
    name: "a missing data file",
    rule: "file-missing",
    cause: async (table) => rmSync(localPath((await dataFiles(table))[0].path)),
    ids: [3, 4],
    stays: ["file-missing"],
  },
  {
    name: "a missing manifest list",
    rule: "file-missing",
    cause: async (table) => rmSync(await newestList(table)),
    needsAcceptLoss: true,
    ids: [1, 2, 3],
    stays: ["file-missing"],
  },
  {
    name: "a truncated manifest",
    async cause(table) {
      const [manifest] = await table.column("SELECT path FROM t.manifests");
      truncateSync(localPath(manifest), readFileSync(localPath(manifest)).length - 30);
    },
    needsAcceptLoss: true,
    ids: [1, 2, 3],
    stays: ["file-size-mismatch", "manifest-unreadable"],
  },
  {
    name: "a missing delete file, after an earlier delete",
    versions: [2],
    rule: "file-missing",
    async cause(table) {
      const [first, second] = await dataFiles(table);
      await deletePositions(table, [[first, 0]]);
      const before = table.files();
      await deletePositions(table, [[second, 0]]);
      const lost = table.files().find((file) => file.endsWith("-deletes.parquet") && !before.includes(file));
      await table.run("INSERT INTO t VALUES (5, 'd')");
      rmSync(path.join(table.location, lost));
    },
    // Dropping the delete file would have given 2, 3, 4 and 5, which the table never held.
    ids: [2, 3, 4],
    needsAcceptLoss: true,
    stays: ["file-missing"],
  },
].map((fault) => ({ versions: [1, 2, 3], ids: ALL, stays: [], ...fault }));

export const DELTA_SCRIPT = `CREATE TABLE t (id INT, part STRING) USING delta PARTITIONED BY (part)
  TBLPROPERTIES ('delta.checkpointInterval' = '2', 'delta.columnMapping.mode' = 'name'); ${ROWS}`;

const addedBy = (table, version) => commitOf(table, version).add[0];
const lastCheckpoint = (table) => path.join(table.location, "_delta_log/_last_checkpoint");

export const DELTA_FAULTS = [
  {
    name: "a missing data file",
    rule: "delta-file-missing",
    cause: (table) => rmSync(path.join(table.location, addedBy(table, 1).path)),
    ids: [3, 4],
  },
  {
    name: "a missing deletion vector",
    needsAcceptLoss: true,
    rule: "delta-file-missing",
    cause(table) {
      const add = addedBy(table, 1);
      const features = ["columnMapping", "deletionVectors"];
      const protocol = {
        minReaderVersion: 3,
        minWriterVersion: 7,
        readerFeatures: features,
        writerFeatures: features,
      };
      const deletionVector = {
        storageType: "u",
        pathOrInlineDv: "0".repeat(20),
        offset: 1,
        sizeInBytes: 34,
        cardinality: 1,
      };
      writeCommit(table, 4, { protocol });
      writeCommit(
        table,
        5,
        { remove: { path: add.path, dataChange: true } },
        { add: { ...add, deletionVector } },
      );
    },
  },
  {
    name: "an empty last commit",
    rule: "delta-action-invalid",
    cause: (table) => truncateSync(logPath(table, 3), 0),
    ids: [1, 2, 3],
  },
  {
    name: "a commit that is cut short",
    rule: "delta-action-invalid",
    cause: (table) => truncateSync(logPath(table, 3), readFileSync(logPath(table, 3)).length - 20),
    ids: [1, 2, 3],
  },
  {
    name: "a missing commit",
    needsAcceptLoss: true,
    rule: "delta-log-incomplete",
    cause(table) {
      writeCommit(table, 4, { commitInfo: { operation: "WRITE" } });
      rmSync(logPath(table, 3));
    },
    ids: [1, 2, 3],
  },
  {
    name: "a checkpoint that is cut short",
    rule: "delta-checkpoint-invalid",
    cause: (table) => truncateSync(logPath(table, 2).replace(/json$/, "checkpoint.parquet"), 100),
    stays: ["delta-checkpoint-invalid"],
  },
  {
    name: "a garbled _last_checkpoint",
    rule: "delta-hint-mismatch",
    cause: (table) => writeFileSync(lastCheckpoint(table), '{"version":'),
  },
  {
    name: "a _last_checkpoint whose checkpoint is gone",
    rule: "delta-hint-mismatch",
    cause(table) {
      const log = path.dirname(lastCheckpoint(table));
      for (const name of readdirSync(log)) if (name.endsWith(".parquet")) rmSync(path.join(log, name));
    },
  },
  {
    name: "a low maxColumnId",
    rule: "delta-column-mapping-invalid",
    cause(table) {
      const metaData = commitOf(table, 0).metaData[0];
      metaData.configuration["delta.columnMapping.maxColumnId"] = "1";
      writeCommit(table, 4, { metaData });
    },
  },
].map((fault) => ({ ids: ALL, stays: [], ...fault }));
