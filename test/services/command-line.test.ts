// Connections, through the built command line, on real servers.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { collect } from "../../format/base/collections";
import { requiredSetting } from "../interop/support/python";
import { CLI } from "../support/bundles";
import { signal, temporaryFolder } from "../support/tables";
import { startMinio } from "./support/minio";
import { startRest } from "./support/rest";

let minio;
let rest;
let bucket;
const compiled = temporaryFolder();

beforeAll(async () => {
  minio = await startMinio();
  bucket = await minio.bucket();
  const s3 = { location: `${bucket}/warehouse`, endpoint: minio.endpoint, ...minio.credentials };
  rest = await startRest(temporaryFolder(), { s3 });
});

afterAll(async () => {
  await rest?.stop();
  await minio?.stop();
});

/** A working folder, with a home of its own and only the given variables. */
function shell(variables = {}) {
  const [cwd, home] = [temporaryFolder(), temporaryFolder()];
  const env = { HOME: home, AWS_EC2_METADATA_DISABLED: "true", NODE_COMPILE_CACHE: compiled, ...variables };
  const run = (...args) => spawnSync(process.execPath, [CLI, ...args], { cwd, env, encoding: "utf8" });
  return {
    cwd,
    home,
    run,
    declare: (connections) =>
      writeFileSync(path.join(cwd, "lakescope.json"), JSON.stringify({ connections })),
    json(...args) {
      const { status, stdout, stderr } = run(...args, "--json");
      expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
      return stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
    },
    refusal(...args) {
      const { status, stderr } = run(...args);
      expect(status).toBe(2);
      return stderr;
    },
  };
}

const filesUnder = async (folder) =>
  (await collect(minio.storage().walk(folder, signal))).map(({ location }) => location).sort();

test("a REST catalog of .pyiceberg.yaml is read-only until marked, and then takes what a folder takes", async () => {
  const { home, json, refusal, declare } = shell({
    PYICEBERG_CATALOG__PROD__S3__SECRET_ACCESS_KEY: minio.credentials.secretAccessKey,
  });
  writeFileSync(
    path.join(home, ".pyiceberg.yaml"),
    `catalog:\n  prod:\n    uri: ${rest.uri}\n    s3.endpoint: ${minio.endpoint}\n    s3.access-key-id: ${minio.credentials.accessKeyId}\n`,
  );
  expect(refusal("sql", "prod", "CREATE NAMESPACE sales")).toMatch(/prod is read-only.*lakescope\.json/s);

  declare({ prod: { type: "pyiceberg", writable: true } });
  const made = json(
    "sql",
    "prod",
    `CREATE NAMESPACE sales; CREATE TABLE sales.orders (id INT); INSERT INTO sales.orders VALUES (1);
     INSERT INTO prod.sales.orders VALUES (2);
     CALL prod.system.rewrite_data_files('sales.orders', options => map('min-input-files', '2'));
     SELECT operation FROM prod.sales.orders.snapshots; DESCRIBE DETAIL sales.orders`,
  );
  expect(made[4].details).toContainEqual(expect.stringMatching(/^Downloads up to \d+ B/));
  expect(made[5].rows.flat()).toEqual(["append", "append", "replace"]);
  expect(json("list", "prod.sales")).toEqual([
    { namespaces: [], tables: [{ name: "prod.sales.orders", format: "iceberg" }] },
  ]);

  const { columns, rows } = made[6];
  const metadataFile = rows[0][columns.indexOf("metadataFile")];
  const files = await filesUnder(bucket);
  const moved = json(
    "sql",
    "prod",
    `ALTER TABLE sales.orders RENAME TO old; DROP TABLE sales.old; DROP NAMESPACE sales; CREATE NAMESPACE shop;
     CALL system.register_table('shop.orders', '${metadataFile}'); SELECT sum(id)::INT FROM shop.orders`,
  );
  expect(moved[1].warnings[0]).toContain(metadataFile);
  expect(moved[5].rows).toEqual([[3]]);
  expect(await filesUnder(bucket)).toEqual(files);

  const [data] = files.filter((file) => file.endsWith(".parquet"));
  await minio.storage().overwrite(data.replace(/[^/]+$/, "stray.parquet"), Buffer.from("stray"));
  const [{ storage }] = json("health", "prod.shop.orders");
  expect(storage.totalBytes).toBe(
    (await collect(minio.storage().walk(bucket, signal))).reduce((sum, { size }) => sum + size, 0),
  );
  expect(json("maintain", "prod.shop.orders", "--yes", "--tag", "before")[0].applied).toBe(true);

  declare({});
  const [preview] = json("sql", "prod.shop.orders", "DELETE FROM t WHERE id = 1", "--dry-run");
  expect(preview).toMatchObject({
    applied: false,
    sparkSql: expect.stringContaining("DELETE FROM prod.shop.orders"),
  });
  expect(refusal("maintain", "prod.shop.orders", "--yes")).toMatch(/prod is read-only/);

  const stranger = shell({
    ...minio.env,
    AWS_SECRET_ACCESS_KEY: "wrong",
    PYICEBERG_CATALOG__PROD__URI: rest.uri,
  });
  expect(stranger.refusal("lint", "prod")).toMatch(/does not accept the credentials/);

  await minio.storage().deleteAll(files.filter((file) => file.endsWith(".parquet")));
  const { run } = shell({ ...minio.env, PYICEBERG_CATALOG__PROD__URI: rest.uri });
  const linted = run("lint", "prod", "--json");
  expect(linted.status).toBe(1);
  expect(JSON.parse(linted.stdout).findings).toContainEqual(
    expect.objectContaining({ rule: "file-missing", severity: "error" }),
  );
});

test("the user's AWS credentials follow a workspace's file only to this machine, or to a host that is listed", () => {
  // This spelling of 127.0.0.1 counts as another machine.
  const host = "[::ffff:7f00:1]";
  const s3 = { endpoint: minio.endpoint.replace("127.0.0.1", host) };
  const signed = { type: "rest", uri: rest.uri, auth: "sigv4" };
  const connections = { raw: { type: "s3", uri: bucket, s3 }, near: signed, prod: { ...signed, s3 } };
  const [plain, listing] = [shell(minio.env), shell({ ...minio.env, LAKESCOPE_PROD_HOSTS: host })];
  for (const { declare } of [plain, listing]) declare(connections);
  expect(plain.refusal("sql", `${bucket}/t`, "FROM t")).toContain(`LAKESCOPE_RAW_HOSTS=${host}`);
  expect(plain.refusal("list", "prod")).toContain(`LAKESCOPE_PROD_HOSTS=${host}`);
  expect([listing.run("list", "prod").status, plain.run("list", "near").status]).toEqual([0, 0]);
});

test("Delta on S3 is written only under a writable prefix whose writers all use conditional puts", async () => {
  const prefix = `${await minio.bucket()}/lake`;
  const { json, refusal, declare } = shell(minio.env);
  const create = ["sql", `${prefix}/web/visits`, "CREATE TABLE t USING delta AS SELECT 7 AS id"];
  expect(refusal(...create)).toMatch(/lies under no connection/);
  declare({ lake: { type: "s3", uri: prefix, writable: true } });
  expect(refusal(...create)).toMatch(/"conditionalPuts": true/);
  declare({ lake: { type: "s3", uri: prefix, writable: true, conditionalPuts: true } });
  expect(refusal("sql", "lake.web.other", "CREATE TABLE t (id INT)")).toMatch(/Iceberg folder on S3/);
  expect(await filesUnder(prefix)).toEqual([]);

  json(...create);
  expect(refusal("sql", "lake.web.visits", "FROM t", "--output", `${prefix}/a.csv`)).toMatch(
    /on this machine/,
  );
  expect(json("list", "lake.web")[0].tables).toEqual([{ name: "lake.web.visits", format: "delta" }]);
  expect(json("sql", "lake.web.visits", "UPDATE t SET id = 8; SELECT * FROM t")[1].rows).toEqual([[8]]);
});

test("a table of PyIceberg's SQLite catalog is written through it when opened by its folder, unless two list it", () => {
  const { cwd, run, json, refusal } = shell();
  mkdirSync(path.join(cwd, "warehouse"));
  const pyiceberg = (code) =>
    execFileSync(
      requiredSetting("LAKESCOPE_PYTHON", "a Python with PyIceberg"),
      [
        "-c",
        `import pyarrow as pa; from pyiceberg.catalog.sql import SqlCatalog
catalog = SqlCatalog("local", uri="sqlite:///warehouse/catalog.db", warehouse="file://${cwd}/warehouse")
${code}`,
      ],
      { cwd, encoding: "utf8" },
    ).trim();
  const location = pyiceberg(`catalog.create_namespace("sales"); rows = pa.table({"id": [1]})
table = catalog.create_table("sales.orders", rows.schema); table.append(rows); print(table.location())`);
  const folder = location.replace("file://", "");

  const [inserted, { rows }] = json(
    "sql",
    folder,
    "INSERT INTO t VALUES (2); SELECT count(*)::INT FROM local.sales.orders",
  );
  expect(inserted.details).toContainEqual(expect.stringContaining("through the catalog"));
  expect(rows).toEqual([[2]]);
  expect(
    pyiceberg(`print(sorted(catalog.load_table("sales.orders").scan().to_arrow()["id"].to_pylist()))`),
  ).toBe("[1, 2]");

  const [
    {
      columns,
      rows: [detail],
    },
  ] = json("sql", folder, "DESCRIBE DETAIL t");
  truncateSync(detail[columns.indexOf("metadataFile")], 200);
  expect(run("lint", "local")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("[json-invalid]"),
  });
  expect(json("sql", folder, "CALL system.repair_table('t'); FROM local.sales.orders")[1].rows).toEqual([
    ["1"],
  ]);

  cpSync(path.join(cwd, "warehouse/catalog.db"), path.join(cwd, "backup.db"));
  expect(refusal("sql", folder, "DELETE FROM t")).toMatch(/listed more than once/);
});

test("lint finds the same by a catalog's name, by a table's folder and by a folder above it", () => {
  const { cwd, run, json } = shell();
  const connections = { lake: { type: "sql", uri: "sqlite:///catalog.db", warehouse: "tables" } };
  writeFileSync(
    path.join(cwd, "lakescope.json"),
    JSON.stringify({ connections, rules: { "maintenance-due": "error" } }),
  );
  const fragmented = (table) =>
    `CREATE TABLE ${table} (id INT); ${`INSERT INTO ${table} VALUES (1);`.repeat(5)}`;
  // The table a.t shares its name with a namespace.
  json(
    "sql",
    "lake",
    `CREATE NAMESPACE a; CREATE NAMESPACE a.t; ${fragmented("a.t")} ${fragmented("a.t.u")}`,
  );
  // A commit that failed has left a file with a higher number, which the catalog does not name.
  const metadata = path.join(cwd, "tables/a/t/metadata");
  const empty = readdirSync(metadata).find((name) => name.startsWith("00000-"));
  cpSync(path.join(metadata, empty), path.join(metadata, empty.replace("00000", "00006")));

  function found(...paths) {
    const { status, stdout } = run("lint", ...paths, "--json");
    const findings = JSON.parse(stdout).findings.map((finding) => {
      const [, table, version] = /tables\/(.*)\/metadata\/(\d+)/.exec(finding.path);
      return `${finding.rule} in ${table} ${version}`;
    });
    return [status, ...findings.sort()];
  }
  const expected = [1, "maintenance-due in a.t/u 00005", "maintenance-due in a/t 00005"];
  expect(found("lake")).toEqual(expected);
  expect(found("tables")).toEqual(expected);
  expect(found("tables/a/t", "lake.a.t.u")).toEqual(expected);
  expect(run("lint", "lake", "tables").stdout).toContain("2 errors and 0 warnings in 2 tables.");
});

test("lint through a catalog sees the stale hint of a table that was registered from a folder", () => {
  const { cwd, json, declare } = shell();
  declare({ lake: { type: "sql", uri: "sqlite:///catalog.db" } });
  json("sql", "./t", "CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
  writeFileSync(path.join(cwd, "t/metadata/version-hint.text"), "1");
  const before = json("lint", "t");
  expect(before[0].findings).toMatchObject([{ rule: "metadata-pointer-suspect" }]);
  const file = `${cwd}/t/metadata/v2.metadata.json`;
  json("sql", "lake", `CREATE NAMESPACE a; CALL system.register_table('a.t', '${file}')`);
  expect(json("lint", "lake")).toEqual(before);
});

test("a SQLite catalog takes changes to local tables unasked, and none to S3, wherever its warehouse is", async () => {
  const remote = await minio.bucket();
  const { cwd, json, refusal, declare } = shell(minio.env);
  const mixed = { type: "sql", uri: "sqlite:///catalog.db", warehouse: "tables" };
  declare({ mixed });
  json("sql", "mixed", "CREATE NAMESPACE near; CREATE NAMESPACE far; CREATE TABLE near.t (id INT)");
  const database = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path.join(cwd, "catalog.db"));
  database.exec(
    `INSERT INTO iceberg_namespace_properties VALUES ('mixed', 'far', 'location', '${remote}/far')`,
  );
  database.close();
  expect(refusal("sql", "mixed.far.t", "CREATE TABLE t (id INT)")).toMatch(/mixed is read-only/);
  expect(await filesUnder(remote)).toEqual([]);

  declare({ mixed: { ...mixed, writable: true } });
  json("sql", "mixed.far.t", "CREATE TABLE t (id INT)");
  declare({ mixed });
  for (const change of ["INSERT INTO t VALUES (1)", "CALL system.repair_table('t')"])
    expect(refusal("sql", "mixed.far.t", change)).toMatch(/mixed is read-only/);
});
