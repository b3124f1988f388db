// What is peculiar to the catalogs whose metadata files we write ourselves.
import { copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { connect as connectTo, createServer } from "node:net";
import { once } from "node:events";
import path from "node:path";
import { CreateTableCommand, GetTableCommand, UpdateTableCommand } from "@aws-sdk/client-glue";
import { describe, expect, test } from "vitest";
import { sqliteCatalogNames, sqliteTables } from "../../../format/catalogs/sql/sqlite";
import { signal, temporaryFolder, work } from "../../support/tables";
import { freePort } from "../support/minio";
import { OPTIONS, connect, rigs, sqliteOptions } from "./support/rigs";
import { failure, newNamespace, newTableIn, tableIn } from "./support/tables";

function inSqlite(folder, statement) {
  const database = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(`${folder}/catalog.db`);
  try {
    return database.prepare(statement).all();
  } finally {
    database.close();
  }
}

describe("SQLite", () => {
  test("browsing creates no file and no table", async () => {
    const folder = temporaryFolder();
    async function browse() {
      const warehouse = await connect(sqliteOptions(folder));
      expect(await warehouse.namespaces([], signal)).toEqual([]);
      expect(await warehouse.hasTable({ namespace: ["a"], name: "t" })).toBe(false);
      expect(await sqliteCatalogNames(`${folder}/catalog.db`)).toEqual([]);
    }
    await browse();
    expect(readdirSync(folder)).toEqual([]);
    inSqlite(folder, "CREATE TABLE other (a)");
    const bytes = readFileSync(`${folder}/catalog.db`);
    await browse();
    expect(readFileSync(`${folder}/catalog.db`)).toEqual(bytes);
    writeFileSync(`${folder}/catalog.db`, "This is some other file, and long enough to have a header.");
    expect((await failure(browse())).message).toContain("not a database");
  });

  test("keeps the catalogs of one file apart, and passes over views", async () => {
    const folder = temporaryFolder();
    const [lake, other] = [
      await connect(sqliteOptions(folder)),
      await connect({ ...sqliteOptions(folder), name: "other" }),
    ];
    const table = await newTableIn(lake);
    const { namespace } = table.identifier;
    await other.createNamespace(["alone"]);
    inSqlite(
      folder,
      `INSERT INTO iceberg_tables VALUES ('lake', '${namespace[0]}', 'v', '/v.json', NULL, 'VIEW')`,
    );
    expect(await other.namespaces([], signal)).toEqual([["alone"]]);
    expect(await lake.tables(namespace, signal)).toEqual([{ name: "t", format: "iceberg" }]);
    expect((await failure(lake.dropTable({ namespace, name: "v" }))).code).toBe("not-found");
    expect(await sqliteCatalogNames(`${folder}/catalog.db`)).toEqual(["lake", "other"]);
    expect(await sqliteTables(`${folder}/catalog.db`)).toEqual([
      { catalog: "lake", table: table.identifier, metadataFile: (await table.catalog.load()).metadataFile },
    ]);
  });

  test("works in the first layout, and leaves it as it is", async () => {
    const folder = temporaryFolder();
    const warehouse = await connect(sqliteOptions(folder));
    await newNamespace(warehouse);
    inSqlite(folder, "ALTER TABLE iceberg_tables DROP COLUMN iceberg_type");
    const { identifier } = await newTableIn(warehouse, "CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
    const [row] = inSqlite(folder, "SELECT * FROM iceberg_tables");
    expect({ ...row }).toEqual({
      catalog_name: "lake",
      table_namespace: identifier.namespace[0],
      table_name: "t",
      metadata_location: expect.stringMatching(/^file:\/\/.*\/t\/metadata\/00001-[\w-]{36}\.metadata\.json$/),
      previous_metadata_location: expect.stringContaining("/00000-"),
    });
    const settings = { name: "lake", type: "sql", uri: sqliteOptions(folder).uri };
    expect(await rigs.python.call("read", { settings, name: `${row.table_namespace}.t` })).toEqual([1]);
  });

  test("reads, and does not change, a table that PyIceberg recorded under a relative path", async () => {
    mkdirSync(path.join(rigs.folder, "relative"));
    const uri = `sqlite:///${rigs.folder}/relative/catalog.db`;
    const target = { settings: { name: "lake", type: "sql", uri, warehouse: "./relative" }, name: "a.t" };
    await rigs.python.call("create", target);
    await rigs.python.call("append", { ...target, ids: [1] });
    const table = tableIn(await connect({ ...sqliteOptions(), uri }), { namespace: ["a"], name: "t" });
    expect(await table.ids()).toEqual([1]);
    expect((await failure(table.plan("INSERT INTO t VALUES (2)"))).message).toContain("not an absolute path");
  });

  test("keeps a table in the warehouse whatever its name", async () => {
    const options = sqliteOptions();
    const warehouse = await connect(options);
    const table = tableIn(warehouse, { namespace: await newNamespace(warehouse), name: "../../x" });
    await table.run("CREATE TABLE t (id INT)");
    expect(path.dirname((await table.catalog.load()).root)).toBe(
      `${options.warehouse}/${table.identifier.namespace[0]}`,
    );
  });
});

describe("PostgreSQL", () => {
  test("tells a wrong password from a dead server, and repeats neither password", async () => {
    const wrong = await failure(connect({ ...OPTIONS.PostgreSQL(), password: "s3cr3t" }));
    expect(wrong.message).toMatch(/refused: password authentication failed/);
    const dead = await failure(
      connect({
        ...sqliteOptions(),
        uri: `postgresql+psycopg2://me:s3cr3t@127.0.0.1:${await freePort()}/db`,
      }),
    );
    expect(dead.message).toMatch(/cannot be reached/);
    expect(wrong.message + dead.message).not.toContain("s3cr3t");
  });

  test.each([
    ["reply", "committed", [1]],
    ["statement", "unknown", []],
  ])("after a lost %s, a commit is %s", async (lost, kind, ids) => {
    let updates = 0;
    const relay = createServer((client) => {
      const server = connectTo(rigs.postgres.port, "127.0.0.1");
      let isDoomed = false;
      client.on("data", (bytes) => {
        if (bytes.includes("UPDATE iceberg_tables")) isDoomed = ++updates > 0;
        if (isDoomed && lost === "statement") client.destroy();
        else server.write(bytes);
      });
      server.on("data", (bytes) =>
        isDoomed && bytes.includes("UPDATE 1") ? client.destroy() : client.write(bytes),
      );
      for (const socket of [client, server])
        socket
          .on("error", () => undefined)
          .on("close", () => [client, server].forEach((each) => each.destroy()));
    });
    await once(relay.listen(0, "127.0.0.1").unref(), "listening");
    const uri = rigs.postgres.uri.replace(rigs.postgres.port, relay.address().port);
    const table = await newTableIn(await connect({ ...OPTIONS.PostgreSQL(), uri }));
    const outcome = await table.attempt("INSERT INTO t VALUES (1)");
    expect([outcome.kind, updates, await table.ids()]).toEqual([kind, 1, ids]);
    expect((await table.files()).filter((name) => /parquet|00001-.*json/.test(name))).toHaveLength(2);
    relay.close();
  });
});

describe("Glue", () => {
  test("keeps what others stored on a table, and follows its columns", async () => {
    const { client } = rigs.glue;
    const table = await newTableIn(await connect(OPTIONS.Glue()), "CREATE TABLE t (id INT, old STRING)");
    const DatabaseName = table.identifier.namespace[0];
    const stored = async () => (await client.send(new GetTableCommand({ DatabaseName, Name: "t" }))).Table;
    const { Parameters, StorageDescriptor } = await stored();
    StorageDescriptor.Columns[0].Comment = "The key";
    const theirs = {
      Name: "t",
      Owner: "sales",
      Description: "Orders",
      Retention: 7,
      TableType: "EXTERNAL_TABLE",
    };
    const TableInput = {
      ...theirs,
      Parameters: { ...Parameters, team: "a" },
      StorageDescriptor: { ...StorageDescriptor, InputFormat: "x" },
    };
    await client.send(new UpdateTableCommand({ DatabaseName, TableInput }));

    await table.run("ALTER TABLE t DROP COLUMN old");
    const previous = (await table.catalog.load()).pointer;
    await table.run("ALTER TABLE t ADD COLUMN tags MAP<STRING, ARRAY<BIGINT>>");
    expect(await stored()).toMatchObject({
      ...theirs,
      Parameters: { team: "a", table_type: "ICEBERG", previous_metadata_location: previous },
      StorageDescriptor: {
        InputFormat: "x",
        Columns: [
          { Name: "id", Type: "int", Comment: "The key" },
          { Name: "tags", Type: "map<string,array<bigint>>" },
          { Name: "old", Parameters: { "iceberg.field.current": "false" } },
        ],
      },
    });
  });

  test("neither lists nor drops a table of another format", async () => {
    const warehouse = await connect(OPTIONS.Glue());
    const namespace = await newNamespace(warehouse);
    await rigs.glue.client.send(
      new CreateTableCommand({ DatabaseName: namespace[0], TableInput: { Name: "hive" } }),
    );
    expect(await warehouse.tables(namespace, signal)).toEqual([]);
    expect((await failure(warehouse.dropTable({ namespace, name: "hive" }))).code).toBe("not-found");
    expect((await failure(warehouse.dropNamespace(namespace))).message).toContain("not empty");
  });
});

describe.each(["SQLite", "Glue"])("Repair Table through %s", (kind) => {
  const REPAIR = "CALL system.repair_table('t')";
  const filled = async () =>
    newTableIn(await connect(OPTIONS[kind]()), "CREATE TABLE t AS SELECT 1 AS id; INSERT INTO t VALUES (2)");
  const readByPyIceberg = async (table) =>
    rigs.python.call("read_file", { file: (await table.catalog.load()).metadataFile });

  test("returns from a cut file to the version before, and not to a commit that failed", async () => {
    const table = await filled();
    expect((await table.attempt(REPAIR)).kind).toBe("unchanged");
    const { metadataFile } = await table.catalog.load();
    copyFileSync(metadataFile, metadataFile.replace(/00001-\w{8}/, "00001-00000000"));
    writeFileSync(metadataFile, readFileSync(metadataFile).subarray(0, 200));
    expect((await failure(table.open())).code).toBe("corrupt");
    await table.run(REPAIR);
    expect(await readByPyIceberg(table)).toEqual([1]);
    expect(path.basename((await table.catalog.load()).metadataFile)).toMatch(/^00002-/);
  });

  test("drops a lost data file, unless the table has changed since the preview", async () => {
    const table = await newTableIn(await connect(OPTIONS[kind]()), "CREATE TABLE t AS SELECT 1 AS id");
    const [[first]] = await table.rows("SELECT file_path FROM t.files");
    await table.run("INSERT INTO t VALUES (2)");
    rmSync(first.replace("file://", ""));
    await using early = await table.plan("CALL system.repair_table('t', accept_loss => true)");
    await table.run("INSERT INTO t VALUES (3)");
    expect((await early.apply(work)).kind).toBe("stale");
    await table.run("CALL system.repair_table('t', accept_loss => true)");
    expect(await readByPyIceberg(table)).toEqual([2, 3]);
  });
});
