// What every catalog must do alike.
import { cpSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { requirementsFor, sameTable } from "../../../format/iceberg/commit/requirements";
import { applyUpdates, moveMain } from "../../../format/iceberg/commit/updates";
import { ancestorsOf, metadataFrom } from "../../../format/iceberg/metadata/metadata";
import { newTable, signal, temporaryFolder, work } from "../../support/tables";
import { OPTIONS, connect, rigs } from "./support/rigs";
import { failure, newNamespace, newTableIn, tableIn } from "./support/tables";

const [COMMITTED, CONFLICT] = [{ kind: "committed" }, { kind: "conflict" }];

describe.each(Object.keys(OPTIONS))("the contract on %s", (kind) => {
  let warehouse;
  beforeAll(async () => {
    warehouse = await connect(OPTIONS[kind]());
  });

  test("creates, lists and drops namespaces", async () => {
    expect(await warehouse.createNamespace(["sales"])).toEqual(COMMITTED);
    expect(await warehouse.createNamespace(["sales"])).toEqual(CONFLICT);
    expect(await warehouse.namespaces([], signal)).toContainEqual(["sales"]);
    expect(await warehouse.namespaces(["sales"], signal)).toEqual([]);
    expect(await warehouse.tables(["sales"], signal)).toEqual([]);
    expect(await warehouse.dropNamespace(["sales"])).toEqual(COMMITTED);
    expect(await warehouse.namespaces([], signal)).not.toContainEqual(["sales"]);
    expect((await failure(warehouse.dropNamespace(["sales"]))).code).toBe("not-found");
    expect((await failure(warehouse.tables(["sales"], signal))).code).toBe("not-found");
    const homeless = tableIn(warehouse, { namespace: ["sales"], name: "t" });
    expect((await failure(homeless.run("CREATE TABLE t (id INT)"))).message).toContain("no namespace sales");
  });

  test(
    kind === "Glue" ? "refuses nested namespaces" : "nests namespaces, with any letters in their names",
    async () => {
      const top = await newNamespace(warehouse);
      const inner = [...top, "서울 a+b_'"];
      if (kind === "Glue")
        return expect((await failure(warehouse.createNamespace(inner))).code).toBe("invalid");
      await warehouse.createNamespace(inner);
      await warehouse.createNamespace([...inner, "deep"]);
      await tableIn(warehouse, { namespace: inner, name: "é & t" }).run("CREATE TABLE t (id INT)");
      expect(await warehouse.namespaces(top, signal)).toEqual([inner]);
      expect(await warehouse.namespaces(inner, signal)).toEqual([[...inner, "deep"]]);
      expect(await warehouse.tables(inner, signal)).toEqual([{ name: "é & t", format: "iceberg" }]);
      expect(await warehouse.tables(top, signal)).toEqual([]);
      expect((await failure(warehouse.createNamespace([...top, "a.b"]))).code).toBe("invalid");
    },
  );

  test("creates a table at a LOCATION, and replaces it in one commit", async () => {
    const location = path.join(temporaryFolder(), "chosen");
    const table = await newTableIn(
      warehouse,
      `CREATE TABLE t (id INT, p STRING) PARTITIONED BY (p) LOCATION '${location}';
       INSERT INTO t VALUES (1, 'a'); ALTER TABLE t WRITE ORDERED BY p`,
    );
    expect((await table.catalog.load()).root).toBe(location);
    await table.run("REPLACE TABLE t PARTITIONED BY (n) AS SELECT 5 AS n, id + 1 AS id FROM t");
    expect(await table.rows("FROM t")).toEqual([[5, 2]]);
    await table.run(
      "REPLACE TABLE t (id INT); MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 3 AS id, 4 AS x) s ON false WHEN NOT MATCHED THEN INSERT *",
    );
    expect(await table.rows("FROM t")).toEqual([[3, 4]]);
    const [first] = (await table.metadata()).snapshots.keys();
    expect(await table.rows(`FROM t VERSION AS OF ${first}`)).toEqual([[1, "a"]]);
  });

  test("renames, drops and registers a table, and deletes no file", async () => {
    const table = await newTableIn(warehouse, "CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
    const { namespace } = table.identifier;
    const [moved, taken] = ["moved", "taken"].map((name) => tableIn(warehouse, { namespace, name }));
    await taken.run("CREATE TABLE t (id INT)");
    const files = await table.files();
    expect((await failure(warehouse.dropNamespace(namespace))).message).toContain("not empty");
    expect(await warehouse.renameTable(table.identifier, taken.identifier)).toEqual(CONFLICT);
    expect(await warehouse.renameTable(table.identifier, moved.identifier)).toEqual(COMMITTED);
    expect((await warehouse.tables(namespace, signal)).map(({ name }) => name).sort()).toEqual([
      "moved",
      "taken",
    ]);
    expect(await warehouse.hasTable(table.identifier)).toBe(false);
    for (const attempt of [table.open, () => warehouse.dropTable(table.identifier)])
      expect((await failure(attempt())).code).toBe("not-found");

    // Clean-up of either table would delete the other's files if the two shared a folder.
    await table.run("CREATE TABLE t (id INT)");
    const { root, metadataFile } = await moved.catalog.load();
    expect((await table.catalog.load()).root).not.toBe(root);

    expect(await warehouse.dropTable(moved.identifier)).toEqual(COMMITTED);
    expect(await warehouse.registerTable(taken.identifier, metadataFile)).toEqual(CONFLICT);
    expect(await warehouse.registerTable(moved.identifier, metadataFile)).toEqual(COMMITTED);
    expect(await moved.files()).toEqual(files);
    await moved.run("INSERT INTO t VALUES (2)");
    expect(await moved.ids()).toEqual([1, 2]);
  });

  test.each(["CREATE TABLE t (id INT)", "CREATE TABLE t AS SELECT 1 AS id"])(
    "lets one of two win: %s",
    async (statement) => {
      const table = tableIn(warehouse, { namespace: await newNamespace(warehouse), name: "t" });
      await using first = await table.plan(statement);
      await using second = await table.plan(statement);
      expect(await warehouse.hasTable(table.identifier)).toBe(false);
      expect((await first.apply(work)).kind).toBe("committed");
      const files = await table.files();
      expect((await second.apply(work)).kind).toBe("stale");
      expect(await table.files()).toEqual(files);
      expect((await failure(table.plan(statement))).message).toContain("already a table");
      expect((await table.attempt("CREATE TABLE IF NOT EXISTS t (id INT)")).kind).toBe("unchanged");
    },
  );

  test.each([1, 2, 3])("creates a v%i table and its rows in one commit", async (version) => {
    const table = await newTableIn(
      warehouse,
      `CREATE TABLE t PARTITIONED BY (city) TBLPROPERTIES ('format-version' = '${version}', 'owner' = 'me')
       AS SELECT {'x': 5} AS place, * FROM (VALUES (1, 'a'), (2, 'b')) v(id, city)`,
    );
    const { formatVersion, snapshots, metadataLog, properties, spec, nextRowId } = await table.metadata();
    expect([formatVersion, snapshots.size, metadataLog.length]).toEqual([version, 1, 0]);
    expect([properties.get("owner"), spec.fields[0].name, nextRowId]).toEqual([
      "me",
      "city",
      version === 3 ? 2n : 0n,
    ]);
    expect(await table.rows("SELECT place.x, id FROM t WHERE city = 'b'")).toEqual([[5, 2]]);
  });

  test("commits every kind of change just as the preview's document has it", async () => {
    const table = await newTableIn(
      warehouse,
      "CREATE TABLE t (id INT NOT NULL, city STRING) TBLPROPERTIES ('format-version' = '1')",
    );
    const actions = new Set();
    const essence = ({
      formatVersion,
      schema,
      spec,
      sortOrder,
      properties,
      refs,
      snapshots,
      ...counters
    }) => ({
      ...{ formatVersion, sortOrder, properties, refs, snapshots },
      schema: [schema.id, schema.identifierIds, schema.fields.map(({ native, ...field }) => field)],
      spec: [spec.id, spec.fields.map(({ native, ...field }) => field)],
      counters: ["lastColumnId", "lastPartitionId", "lastSequenceNumber", "nextRowId"].map(
        (key) => counters[key],
      ),
    });
    const { commit } = table.catalog;
    table.catalog.commit = async (base, change) => {
      const result = await commit(base, change);
      change.updates.forEach(({ action }) => actions.add(action));
      const expected = metadataFrom(applyUpdates(base.metadata, base.metadataFile, change.updates));
      expect(essence(await table.metadata())).toEqual(essence(expected));
      return result;
    };
    const head = async (ref) => (await table.metadata()).refs.get(ref).snapshotId;
    const donor = await newTable(
      "CREATE TABLE t (id INT NOT NULL, city STRING); INSERT INTO t VALUES (3, 'c')",
    );
    const loose = temporaryFolder();
    cpSync(path.join(donor.location, "data"), loose, { recursive: true });

    await table.run(`
      INSERT INTO t VALUES (1, 'a'), (2, 'b'), (4, 'd');
      CALL system.add_files('t', '${loose}');
      ALTER TABLE t SET TBLPROPERTIES ('format-version' = '2', 'write.delete.mode' = 'merge-on-read', 'x' = 'y');
      ALTER TABLE t UNSET TBLPROPERTIES ('x');
      ALTER TABLE t ADD COLUMNS (note STRING, size INT);
      ALTER TABLE t RENAME COLUMN note TO remark;
      ALTER TABLE t RENAME COLUMN remark TO note;
      ALTER TABLE t ALTER COLUMN size TYPE BIGINT;
      ALTER TABLE t DROP COLUMN size;
      ALTER TABLE t SET IDENTIFIER FIELDS id;
      UPSERT INTO t VALUES (2, 'b', 'again');
      ALTER TABLE t ADD PARTITION FIELD bucket(2, id) AS shard;
      ALTER TABLE t REPLACE PARTITION FIELD shard WITH truncate(100, id) AS hundred;
      ALTER TABLE t DROP PARTITION FIELD hundred;
      ALTER TABLE t SET PARTITION SPEC (truncate(100, id));
      ALTER TABLE t WRITE ORDERED BY city DESC;
      ALTER TABLE t WRITE UNORDERED;
      INSERT INTO t WITH ('merge-schema' = 'true') SELECT 9 AS id, 'i' AS city, true AS flag;
      DELETE FROM t WHERE id IN (1, 9);
      CALL system.rewrite_position_delete_files(table => 't', options => map('rewrite-all', 'true'));
      CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'));
      UPDATE t SET city = 'x' WHERE id = 2;
      MERGE INTO t USING (SELECT 5 AS id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id);
      INSERT INTO t REPLACE WHERE id >= 5 SELECT 6, 'f', NULL, NULL;
      ALTER TABLE t CREATE TAG audited RETAIN 30 DAYS;
      ALTER TABLE t CREATE BRANCH fix WITH SNAPSHOT RETENTION 3 SNAPSHOTS 2 DAYS;
      INSERT INTO t.branch_fix (id) VALUES (7);
      CALL system.fast_forward('t', 'main', 'fix')`);
    await table.run(`
      CALL system.rollback_to_snapshot('t', ${await head("audited")});
      INSERT INTO t (id) VALUES (8);
      CALL system.cherrypick_snapshot('t', ${await head("fix")});
      ALTER TABLE t DROP BRANCH fix;
      ALTER TABLE t DROP TAG audited;
      CALL system.rewrite_manifests('t');
      CALL system.expire_snapshots('t', older_than => TIMESTAMP '${new Date().toISOString()}')`);
    expect(await rigs.python.call("read_file", { file: (await table.catalog.load()).metadataFile })).toEqual([
      2, 3, 4, 6, 7, 8,
    ]);
    await table.run(`
      ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3');
      DELETE FROM t WHERE id = 3`);
    expect(await table.ids()).toEqual([2, 4, 6, 7, 8]);
    expect(actions).toEqual(
      new Set([
        ...[
          "add-schema",
          "add-snapshot",
          "add-sort-order",
          "add-spec",
          "remove-properties",
          "remove-snapshot-ref",
        ],
        ...[
          "set-current-schema",
          "set-default-sort-order",
          "set-default-spec",
          "set-properties",
          "set-snapshot-ref",
        ],
        ...["upgrade-format-version", "remove-snapshots"],
      ]),
    );
  });

  test.each(["INSERT INTO t VALUES (1)", "ALTER TABLE t ADD COLUMN note STRING"])(
    "refuses a commit that was built before: %s",
    async (statement) => {
      const table = await newTableIn(warehouse);
      const base = await table.catalog.load();
      expect(await table.catalog.load(base)).toBe(base);
      await table.run(statement);
      const files = await table.files();
      const updates = [{ action: "set-properties", updates: { late: "yes" } }];
      expect(await table.catalog.commit(base, { requirements: [], updates })).toEqual(CONFLICT);
      expect((await table.catalog.load(base)).metadata.properties.has("late")).toBe(false);
      expect(await table.files()).toEqual(files);
    },
  );

  test("deletes old metadata files when the table asks for it", async () => {
    const table = await newTableIn(
      warehouse,
      `CREATE TABLE t (id INT) TBLPROPERTIES
        ('write.metadata.delete-after-commit.enabled' = 'true', 'write.metadata.previous-versions-max' = '1');
      ALTER TABLE t ADD COLUMN a INT; ALTER TABLE t ADD COLUMN b INT; ALTER TABLE t ADD COLUMN c INT`,
    );
    const versions = (await table.files()).flatMap((name) => /^metadata\/(\d+)-/.exec(name)?.[1] ?? []);
    expect(versions).toEqual(["00002", "00003"]);
  });

  test("removes an orphan, and nothing else", async () => {
    const table = await newTableIn(warehouse, "CREATE TABLE t AS SELECT 1 AS id; INSERT INTO t VALUES (2)");
    const { root } = await table.catalog.load();
    const files = await table.files();
    writeFileSync(`${root}/data/orphan.parquet`, "");
    for (const name of await table.files()) utimesSync(path.join(root, name), 1, 1);
    await table.run("CALL system.remove_orphan_files('t')");
    expect(await table.files()).toEqual(files);
  });

  test("lands each of several commits that race", async () => {
    const table = await newTableIn(warehouse);
    await Promise.all([1, 2, 3, 4].map((id) => table.run(`INSERT INTO t VALUES (${id})`)));
    expect(await table.ids()).toEqual([1, 2, 3, 4]);
  });

  test("keeps ids that a double would round", async () => {
    const table = await newTableIn(warehouse, "CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
    const ids = [2n ** 53n + 1n, 2n ** 63n - 1n];
    for (const id of ids) {
      const base = await table.catalog.load();
      const { document, currentSnapshot, lastSequenceNumber } = base.metadata;
      const snapshot = {
        ...document.snapshots[0],
        "snapshot-id": id,
        "parent-snapshot-id": currentSnapshot.id,
        "sequence-number": lastSequenceNumber + 1n,
        "timestamp-ms": Date.now(),
      };
      const updates = [{ action: "add-snapshot", snapshot }, moveMain(base.metadata, id)];
      const requirements = [...sameTable(base.metadata), ...requirementsFor(base.metadata, updates)];
      expect(await table.catalog.commit(base, { requirements, updates })).toEqual(COMMITTED);
    }
    await table.run("INSERT INTO t VALUES (2)");
    const { metadata, metadataFile } = await table.catalog.load();
    expect(
      ancestorsOf(metadata, metadata.currentSnapshot)
        .slice(1, 3)
        .map(({ id }) => id),
    ).toEqual(ids.toReversed());
    for (const id of ids)
      expect(readFileSync(metadataFile, "utf8")).toMatch(new RegExp(`"parent-snapshot-id": ?${id}\\b`));
  });
});
