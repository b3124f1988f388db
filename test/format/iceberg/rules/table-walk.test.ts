import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { TableError } from "../../../../format/base/errors";
import { icebergLinter } from "../../../../format/iceberg/rules/linter";
import { localStorage } from "../../../../format/storage/local/local";
import { editBytes, orders, positions, template } from "../../../support/iceberg-damage";
import { signal, tableAt } from "../../../support/tables";

const sessions = vi.hoisted(() => ({ opened: 0 }));
vi.mock("../../../../format/engine/session/session", async (original) => {
  const real = await original();
  return { ...real, openSession: (given) => (sessions.opened++, real.openSession(given)) };
});

const many = template(
  "CREATE TABLE t (id INT) PARTITIONED BY (id); INSERT INTO t SELECT range::INT FROM range(20)",
);
const labels = (findings) => findings.map(({ severity, rule }) => `${severity} ${rule}`);
const editEntries = (table, edit) =>
  table.editManifest(({ records }) => records.forEach(({ data_file }) => edit(data_file)));

/** Storage that tells `watch` of each call before it makes it. */
const watched = (watch) =>
  Object.fromEntries(
    Object.entries(localStorage).map(([name, call]) => [
      name,
      async (...given) => (watch(name, given[0]), call(...given)),
    ]),
  );

describe("metadata that does not load", () => {
  test("still has its hint checked, and the rest is one finding", async () => {
    const table = await orders();
    table.editMetadata((document) => (document["current-schema-id"] = 9));
    writeFileSync(table.hint, "1");
    expect(labels(await table.lint())).toEqual([
      "error current-id-unresolved",
      "warning metadata-pointer-suspect",
      "info not-checked",
    ]);
  });

  test("a damaged gzip is invalid JSON", async () => {
    const table = await orders();
    editBytes(table.metadataFile, (bytes) => gzipSync(bytes).subarray(0, 50));
    expect(await table.lint()).toMatchObject([
      { rule: "json-invalid", message: expect.stringMatching(/gzip/) },
      { rule: "not-checked" },
    ]);
  });
});

describe("what cannot be checked is one finding, and no error", () => {
  const denied = new TableError({ code: "io", message: "Permission is denied.", remedy: "Ask for it." });
  const denying = watched((_, location) => {
    if (location.endsWith(".parquet")) throw denied;
  });

  test.each([
    ["ORC", (file) => (file.file_format = "ORC"), localStorage, /ORC/],
    ["encrypted", (file) => (file.key_metadata = Buffer.from("key")), localStorage, /encrypted/],
    [
      "remote",
      (file) => (file.file_path = `s3://bucket/${path.basename(file.file_path)}`),
      localStorage,
      /s3 storage/,
    ],
    ["denied", () => {}, denying, /denied/],
  ])("%s files", async (_, edit, storage, cause) => {
    const table = await many();
    table.editMetadata(({ properties }) => (properties["write.data.path"] = "s3://bucket"));
    editEntries(table, edit);
    const findings = await table.lint("rows", storage);
    expect(labels(findings)).toEqual(["info not-checked"]);
    expect(findings[0].message).toMatch(cause);
    expect(findings[0].message).toMatch(/19 more files/);
  });
});

test("a schema that no file fits is one finding", async () => {
  const table = await many();
  table.editMetadata((document) => {
    document.schemas[0].fields.push({
      id: ++document["last-column-id"],
      name: "added",
      type: "int",
      required: true,
    });
  });
  expect(await table.lint()).toMatchObject([
    { rule: "data-file-mismatch", message: expect.stringMatching(/19 more files/) },
  ]);
});

test("a copy is checked where it lies, and each manifest is read once", async () => {
  const table = await positions();
  const calls = [];
  expect(
    await table.lint(
      "rows",
      watched((name, location) => calls.push({ name, location })),
    ),
  ).toEqual([]);
  expect(
    calls.filter(({ name, location }) => name !== "isSameFolder" && !location.startsWith(table.location)),
  ).toEqual([]);
  const manifests = calls
    .filter(({ location }) => location.endsWith("-m0.avro"))
    .map(({ location }) => location);
  expect(manifests.toSorted()).toEqual([0, 1, 2].map((index) => table.manifest(index)).toSorted());
});

test("only a check of rows opens the engine, and once for many files", async () => {
  const table = await many();
  const before = sessions.opened;
  await table.lint("files");
  expect(sessions.opened).toBe(before);
  await table.lint("rows");
  expect(sessions.opened).toBe(before + 1);
});

test("a file whose rows do not decode does not hide a fault in another", async () => {
  const table = await many();
  editBytes(table.file(), (bytes) => bytes.fill(0xff, 4, 20));
  table.editManifest(
    ({ records }) =>
      records[7].data_file.lower_bounds.set(1, Buffer.of(8, 0, 0, 0)) &&
      records[7].data_file.upper_bounds.clear(),
  );
  expect(await table.lint()).toMatchObject([
    { rule: "data-file-mismatch", message: expect.stringContaining("id=0/") },
    { rule: "bounds-exclude-data", message: expect.stringContaining("id=7/") },
  ]);
});

test("a finding leads from its entry in the JSON, through documents that open, to the file", async () => {
  const table = await orders();
  rmSync(table.file());
  const [{ at, related }] = await table.lint("files");
  const text = readFileSync(at.file, "utf8");
  const { start, end } = icebergLinter.locator(text)(at.path);
  expect(text.slice(start, end)).toContain(path.basename(table.list()));
  expect(related.map(({ location }) => location)).toEqual([table.list(), table.manifest(), table.file()]);
  const opened = await tableAt(table.location).open();
  for (const index of [0, 1])
    expect((await opened.document(related[index].document, signal)).text).toContain(
      path.basename(related[index + 1].location),
    );
});

test("it reports progress, and cancelling at any call to storage throws", async () => {
  const table = await positions();
  const fractions = [];
  let calls = 0;
  await table.lint(
    "rows",
    watched(() => calls++),
    { signal, report: ({ fraction }) => fractions.push(fraction) },
  );
  expect(fractions.length).toBeGreaterThan(1);
  expect(fractions).toEqual(fractions.toSorted());

  for (let last = 0; last < calls; last += 2) {
    const controller = new AbortController();
    let made = 0;
    const storage = watched(() => made++ === last && controller.abort());
    await expect(table.lint("rows", storage, { signal: controller.signal, report() {} })).rejects.toThrow(
      /abort/i,
    );
  }
});
