// Links, lenses and comparisons, which depend on the table around a file.
import { cpSync, existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { URI } from "vscode-uri";
import { parseJson, printJson } from "../../../../format/base/json";
import { logPath } from "../../../support/delta";
import { dataFileOf, fileUri, startLanguageServer } from "../../../support/language";
import { newTable, tableAt, temporaryFolder } from "../../../support/tables";

const INSERTS = "INSERT INTO t VALUES (1, 'a'), (2, 'a'); INSERT INTO t VALUES (7, 'b')";

let server, iceberg, delta, ids;
beforeAll(async () => {
  server = await startLanguageServer({ hasViews: true });
  iceberg = await newTable(`CREATE TABLE t (id INT, city STRING) PARTITIONED BY (city); ${INSERTS}`);
  delta = await newTable(`CREATE TABLE t (id INT, city STRING) USING delta; ${INSERTS}`);
  ids = await iceberg.column("SELECT snapshot_id FROM t.snapshots ORDER BY committed_at");
});
afterEach(() => expect(server.errors).toEqual([]));
afterAll(() => server.stop());

const version = ({ location }, number) => path.join(location, "metadata", `v${number}.metadata.json`);
const viewLinks = async (opened) =>
  (await opened.links()).map(({ target }) => target).filter((target) => target.startsWith("lakescope:"));

function copyOf(table) {
  const copy = tableAt(path.join(temporaryFolder(), "copy"));
  cpSync(table.location, copy.location, { recursive: true });
  return copy;
}

async function otherServer(options) {
  const other = await startLanguageServer(options);
  onTestFinished(() => void other.stop());
  return other;
}

async function viewsOf(file) {
  const [list] = await viewLinks(await server.openFile(file));
  const [manifest] = await viewLinks(await server.openView(list));
  return { list, manifest };
}

describe("links", () => {
  test("lead from metadata to a data file, and in a copy stay in the copy", async () => {
    for (const table of [iceberg, copyOf(iceberg)]) {
      const { list, manifest } = await viewsOf(version(table, 3));
      const [data] = await (await server.openView(manifest)).links();
      const files = [list, manifest].map((uri) => JSON.parse(URI.parse(uri).query).location);
      for (const file of [...files, dataFileOf(data.target)])
        expect([file.startsWith(table.location), existsSync(file)]).toEqual([true, true]);
      expect(
        (await (await server.openFile(version(table, 3))).links()).map(({ target }) => target),
      ).toContain(fileUri(version(table, 2)));
    }
  });

  test("are plain files for another editor, which gets no lenses", async () => {
    const other = await otherServer({});
    for (const file of [version(iceberg, 3), logPath(delta, 1)]) {
      const opened = await other.openFile(file);
      expect(
        new Set(
          (await opened.links()).map(
            ({ target }) => target.startsWith("file:") && existsSync(URI.parse(target).fsPath),
          ),
        ),
      ).toEqual(new Set([true]));
      expect(await opened.lenses()).toEqual([]);
    }
  });

  test("follow a table that came from an object store, and never leave this machine", async () => {
    const statistics = ["s3a://lake/t/metadata/a.stats", "s3://lake/other/b.stats"].map((file) => ({
      "statistics-path": file,
    }));
    const text = JSON.stringify({ location: "s3://lake/t", statistics });
    const links = await (await server.open("file:///copy/metadata/v1.metadata.json", text)).links();
    expect(links.map(({ target }) => dataFileOf(target))).toEqual(["/copy/metadata/a.stats"]);
    expect(await (await server.open("untitled:1", text, "iceberg-metadata")).links()).toEqual([]);
  });

  test("work from an earlier file after expiry, until the files are gone, and then say why", async () => {
    const table = copyOf(iceberg);
    await table.editMetadata((metadata) => metadata.snapshots.shift());
    const { list, manifest } = await viewsOf(version(table, 2));
    expect(await (await server.openView(manifest)).links()).toHaveLength(1);
    expect((await (await server.openFile(version(table, 2))).lenses()).map(({ title }) => title)).toEqual([
      "Compare with Previous Version",
    ]);

    rmSync(JSON.parse(URI.parse(list).query).location);
    await expect(server.openView(list)).rejects.toMatchObject({
      data: { remedy: expect.stringContaining("expired") },
    });
    expect(await (await server.openFile(version(table, 2), '"manifest-list": "‸')).hover()).toMatch(
      /Missing.*Expiring/,
    );
  });
});

test("views of Avro files explain bounds and ids, and lead back to the metadata", async () => {
  const { list, manifest } = await viewsOf(version(iceberg, 2));
  expect(await (await server.openView(list, '"part‸itions"')).hover()).toContain(
    "| `city` | `a` | `a` | `false` |",
  );
  expect(await (await server.openView(list, '"added_snapshot_id": ‸')).definition()).toMatchObject({
    file: version(iceberg, 2),
    text: ids[0],
  });
  expect(await (await server.openView(manifest, '"lower_bound": ‸')).hover()).toMatch(
    /`id` · `int`\s+- At least: `1`\s+- At most: `2`/,
  );
  for (const uri of [list, manifest]) {
    const { ask, document, hints } = await server.openView(uri);
    expect(await hints()).toContainEqual(expect.stringContaining(`snapshot_id":${ids[0]} «append`));
    expect((await ask("documentSymbol"))[0].children[0].name).toMatch(/\.(avro|parquet)$/);
    for (const { 1: key, index } of document
      .getText()
      .split('"header"')[0]
      .matchAll(/"(\w+)":/g))
      expect(
        (await ask("hover", { position: document.positionAt(index + 1) }))?.contents.value,
        key,
      ).toContain(`\`${key}\`: `);
  }
});

describe("lenses", () => {
  const lenses = async (opened) =>
    (await (await opened).lenses()).map(({ title, argument }) => `${title} ${argument.at?.id ?? ""}`.trim());
  const COMPARE = "Compare with Previous Version";

  test("offer no way back to the current version", async () => {
    const [old, current] = ids;
    expect(await lenses(server.openFile(version(iceberg, 3)))).toEqual([
      COMPARE,
      `View Rows ${current}`,
      `Tag… ${current}`,
      `View Rows ${old}`,
      `Tag… ${old}`,
      `Roll Back… ${old}`,
    ]);
    expect(await lenses(server.openFile(version(iceberg, 2)))).toContain(`Roll Back… ${old}`);
    expect(await lenses(server.openFile(version(iceberg, 1)))).toEqual([]);
    expect(await lenses(server.openFile(logPath(delta, 1)))).toEqual([
      COMPARE,
      "Open Formatted",
      "View Rows 1",
      "Restore… 1",
    ]);
    expect(await lenses(server.openFile(logPath(delta, 2)))).toEqual([
      COMPARE,
      "Open Formatted",
      "View Rows 2",
    ]);
  });

  test("are one set on a file of one line", async () => {
    const file = version(iceberg, 3);
    const opened = server.open(fileUri(file), printJson(parseJson(readFileSync(file, "utf8"))));
    expect(await lenses(opened)).toEqual([COMPARE, "Open Formatted", "View Rows", "Tag…", "Roll Back…"]);
  });

  test("change nothing that is untrusted or read-only, and need a table", async () => {
    const readOnly = [COMPARE, `View Rows ${ids[1]}`, `View Rows ${ids[0]}`];
    expect(
      await lenses((await otherServer({ hasViews: true, trusted: false })).openFile(version(iceberg, 3))),
    ).toEqual(readOnly);
    expect(await lenses(server.openFile(version(copyOf(iceberg), 3)))).toEqual(readOnly);
    expect(
      await lenses(server.open("untitled:1", readFileSync(version(iceberg, 3), "utf8"), "iceberg-metadata")),
    ).toEqual([]);
  });
});

describe("a comparison", () => {
  const compare = (location) => server.connection.sendRequest("lakescope/comparison", { location });

  test("has both versions formatted alike, however they are stored", async () => {
    const table = copyOf(iceberg);
    await table.editMetadata(() => undefined);
    const { before, after, title } = await compare(version(table, 3));
    expect([before.location, after.location, title]).toEqual([
      version(table, 2),
      version(table, 3),
      "copy: v2 ↔ v3",
    ]);
    for (const side of [before, after])
      expect((await server.connection.sendRequest("lakescope/document", side)).text).toMatch(
        /^\{\n {2}"format-version": 2,\n/,
      );
    expect(await compare(logPath(delta, 2))).toMatchObject({
      before: { location: logPath(delta, 1) },
      title: "t: version 1 ↔ 2",
    });
  });

  test("works on a file that is cut short", async () => {
    const table = copyOf(iceberg);
    writeFileSync(version(table, 3), '{"format-version": 2, "loc');
    const { after } = await compare(version(table, 3));
    expect((await server.connection.sendRequest("lakescope/document", after)).text).toBe(
      '{"format-version": 2, "loc',
    );
  });

  test("says when there is nothing before, and does not take it from the original of a copy", async () => {
    const [first, second] = [copyOf(iceberg), copyOf(delta)];
    await expect(compare(version(first, 1))).rejects.toThrow("is the first version");
    await expect(compare(logPath(second, 0))).rejects.toThrow("is the first version");
    for (const file of [version(first, 2), logPath(second, 1)]) rmSync(file);
    await expect(compare(version(first, 3))).rejects.toThrow("v2.metadata.json, has been deleted");
    await expect(compare(logPath(second, 2))).rejects.toThrow("has been deleted");
    const data = readdirSync(second.location).find((name) => name.endsWith(".parquet"));
    await expect(compare(path.join(second.location, data))).rejects.toThrow("is not a version of a table");
  });
});
