// The features of a Delta log, on logs written by hand as other engines write them.
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { viewUri } from "../../../../server/lsp/language/document-info";
import { logPath, writeCommit } from "../../../support/delta";
import { dataFileOf, fileUri, startLanguageServer } from "../../../support/language";
import { temporaryFolder } from "../../../support/tables";

const field = (name, id, type) => ({
  name,
  type,
  nullable: true,
  metadata: { "delta.columnMapping.id": id, "delta.columnMapping.physicalName": `col-${id}` },
});
const address = { type: "struct", fields: [field("city", 4, "string")] };
const metaData = {
  id: "1",
  format: { provider: "parquet", options: {} },
  schemaString: JSON.stringify({
    type: "struct",
    fields: [field("id", 1, "long"), field("day", 2, "date"), field("address", 3, address)],
  }),
  partitionColumns: ["day"],
  configuration: { "delta.columnMapping.mode": "name" },
  createdTime: 1772323200000,
};
const features = ["columnMapping", "deletionVectors"];
const protocol = {
  minReaderVersion: 3,
  minWriterVersion: 7,
  readerFeatures: features,
  writerFeatures: features,
};
const add = {
  path: "at=12%253A00/a%20b.parquet",
  partitionValues: { "col-2": "2026-03-01" },
  size: 2048,
  modificationTime: 1772323200000,
  dataChange: true,
  stats: `{"numRecords":3,"minValues":{"col-1":9007199254740993,"col-3":{"col-4":"Daegu"}},"maxValues":{"col-1":9007199254740995},"nullCount":{"col-1":0}}`,
};
const deletionVector = {
  storageType: "u",
  pathOrInlineDv: "ab^-aqEH.-t@S}K{vb[*k^",
  offset: 1,
  sizeInBytes: 40,
  cardinality: 2,
};

const table = { location: temporaryFolder() };
let server;
beforeAll(async () => {
  mkdirSync(path.join(table.location, "_delta_log"));
  writeCommit(
    table,
    0,
    { commitInfo: { timestamp: 1772323200000, operation: "CREATE TABLE" } },
    { protocol },
    { metaData },
  );
  writeCommit(table, 1, { add });
  writeCommit(
    table,
    2,
    { remove: { path: add.path, deletionTimestamp: 1772323300000, dataChange: true } },
    { add: { ...add, deletionVector } },
    { cdc: { path: "_change_data/c.parquet" } },
    { add: { ...add, path: "s3://lake/x.parquet" } },
  );
  writeFileSync(
    logPath(table, 0, "crc"),
    JSON.stringify({ tableSizeBytes: 0, numFiles: 0, metadata: metaData, protocol }),
  );
  server = await startLanguageServer({ hasViews: true });
});
afterEach(() => expect(server.errors).toEqual([]));
afterAll(() => server.stop());

const commit = (version, marked = undefined) => server.openFile(logPath(table, version), marked);
const view = (version, marked = undefined) =>
  server.openView(viewUri(table.location, { kind: "log", location: logPath(table, version) }), marked);
const loose = (text) => server.open("untitled:1", text, "delta-log");
const inLog = (name, text) => server.open(fileUri(path.join(table.location, "_delta_log", name)), text);

describe("hover", () => {
  test.each([
    [1, '"data‸Change"', "`dataChange`: Whether rows changed"],
    [1, "numRec‸ords", "| `id` | `9007199254740993` | `9007199254740995` | `0` |"],
    [1, '"st‸ats"', "| `address.city` | `Daegu` |  |  |"],
    [1, '"col‸-2":', "**Column** `day: date`"],
    [1, '"size":‸2048', "**2 KB**"],
    [0, '"schema‸String"', "| `address.city` | `string` | `col-4` |"],
    [0, '"minWriterVersion":‸7', "The features that `writerFeatures` lists"],
    [0, '"deletion‸Vectors"', "marked as deleted"],
    [0, '"delta.column‸Mapping.mode"', "renamed and dropped"],
    [2, '"deletion‸Vector"', "hides 2 rows"],
    [2, '"re‸move"', "**Version 1** added this file"],
    [2, '"_change‸_data', "**Missing:**"],
  ])("in commit %i on %s says %s", async (version, marked, expected) => {
    expect(await (await commit(version, marked)).hover()).toContain(expected);
  });

  test("works in a decoded view, a checksum and _last_checkpoint", async () => {
    expect(await (await view(1, '"st‸ats"')).hover()).toContain("| `id` | `9007199254740993` |");
    expect(await (await view(0, '"null‸able"')).hover()).toContain("may be null");
    expect(await (await server.openFile(logPath(table, 0, "crc"), '"num‸Files"')).hover()).toContain(
      "live data files",
    );
    expect(await (await inLog("_last_checkpoint", '{"si‸ze":2000}')).hover()).toContain(
      "The actions in that checkpoint",
    );
  });

  test("keeps physical names when a missing commit may have renamed a column", async () => {
    const opened = await inLog(
      "00000000000000000009.json",
      JSON.stringify({ add }).replace("stats", "st‸ats"),
    );
    expect(await opened.hover()).toContain("| `col-1` |");
  });
});

test("hints show sizes, times, rows and logical names, below a damaged line too", async () => {
  const hints = await (
    await inLog("00000000000000000001.json", `\uFEFF{"add":{"pa\r\n${JSON.stringify({ add })}\r\n`)
  ).hints();
  expect(hints.map((hint) => /«(.*)»/.exec(hint)[1])).toEqual([
    "day",
    "(2 KB)",
    "(2026-03-01 00:00:00 UTC)",
    "(3 rows)",
  ]);
  const { ask, whole, document } = await view(1);
  const position = document.positionAt(document.getText().indexOf(': "Daegu"'));
  expect(await ask("inlayHint", { range: whole })).toContainEqual({
    position,
    label: "address.city",
    paddingLeft: true,
  });
});

test("the outline lists actions, and those of a view fold", async () => {
  expect(await (await commit(0)).ask("documentSymbol")).toMatchObject([
    { name: "commitInfo", detail: "CREATE TABLE · 2026-03-01 00:00:00 UTC" },
    { name: "protocol", detail: "reader 3, writer 7" },
    { name: "metaData" },
  ]);
  expect(await (await commit(0)).ask("foldingRange")).toEqual([]);
  expect(await (await view(0)).ask("foldingRange")).toContainEqual({ startLine: 0, endLine: 4 });
});

test("formatting gives each action one line, and leaves faults and views alone", async () => {
  const text =
    '{\n  "txn": {\n    "appId": "a b",\n    "version": 9007199254740993\n  }\n}\n\n{ "add": { } }';
  expect(await (await loose(text)).format()).toBe(
    '{"txn":{"appId":"a b","version":9007199254740993}}\n{"add":{}}\n',
  );
  expect(await (await loose(`${text}\n{`)).format()).toBe(`${text}\n{`);
  expect(await (await view(0)).ask("formatting", { options: { tabSize: 2, insertSpaces: true } })).toBeNull();
});

test("columns lead to the schema, and a remove to its add", async () => {
  const checksum = logPath(table, 0, "crc");
  expect(await (await commit(0, '["d‸ay"]')).definition()).toMatchObject({
    file: logPath(table, 0),
    text: '\\"day\\"',
  });
  expect(await (await commit(1, "col‸-4")).definition()).toMatchObject({
    file: checksum,
    text: '\\"city\\"',
  });
  expect(await (await view(1, '"col‸-2"')).definition()).toMatchObject({ text: '\\"day\\"' });
  expect(await (await commit(2, '"rem‸ove"')).definition()).toMatchObject({
    file: logPath(table, 1),
    text: `"${add.path}"`,
  });

  const mentioned = async ({ ask, document }) =>
    (await ask("documentHighlight")).map(({ range }) => document.getText(range));
  expect(await mentioned(await commit(0, '["d‸ay"]'))).toEqual(['\\"day\\"', '"day"']);
  expect(await mentioned(await commit(1, "col‸-1"))).toEqual(Array(3).fill('\\"col-1\\"'));
  expect(await (await commit(2, '"at‸=12')).references()).toHaveLength(2);
});

test("paths are decoded once and linked, unless they are remote", async () => {
  const [removed, added, vector, cdc, ...remote] = await (await commit(2)).links();
  expect(remote).toEqual([]);
  expect(dataFileOf(cdc.target)).toBe(`${table.location}/_change_data/c.parquet`);
  expect(vector.target).toBe(
    fileUri(`${table.location}/ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin`),
  );
  expect([removed, added].map(({ target }) => dataFileOf(target))).toEqual(
    Array(2).fill(`${table.location}/at=12%3A00/a b.parquet`),
  );
  const [sidecar] = await (
    await inLog("00000000000000000002.checkpoint.a.json", '{"sidecar":{"path":"s.parquet"}}')
  ).links();
  expect(sidecar.target).toBe(
    viewUri(table.location, { kind: "log", location: `${table.location}/_delta_log/_sidecars/s.parquet` }),
  );
  expect(await (await loose(JSON.stringify({ add }))).links()).toEqual([]);
});

test("completion offers one action a line, its keys, features, properties and columns", async () => {
  const labels = async (text) => (await loose(text)).labels();
  expect(await labels('{"add":{}}\n{‸}')).toEqual(expect.arrayContaining(["add", "remove", "metaData"]));
  expect(await labels('{"add":{},‸}')).toEqual([]);
  expect(await labels('{"txn":{"appId":"a",‸}}')).toEqual(["version", "lastUpdated"]);
  const offered = await labels('{"protocol":{"readerFeatures":["columnMapping","‸"]}}');
  expect(offered).toContain("deletionVectors");
  expect(offered.filter((name) => ["columnMapping", "appendOnly"].includes(name))).toEqual([]);
  expect(await labels('{"metaData":{"configuration":{"delta.checkpointPolicy":‸}}}')).toEqual([
    "classic",
    "v2",
  ]);
  expect(await (await commit(0, '["‸day"]')).labels()).toEqual(["id", "day"]);
  expect(await (await loose('{"add":{"si‸" "path":"a"}}')).accept("size")).toBe(
    '{"add":{"size":${1:0}, "path":"a"}}',
  );
});
