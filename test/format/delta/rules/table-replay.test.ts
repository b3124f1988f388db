// How a whole table is checked: which log files count, what cannot be checked, and how the work grows.
import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { deltaLinter } from "../../../../format/delta/rules/linter";
import { openSession } from "../../../../format/engine/session/session";
import { TableError } from "../../../../format/base/errors";
import { MAX_FINDINGS_SHOWN } from "../../../../format/model/finding";
import { localStorage } from "../../../../format/storage/local/local";
import { editedSchema } from "../../../support/delta";
import { signal } from "../../../support/tables";
import {
  editFile,
  features,
  healthyTable,
  inlineVector,
  removal,
  replaceIn,
  shorthand,
  vectorBody,
  withStats,
} from "./support/tables";

vi.mock("../../../../format/engine/session/session", { spy: true });

const found = async (table, ...options) =>
  (await table.lint(...options)).map((each) => `${each.rule} ${shorthand(each)}`);
const BRIEF = { "delta.deletedFileRetentionDuration": "interval 1 hour" };

describe("the document rules", () => {
  test("mark a damaged commit, which hides the state and so raises nothing more", async () => {
    const table = await healthyTable();
    rmSync(table.dataPath(2));
    replaceIn(table.logPath(1), /"size":.*/, '"size":12');
    expect(await found(table)).toEqual(["delta-action-invalid error 1.json «12»"]);
  });

  test("mark an action that is valid but too large to replay", async () => {
    const table = await healthyTable();
    replaceIn(table.logPath(2), /"size":\d+/, '"size":9007199254740993');
    expect(await table.lint()).toMatchObject([{ rule: "delta-action-invalid", severity: "error" }]);
  });

  test("pass over a protocol or metadata that has been superseded, and nothing else", async () => {
    const table = await healthyTable();
    table.commit(
      3,
      { protocol: { minReaderVersion: 1 } },
      table.metaData({ configuration: BRIEF }),
      removal({ path: "a b" }),
    );
    const path = 'delta-path-invalid warning 3.json «"a b"»';
    const retention = 'delta-retention-unsafe warning 3.json «"interval 1 hour"»';
    expect(await found(table)).toEqual(['delta-action-invalid error 3.json «"protocol"»', retention, path]);
    table.commit(4, features([]));
    expect(await found(table)).toEqual([retention, path]);
    table.commit(5, table.metaData({}));
    expect(await found(table)).toEqual([path]);
  });

  test("apply to metadata from a checkpoint, on its commit while that exists", async () => {
    const table = await healthyTable();
    table.commit(3, table.metaData({ configuration: BRIEF }));
    table.commit(4, { commitInfo: {} });
    await table.checkpoint();
    const location = table.logPath(4, "checkpoint.parquet");
    const related = [{ location, document: { kind: "log", location } }];
    const at = { file: table.logPath(3), path: [0, "metaData", "configuration", ...Object.keys(BRIEF)] };
    expect(await table.lint()).toMatchObject([{ rule: "delta-retention-unsafe", at, related }]);
    const text = readFileSync(at.file, "utf8");
    const { start, end } = deltaLinter.locator(text)(at.path);
    expect(text.slice(start, end)).toBe('"interval 1 hour"');

    table.drop(0, 1, 2, 3);
    expect(await table.lint()).toMatchObject([{ at: { file: table.logPath(4), path: [0] }, related }]);
  });

  test.each([
    ["cut short", (text) => text.slice(0, -30)],
    ["emptied", () => ""],
    ["with a byte-order mark", (text) => `\uFEFF${text}`],
  ])("only note a commit %s that a checkpoint covers", async (_damage, edit) => {
    const table = await healthyTable("checkpointed");
    editFile(table.logPath(3), (bytes) => edit(bytes.toString()));
    expect(await table.lint()).toMatchObject([{ severity: "info", at: { file: table.logPath(3) } }]);
  });

  test("are not echoed by the table rules", async () => {
    const table = await healthyTable();
    const marked = (position) => ({
      add: { ...table.added(1), deletionVector: inlineVector(vectorBody([position]), 1) },
    });
    const twin = editedSchema(table, (fields) => fields.push({ name: "x", type: "decimal(39,0)" }));
    table.commit(
      3,
      { protocol: { minReaderVersion: 3, minWriterVersion: 7, writerFeatures: [] } },
      twin,
      removal(table.added(1)),
      marked(0),
      marked(1),
    );
    expect((await table.lint()).map(({ rule }) => rule)).toEqual([
      "delta-protocol-invalid",
      "delta-schema-invalid",
      "delta-action-conflict",
    ]);
  });

  test("are capped over the whole log", async () => {
    const table = await healthyTable();
    for (let version = 3; version < MAX_FINDINGS_SHOWN + 10; version++)
      table.commit(version, removal({ path: "a b" }));
    const findings = await table.lint("files");
    expect(findings).toHaveLength(MAX_FINDINGS_SHOWN);
    expect(findings.at(-1).message).toContain("7 more");
  });
});

test.each([
  ["a byte-order mark", (text) => `\uFEFF${text}`],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["gzip", (text) => gzipSync(text)],
  [
    "UTF-16 and wraps its actions in an array",
    (text) => Buffer.from(`\uFEFF[${text.trim().split("\n")}]`, "utf16le"),
  ],
])("a commit saved with %s gets one finding, and is still understood", async (cause, save) => {
  const table = await healthyTable();
  rmSync(table.dataPath(2));
  editFile(table.logPath(2), (bytes) => save(bytes.toString()));
  expect(await table.lint()).toMatchObject([
    { rule: "delta-action-invalid", severity: "error", message: expect.stringContaining(cause) },
    { rule: "delta-file-missing", at: { path: [1, "add", "path"] } },
  ]);
});

describe("what is not checked", () => {
  const denying = (pattern) => {
    const guard =
      (method) =>
      (location, ...rest) =>
        pattern.test(location)
          ? Promise.reject(
              new TableError({ code: "io", message: `Cannot read ${location}.`, remedy: "Ask." }),
            )
          : localStorage[method](location, ...rest);
    return { ...localStorage, read: guard("read"), readRange: guard("readRange"), stat: guard("stat") };
  };

  test.each([
    ["data files", /part-.*parquet$/, /^The data file \S+, like 4 others, was not checked/],
    ["commits", /json$/, /^The commit \S+, like 5 others, was not checked/],
    ["checkpoints", /checkpoint\.parquet$/, /^The checkpoint \S+, like 1 other, was not checked/],
    ["checksums", /crc$/, /^The log file \S+, like 5 others, was not checked/],
  ])("denied %s make one finding", async (_files, pattern, message) => {
    const table = await healthyTable("checkpointed");
    expect(await table.lint("rows", denying(pattern))).toMatchObject([
      { rule: "not-checked", severity: "info", message: expect.stringMatching(message) },
    ]);
  });

  test("remote files make one finding, and the local ones are still checked", async () => {
    const table = await healthyTable();
    table.commit(
      3,
      ...["a", "b"].map((name) => ({ add: { ...table.added(1), path: `s3://bucket/${name}` } })),
    );
    rmSync(table.dataPath(2));
    expect(await found(table)).toEqual([
      "delta-file-missing error 2.json 1.add.path",
      "not-checked info 3.json 0.add.path",
    ]);
  });

  test("an unknown reader feature may change what every file means", async () => {
    const table = await healthyTable();
    table.commit(3, features(["future"]));
    rmSync(table.dataPath(2));
    expect(await found(table)).toEqual([
      'delta-feature-unsupported info 3.json «"future"»',
      "not-checked info 3.json 0.protocol",
    ]);
  });

  test("an unknown type hides the rows, but not the files", async () => {
    const table = await healthyTable();
    table.commit(
      3,
      editedSchema(table, ([id]) => (id.type = "uint8")),
    );
    rmSync(table.dataPath(2));
    expect((await table.lint()).map(({ rule }) => rule)).toEqual([
      "delta-schema-invalid",
      "not-checked",
      "delta-file-missing",
    ]);
  });

  test("a file whose pages cannot be decoded does not hide the others' rows", async () => {
    const table = await healthyTable();
    editFile(table.dataPath(1), (bytes) => bytes.fill(0xff, 4, 40));
    table.commit(3, withStats(table.added(2), { minValues: { id: 5 }, maxValues: {} }));
    expect(await found(table)).toEqual([
      "delta-data-unreadable error 1.json 1.add.path",
      "delta-stats-exclude-data warning 3.json 0.add.stats",
    ]);
  });
});

test("a log with no commit is an error, not a throw", async () => {
  const table = await healthyTable();
  table.drop(0, 1, 2);
  expect(await table.lint()).toMatchObject([{ rule: "delta-log-incomplete", severity: "error" }]);
});

test("a checkpoint of the last good state, written over a damaged commit, leaves only a note", async () => {
  const table = await healthyTable();
  const kept = readFileSync(table.logPath(2));
  writeFileSync(table.logPath(2), '{"commitInfo":{}}');
  await table.checkpoint();
  writeFileSync(table.logPath(2), kept);
  truncateSync(table.logPath(2), 20);
  table.commit(3, { commitInfo: {} });
  expect((await table.lint()).map(({ severity }) => severity)).toEqual(["info"]);
});

test("only the depth of rows starts the engine", async () => {
  const table = await healthyTable();
  table.commit(3, withStats(table.added(1), { minValues: { id: 2 } }));
  vi.mocked(openSession).mockClear();
  expect(await found(table, "files")).toEqual([]);
  expect(openSession).not.toHaveBeenCalled();
  expect(await found(table, "rows")).toHaveLength(1);
  expect(openSession).toHaveBeenCalledOnce();
});

test.each(["Reading the checkpoint", "Reading the log", "Checking data files", "Reading rows"])(
  "cancelling at %s throws",
  async (stage) => {
    const table = await healthyTable("checkpointed");
    const controller = new AbortController();
    const work = {
      signal: controller.signal,
      report: ({ message }) => message === stage && controller.abort(),
    };
    await expect(deltaLinter.checkTable(localStorage, table.location, "rows", work)).rejects.toMatchObject({
      name: "AbortError",
    });
  },
);

test("each log file is read once, and only so many old checkpoints", async () => {
  const table = await healthyTable("checkpointed");
  const checkpoint = readFileSync(table.logPath(4, "checkpoint.parquet"));
  table.drop(5);
  rmSync(table.logPath(5, "crc"));
  for (let version = 5; version < 120; version++) {
    table.commit(version, { commitInfo: {} });
    writeFileSync(table.logPath(version, "checkpoint.parquet"), checkpoint);
  }
  const reads = [];
  const storage = {
    ...localStorage,
    read: (location) => (reads.push(path.basename(location)), localStorage.read(location)),
  };
  expect(
    await deltaLinter.checkTable(storage, table.location, "files", { signal, report() {} }),
  ).toMatchObject([{ rule: "not-checked", message: expect.stringContaining("like 15 others") }]);
  expect(new Set(reads).size).toBe(reads.length);
  expect(reads.filter((name) => name.endsWith(".parquet"))).toHaveLength(101);
});
