// For each rule: what is done to a healthy table, and every finding that must follow. None means a near miss.
import { copyFileSync, mkdirSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { printJson } from "../../../../format/base/json";
import { readActions } from "../../../../format/delta/log/replay";
import { localStorage } from "../../../../format/storage/local/local";
import { commitOf, editedSchema, writerFeatures } from "../../../support/delta";
import {
  commitVector,
  editFile,
  features,
  inlineVector,
  removal,
  replaceIn,
  storedVector,
  vectorBody,
  vectorPath,
  withStats,
} from "./support/tables";

const on =
  (kind) =>
  (name, change, ...findings) => ({ kind, name, change, findings });
const [plain, checkpointed, v2, mapped, typed] = ["plain", "checkpointed", "v2", "mapped", "typed"].map(on);

const INFO = { commitInfo: {} };
const FIRST_ROW = vectorBody([0]);
const MAX_ID = "delta.columnMapping.maxColumnId";
const parquet = (t, version) => t.logPath(version, "checkpoint.parquet");
const configured = (t, configuration) => t.metaData({ configuration });
const withColumn = (t, type, metadata = {}) =>
  editedSchema(t, (fields) => fields.push({ name: "x", type, nullable: true, metadata }));
const domain = (name, content) => ({
  domainMetadata: { domain: name, configuration: JSON.stringify(content), removed: false },
});
const partitioned = (t, partitionValues) => ({ add: { ...t.added(1), partitionValues } });
const hint = (t, text) => writeFileSync(t.inLog("_last_checkpoint"), text);
const flipped = (at) => (bytes) =>
  bytes.map((byte, index) => (index === (at + bytes.length) % bytes.length ? ~byte : byte));

/** Replaces the checkpoint of version 4 with a JSON one that holds its actions as edited. */
async function jsonCheckpoint(t, edit) {
  const actions = edit(await readActions(localStorage, parquet(t, 4)));
  rmSync(parquet(t, 4));
  writeFileSync(t.logPath(4, "checkpoint.a-b.json"), actions.map((action) => printJson(action)).join("\n"));
}

async function sidecarCheckpoint(t) {
  mkdirSync(t.inLog("_sidecars"));
  copyFileSync(parquet(t, 4), t.inLog("_sidecars/a.parquet"));
  await jsonCheckpoint(t, (actions) => [...actions.slice(0, 2), { sidecar: { path: "a.parquet" } }]);
}

function appendOnly(t, ...actions) {
  t.commit(3, configured(t, { "delta.appendOnly": "true" }));
  t.commit(4, ...actions);
}

function timestamped(t, ...actions) {
  const enabling = configured(t, { "delta.enableInCommitTimestamps": "true" });
  t.commit(3, { commitInfo: { inCommitTimestamp: 10 } }, writerFeatures("inCommitTimestamp"), enabling);
  t.commit(4, ...actions);
}

/** Lines 3 and 4 of version 3 give the files, of three rows and one, these first row ids. */
function tracked(t, firstIds, rowIdHighWaterMark, isEnabled = "true") {
  t.commit(
    3,
    writerFeatures("rowTracking", "domainMetadata"),
    configured(t, { "delta.enableRowTracking": isEnabled }),
    domain("delta.rowTracking", { rowIdHighWaterMark }),
    ...firstIds.map((baseRowId, index) => ({
      add: { ...t.added(index + 1), baseRowId, defaultRowCommitVersion: 3 },
    })),
  );
}

const remapped = (t, edit) => t.commit(2, editedSchema(t, edit));
const mappingWith = (t, changed) =>
  t.commit(2, configured(t, { ...commitOf(t, 0).metaData[0].configuration, ...changed }));
const physical = (t, index) =>
  JSON.parse(commitOf(t, 0).metaData[0].schemaString).fields[index].metadata[
    "delta.columnMapping.physicalName"
  ];

export const CASES = {
  "delta-log-incomplete": [
    plain("a gap", (t) => t.drop(1), "error 2.json 0"),
    plain("no version 0", (t) => t.drop(0), "error 1.json 0"),
    plain("no protocol", (t) => replaceIn(t.logPath(0), /.*"protocol".*\n/, ""), "error 0.json 0"),
    plain("no metadata", (t) => replaceIn(t.logPath(0), /.*"metaData".*\n/, ""), "error 0.json 0"),
    checkpointed("a gap after the checkpoint", (t) => t.commit(7, INFO), "error 7.json 0"),
    checkpointed("a gap before the checkpoint", (t) => t.drop(2, 3), "info 4.json 0"),
    checkpointed("a log that starts at a checkpoint", (t) => t.drop(0, 1, 2, 3, 4)),
    plain("a compacted log in place of a commit", (t) => {
      const actions = [1, 2].map((version) => JSON.stringify({ add: t.added(version) }));
      writeFileSync(t.logPath(1, `${"2".padStart(20, "0")}.compacted.json`), actions.join("\n"));
      t.drop(1);
    }),
  ],

  "delta-checkpoint-invalid": [
    checkpointed("the newest cut short", (t) => truncateSync(parquet(t, 4), 100), "error 5.json 0"),
    checkpointed(
      "the only one cut short, with its commits cleaned up",
      (t) => [t.drop(0, 1, 2, 3), rmSync(parquet(t, 2)), truncateSync(parquet(t, 4), 100)],
      "error 5.json 0",
    ),
    checkpointed("one that lacks files", (t) => copyFileSync(parquet(t, 2), parquet(t, 4)), "error 5.json 0"),
    checkpointed(
      "an older one with extra files",
      (t) => copyFileSync(parquet(t, 4), parquet(t, 2)),
      "warning 5.json 0",
    ),
    checkpointed(
      "another protocol, once for all the checkpoints",
      (t) => replaceIn(t.logPath(0), '"minWriterVersion":2', '"minWriterVersion":3'),
      "error 5.json 0",
    ),
    checkpointed("another schema", (t) => replaceIn(t.logPath(0), "integer", "long"), "error 5.json 0"),
    v2("no protocol", (t) => jsonCheckpoint(t, (actions) => actions.slice(1)), "error 5.json 0"),
    v2(
      "a lost sidecar",
      (t) => sidecarCheckpoint(t).then(() => rmSync(t.inLog("_sidecars/a.parquet"))),
      "error 5.json 0",
    ),
    checkpointed("an older one cut short", (t) => truncateSync(parquet(t, 2), 100), "warning 5.json 0"),
    checkpointed(
      "a set that lacks a part",
      (t) => renameSync(parquet(t, 4), t.logPath(4, "checkpoint.0000000001.0000000002.parquet")),
      "warning 5.json 0",
    ),
    v2("a sidecar", sidecarCheckpoint),
    checkpointed("two for one version", (t) =>
      copyFileSync(parquet(t, 4), t.logPath(4, "checkpoint.0000000001.0000000001.parquet")),
    ),
  ],

  "delta-hint-mismatch": [
    checkpointed("an empty hint", (t) => hint(t, ""), "warning _last_checkpoint «»"),
    checkpointed(
      "a hint with no number",
      (t) => hint(t, '{"version": "4"}'),
      'warning _last_checkpoint «"4"»',
    ),
    checkpointed(
      "a hint of no checkpoint",
      (t) => hint(t, '{"version": 3}'),
      "warning _last_checkpoint 0.version",
    ),
    checkpointed(
      "a hint of parts",
      (t) => hint(t, '{"version": 4, "parts": 2}'),
      "warning _last_checkpoint 0.parts",
    ),
    plain("a checksum cut short", (t) => writeFileSync(t.logPath(2, "crc"), '{"a": 1'), "warning 2.crc «1»"),
    plain("a lost line, once", (t) => replaceIn(t.logPath(1), /.*"add".*\n/, ""), "warning 1.crc 0.numFiles"),
    plain(
      "other bytes",
      (t) => replaceIn(t.logPath(2, "crc"), '"tableSizeBytes":', "$&1"),
      "warning 2.crc 0.tableSizeBytes",
    ),
    plain(
      "another protocol",
      (t) => replaceIn(t.logPath(2, "crc"), '"minWriterVersion":2', '"minWriterVersion":3'),
      "warning 2.crc 0.protocol",
    ),
    plain(
      "another schema",
      (t) => replaceIn(t.logPath(2, "crc"), "integer", "long"),
      "warning 2.crc 0.metadata",
    ),
    checkpointed("a hint that trails", (t) => hint(t, '{"version": 2, "size": 4}')),
    checkpointed("no hint and no checksum", (t) => [
      rmSync(t.inLog("_last_checkpoint")),
      rmSync(t.logPath(5, "crc")),
    ]),
  ],

  "delta-feature-undeclared": [
    plain(
      "a deletion vector",
      (t) =>
        t.commit(3, removal(t.added(1)), {
          add: { ...t.added(1), deletionVector: inlineVector(FIRST_ROW, 1) },
        }),
      "error 3.json 1.add.deletionVector",
    ),
    plain(
      "timestamp_ntz",
      (t) => t.commit(3, withColumn(t, "timestamp_ntz")),
      "error 3.json 0.metaData.schemaString",
    ),
    plain(
      "a variant in a list",
      (t) => t.commit(3, withColumn(t, { type: "array", elementType: "variant", containsNull: true })),
      "error 3.json 0.metaData.schemaString",
    ),
    plain(
      "a property",
      (t) => t.commit(3, configured(t, { "delta.constraints.a": "id > 0" })),
      "warning 3.json 0.metaData.configuration.delta.constraints.a",
    ),
    plain(
      "column metadata",
      (t) => t.commit(3, withColumn(t, "long", { "delta.identity.start": 1, "delta.identity.step": 1 })),
      "warning 3.json 0.metaData.schemaString",
    ),
    plain("a domain", (t) => t.commit(3, domain("a", {})), "warning 3.json 0.domainMetadata"),
    plain("a change file", (t) => t.commit(3, { cdc: { path: "a" } }), "warning 3.json 0.cdc"),
    plain(
      "clustering alone",
      (t) => t.commit(3, writerFeatures("clustering")),
      "warning 3.json 0.protocol.writerFeatures",
    ),
    checkpointed("a V2 checkpoint", sidecarCheckpoint, "warning 0.json 1.protocol"),
    plain("a preview name", (t) => t.commit(3, features(["variantType-preview"]), withColumn(t, "variant"))),
    plain("a property that is off, and one that the version implies", (t) =>
      t.commit(3, configured(t, { "delta.enableChangeDataFeed": "false", "delta.appendOnly": "true" })),
    ),
    plain("a feature that was dropped", (t) => {
      t.commit(3, writerFeatures("changeDataFeed"), { cdc: { path: "a" } });
      t.commit(4, { protocol: { minReaderVersion: 1, minWriterVersion: 2 } });
    }),
  ],

  "delta-partition-invalid": [
    plain(
      "a repeated column",
      (t) => t.commit(3, t.metaData({ partitionColumns: ["p", "P"] })),
      "error 3.json 0.metaData.partitionColumns.1",
    ),
    mapped(
      "a nested column",
      (t) => t.commit(2, t.metaData({ partitionColumns: ["n.a"] })),
      "error 2.json 0.metaData.partitionColumns.0",
    ),
    plain(
      "a value of another type",
      (t) => t.commit(3, partitioned(t, { p: "x" })),
      "error 3.json 0.add.partitionValues.p",
    ),
    plain(
      "other keys",
      (t) => t.commit(3, partitioned(t, { q: "1" })),
      "warning 3.json 0.add.partitionValues",
    ),
    mapped(
      "a logical name",
      (t) => t.commit(2, partitioned(t, { p: "1" })),
      "warning 2.json 0.add.partitionValues",
    ),
    plain(
      "clustering too",
      (t) =>
        t.commit(
          3,
          writerFeatures("clustering", "domainMetadata"),
          domain("delta.clustering", { clusteringColumns: [["id"]] }),
        ),
      "warning 0.json 2.metaData.partitionColumns",
    ),
    plain("a null value", (t) => t.commit(3, partitioned(t, { p: null }))),
    plain("an empty value", (t) => t.commit(3, partitioned(t, { p: "" }))),
    plain("a column in another case", (t) => t.commit(3, t.metaData({ partitionColumns: ["P"] }))),
  ],

  "delta-column-mapping-invalid": [
    ...[
      ["no id", ([id]) => delete id.metadata["delta.columnMapping.id"]],
      ["no physical name", ([, n]) => delete n.type.fields[0].metadata["delta.columnMapping.physicalName"]],
      [
        "a repeated id",
        ([id, n]) =>
          (n.type.fields[0].metadata["delta.columnMapping.id"] = id.metadata["delta.columnMapping.id"]),
      ],
      [
        "siblings with one physical name",
        ([, n]) =>
          n.type.fields.forEach(({ metadata }) => (metadata["delta.columnMapping.physicalName"] = "x")),
      ],
    ].map(([name, edit]) => mapped(name, (t) => remapped(t, edit), "error 2.json 0.metaData.schemaString")),
    mapped(
      "an unknown mode",
      (t) => mappingWith(t, { "delta.columnMapping.mode": "both" }),
      "error 2.json 0.metaData.configuration.delta.columnMapping.mode",
    ),
    mapped(
      "a low counter",
      (t) => mappingWith(t, { [MAX_ID]: "4" }),
      `warning 2.json 0.metaData.configuration.${MAX_ID}`,
    ),
    mapped(
      "no counter",
      (t) => mappingWith(t, { [MAX_ID]: undefined }),
      "warning 2.json 0.metaData.configuration",
    ),
    mapped("a counter at the highest id", (t) => mappingWith(t, { [MAX_ID]: "5" })),
    mapped("one physical name at two depths", (t) =>
      remapped(
        t,
        ([, n]) => (n.type.fields[0].metadata["delta.columnMapping.physicalName"] = physical(t, 0)),
      ),
    ),
  ],

  "delta-duplicate-live-file": [
    plain(
      "a new vector with no remove",
      (t) =>
        t.commit(3, features(["deletionVectors"]), {
          add: { ...t.added(1), deletionVector: inlineVector(FIRST_ROW, 1) },
        }),
      "error 3.json 1.add.path",
    ),
    plain(
      "a remove that missed, once",
      (t) => {
        commitVector(t, inlineVector(FIRST_ROW, 1));
        t.commit(4, removal(t.added(1)), {
          add: { ...t.added(1), deletionVector: inlineVector(vectorBody([0, 1]), 2) },
        });
      },
      "error 4.json 1.add.path",
    ),
    plain(
      "an absolute path too",
      (t) => t.commit(3, { add: { ...t.added(1), path: t.dataPath(1) } }),
      "error 3.json 0.add.path",
    ),
    plain("a live file added again", (t) => t.commit(3, { add: t.added(1) })),
    plain("a file moved to its absolute path", (t) =>
      t.commit(3, { add: { ...t.added(1), path: `file://${t.dataPath(1)}` } }, removal(t.added(1))),
    ),
  ],

  "delta-remove-unmatched": [
    plain(
      "no vector",
      (t) => [commitVector(t, inlineVector(FIRST_ROW, 1)), t.commit(4, removal(t.added(1)))],
      "warning 4.json 0.remove.path",
    ),
    plain(
      "an absolute path",
      (t) => t.commit(3, removal({ path: `file:${t.dataPath(1)}` })),
      "warning 3.json 0.remove.path",
    ),
    plain(
      "a path escaped twice",
      (t) => t.commit(3, removal({ path: t.added(1).path.replace("=", "%253D") })),
      "warning 3.json 0.remove.path",
    ),
    plain("a path escaped once", (t) => t.commit(3, removal({ path: t.added(1).path.replace("=", "%3D") }))),
    plain("an unknown file, and one already removed", (t) => {
      t.commit(3, removal({ path: "a.parquet" }), removal(t.added(1)));
      t.commit(4, removal(t.added(1)));
    }),
  ],

  "delta-stats-invalid": [
    ...[
      ["text that is not JSON", (add) => ({ add: { ...add, stats: '{"numRecords":' } })],
      ["a minimum above the maximum", (add) => withStats(add, { minValues: { id: 4 } })],
      ["a string minimum just above the maximum", (add) => withStats(add, { minValues: { s: "d" } })],
      ["more nulls than rows", (add) => withStats(add, { nullCount: { s: 4 } })],
    ].map(([name, edit]) => plain(name, (t) => t.commit(3, edit(t.added(1))), "warning 3.json 0.add.stats")),
    plain(
      "a vector and no count",
      (t) => commitVector(t, inlineVector(FIRST_ROW, 1), { numRecords: undefined }),
      "warning 3.json 2.add.stats",
    ),
    plain(
      "a vector of more than all rows",
      (t) => commitVector(t, inlineVector(vectorBody([0, 1, 2, 3]), 4)),
      "warning 3.json 2.add.stats",
    ),
    plain("a vector of all rows", (t) => commitVector(t, inlineVector(vectorBody([0, 1, 2]), 3))),
    plain("no statistics", (t) => t.commit(3, { add: { ...t.added(1), stats: undefined } })),
    plain("a fault in a file that is no longer live", (t) => {
      t.commit(3, withStats(t.added(1), { minValues: { id: 4 } }));
      t.commit(4, removal(t.added(1)));
    }),
  ],

  "delta-append-only-violated": [
    plain(
      "a delete",
      (t) => appendOnly(t, INFO, removal(t.added(1)), removal(t.added(2))),
      "warning 4.json 1.remove.dataChange",
    ),
    plain(
      "a delete that a checkpoint covers",
      async (t) => [appendOnly(t, removal(t.added(1))), t.commit(5, INFO), await t.checkpoint()],
      "warning 4.json 0.remove.dataChange",
    ),
    plain("a compaction", (t) => appendOnly(t, removal(t.added(1), { dataChange: false }))),
    plain("a commit that turns it off", (t) => appendOnly(t, configured(t, {}), removal(t.added(1)))),
    plain("a commit that turns it on", (t) =>
      t.commit(3, configured(t, { "delta.appendOnly": "true" }), removal(t.added(1))),
    ),
  ],

  "delta-commit-timestamp-invalid": [
    plain("no commitInfo", (t) => timestamped(t, { add: t.added(1) }), "error 4.json 0"),
    plain("no time", (t) => timestamped(t, INFO), "error 4.json 0.commitInfo"),
    plain(
      "a commitInfo that is not first",
      (t) => timestamped(t, { add: t.added(1) }, { commitInfo: { inCommitTimestamp: 11 } }),
      "error 4.json 1.commitInfo",
    ),
    plain(
      "the same time again",
      (t) => timestamped(t, { commitInfo: { inCommitTimestamp: 10 } }),
      "warning 4.json 0.commitInfo.inCommitTimestamp",
    ),
    plain("a millisecond later", (t) => timestamped(t, { commitInfo: { inCommitTimestamp: 11 } })),
    plain("a commit that turns them off", (t) => timestamped(t, configured(t, {}))),
  ],

  "delta-row-tracking-invalid": [
    plain("a file with no ids", (t) => tracked(t, [0, undefined], 3), "error 3.json 4.add"),
    plain("an overlap", (t) => tracked(t, [0, 2], 3), "error 3.json 4.add.baseRowId"),
    plain("a low mark", (t) => tracked(t, [0, 3], 2), "error 3.json 4.add.baseRowId"),
    plain("ranges that touch each other and the mark", (t) => tracked(t, [1, 0], 3)),
    plain("tracking that is only supported", (t) => tracked(t, [0, undefined], 2, "false")),
  ],

  "delta-file-missing": [
    plain("a data file", (t) => rmSync(t.dataPath(1)), "error 1.json 1.add.path"),
    plain("a data file cut short", (t) => truncateSync(t.dataPath(2), 50), "error 2.json 1.add.size"),
    plain("a damaged footer", (t) => editFile(t.dataPath(2), flipped(-1)), "error 2.json 1.add.path"),
    plain(
      "a vector file",
      (t) => [commitVector(t, storedVector(t, FIRST_ROW, 1)), rmSync(vectorPath(t))],
      "error 3.json 2.add.deletionVector",
    ),
    checkpointed(
      "a checkpointed file, on its commit",
      (t) => rmSync(t.dataPath(1)),
      "error 1.json 1.add.path",
    ),
    checkpointed("one whose commit is gone", (t) => [rmSync(t.dataPath(1)), t.drop(0, 1)], "error 5.json 0"),
    checkpointed(
      "one with no commit left",
      (t) => [rmSync(t.dataPath(1)), t.drop(0, 1, 2, 3, 4, 5)],
      "error _last_checkpoint 0",
    ),
    plain("a vacuumed file", (t) => [t.commit(3, removal(t.added(1))), rmSync(t.dataPath(1))]),
  ],

  "delta-dv-corrupt": [
    ...[
      ["an unknown storage type", (t) => ({ ...storedVector(t, FIRST_ROW, 1), storageType: "x" })],
      [
        "a name that is not Z85",
        (t) => ({ ...storedVector(t, FIRST_ROW, 1), pathOrInlineDv: "~".repeat(20) }),
      ],
      ["content that is not Z85", () => ({ ...inlineVector(FIRST_ROW, 1), pathOrInlineDv: "abc" })],
      ["a wrong size", (t) => ({ ...storedVector(t, FIRST_ROW, 1), sizeInBytes: FIRST_ROW.length - 1 })],
      ["a wrong inline size", () => ({ ...inlineVector(FIRST_ROW, 1), sizeInBytes: 100 })],
      ["a negative offset", (t) => ({ ...storedVector(t, FIRST_ROW, 1), offset: -1 })],
      ["a wrong magic number", (t) => storedVector(t, flipped(0)(FIRST_ROW), 1)],
      ["a wrong checksum", (t) => [storedVector(t, FIRST_ROW, 1), editFile(vectorPath(t), flipped(-1))][0]],
      ["a wrong cardinality", (t) => storedVector(t, FIRST_ROW, 2)],
    ].map(([name, vector]) =>
      plain(name, (t) => commitVector(t, vector(t)), "error 3.json 2.add.deletionVector"),
    ),
    plain("a vector in a file", (t) => commitVector(t, storedVector(t, FIRST_ROW, 1))),
    plain("a vector at an absolute path", (t) =>
      commitVector(t, {
        ...storedVector(t, FIRST_ROW, 1),
        storageType: "p",
        pathOrInlineDv: `file://${vectorPath(t)}`,
      }),
    ),
  ],

  "delta-data-unreadable": [
    plain(
      "pages that do not decode",
      (t) => editFile(t.dataPath(1), (bytes) => bytes.fill(0xff, 4, 40)),
      "error 1.json 1.add.path",
    ),
    plain(
      "the same in a file with no statistics",
      (t) => {
        editFile(t.dataPath(1), (bytes) => bytes.fill(0xff, 4, 40));
        t.commit(3, { add: { ...t.added(1), stats: undefined } });
      },
      "error 3.json 0.add.path",
    ),
    plain(
      "a column of another type, once for all of its files",
      (t) => {
        const list = { type: "array", elementType: "string", containsNull: true };
        const bare = [1, 2].map((version) => ({ add: { ...t.added(version), stats: undefined } }));
        t.commit(
          3,
          editedSchema(t, ([, s]) => (s.type = list)),
        );
        t.commit(4, ...bare);
      },
      "error 4.json 0.add.path",
    ),
    plain("a column that the files lack", (t) => t.commit(3, withColumn(t, "string"))),
  ],

  "delta-stats-exclude-data": [
    ...[
      ["a high minimum", { minValues: { id: 2 } }],
      ["a low maximum", { maxValues: { s: "b" } }],
      ["a wrong count", { numRecords: 4 }],
    ].map(([name, stats]) =>
      plain(name, (t) => t.commit(3, withStats(t.added(1), stats)), "warning 3.json 0.add.stats"),
    ),
    mapped(
      "a member of a mapped struct",
      (t) => t.commit(2, { add: { ...t.added(1), stats: t.added(1).stats.replaceAll(":6", ":7") } }),
      "warning 2.json 0.add.stats",
    ),
    typed(
      "a timestamp over a millisecond above",
      (t) =>
        t.commit(2, withStats(t.added(1), { minValues: {}, maxValues: { ts: "2026-02-28T23:59:59.999Z" } })),
      "warning 2.json 0.add.stats",
    ),
    typed("NaN, a cut timestamp and a cut string", (t) =>
      t.commit(2, withStats(t.added(1), { maxValues: { d: 1.5, ts: "2026-03-01T00:00:00.000Z", s: "abc" } })),
    ),
    plain(
      "a row that its vector leaves",
      (t) => commitVector(t, inlineVector(FIRST_ROW, 1), { minValues: { id: 3 } }),
      "warning 3.json 2.add.stats",
    ),
    plain("a deleted row", (t) => commitVector(t, inlineVector(FIRST_ROW, 1), { minValues: { id: 2 } })),
  ],
};
