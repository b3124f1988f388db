// Changes that were written for Spark. Spark runs each on its table, and Lakescope on two of its own.
import path from "node:path";
import { expect, test } from "vitest";
import { runScript } from "../../../support/scripts";
import { tableAt } from "../../../support/tables";

const COLUMNS =
  "id INT, name STRING, n INT, amt DECIMAL(10, 2), x DOUBLE, ts TIMESTAMP, tags ARRAY<STRING>, st STRUCT<a: INT, b: STRING>";

/** Each with whether it has one meaning. They run in order. */
const CHANGES = [
  [
    true,
    `INSERT INTO $t VALUES (1, 'ada', 7, 10.55, 2.5, TIMESTAMP '2026-03-01 23:30:00', array('a', 'b'), named_struct('a', 1, 'b', 'x')),
    (2, 'Straße 9', -7, 99.99, 1e10, TIMESTAMP '2026-01-31 10:00:00+09:00', array('b', 'a'), NULL), (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL)`,
  ],
  [
    true,
    "UPDATE $t SET amt = amt * 1.075, n = nvl(n, 0) + size(array(1, 2)) WHERE name <=> 'ada' OR to_date(ts) < date_sub(DATE '2026-03-01', 7)",
  ],
  [
    false,
    String.raw`INSERT INTO $t (id, name, n, st) VALUES (4, 'C:\\new\tit\'s', 2.9, struct(5, "y")), (5, "name", -2.9, NULL)`,
  ],
  [
    false,
    "UPDATE $t SET name = regexp_replace(upper(name), '[A-Z]', '$0$0'), n = CAST(amt AS INT) / 2 WHERE tags[1] = 'a'",
  ],
  [
    false,
    "INSERT INTO $t (id, name, amt) SELECT id * 10 + pos, concat(tag, x), amt / 3 FROM $t LATERAL VIEW posexplode(tags) e AS pos, tag",
  ],
  [
    false,
    `MERGE INTO $t o USING (VALUES (1, 1e10), (6, 0.5)) s ON o.id = s.col1 AND dayofweek(ts) = 1
    WHEN MATCHED THEN UPDATE SET name = s.col2 WHEN NOT MATCHED THEN INSERT (id, n) VALUES (col1, col1 ^ 3)`,
  ],
  [
    false,
    "INSERT OVERWRITE $t SELECT * EXCEPT (place) FROM (SELECT *, row_number() OVER (PARTITION BY id % 2 ORDER BY ts, id) AS place FROM $t) WHERE place < 5",
  ],
];

const READ = "SELECT CAST(struct(*) AS STRING) FROM $t ORDER BY id";

export function changeTests(rig, format) {
  const table = (name) => tableAt(path.join(rig().folder, "lake", `${name}_${format}`));
  const inSpark = (name, sql) =>
    sql.replaceAll(
      "$t",
      format === "iceberg" ? `lake.${name}_${format}` : `delta.\`${table(name).location}\``,
    );
  const run = (name, dialect, sql) =>
    runScript(table(name), `${dialect ? `SET dialect = ${dialect};` : ""} ${sql.replaceAll("$t", "t")}`);
  const rowsOf = async (name) => (await rig().spark.query(inSpark(name, READ))).rows;

  test.each([[true, `CREATE TABLE $t (${COLUMNS}) USING ${format}`], ...CHANGES])(
    "%s: %s",
    async (hasOneMeaning, sql) => {
      await rig().spark.run(inSpark("theirs", sql));
      await run("chosen", "spark", sql);
      if (hasOneMeaning) await run("unchosen", undefined, sql);
      else {
        await expect(run("unchosen", undefined, sql)).rejects.toThrow(/two meanings|never closed/);
        await run("unchosen", "spark", sql);
      }
      const expected = await rowsOf("theirs");
      expect(await rowsOf("chosen")).toEqual(expected);
      if (hasOneMeaning) expect(await rowsOf("unchosen")).toEqual(expected);
    },
  );
}
