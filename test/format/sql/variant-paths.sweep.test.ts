import { expect, it } from "vitest";
import { newTable } from "../../support/tables";
import { versioned } from "../../support/v3";

it("a change follows a variant's paths with no dialect, and does not compare what they lead to", async () => {
  const table = await newTable(`CREATE TABLE t (id INT, v VARIANT, note STRING) ${versioned(3)};
    INSERT INTO t (id, v) VALUES (1, parse_json('{"k":1.50,"o":{"a":null}}')), (2, parse_json('{"k":null}')), (3, NULL)`);
  await table.run("UPDATE t SET note = v:o::string WHERE v:k::string = '1.5'");
  expect(await table.column("SELECT note FROM t ORDER BY id")).toEqual(['{"a":null}', null, null]);

  await expect(table.run("DELETE FROM t WHERE v:k <> '1.5'")).rejects.toThrow("compares a variant");
  await table.run("DELETE FROM t WHERE v:k IS NULL");
  expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([1, 2]);
});
