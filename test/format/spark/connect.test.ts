import { once } from "node:events";
import { cpSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { status } from "@grpc/grpc-js";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { addressOf } from "../../../format/spark/connect/address";
import { planOnSpark, querySpark } from "../../../format/spark";
import { boundQuery, ensureQuery, splitStatements } from "../../../format/spark/run/script";
import { parseScript } from "../../../format/sql/statements/statements";
import { qualifiedLocation } from "../../../format/storage/location";
import { newTable, tableAt, temporaryFolder, work } from "../../support/tables";
import { answer, fail, selfSigned, startMock } from "../../support/spark-mock";

// gRPC reads this variable as it loads, and the file when it first needs it.
const authorities = await vi.hoisted(async () => {
  const [{ tmpdir }, { join }] = [await import("node:os"), await import("node:path")];
  return (process.env.GRPC_DEFAULT_SSL_ROOTS_FILE_PATH = join(
    tmpdir(),
    `lakescope-${crypto.randomUUID()}.pem`,
  ));
});
const trusted = selfSigned("trusted");
beforeAll(() => writeFileSync(authorities, trusted.cert_chain));
afterAll(() => rmSync(authorities));

const TOKEN = "s3cret";
const failureOf = (promise) =>
  promise.then(expect.unreachable, (error) => `${error.message} ${error.remedy}`);
const select = (endpoint) => querySpark(endpoint, undefined, "SELECT 1", work);

describe("URLs", () => {
  test.each([
    ["sc://spark.invalid", { authority: "spark.invalid:15002", usesTls: false }],
    ["sc://spark.invalid:443/;token=a%3Bb", { usesTls: true, token: "a;b" }],
    ["sc://127.0.0.1.invalid/;token=a", { usesTls: true }],
    ["sc://[::1]:1/;token=a;user_id=ada;x-id=7", { usesTls: false, user: "ada", headers: [["x-id", "7"]] }],
  ])("%s", (url, address) => expect(addressOf({ url })).toMatchObject(address));

  test.each([
    [`sc://spark.invalid/;use_ssl=false;token=${TOKEN}`, "in clear text"],
    [`sc://spark.invalid/;use_ssl=yes;token=${TOKEN}`, "neither true nor false"],
    [`sc://spark.invalid/;${TOKEN}`, "name=value"],
    [`sc://spark.invalid/;token=${TOKEN}%0A!`, "character"],
    [`https://${TOKEN}@spark.invalid`, "malformed"],
  ])("%s is refused, and not repeated", (url, reason) => {
    expect(() => addressOf({ url })).toThrow(reason);
    expect(() => addressOf({ url })).toThrow(new RegExp(`^(?!.*${TOKEN})`));
  });
});

describe("connections", () => {
  test("carry the token over TLS, and release their session", async () => {
    const mock = await startMock({ certificate: trusted });
    expect((await select({ url: `${mock.url}/;use_ssl=true;x-id=7`, token: TOKEN })).rows).toEqual([["1"]]);
    for (const headers of mock.headers)
      expect(headers).toMatchObject({ authorization: `Bearer ${TOKEN}`, "x-id": "7" });
    expect(mock.calls.at(-1)).toBe("ReleaseSession");
  });

  test("send nothing to a server whose certificate is not trusted", async () => {
    const mock = await startMock({ certificate: selfSigned("stranger") });
    await expect(select({ url: `${mock.url}/;use_ssl=true`, token: TOKEN })).rejects.toThrow(
      "is not trusted",
    );
    expect(mock.calls).toEqual([]);
  });

  test.each([
    [status.UNAUTHENTICATED, "refused the token"],
    [status.INTERNAL, "Bad header Bearer …"],
  ])("do not repeat a token that the server echoes with status %i", async (code, expected) => {
    const { url } = await startMock({ onConfig: () => ({ code, details: `Bad header Bearer ${TOKEN}` }) });
    const failure = await failureOf(select({ url, token: TOKEN }));
    expect(failure).toContain(expected);
    expect(failure).not.toContain(TOKEN);
  });

  test("give up on a server that never speaks, and on one that has gone", async () => {
    const server = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
    await once(server, "listening");
    const endpoint = { url: `sc://127.0.0.1:${server.address().port}` };
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const failure = failureOf(select(endpoint));
    const [socket] = await once(server, "connection");
    vi.advanceTimersByTime(10_000);
    expect(await failure).toContain("it did not answer");

    socket.destroy();
    await once(server.close(), "close");
    await expect(select(endpoint)).rejects.toThrow("the connection was refused");
  });
});

describe("query text", () => {
  test.each([
    "DROP TABLE t",
    "WITH s AS (SELECT 1) INSERT /* now */ INTO t SELECT * FROM s",
    "FROM t INSERT OVERWRITE t SELECT *",
    "EXECUTE IMMEDIATE 'DELETE FROM t'",
    "SELECT 1; SELECT 2",
    "SELECT `java_method`('a', 'b')",
    "SELECT TRANSFORM(id) USING 'cat' FROM t",
  ])("%s is refused", (sql) => expect(() => ensureQuery(sql)).toThrow(/query/));

  test("quotes and comments hide semicolons", () =>
    expect(splitStatements("SELECT 'a\\';', `b;\n` -- c;\n;\nSET x = 1;\n")).toEqual([
      "SELECT 'a\\';', `b;\n` -- c;",
      "SET x = 1",
    ]));

  test("t is spelled out only where a WITH clause cannot stand for it", () =>
    expect(
      boundQuery(
        "SELECT year(t.d), trim('x' FROM t.files), 'FROM t.refs' FROM t, T VERSION AS OF 1 JOIN t.refs",
        {
          sql: "c.x",
          columns: ["files"],
        },
      ),
    ).toBe(
      "WITH t AS (SELECT * FROM c.x) (SELECT year(t.d), trim('x' FROM t.files), 'FROM t.refs' FROM t, c.x VERSION AS OF 1 JOIN c.x.refs\n)",
    ));
});

describe("changes", () => {
  const TAG = "ALTER TABLE t CREATE TAG a";
  const TWO_STEPS = "ALTER TABLE t ALTER COLUMN id TYPE BIGINT COMMENT 'key'";
  let source;
  beforeAll(async () => {
    source = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
  });

  async function planned(table, sql, onStatement, name) {
    const mock = await startMock({ table, onStatement });
    const local = vi.fn(() => table.plan(sql));
    const { operation } = parseScript(sql)[0];
    const target = { table: await table.open(), name };
    return {
      mock,
      local,
      plan: await planOnSpark({ url: mock.url, catalog: "lake" }, target, operation, local, work),
    };
  }

  test("a procedure is called in the table's catalog, and only when the plan is applied", async () => {
    const { mock, plan } = await planned(source, "OPTIMIZE t", undefined, ["db", "orders"]);
    expect(mock.statements).toEqual([]);
    expect((await plan.apply(work)).kind).toBe("committed");
    expect(mock.statements).toEqual(["CALL lake.system.rewrite_data_files(table => 'lake.db.orders')"]);
  });

  test.each([
    ["a lost connection", (_, mock) => mock.drop()],
    ["a gateway's timeout", (call) => call.emit("error", { code: status.UNAVAILABLE, details: "504" })],
    [
      "a token that expires midway",
      (call) => call.write({ progress: {} }, () => call.emit("error", { code: status.UNAUTHENTICATED })),
    ],
    [
      "a catalog's timeout",
      (call) => fail(call, "org.apache.iceberg.exceptions.CommitStateUnknownException", "?"),
    ],
    ["a failure of storage", (call) => fail(call, "java.io.IOException", "Reset\n\tat a.B.c(B.java:1)")],
  ])("%s is unknown, and nothing is sent again", async (_, fault) => {
    const { mock, plan } = await planned(source, TWO_STEPS, fault);
    const outcome = await plan.apply(work);
    expect(outcome).toMatchObject({ kind: "unknown", reason: expect.not.stringContaining("B.java") });
    expect(mock.statements).toHaveLength(1);
  });

  test.each([
    ["unknown", false],
    ["committed", true],
  ])(
    "a cancelled change is interrupted, and is %s if Spark's finishing is %s",
    async (kind, finishesAnyway) => {
      const cancel = new AbortController();
      const { mock, plan } = await planned(source, TAG, () => cancel.abort());
      mock.finishesAnyway = finishesAnyway;
      expect((await plan.apply({ ...work, signal: cancel.signal })).kind).toBe(kind);
      expect(mock.calls.slice(-2)).toEqual(["Interrupt", "ReleaseSession"]);
    },
  );

  test("a conflict is stale", async () => {
    const conflict = (call) => fail(call, "org.apache.iceberg.exceptions.CommitFailedException", "Too slow");
    const { plan } = await planned(source, TAG, conflict);
    expect(await plan.apply(work)).toEqual({ kind: "stale", reason: "Spark: Too slow." });
  });

  test("statements that stop midway say what is left", async () => {
    const { plan } = await planned(source, TWO_STEPS, (call, { statements }) =>
      statements.length === 1 ? answer(call, {}) : fail(call, "org.apache.spark.sql.AnalysisException", "No"),
    );
    expect(await plan.apply(work)).toMatchObject({
      kind: "committed",
      summary: "Spark ran 1 of 2 statements.",
      unfinished: { message: "Spark: No.", remedy: expect.stringMatching(/ALTER COLUMN id COMMENT 'key'$/) },
    });
  });

  test("a statement that Spark cannot parse is blamed on a missing extension", async () => {
    const unparsed = (call) =>
      fail(call, "org.apache.spark.sql.catalyst.parser.ParseException", "Syntax error");
    const { plan } = await planned(source, TAG, unparsed);
    await expect(plan.apply(work)).rejects.toThrow("does not have the Iceberg extension");
  });

  test("a change of schema after the preview is stale", async () => {
    const table = await newTable("CREATE TABLE t (a INT, b INT)");
    const { mock, plan } = await planned(table, "ALTER TABLE t DROP COLUMN a");
    await table.run("ALTER TABLE t RENAME COLUMN a TO c; ALTER TABLE t RENAME COLUMN b TO a");
    expect([(await plan.apply(work)).kind, mock.statements]).toEqual(["stale", []]);
  });

  test("a large table's rows are not read for an estimate", async () => {
    const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
    await table.editMetadata(({ snapshots }) => (snapshots[0].summary["total-files-size"] = `${2 ** 40}`));
    for (const sql of ["DELETE FROM t", "INSERT INTO t SELECT * FROM t"]) {
      const { local, plan } = await planned(table, sql);
      expect(local).not.toHaveBeenCalled();
      expect(plan.preview.summary).toContain("no estimate");
      expect(plan.preview.details[0]).toContain("1 TB");
    }
  });

  test("a copy, and one version of a table, are neither changed nor read", async () => {
    const copy = tableAt(path.join(temporaryFolder(), "copy"));
    cpSync(source.location, copy.location, { recursive: true });
    const { url } = await startMock();
    for (const [table, reason] of [
      [copy, "was moved or copied"],
      [tableAt(await source.metadataFile()), "is one version"],
    ]) {
      await expect(planned(table, "DELETE FROM t")).rejects.toThrow(reason);
      await expect(querySpark({ url }, { table: await table.open() }, "FROM t", work)).rejects.toThrow(
        reason,
      );
    }
  });

  test.each([
    ["TBLPROPERTIES ('gc.enabled' = 'false')", "CALL system.expire_snapshots('t')", "gc.enabled"],
    ["", "CALL system.remove_orphan_files('t', older_than => TIMESTAMP '2999-01-01')", "24 hours"],
    ["USING delta", "VACUUM t RETAIN 1 HOURS", "delta.deletedFileRetentionDuration"],
    ["USING delta TBLPROPERTIES ('delta.appendOnly' = 'true')", "DELETE FROM t", "append-only"],
  ])("a table %s refuses %s on Spark too", async (clauses, sql, reason) => {
    expect(await failureOf(planned(await newTable(`CREATE TABLE t (id INT) ${clauses}`), sql))).toContain(
      reason,
    );
  });

  test("orphans are sought under the recorded location, though the table was reached through a link", async () => {
    const linked = tableAt(path.join(temporaryFolder(), "linked"));
    symlinkSync(source.location, linked.location);
    const { plan } = await planned(linked, "CALL system.remove_orphan_files('t', location => 'data')");
    expect(plan.preview.sparkSql).toContain(`location => '${qualifiedLocation(source.location)}/data'`);
    expect(plan.preview.sparkSql).not.toContain(path.dirname(linked.location));
  });

  test("a table that only Spark can vacuum keeps its guards", async () => {
    const table = await newTable("CREATE TABLE t (id INT) USING delta");
    const protocol = { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ["rowTracking"] };
    writeFileSync(
      path.join(table.location, "_delta_log", `${"1".padStart(20, "0")}.json`),
      JSON.stringify({ protocol }),
    );
    expect((await planned(table, "VACUUM t")).plan.preview.details[0]).toContain("rowTracking");
    await expect(planned(table, "VACUUM t RETAIN 1 HOURS")).rejects.toThrow("168 hours");
    cpSync(source.location, path.join(table.location, "inner"), { recursive: true });
    await expect(planned(table, "VACUUM t")).rejects.toThrow("another table");
    symlinkSync(temporaryFolder(), path.join(table.location, "link"));
    await expect(planned(table, "VACUUM t")).rejects.toThrow("is a link");
  });
});
