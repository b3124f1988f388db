import path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { startPython } from "../../interop/support/python";
import { MANIFESTS_ON } from "../../support/symlink-manifests";
import { temporaryFolder } from "../../support/tables";
import { matching, refusal, tableOn } from "./support/tables";

const COMMITS = { delta: /_delta_log\/\d+\.json/, iceberg: /\.metadata\.json/ };
const COMPACT = {
  delta: "OPTIMIZE t",
  iceberg: "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))",
};
const dataFiles = async (table) => (await table.files()).filter((name) => /^[^_].*\.parquet$/.test(name));

export function tableCases(rig) {
  afterEach(() => vi.unstubAllEnvs());

  describe.each(["delta", "iceberg"])("%s", (format) => {
    const create = (storage = rig.storage()) =>
      tableOn(storage, `${rig.folder()}/a t`).run(
        `CREATE TABLE t (id INT, part STRING) USING ${format} PARTITIONED BY (part)`,
      );

    test.each([
      ["a lost reply", { drop: "reply" }, "committed", [1]],
      ["a 503 after landing", { ...refusal(503, "SlowDown"), forward: true }, "committed", [1]],
      ["a 503 before landing", refusal(503, "SlowDown"), "unknown", []],
    ])("a commit with %s is sent once, and deletes nothing", async (_, fault, kind, ids) => {
      const table = await create();
      rig.proxy.reset();
      rig.proxy.inject(matching("PUT", COMMITS[format]), fault);
      expect(await table.apply("INSERT INTO t VALUES (1, 'a')")).toMatchObject({ kind });
      expect(rig.proxy.requests.filter(matching("PUT", COMMITS[format]))).toHaveLength(1);
      expect(await dataFiles(table)).toHaveLength(1);
      expect(await table.ids()).toEqual(ids);
    });

    test("a commit that landed but cannot be checked is unknown, and its rows are there", async () => {
      const table = await create();
      const blind = () => rig.proxy.inject(matching("GET", COMMITS[format]), refusal(403, "AccessDenied"));
      rig.proxy.inject(matching("PUT", COMMITS[format]), { before: blind, drop: "reply" });
      expect(await table.apply("INSERT INTO t VALUES (1, 'a')")).toMatchObject({
        kind: "unknown",
        remedy: expect.stringContaining("history"),
      });
      expect(await table.ids()).toEqual([1]);
    });

    test("a commit that gets 429 fails, and leaves the table as it was", async () => {
      const table = await create();
      const before = await table.files();
      rig.proxy.inject(matching("PUT", COMMITS[format]), refusal(429, "TooManyRequests"));
      await expect(table.apply("INSERT INTO t VALUES (1, 'a')")).rejects.toThrow(/limiting requests/);
      expect(await table.files()).toEqual(before);
    });

    test("rows change and compact though data files meet 429, 503, lost replies and cut downloads", async () => {
      const table = await create();
      await table.run("INSERT INTO t VALUES (1, 'a b'), (2, 'a b'), (3, 'é%')");
      const rules = [
        rig.proxy.inject(matching("PUT", /\.parquet/), { drop: "reply" }),
        rig.proxy.inject(matching("PUT", /\.parquet/), refusal(429, "TooManyRequests")),
        rig.proxy.inject(matching("GET", /\.parquet/), { cut: true }, 2),
        rig.proxy.inject(matching("GET", /\.parquet/), refusal(503, "SlowDown")),
      ];
      await table.run(
        "INSERT INTO t VALUES (4, 'a b'); DELETE FROM t WHERE id = 1; UPDATE t SET id = 5 WHERE id = 3",
      );
      await table.run(COMPACT[format]);
      expect(rules.map(({ hits }) => hits)).toEqual([1, 1, 2, 1]);
      expect(await tableOn(rig.storage(), table.location).ids()).toEqual([2, 4, 5]);
    });
  });

  test("paths that a table records as s3a are read from S3", async () => {
    const storage = rig.storage();
    const respell = async (file, edit) =>
      storage.overwrite(file, Buffer.from(edit(String(await storage.read(file)))));

    const iceberg = await tableOn(storage, rig.folder()).run("CREATE TABLE t (id INT)");
    await respell(`${iceberg.location}/metadata/v1.metadata.json`, (text) => text.replace("s3://", "s3a://"));
    await iceberg.run("INSERT INTO t VALUES (1)");
    expect(await iceberg.rows("SELECT file_path FROM t.files")).toEqual([
      [expect.stringMatching(/^s3a:\/\/lake\//)],
    ]);
    expect(await iceberg.ids()).toEqual([1]);

    const delta = await tableOn(storage, `${rig.folder()}/a t`).run(
      "CREATE TABLE t (id INT) USING delta; INSERT INTO t VALUES (2)",
    );
    const absolute = encodeURI(delta.location.replace("s3:", "s3a:"));
    await respell(`${delta.location}/_delta_log/${"1".padStart(20, "0")}.json`, (text) =>
      text.replace('"path":"', `$&${absolute}/`),
    );
    expect(await delta.ids()).toEqual([2]);
  });

  test("delta-rs reads what we write, and nothing is lost when we race it", async () => {
    for (const [name, value] of Object.entries({ ...rig.minio.env, AWS_ALLOW_HTTP: "true" }))
      vi.stubEnv(name, value);
    const deltaRs = startPython(
      path.join(import.meta.dirname, "../../interop/delta/support/delta_rs.py"),
      temporaryFolder(),
    );
    try {
      const table = await tableOn(rig.storage(), rig.folder()).run(
        `CREATE TABLE t (id INT, part STRING) USING delta PARTITIONED BY (part) TBLPROPERTIES ('delta.checkpointInterval' = '5');
         INSERT INTO t VALUES (0, 'a b')`,
      );
      const { location } = table;
      const append = (id) => deltaRs.call("append", { location, rows: [{ id, part: "é/%" }] });
      const theirIds = async () =>
        (await deltaRs.call("matching_ids", { location, conditions: ["true"] }))[0].sort((a, b) => a - b);

      // It takes the very version that we are sending.
      rig.proxy.inject(matching("PUT", COMMITS.delta), { before: () => append(1) });
      await table.run("INSERT INTO t VALUES (2, 'a b')");
      expect(rig.proxy.requests.filter(matching("PUT", COMMITS.delta)).map(({ status }) => status)).toEqual([
        200, 200, 412, 200,
      ]);

      const ours = [3, 4, 5, 6].map((id) => table.run(`INSERT INTO t VALUES (${id}, 'a b')`));
      await Promise.all([...ours, ...[7, 8, 9, 10].map(append)]);
      await table.run("DELETE FROM t WHERE id = 7; OPTIMIZE t");
      const expected = [0, 1, 2, 3, 4, 5, 6, 8, 9, 10];
      expect([await table.ids(), await theirIds()]).toEqual([expected, expected]);
    } finally {
      await deltaRs.stop();
    }
  });

  test("symlink manifests follow the commits, under names that need escaping", async () => {
    const storage = rig.storage();
    const table = await tableOn(storage, `${rig.folder()}/a t`).run(
      `CREATE TABLE t (id INT, part STRING) USING delta TBLPROPERTIES (${MANIFESTS_ON});
       REPLACE TABLE t PARTITIONED BY (part) AS SELECT * FROM t;
       INSERT INTO t VALUES (1, 'a b/c'), (2, 'gone'); DELETE FROM t WHERE id = 2`,
    );
    const manifests = (await table.files()).filter((name) => name.startsWith("_symlink"));
    expect(manifests).toEqual(["_symlink_format_manifest/part=a b%2Fc/manifest"]);
    const [file] = (await dataFiles(table)).filter((name) => !name.includes("gone"));
    expect(String(await storage.read(`${table.location}/${manifests[0]}`))).toBe(
      `${table.location}/${file}\n`,
    );
  });
}
