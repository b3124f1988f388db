import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ensurePropertyOf } from "../../../format/common/properties";
import { KNOWN_PROPERTIES } from "../../../format/iceberg/metadata/known-properties";
import { newTable, tableAt, temporaryFolder } from "../../support/tables";

test.each([
  ["(id INT) TBLPROPERTIES ('delta.appendOnly' = 'true')", "delta"],
  ["TBLPROPERTIES ('delta.appendOnly' = 'true') AS SELECT 1 AS id", "delta"],
  ["(id INT) USING iceberg TBLPROPERTIES ('Delta.enableChangeDataFeed' = 'true')", "delta"],
  ["(id INT) USING delta TBLPROPERTIES ('format-version' = '3')", "iceberg"],
  ["USING delta TBLPROPERTIES ('gc.enabled' = 'false') AS SELECT 1 AS id", "iceberg"],
])("CREATE TABLE t %s is refused", async (rest, owner) => {
  const table = tableAt(path.join(temporaryFolder(), "t"));
  await expect(table.run(`CREATE TABLE t ${rest}`)).rejects.toMatchObject({
    message: expect.stringContaining("would do nothing"),
    remedy: expect.stringContaining(`USING ${owner}`),
  });
  expect(existsSync(table.location)).toBe(false);
});

test.each([
  ["iceberg", "delta.appendOnly"],
  ["delta", "write.delete.mode"],
])("a table in %s refuses %s, and takes the user's own keys", async (format, key) => {
  const table = await newTable(`CREATE TABLE t (id INT) USING ${format}`);
  await expect(table.run(`ALTER TABLE t SET TBLPROPERTIES ('${key}' = 'true')`)).rejects.toThrow(
    `${key} is a property of`,
  );
  const own = "ALTER TABLE t SET TBLPROPERTIES ('commit.sha' = 'a1', 'write.owner' = 'x', 'deltas' = '2')";
  expect((await table.run(own)).kind).toBe("committed");
});

test("a property of the other format that a table already has can be unset", async () => {
  const table = await newTable("CREATE TABLE t (id INT)");
  await table.editMetadata((json) => (json.properties["delta.appendOnly"] = "true"));
  await table.run("ALTER TABLE t UNSET TBLPROPERTIES ('delta.appendOnly')");
  expect((await table.metadata()).properties).not.toHaveProperty(["delta.appendOnly"]);
});

test("Delta refuses every property that Iceberg knows", () => {
  for (const { key } of KNOWN_PROPERTIES.filter(({ key }) => key !== "comment"))
    expect(() => ensurePropertyOf("delta", key), key).toThrow("of Iceberg tables");
});
