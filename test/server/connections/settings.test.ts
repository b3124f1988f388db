import { parse } from "jsonc-parser";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseStatements } from "../../../format/sql/statements/statements";
import { addressOf, pathOfAddress } from "../../../server/protocol";
import { awsProfiles } from "../../../format/storage/aws/credentials";
import { editConnection } from "../../../server/connections/editing";
import { testConnection } from "../../../server/connections/connection-test";
import { toResponseError } from "../../../server/lsp/ipc/response-error";
import { openNamed } from "../../../server/service/lookup";
import { targetLocation } from "../../../server/service/targets";
import {
  SECRET,
  USER_FILE,
  WORKSPACE_FILE,
  failure,
  listener,
  surroundings,
} from "../../support/connections";
import { startLspEditor } from "../../support/lsp-editor";
import { newTable, signal, work } from "../../support/tables";

describe("settings", () => {
  test.each([
    [{ type: "rest", uri: "https://c.test", token: SECRET }, /"connections.a.token" is a secret/],
    [{ type: "rest", uri: "https://c.test", headers: { Authorization: SECRET } }, /holds a secret/],
    [{ type: "sql", uri: `postgresql://me:${SECRET}@c.test/db` }, /holds a password/],
    [{ type: "glue", s3: { secretAccessKey: SECRET } }, /is a secret/],
    [{ type: "glue", spark: { url: `sc://c.test/;token=${SECRET}` } }, /holds a password or a token/],
    [{ type: "glue", spark: { url: `sc://c.test/;authorization=${SECRET}` } }, /holds a password or a token/],
    [{ type: "glue", s3: { sse: { type: "custom", key: SECRET } } }, /customer key is a secret/],
    [{ type: "hive", uri: "thrift://c.test:9083" }, /Hive Metastore.*REST catalog in front/],
    [{ type: "rest", uri: "thrift://c.test:9083" }, /Hive Metastore/],
    [{ type: "s3", uri: "elsewhere://bucket" }, /must look like s3:/],
    [{ type: "nessie" }, /rest, sql, glue, s3/],
    [{ type: "rest" }, /"connections.a.uri" is missing/],
  ])("refuse %j", async (connection, expected) => {
    const text = await failure(surroundings({ [USER_FILE]: { a: connection } }).connections.named("a"));
    expect(text).toMatch(expected);
    expect(text).not.toContain(SECRET);
  });

  test("come from the user, the workspace and PyIceberg, and a name that is defined twice is used by neither", async () => {
    const { entries, list, root } = surroundings(
      {
        [USER_FILE]: { twice: { type: "glue" }, py: { type: "pyiceberg", writable: true } },
        [WORKSPACE_FILE]: { Twice: { type: "glue" }, near: { type: "sql", uri: "sqlite:///db/c.db" } },
        "home/.pyiceberg.yaml": `catalog:
          PY: { uri: "https://c.test", credential: "id:${SECRET}", s3: { endpoint: "https://s.test" }, header.x-key: ${SECRET} }
          pg: { uri: "postgresql+psycopg2://me:${SECRET}@c.test/db" }
          old: { uri: "thrift://c.test:9083" }`,
      },
      {
        variables: {
          PYICEBERG_CATALOG__PY__S3__REGION: "eu-west-1",
          PYICEBERG_CATALOG__MY_GLUE__TYPE: "glue",
        },
      },
    );
    const all = await entries();
    expect(Object.fromEntries(all.map((entry) => [entry.name.toLowerCase(), entry]))).toMatchObject({
      py: {
        kind: "REST",
        isWritable: true,
        settings: { s3: { endpoint: "https://s.test", region: "eu-west-1" } },
      },
      pg: { kind: "PostgreSQL", isWritable: false, target: "postgresql://me@c.test/db" },
      "my-glue": { kind: "Glue", isWritable: false },
      near: { kind: "SQLite", isWritable: true, target: `${root}/work/db/c.db` },
      old: { problem: { message: expect.stringContaining("Hive Metastore") } },
    });
    expect(JSON.stringify(all)).not.toContain(SECRET);
    expect(await failure(list("twice"))).toMatch(/Both .* define twice/);
    expect(await failure(list("naer"))).toMatch(/no connection named naer/);
  });

  test("a slip in .pyiceberg.yaml is placed without quoting its line", async () => {
    const text = await failure(
      surroundings({ "home/.pyiceberg.yaml": `catalog:\n  a:\n    token: "${SECRET}\n` }).list("a"),
    );
    expect(text).toMatch(/not valid YAML, at line \d/);
    expect(text).not.toContain(SECRET);
  });

  test("an edit keeps comments, goes where the connection is, and never writes a secret", async () => {
    const { given, read } = surroundings({
      [WORKSPACE_FILE]:
        '{\n  // Ours.\n  "connections": {\n    "a": {\n      // Production.\n      "type": "glue"\n    }\n  }\n}\n',
      "home/.pyiceberg.yaml": "catalog: { py: { type: glue } }",
    });
    await editConnection(given, { name: "A", changes: { writable: true } });
    expect(read(WORKSPACE_FILE)).toMatch(/Ours[^]*Production[^]*"writable": true/);
    await expect(editConnection(given, { name: "a", changes: { token: SECRET } })).rejects.toThrow(
      /is a secret/,
    );
    expect(read(WORKSPACE_FILE)).not.toContain(SECRET);
    await editConnection(given, { name: "py", changes: { writable: true } });
    expect(JSON.parse(read(USER_FILE))).toEqual({
      connections: { py: { type: "pyiceberg", writable: true } },
    });
    await editConnection(given, { name: "a" });
    expect(parse(read(WORKSPACE_FILE)).connections).toEqual({});
  });

  test("a SQLite catalog says which Node it needs, where there is no node:sqlite", async () => {
    const { list } = surroundings({
      [WORKSPACE_FILE]: { local: { type: "sql", uri: "sqlite:///catalog.db" } },
    });
    const real = process.getBuiltinModule;
    const spy = vi
      .spyOn(process, "getBuiltinModule")
      .mockImplementation((id) => (id === "node:sqlite" ? undefined : real(id)));
    onTestFinished(() => spy.mockRestore());
    expect(await failure(list("local"))).toMatch(/catalog.db needs Node 22.13 or later/);
  });

  test("AWS profiles are listed from both files", async () => {
    const { given } = surroundings({
      "home/.aws/config": "[default]\n[profile prod]\n[sso-session corp]\n",
      "home/.aws/credentials": "[prod]\n[ci]\n",
    });
    expect(await awsProfiles(given)).toEqual(["ci", "default", "prod"]);
  });
});

describe("a secret", () => {
  test("that is stored goes only to the addresses that it was stored for", async () => {
    const [own, other] = [await listener(), await listener()];
    const prod = { type: "rest", uri: own.uri, auth: "token" };
    const [{ secretKeys }] = await surroundings({ [WORKSPACE_FILE]: { prod } }).entries();
    const storedSecrets = async (keys) => keys.map((key) => (key === secretKeys.token ? SECRET : null));
    const list = (changes) =>
      surroundings({ [WORKSPACE_FILE]: { prod: { ...prod, ...changes } } }, { storedSecrets }).list("prod");

    await list({ writable: true, spark: { url: "sc://127.0.0.1:1" } });
    expect(own.heard.at(-1).authorization).toBe(`Bearer ${SECRET}`);
    for (const changes of [
      { uri: other.uri },
      { s3: { endpoint: other.uri } },
      { oauth2: { serverUri: other.uri } },
    ])
      expect(await failure(list(changes))).toMatch(/needs a token/);
    await list({ uri: other.uri, auth: undefined });
    expect(new Set(other.heard.map(({ authorization }) => authorization))).toEqual(new Set([undefined]));
  });

  test.each([
    ["LAKESCOPE_PROD_TOKEN", USER_FILE, WORKSPACE_FILE, (uri) => ({ prod: { type: "rest", uri } })],
    [
      "PYICEBERG_CATALOG__PROD__TOKEN",
      "home/.pyiceberg.yaml",
      "work/.pyiceberg.yaml",
      (uri) => `catalog: { prod: { uri: "${uri}" } }`,
    ],
  ])(
    "in %s follows a workspace's file only to a host that is named for it",
    async (variable, own, shared, content) => {
      const { uri, heard } = await listener();
      const list = (file, hosts) =>
        surroundings(
          { [file]: content(uri) },
          { variables: { [variable]: SECRET, LAKESCOPE_PROD_HOSTS: hosts } },
        ).list("prod");
      for (const hosts of [undefined, "catalog.test"])
        expect(await failure(list(shared, hosts))).toContain("LAKESCOPE_PROD_HOSTS=127.0.0.1");
      expect(heard).toEqual([]);
      await list(shared, "catalog.test, 127.0.0.1");
      await list(own);
      expect(new Set(heard.map(({ authorization }) => authorization))).toEqual(new Set([`Bearer ${SECRET}`]));
    },
  );

  test("in a variable serves the test of the user's own settings, and not of a workspace's", async () => {
    const { uri, heard } = await listener();
    const settings = { type: "rest", uri };
    const tried = (files) => {
      const { connections } = surroundings(files, { variables: { LAKESCOPE_PROD_TOKEN: SECRET } });
      return testConnection(connections, { name: "prod", settings }, signal);
    };
    expect(await failure(tried({ [WORKSPACE_FILE]: { prod: settings } }))).toMatch(
      /lakescope.json would send the secret/,
    );
    expect(heard).toEqual([]);
    await tried({});
    await tried({ [USER_FILE]: { prod: settings } });
    expect(new Set(heard.map(({ authorization }) => authorization))).toEqual(new Set([`Bearer ${SECRET}`]));
  });

  test("in PGPASSWORD does not follow a workspace's file either", async () => {
    const { uri, heard } = await listener();
    const prod = { type: "sql", uri: uri.replace("http", "postgresql") };
    const { list } = surroundings({ [WORKSPACE_FILE]: { prod } }, { variables: { PGPASSWORD: SECRET } });
    expect(await failure(list("prod"))).toMatch(/PGPASSWORD.*LAKESCOPE_PROD_HOSTS=127.0.0.1/);
    expect(heard).toEqual([]);
  });

  test("is taken out of any message", async () => {
    const variables = { LAKESCOPE_PROD_CREDENTIAL: `client:${SECRET}-2` };
    await surroundings({ [USER_FILE]: { prod: { type: "glue" } } }, { variables }).connections.named("prod");
    expect(toResponseError(new Error(`bad secret ${SECRET}-2`)).message).toBe(
      "Unexpected failure: bad secret ***",
    );
  });
});

describe("who may write, and what is reached", () => {
  test("a read-only connection previews a change, and sends it only while its settings allow it", async () => {
    const { uri, heard } = await listener();
    const { service, given } = surroundings({ [USER_FILE]: { prod: { type: "rest", uri } } });
    const create = { kind: "create-namespace" };
    const mark = (writable) => editConnection(given, { name: "prod", changes: { writable } });
    const sent = () => heard.filter(({ method }) => method !== "GET").length;

    await expect(service.ensureWritable("prod.sales", create)).rejects.toMatchObject({
      code: "read-only",
      unlock: { connection: "prod", setting: "writable" },
    });
    const plan = await service.plan("prod.sales", create, work);
    expect(plan.preview.sparkSql).toBe("CREATE NAMESPACE prod.sales;\n");
    await expect(plan.apply(work)).rejects.toThrow(/prod is read-only/);
    await mark(true);
    const [first, second] = [
      await service.plan("prod.sales", create, work),
      await service.plan("prod.hr", create, work),
    ];
    expect([(await first.apply(work)).kind, sent()]).toEqual(["committed", 1]);
    await mark(false);
    await expect(second.apply(work)).rejects.toThrow(/prod is read-only/);
    expect(sent()).toBe(1);
  });

  test("a local table that names files on S3 contacts nothing, even under a connection's prefix", async () => {
    const { uri, heard } = await listener(() => [404, {}]);
    const lake = { type: "s3", uri: "s3://bucket", s3: { endpoint: uri, region: "us-east-1" } };
    const variables = { LAKESCOPE_LAKE_ACCESS_KEY_ID: "id", LAKESCOPE_LAKE_SECRET_ACCESS_KEY: SECRET };
    const { service } = surroundings({ [USER_FILE]: { lake } }, { variables });
    const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
    await table.editMetadata(
      (document) => (document.snapshots[0]["manifest-list"] = "s3://bucket/list.avro"),
    );

    await expect(service.query(table.location, "SELECT * FROM t", signal)).rejects.toThrow(
      /s3:\/\/bucket\/list.avro/,
    );
    const { findings } = await service.lint(table.location, "files", work);
    expect(findings.map(({ rule }) => rule)).toContain("not-checked");
    expect(heard).toEqual([]);
    await expect(service.open("s3://bucket/t")).rejects.toThrow();
    expect(heard).not.toEqual([]);
  });

  test("an untrusted workspace has no connection and opens no URL, until it is trusted", async () => {
    const { uri, heard } = await listener();
    const { root } = surroundings({ [WORKSPACE_FILE]: { only_here: { type: "rest", uri } } });
    const editor = await startLspEditor({ trusted: false });
    const ask = (name, params) => editor.connection.sendRequest(`lakescope/${name}`, params);
    await editor.connection.sendRequest("initialize", {
      processId: null,
      capabilities: {},
      workspaceFolders: [{ uri: `file://${root}/work`, name: "work" }],
      initializationOptions: { trusted: false },
    });
    expect(await ask("connections", {})).toEqual([]);
    for (const [name, params] of [
      ["describe", { table: "catalog://only_here/a/b" }],
      ["describe", { table: "only_here.a.b" }],
      ["contents", { address: "catalog://only_here" }],
      ["testConnection", { name: "a", settings: { type: "rest", uri } }],
      ["connectionForms", {}],
    ])
      await expect(ask(name, params)).rejects.toMatchObject({
        data: { remedy: expect.stringContaining("Trust") },
      });
    expect(heard).toEqual([]);
    await editor.notify("lakescope/trust", { trusted: true });
    expect(await ask("contents", { address: "catalog://only_here" })).toEqual({ namespaces: [], tables: [] });
    const [form] = await ask("connectionForms", { settings: { type: "rest", uri } });
    expect([form.kind, form.topics[0].current]).toEqual(["REST", uri]);
  });

  test("an untrusted workspace reaches no S3, whatever its settings", async () => {
    const { uri, heard } = await listener();
    const lake = { type: "s3", uri: "s3://bucket", s3: { endpoint: uri } };
    const { service } = surroundings({ [USER_FILE]: { lake } }, { isTrusted: false });
    await expect(service.open("s3://bucket/t")).rejects.toThrow(/untrusted/);
    await expect(service.openFile("s3://bucket/a.parquet")).rejects.toThrow(/untrusted/);
    expect(heard).toEqual([]);
  });
});

describe("names", () => {
  const scope = {
    folder: "/w",
    tables: [
      { name: "orders", location: "/w/sales/orders" },
      { name: "prod.hr.people", location: "catalog://prod/hr/people" },
    ],
    connections: [{ name: "prod" }, { name: "lake", isPrefix: true }],
  };
  const target = (statement) => targetLocation(scope, parseStatements(statement)[0]);

  test.each([
    ["DELETE FROM PROD.sales.orders", "catalog://prod/sales/orders"],
    ["DELETE FROM sales.orders", "/w/sales/orders"],
    ["DELETE FROM lake.orders", "catalog://lake/orders"],
    ["DROP TABLE prod.a.`b/c`.d", "catalog://prod/a/b%2Fc/d"],
    ["CREATE SCHEMA IF NOT EXISTS prod.sales", "catalog://prod/sales"],
    ["CALL prod.system.expire_snapshots('sales.orders')", "catalog://prod/sales/orders"],
    ["CALL system.expire_snapshots('prod.sales.orders')", "catalog://prod/sales/orders"],
    ["CALL spark_catalog.system.expire_snapshots('orders')", "/w/sales/orders"],
  ])("%s", (statement, location) => expect(target(statement)).toBe(location));

  test.each([
    ["DELETE FROM people", /no table named people/],
    ["CREATE NAMESPACE sales", /does not start with the name of a connection/],
    ["DROP TABLE prod.a.b PURGE", /deletes no file/],
    ["DROP NAMESPACE prod.a CASCADE", /only an empty namespace/],
  ])("%s is refused", (statement, message) => expect(() => target(statement)).toThrow(message));

  test("a file is still a file where other names are in a connection", async () => {
    const open = (location) => Promise.resolve(location);
    const named = (...path) => openNamed({ ...scope, catalog: "lake" }, path, open);
    expect([await named("rows.csv"), await named("rows", "csv")]).toEqual([
      undefined,
      "catalog://lake/rows/csv",
    ]);
  });

  test("an address holds any name, and none leads out of a prefix", async () => {
    const odd = ["prod", "a/b", "50%", "서울 ?#"];
    expect(pathOfAddress(addressOf(odd))).toEqual(odd);
    const { service } = surroundings({ [USER_FILE]: { lake: { type: "s3", uri: "s3://bucket/open" } } });
    for (const part of ["..", "a/../.."])
      await expect(service.route(addressOf(["lake", part]))).rejects.toThrow(/not the name/);
  });

  test("a mistyped connection is not taken for a new folder, and a folder's table cannot be dropped", async () => {
    const { service } = surroundings({ [USER_FILE]: { prod: { type: "glue" } } });
    expect(await failure(service.route("prd.sales.orders"))).toMatch(/no connection named prd.*prod/);
    const table = await newTable("CREATE TABLE t (id INT)");
    await expect(table.run("DROP TABLE t")).rejects.toThrow(/is in no catalog/);
  });
});

describe.each([
  ["iceberg", "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))"],
  ["delta", "OPTIMIZE t"],
])("Spark is recommended for %s", (format, compaction) =>
  test("when a change reads more than the settings allow", async () => {
    const table = await newTable(
      `CREATE TABLE t USING ${format} AS FROM range(2) r(id); INSERT INTO t FROM range(10, 12)`,
    );
    const [smaller, larger] = (await table.column("SELECT file_size_in_bytes FROM t.files ORDER BY 1")).map(
      Number,
    );
    const settings = JSON.stringify({ recommendSparkAboveGb: larger / 2 ** 30 });
    const isAdvised = async (statement, files = { [WORKSPACE_FILE]: settings }) => {
      const [{ operation }] = parseStatements(statement);
      await using plan = await surroundings(files).service.plan(table.location, operation, work);
      return [plan.preview.bytesRead, plan.preview.warnings.join().includes("Spark is recommended")];
    };
    expect(await isAdvised(compaction)).toEqual([smaller + larger, true]);
    expect(await isAdvised(compaction, {})).toEqual([smaller + larger, false]);
    expect(await isAdvised("UPDATE t SET id = 5 WHERE id % 11 = 0")).toEqual([smaller + larger, true]);
    expect((await isAdvised("UPDATE t SET id = 5 WHERE id = 0"))[1]).toBe(false);
  }),
);
