import { readdirSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { localStorage } from "../../../format/storage/local/local";
import { discoverTables } from "../../../format/tables/discovery";
import { TableService } from "../../../server/service/service";
import { checkScript } from "../../../server/service/sql/check";
import { completeScript } from "../../../server/service/sql/complete";
import { signal, tableAt, temporaryFolder, work } from "../../support/tables";

const dataRead = [];
const service = new TableService({
  ...localStorage,
  localCopy: async (location) => (dataRead.push(location), location),
});
let scope, snapshot;

beforeAll(async () => {
  const folder = temporaryFolder();
  const orders = tableAt(path.join(folder, "sales/orders"));
  await orders.run(`CREATE TABLE t (id BIGINT, who INT, ship STRUCT<city: STRING>, \`order\` STRING) PARTITIONED BY (who);
    INSERT INTO t (id) VALUES (1); ALTER TABLE t CREATE BRANCH audit; ALTER TABLE t CREATE TAG v1`);
  await tableAt(path.join(folder, "people")).run(`CREATE TABLE t (id INT, name STRING) USING delta
    TBLPROPERTIES ('delta.appendOnly' = 'true'); INSERT INTO t VALUES (1, 'a')`);
  [snapshot] = await orders.snapshotIds();
  scope = { folder, tables: await discoverTables(localStorage, [folder], signal) };
});

describe("diagnostics", () => {
  // «…» marks each place that must be found, and no other may be.
  test.each([
    ["SELECT 'éé', id FROM orders VERSION AS OF 'v1' WHERE id = «FROM» 1", "syntax error"],
    ["SELECT id FROM orders «WHERE»", "syntax error"],
    ["UPDATE orders SET id = 3 WHERE `id` = 2 «3»", "syntax error"],
    ["ALTER TABLE orders RENAME COLUMN id «key»", "Expected TO, but found key."],
    ["ALTER TABLE orders ADD COLUMN a «STRNG»", "not a column type"],
    ["SELECT «'»a;\nSELECT «nope» FROM people WHERE name = 'b'", "never closed"],
    ["SELECT ordres FROM «ordres» JOIN «peple» ON true", "Did you mean orders?"],
    ["DELETE FROM «sales.ordres» WHERE id = 1", "Did you mean orders?"],
    ["INSERT INTO orders SELECT * FROM «t»", "no table named t"],
    ["SET dialect = spark; DELETE FROM orders WHERE `order` = 'it\\'s' AND «nope» = 1", "nope"],
    ["SET spark.sql.ansi.enabled = «false»", "spark.sql.ansi.enabled=true"],
    ["CREATE TEMP VIEW v AS SELECT «nope» FROM people", "nope"],
    ["CREATE TEMP VIEW v AS SELECT id FROM people; SELECT id FROM v; SELECT «name» FROM v", "name"],
    ["EXPLAIN DELETE FROM «ordres»", "Did you mean orders?"],
    ["FROM orders TIMESTAMP AS OF now() + INTERVAL 1 DAY; «FROM orders TIMESTAMP AS OF 1 + 1»", "not a time"],
    ["DESCRIBE HISTORY «nope»", "no table named nope"],
    ["SELECT «nme» FROM people", '"name"'],
    ["SELECT p.name, «o.name» FROM orders o JOIN people p USING (id)", "does not have a column"],
    ["SELECT «id» FROM orders, people", "Ambiguous"],
    ["SELECT «lowr»(name) FROM people", "does not exist"],
    ["FROM orders VERSION AS OF «'audi'»", "audi"],
    ["FROM orders VERSION AS OF «12»", "12"],
    ["FROM «orders.tag_v2»", "v2"],
    ["FROM «orders.snapshot»", "snapshots"],
    ["DELETE FROM orders.«branch_audi»", "audi"],
    ["CALL system.«rollback_to_snapshots»('orders', 1)", "Did you mean rollback_to_snapshot?"],
    ["CALL system.rollback_to_snapshot('orders', «snapshot» => 1)", "no argument named"],
    ["CALL system.rollback_to_snapshot(«'order'», 1)", "Did you mean orders?"],
    ["CALL system.rollback_to_snapshot('orders', «77»)", "77"],
    ["CALL system.fast_forward('orders', 'main', «'nope'»)", "nope"],
    ["UPDATE orders SET «idd» = 1 WHERE «whom» = 1", "no column idd"],
    ["INSERT INTO people (id, «nam») VALUES (1, 'a')", "no column nam"],
    ["«INSERT INTO people VALUES (1)»", "must have 2 values"],
    ["MERGE INTO orders o USING people p ON o.id = p.id WHEN MATCHED THEN UPDATE SET who = «p.who»", "who"],
    ["«DELETE FROM people» WHERE id = 1", "append-only"],
    ["«ALTER TABLE people» CREATE TAG a", "no branches or tags"],
    ["ALTER TABLE orders ADD COLUMN z INT; ALTER TABLE orders ALTER COLUMN «id» TYPE INT", "long"],
    ["ALTER TABLE orders DROP COLUMN «who»", "partition"],
    ["ALTER TABLE orders ADD COLUMN «id» INT", "already"],
    ["CREATE TABLE «people» (a INT)", "exists already"],
    ["CREATE TABLE fresh (a INT); SELECT a, «b» FROM fresh", '"b"'],
    ["SELECT «n» FROM people; ALTER TABLE people ADD COLUMN n INT; SELECT n FROM people", '"n"'],
    ["ALTER TABLE orders RENAME COLUMN id TO k; SELECT k FROM orders; SELECT «id» FROM orders", '"id"'],
    [
      "SELECT o.ship.city, p.* FROM sales.orders VERSION AS OF 'v1' o JOIN people p ON p.id = who; FROM orders.files",
    ],
    ["UPDATE orders SET orders.id = DEFAULT, ship.city = 'x' WHERE orders.who IN (SELECT id FROM people)"],
    ["INSERT INTO people SELECT * FROM 'absent.csv'; INSERT INTO people VALUES (DEFAULT, 'a'), (1, 2)"],
    [
      "CREATE TABLE sales.fresh (a INT); INSERT INTO fresh VALUES (1); FROM sales.fresh.snapshots; ALTER TABLE fresh CREATE TAG a",
    ],
    ["CREATE TABLE fresh AS SELECT 1 AS a; UPDATE fresh SET a = a + 1; SELECT a FROM fresh"],
    [
      "ALTER TABLE orders CREATE BRANCH b; DELETE FROM orders.branch_b; FROM orders VERSION AS OF 'b'; CALL system.fast_forward('orders', 'main', 'b')",
    ],
    [
      "ALTER TABLE orders ADD COLUMN ship.zip INT; SELECT ship.zip FROM orders.branch_audit; ALTER TABLE orders ALTER COLUMN ship.zip TYPE BIGINT",
    ],
    ["ALTER TABLE orders DROP PARTITION FIELD who; ALTER TABLE orders DROP COLUMN who"],
    [
      "ALTER TABLE people SET TBLPROPERTIES ('delta.appendOnly' = 'false'); DELETE FROM people; FROM people VERSION AS OF 3",
    ],
    ["ALTER TABLE people ADD CONSTRAINT c CHECK (id > 0); OPTIMIZE people"],
  ])("%s", async (marked, message = undefined) => {
    const script = marked.replace(/[«»]/g, "");
    const before = readdirSync(scope.folder, { recursive: true });
    const problems = await checkScript(service, { ...scope, script }, work);
    const shown = problems
      .toSorted((left, right) => right.span.start - left.span.start)
      .reduce(
        (text, { span: { start, end } }) =>
          `${text.slice(0, start)}«${text.slice(start, end)}»${text.slice(end)}`,
        script,
      );
    expect(shown, JSON.stringify(problems)).toBe(marked);
    expect(problems[0]?.message).toEqual(message && expect.stringContaining(message));
    expect(dataRead).toEqual([]);
    expect(readdirSync(scope.folder, { recursive: true })).toEqual(before);
  });
});

describe("completion", () => {
  /** The text that is replaced at the bar, and what may replace it, keywords and functions aside. */
  async function offered(marked) {
    const [script, offset] = [marked.replace("|", ""), marked.indexOf("|")];
    const { span, items } = await completeScript(service, { ...scope, script, offset }, signal);
    const texts = items
      .filter(({ kind }) => kind !== "keyword" && kind !== "function")
      .map(({ text }) => text.replace(snapshot, "ID"));
    return [script.slice(span.start, span.end), texts];
  }

  test.each([
    ["SELECT 1; SELECT * FROM pe|", "pe", ["orders", "people"]],
    ["FROM people p, sales.|", "", ["orders"]],
    ["SELECT p.| FROM orders o JOIN people AS p ON true", "", ["id", "name"]],
    ["SELECT x.n|a FROM people VERSION AS OF 1 x", "na", ["id", "name"]],
    ["SELECT o.ship.| FROM sales.orders o", "", ["city"]],
    ["UPDATE orders SET |", "", ["id", "who", "ship", "`order`", "orders"]],
    ["UPDATE orders SET who = 1, |", "", ["id", "who", "ship", "`order`", "orders"]],
    ["MERGE INTO orders o USING people s ON s.|", "", ["id", "name"]],
    [
      "CREATE TABLE fresh (a INT); ALTER TABLE fresh ADD COLUMN b INT; SELECT f.| FROM fresh f",
      "",
      ["a", "b"],
    ],
    ["FROM orders VERSION AS OF |", "", ["'main'", "'audit'", "'v1'", "ID"]],
    ["FROM orders VERSION AS OF 'a|'", "'a'", ["'main'", "'audit'", "'v1'"]],
    ["FROM orders VERSION AS OF 'a|", "'a", ["'main'", "'audit'", "'v1'"]],
    ["RESTORE TABLE people TO VERSION AS OF |", "", ["1", "0"]],
    ["ALTER TABLE orders DROP TAG |", "", ["v1"]],
    ["CALL system.rollback_to_snapshot(|)", "", ["table => ", "snapshot_id => ", "'orders'", "'people'"]],
    ["CALL system.rollback_to_snapshot(snapshot_id => |, table => 'orders')", "", ["ID"]],
    ["CALL system.fast_forward('orders', 'main', '|')", "''", ["'main'", "'audit'", "'v1'"]],
    ["SELECT * FROM people -- na|", "", []],
    ["SELECT * FROM people WHERE name = 'n|'", "'n'", []],
  ])("%s", async (marked, replaced, texts) => {
    const [span, found] = await offered(marked);
    expect([span, found.toSorted()]).toEqual([replaced, texts.toSorted()]);
  });

  test.each([
    ["FROM orders.|", ["snapshots", "files", "branch_audit", "tag_v1"]],
    ["SELECT s.| FROM orders.snapshots s", ["snapshot_id"]],
    ["SET |", ["dialect", "TIME ZONE", "spark.wap.branch"]],
    ["SET dialect = |", ["'spark'", "'duckdb'"]],
    ["CREATE TEMP VIEW v AS SELECT id AS k FROM people; FROM |", ["v", "people"]],
    ["CREATE TEMP VIEW v AS SELECT id AS k FROM people; SELECT | FROM v", ["k"]],
    ["EXPLAIN UPDATE |", ["people"]],
    ["CALL |", ["system.rewrite_data_files"]],
    ["CALL system.|", ["rewrite_data_files"]],
  ])("%s", async (marked, texts) =>
    expect((await offered(marked))[1]).toEqual(expect.arrayContaining(texts)),
  );

  test("it answers at every place of a script that is cut short", async () => {
    const whole =
      "CALL system.fast_forward(table => 'orders', `to` => 'v1'); SELECT o.ship.city /* a */ FROM table_changes('people', 1), orders o";
    for (let offset = 0; offset <= whole.length; offset++) {
      const { span } = await completeScript(
        service,
        { ...scope, script: whole.slice(0, offset), offset },
        signal,
      );
      expect(span.end).toBe(offset);
    }
  });
});
