import { cpSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { countRows } from "../../../../../format/engine/query/paging";
import { icebergLinter } from "../../../../../format/iceberg/rules/linter";
import { localStorage } from "../../../../../format/storage/local/local";
import { newTable, tableAt, temporaryFolder, work } from "../../../../support/tables";
import { lineage, versioned } from "../../../../support/v3";

const V3 = versioned(3);

it("a variant keeps the type of each value, and an unknown column takes none", async () => {
  const table = await newTable(`CREATE TABLE t (id INT, v VARIANT, u UNKNOWN) ${V3};
    INSERT INTO t (id, v) VALUES (1, 7), (2, '7'), (3, '{"a": true}'::JSON), (4, NULL), (5, 0.5e0), (6, 0);
    UPDATE t SET v = [true] WHERE id = 6`);
  expect(await table.column("SELECT v FROM t ORDER BY id")).toEqual([7, "7", { a: true }, null, 0.5, [true]]);
  await expect(table.run("INSERT INTO t VALUES (7, 1, 5)")).rejects.toThrow(
    "u is unknown, and cannot hold 5",
  );
});

it.each([
  "DELETE FROM t WHERE id = 2",
  "INSERT INTO t SELECT * FROM t",
  "MERGE INTO t USING (SELECT id + 2 AS id, v FROM t) AS s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *",
  "UPDATE t SET id = 3 WHERE id = 1",
  "INSERT INTO t REPLACE WHERE id = 2 VALUES (2, 1)",
])("%s does not turn a JSON null into NULL", async (statement) => {
  const table = await newTable(`CREATE TABLE t (id INT, v VARIANT) ${V3};
      INSERT INTO t VALUES (1, variant_bytes_to_variant(unhex('01000000'))), (2, 1)`);
  await expect(table.run(statement)).rejects.toThrow("JSON null in v");
});

it("a JSON null is not taken for NULL by a query, a filter or a change", async () => {
  const table = await newTable(`CREATE TABLE t (id INT, v VARIANT) ${V3};
    ALTER TABLE t SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read'); INSERT INTO t VALUES (1, NULL), (2, 1)`);
  expect(await table.column("SELECT id FROM t WHERE v IS NULL")).toEqual([1]);
  await table.run("INSERT INTO t VALUES (3, variant_bytes_to_variant(unhex('01000000'))), (4, 1)");
  for (const query of [
    "SELECT id FROM t WHERE t.v IS NULL",
    "SELECT count(v) FROM t",
    "SELECT coalesce(V, 0) FROM t",
    "SELECT is_variant_null(w) FROM (SELECT v AS w FROM t)",
    "SELECT is_variant_null(w) FROM (SELECT if(id > 0, v, NULL) FROM t) AS renamed(w)",
  ])
    await expect(table.rows(query)).rejects.toThrow("JSON null in v");
  const scan = await (await table.open()).stateAt(undefined, work.signal);
  await expect(countRows(scan, "v IS NOT NULL", work.signal)).rejects.toThrow("JSON null in v");
  await expect(table.run("DELETE FROM t WHERE v IS NULL")).rejects.toThrow("JSON null in v");
  await table.run("DELETE FROM t WHERE id = 4");
  expect(await table.column("SELECT v FROM t WHERE id IS NOT NULL ORDER BY id")).toEqual([null, 1, null]);
});

it("an adopted copy keeps its row ids and its deletion vectors", async () => {
  const original = await newTable(`CREATE TABLE t (id INT, p INT) ${V3} PARTITIONED BY (p);
    ALTER TABLE t SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
    INSERT INTO t VALUES (1, 1), (2, 1), (3, 2), (4, 2), (5, 2);
    DELETE FROM t WHERE id IN (1, 3); DELETE FROM t WHERE id = 4`);
  const copy = tableAt(path.join(temporaryFolder(), "copy"));
  cpSync(original.location, copy.location, { recursive: true });
  rmSync(original.location, { recursive: true });
  await copy.run("CALL system.adopt_copy('t'); INSERT INTO t VALUES (6, 1)");
  expect(await lineage(copy)).toEqual([
    [2, 1, 1],
    [5, 4, 1],
    [6, 5, 4],
  ]);
  const findings = await icebergLinter.checkTable(localStorage, copy.location, "rows", work);
  expect(findings.filter(({ severity }) => severity !== "info")).toEqual([]);
});

it("DROP IDENTIFIER FIELDS drops just those that it names", async () => {
  const table = await newTable(`CREATE TABLE t (a INT NOT NULL, b INT NOT NULL) ${V3};
    ALTER TABLE t SET IDENTIFIER FIELDS a, b; ALTER TABLE t DROP IDENTIFIER FIELDS a`);
  expect((await table.metadata()).schemas.at(-1)["identifier-field-ids"]).toEqual([2]);
  await expect(table.run("ALTER TABLE t DROP IDENTIFIER FIELDS a")).rejects.toThrow(
    "not an identifier field",
  );
});
