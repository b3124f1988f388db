import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { TableError } from "../../../../format/base/errors";
import { localStorage } from "../../../../format/storage/local/local";
import { deletePositions, dataFiles } from "../../../support/deletes";
import { newTable, tableAt, temporaryFolder, work } from "../../../support/tables";

const oneRow = () => newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
const ids = (table) => table.column("SELECT id FROM t ORDER BY id");
const inMetadata = (table, name) => path.join(table.location, "metadata", name);
const isCommit = (location) => location.endsWith(".metadata.json");

/** The same table, with `create` replaced for metadata files. */
const withCommit = (table, create) =>
  tableAt(table.location, {
    ...localStorage,
    create: (location, bytes) => (isCommit(location) ? create : localStorage.create)(location, bytes),
  });

describe("another writer commits first", () => {
  test("an append tries again on top of it, and leaves no file of the lost attempt", async () => {
    const table = await oneRow();
    let rivals = 2;
    const racing = withCommit(table, async (location, bytes) => {
      if (rivals > 0) await table.run(`INSERT INTO t VALUES (${10 + rivals--})`);
      return localStorage.create(location, bytes);
    });
    await racing.run("INSERT INTO t VALUES (2)");
    expect(await ids(table)).toEqual([1, 2, 11, 12]);
    expect((await table.metadata()).snapshots.map((snapshot) => snapshot["sequence-number"])).toEqual([
      1, 2, 3, 4,
    ]);
    expect(table.files().filter((file) => file.endsWith(".avro"))).toHaveLength(8);
  });

  test("an append gives up after the table's number of retries, and deletes its files", async () => {
    const table = await newTable("CREATE TABLE t (id INT) TBLPROPERTIES ('commit.retry.num-retries' = '2')");
    const files = table.files();
    let tries = 0;
    await expect(withCommit(table, async () => !++tries).run("INSERT INTO t VALUES (1)")).rejects.toThrow(
      "kept committing first",
    );
    expect([tries, table.files()]).toEqual([3, files]);
  });

  test.each([
    ["ALTER TABLE t RENAME COLUMN id TO a", "INSERT INTO t VALUES (2)", "committed"],
    ["ALTER TABLE t ADD COLUMN a INT", "ALTER TABLE t ADD COLUMN b INT", "stale"],
    ["ALTER TABLE t ADD PARTITION FIELD id", "ALTER TABLE t RENAME COLUMN id TO a", "stale"],
    ["ALTER TABLE t CREATE TAG a", "INSERT INTO t VALUES (2)", "stale"],
    ["ALTER TABLE t CREATE TAG a", "ALTER TABLE t CREATE BRANCH a", "stale"],
    ["ALTER TABLE t CREATE TAG a", "ALTER TABLE t CREATE TAG b", "committed"],
    [
      "ALTER TABLE t SET TBLPROPERTIES ('a' = '1')",
      "ALTER TABLE t SET TBLPROPERTIES ('b' = '2')",
      "committed",
    ],
    ["INSERT INTO t VALUES (2)", "ALTER TABLE t ADD PARTITION FIELD id", "stale"],
  ])("%s after %s is %s", async (planned, rival, kind) => {
    const table = await oneRow();
    await using plan = await table.plan(planned);
    await table.run(rival);
    const files = table.files();
    expect((await plan.apply(work)).kind).toBe(kind);
    expect(table.files()).toHaveLength(files.length + (kind === "committed" ? 1 : 0));
  });

  test("a rollback does not undo a commit that its preview did not list", async () => {
    const table = await newTable(
      "CREATE TABLE t (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)",
    );
    await using plan = await table.plan(
      `CALL system.rollback_to_snapshot('t', ${(await table.snapshotIds())[0]})`,
    );
    await table.run("INSERT INTO t VALUES (3)");
    expect((await plan.apply(work)).kind).toBe("stale");
  });

  test("its gzipped file counts as the same version", async () => {
    const table = await oneRow();
    const hasRival = () => existsSync(inMetadata(table, "v3.gz.metadata.json"));
    const racing = tableAt(table.location, {
      ...localStorage,
      create(location, bytes) {
        if (!hasRival())
          writeFileSync(
            inMetadata(table, "v3.gz.metadata.json"),
            gzipSync(readFileSync(inMetadata(table, "v2.metadata.json"))),
          );
        return localStorage.create(location, bytes);
      },
    });
    await racing.run("INSERT INTO t VALUES (2)");
    expect(
      table
        .files()
        .filter(isCommit)
        .map((file) => path.basename(file)),
    ).toEqual(["v1.metadata.json", "v2.metadata.json", "v3.gz.metadata.json", "v4.metadata.json"]);
  });

  test("a plan does not land in another table that has taken the folder", async () => {
    const table = await oneRow();
    await using plan = await table.plan("INSERT INTO t VALUES (2)");
    rmSync(table.location, { recursive: true });
    await table.run("CREATE TABLE t (id INT)");
    expect((await plan.apply(work)).reason).toContain("Another table");
  });

  test("only one of two creations succeeds", async () => {
    const table = tableAt(path.join(temporaryFolder(), "t"));
    const plans = [await table.plan("CREATE TABLE t (a INT)"), await table.plan("CREATE TABLE t (b INT)")];
    expect((await Promise.all(plans.map((plan) => plan.apply(work)))).map(({ kind }) => kind).sort()).toEqual(
      ["committed", "stale"],
    );
  });
});

describe("storage fails", () => {
  test.each([
    "INSERT INTO t VALUES (2)",
    "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))",
  ])("at each write of %s, and the table is as it was or as it should be", async (statement) => {
    const outcomes = [];
    for (let failAt = 0, calls = Infinity; failAt <= calls; failAt++) {
      const table = await oneRow();
      const files = table.files();
      calls = 0;
      const failing =
        (name) =>
        (...args) =>
          calls++ === failAt
            ? Promise.reject(new TableError({ code: "io", message: "Full.", remedy: "" }))
            : localStorage[name](...args);
      const faulty = {
        ...localStorage,
        ...Object.fromEntries(
          ["create", "adopt", "overwrite", "delete", "deleteAll"].map((name) => [name, failing(name)]),
        ),
      };
      const outcome = await tableAt(table.location, faulty)
        .run(statement)
        .then(
          ({ kind }) => kind,
          ({ code }) => code,
        );
      outcomes.push(outcome);
      if (outcome === "io") expect(table.files()).toEqual(files);
      expect(await ids(table)).toEqual(
        outcome === "committed" && statement.startsWith("INSERT") ? [1, 2] : [1],
      );
    }
    // Failing to write the version hint, which comes last, does not fail the commit. The last run meets no fault.
    expect(outcomes.join()).toMatch(/^(io,){4,}(committed,)+committed$/);
  });

  test("a commit whose reply is lost is found again, and not repeated", async () => {
    const table = await oneRow();
    const lossy = withCommit(table, async (location, bytes) => {
      await localStorage.create(location, bytes);
      throw new Error("timed out");
    });
    expect((await lossy.run("INSERT INTO t VALUES (2)")).kind).toBe("committed");
    expect(await ids(table)).toEqual([1, 2]);
  });

  test("a commit that may still land is unknown, and keeps its files", async () => {
    const table = await oneRow();
    const pending = [];
    const slow = withCommit(table, (...args) => (pending.push(args), Promise.reject(new Error("timed out"))));
    await using plan = await slow.plan("INSERT INTO t VALUES (2)");
    expect((await plan.apply(work)).kind).toBe("unknown");
    expect(pending).toHaveLength(1);
    await localStorage.create(...pending[0]);
    expect(await ids(table)).toEqual([1, 2]);
  });
});

describe("who may write", () => {
  async function expectReadOnly(table, reason, rows = [1]) {
    expect(await ids(table)).toEqual(rows);
    expect((await table.open()).refusal("insert").message).toContain(reason);
    await expect(table.run("ALTER TABLE t ADD COLUMN x INT")).rejects.toMatchObject({ code: "read-only" });
  }

  test("a copy reads its own files, deletes included, and never the original's", async () => {
    const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2)");
    await deletePositions(table, [[(await dataFiles(table))[0], 1]]);
    const copy = path.join(temporaryFolder(), "a [copy] 100%*");
    cpSync(table.location, copy, { recursive: true });
    rmSync(table.location, { recursive: true });
    await expectReadOnly(tableAt(copy), "moved or copied");
  });

  test("a table whose location is relative is only read, even from the folder that it is relative to", async () => {
    const table = await newTable("CREATE TABLE t (id INT)");
    await table.editMetadata(
      (document) => (document.location = path.relative(process.cwd(), table.location)),
    );
    await expectReadOnly(table, "not an absolute path", []);
  });

  test("a link to the table is the table", async () => {
    const table = await oneRow();
    const link = path.join(temporaryFolder(), "link");
    symlinkSync(table.location, link);
    await tableAt(link).run("INSERT INTO t VALUES (2)");
    rmSync(link);
    expect(await ids(table)).toEqual([1, 2]);
  });

  test("one metadata file is only read", async () =>
    expectReadOnly(tableAt(await (await oneRow()).metadataFile()), "one version"));

  test("a catalog's table is only read", async () => {
    const table = await oneRow();
    renameSync(
      inMetadata(table, "v2.metadata.json"),
      inMetadata(table, "00001-0cfc30af-a802-4a38-9355-4ef102c0fe77.metadata.json"),
    );
    await expectReadOnly(table, "belongs to a catalog");
  });

  test("a stray later file is not taken as current, and stops writes", async () => {
    const table = await oneRow();
    copyFileSync(inMetadata(table, "v1.metadata.json"), inMetadata(table, "v9.metadata.json"));
    await expectReadOnly(table, "unclear which version");
  });

  test("a stale hint is probed upwards, and Hadoop's checksum of it goes with it", async () => {
    const table = await oneRow();
    writeFileSync(inMetadata(table, "version-hint.text"), "1\n");
    writeFileSync(inMetadata(table, ".version-hint.text.crc"), "crc");
    await table.run("INSERT INTO t VALUES (2)");
    expect(await ids(table)).toEqual([1, 2]);
    expect(readFileSync(inMetadata(table, "version-hint.text"), "utf8")).toBe("3");
    expect(existsSync(inMetadata(table, ".version-hint.text.crc"))).toBe(false);
  });

  test.each([["encrypted", (document) => (document.properties["encryption.key-id"] = "k")]])(
    "a table that is %s is only read",
    async (reason, edit) => {
      const table = await oneRow();
      await table.editMetadata(edit);
      await expectReadOnly(table, reason);
    },
  );

  test.each([
    [
      "cannot work out",
      (document) =>
        document["partition-specs"].push({
          "spec-id": (document["default-spec-id"] = 1),
          fields: [{ name: "z", transform: "zorder", "source-id": 1, "field-id": 1000 }],
        }),
    ],
    [
      "points outside",
      (document) => (document.properties["write.data.path"] = `${document.location}/../elsewhere`),
    ],
  ])("data is not written when Lakescope %s", async (reason, edit) => {
    const table = await oneRow();
    await table.editMetadata(edit);
    await expect(table.run("INSERT INTO t VALUES (2)")).rejects.toThrow(reason);
    expect(await ids(table)).toEqual([1]);
  });

  test("a table is not created over another, or among other files", async () => {
    const table = await oneRow();
    await expect(table.run("CREATE TABLE t (x INT)")).rejects.toThrow("already a table");
    expect((await table.run("CREATE TABLE IF NOT EXISTS t (x INT)")).kind).toBe("unchanged");
    await expect(
      tableAt(path.join(table.location, "data/inner")).run("CREATE TABLE t (x INT)"),
    ).rejects.toThrow("inside the table");
    await expect(tableAt(path.join(temporaryFolder(), "a#1")).run("CREATE TABLE t (x INT)")).rejects.toThrow(
      "has a # or a ?",
    );
    const folder = temporaryFolder();
    mkdirSync(path.join(folder, "notes"));
    writeFileSync(path.join(folder, "notes", "a.txt"), "");
    await expect(tableAt(folder).run("CREATE TABLE t (x INT)")).rejects.toThrow("not an empty folder");
  });
});

describe("damage is named, and never read as fewer rows", () => {
  test.each([/-m0\.avro$/, /snap-.*\.avro$/, /\.parquet$/, /v2\.metadata\.json$/])(
    "%s cut short",
    async (pattern) => {
      const table = await oneRow();
      const file = path.join(
        table.location,
        table.files().find((name) => pattern.test(name)),
      );
      const bytes = readFileSync(file);
      // An Avro file that ends at its header's marker is valid, and empty.
      const headerEnd = bytes.indexOf(bytes.subarray(-16)) + 16;
      for (const length of [bytes.length - 1, Math.min(headerEnd, bytes.length - 2), 20, 0]) {
        truncateSync(file, length);
        await expect(ids(table), `${length} bytes`).rejects.toMatchObject({
          code: "corrupt",
          message: expect.stringContaining(file),
        });
      }
    },
  );

  test("a snapshot with a missing file cannot be made current", async () => {
    const table = await oneRow();
    const [file] = await dataFiles(table);
    await table.run("CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))");
    rmSync(new URL(file.path));
    await expect(
      table.run(`CALL system.rollback_to_snapshot('t', ${(await table.snapshotIds())[0]})`),
    ).rejects.toThrow(file.path);
  });

  test("a newer format version is refused", async () => {
    const table = await oneRow();
    await table.editMetadata((document) => (document["format-version"] = 4));
    await expect(ids(table)).rejects.toMatchObject({
      code: "unsupported",
      message: expect.stringContaining("format version 4"),
    });
  });
});
