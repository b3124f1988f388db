// The SQL that Lakescope writes for the user means the same in every dialect, for odd names and values.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { comparisonSql } from "../../../format/common/health/conditions";
import { conditionFor } from "../../../format/features/history/row-condition";
import { parseScalar } from "../../../format/model/value";
import { portableArgument, quoted, fileQuery, portableText } from "../../../format/sql/portable";
import { inBackticks, quoteIfNeeded } from "../../../format/sql/tokens";
import { localStorage } from "../../../format/storage/local/local";
import { writeDemo } from "../../../server/service/demo";
import { TableService } from "../../../server/service/service";
import { checkScript } from "../../../server/service/sql/check";
import { completeScript } from "../../../server/service/sql/complete";
import { prepareScript } from "../../../server/service/statements";
import { signal, tableAt, temporaryFolder, work } from "../../support/tables";

const DIALECTS = [undefined, "spark", "duckdb"];
const service = new TableService(localStorage);

function generator(seed) {
  let state = seed * 7919;
  const below = (count) => (state = (state * 48271) % 2147483647) % count;
  const text = (pieces) => Array.from({ length: 1 + below(4) }, () => pieces[below(pieces.length)]).join("");
  return { below, text };
}

const IN_NAMES = ["a", "B", " ", "'", '"', "`", "\\", ".", "é", "--", ";", "1", "$"];
const IN_TEXT = [...IN_NAMES, "\\n", "\\'", "\n", "\t", "%", "${x}", "😀", "/*", "\u0085"];
const KEYWORDS = [
  "order",
  "select",
  "user",
  "current_date",
  "end",
  "interval",
  "date",
  "values",
  "case",
  "div",
];

/** Each type with two values, as DuckDB's text. */
const TYPES = Object.entries({
  BOOLEAN: ["true", "false"],
  INT: ["-2147483648", "2147483647"],
  BIGINT: ["-9223372036854775808", "9223372036854775807"],
  FLOAT: ["0.1", "NaN"],
  DOUBLE: ["-Infinity", "1e-300"],
  "DECIMAL(38, 10)": ["-9999999999999999999999999999.9999999999", "0.0000000001"],
  DATE: ["0001-01-01", "9999-12-31"],
  TIMESTAMP: ["1969-12-31 23:59:59.999999+00", "2026-03-08 02:30:00+00"],
  TIMESTAMP_NTZ: ["1582-10-10 00:00:00", "2026-03-08 02:30:00.000001"],
  BINARY: ["\\x00\\x5C\\x27", ""],
  UUID: ["f79c3e09-677c-4bbd-a479-3f349cb785e7", "00000000-0000-0000-0000-000000000000"],
  TIME: ["00:00:00", "23:59:59.999999"],
  TIMESTAMP_NS: ["2026-03-01 00:00:00.000000001", "2026-03-01 00:00:00.000000002"],
});

async function run(table, dialect, script) {
  let result;
  for (const statement of await prepareScript(service, { table, dialect }, script)) {
    result = await statement.run(work);
    if (result.kind === "change") await service.plans.apply(result.planId, work);
  }
  return result.rows;
}

describe.each([1, 2])("seed %i", (seed) => {
  const { below, text } = generator(seed);
  const oddName = (at) =>
    at % 4 === 0 ? KEYWORDS[(at / 4 + seed * 5) % KEYWORDS.length] : `${text(IN_NAMES)}${at}`;

  test("the condition for a row finds that row alone, in a filter and in a change", async () => {
    const odd = Array.from({ length: 6 }, () => ["STRING", [`${text(IN_TEXT)}1`, `2${text(IN_TEXT)}`]]);
    const columns = [...TYPES, ...odd].map(([type, values], at) => ({ name: oddName(at), type, values }));
    const table = tableAt(path.join(temporaryFolder(), "t"));
    const cell = ({ type, values }, at) =>
      type === "BINARY" ? `${quoted(values[at])}::BLOB` : quoted(values[at]);
    await run(
      table.location,
      "duckdb",
      `CREATE TABLE t (${columns.map(({ name, type }) => `${inBackticks(name)} ${type}`).join(", ")}, id INT, seen INT)
       TBLPROPERTIES ('format-version' = '3');
       INSERT INTO t VALUES ${[0, 1].map((at) => `(${columns.map((each) => cell(each, at)).join(", ")}, ${at}, 0)`).join(", ")};
       INSERT INTO t (id, seen) VALUES (2, 0)`,
    );
    const { fields } = await (await table.open()).stateAt(undefined, signal);
    const rows = await table.rows("SELECT * FROM t ORDER BY id");
    const isSparks = ({ type }) => !["time", "timestamp_ns"].includes(type.kind);
    // Spark has no such types, so its dialect refuses to compare them at all.
    for (const field of fields.filter((each) => !isSparks(each))) {
      const query = `SELECT id FROM t WHERE ${conditionFor(fields, [field.id], rows[0])}`;
      await expect(run(table.location, "spark", query)).rejects.toThrow("cannot mix");
    }
    for (const dialect of DIALECTS) {
      const keys = fields.slice(0, -2).filter((field) => dialect !== "spark" || isSparks(field));
      for (const [id, row] of rows.entries()) {
        const conditions = keys.flatMap((field) => {
          const at = fields.indexOf(field);
          const value = row[at] === null ? null : parseScalar(field.type, String(row[at]));
          return [
            conditionFor(fields, [field.id], row),
            ...comparisonSql([field.name], field.type, "=", value),
          ];
        });
        const counts = conditions.map((condition) => `CASE WHEN ${condition} THEN 1 ELSE 0 END`);
        const found = await run(table.location, dialect, `SELECT ${counts.join(", ")} FROM t ORDER BY id`);
        const matches = conditions.map((condition, at) => [condition, found.map((each) => each[at])]);
        expect(matches, dialect).toEqual(
          conditions.map((condition) => [condition, [0, 1, 2].map((at) => Number(at === id))]),
        );
        const whole = conditionFor(
          fields,
          keys.map((field) => field.id),
          row,
        );
        await run(table.location, dialect, `UPDATE t SET seen = seen + ${id + 1} WHERE ${whole}`);
      }
    }
    expect(await table.column("SELECT seen FROM t ORDER BY id")).toEqual([3, 6, 9]);
  });

  test.each(DIALECTS)(
    "completed names, a suggested merge, an import and Health's fixes run as %s",
    async (dialect) => {
      const folder = temporaryFolder();
      const table = tableAt(path.join(folder, "t"));
      const names = [...KEYWORDS, ...[1, 2, 3, 5].map(oddName)];
      const [key, value] = [names.at(-1 - below(4)), `${text(IN_TEXT)}\\`];
      await table.run(
        `CREATE TABLE t (${names.map((name) => `${inBackticks(name)} STRING`).join(", ")}) PARTITIONED BY (${inBackticks(key)})`,
      );
      const { items } = await completeScript(
        service,
        { table: table.location, dialect, script: "UPDATE t SET ", offset: 13 },
        signal,
      );
      const completed = items.filter(({ kind }) => kind === "column").map((item) => item.text);
      await run(
        table.location,
        dialect,
        `INSERT INTO t (${completed.join(", ")}) VALUES (${names.map(() => portableText(value)).join(", ")})`,
      );
      expect(await run(table.location, dialect, `SELECT ${completed.join(", ")} FROM t`)).toEqual([
        names.map(() => value),
      ]);

      const on = names.map((name) => `t.${quoteIfNeeded(name)} = s.${quoteIfNeeded(name)}`).join(" AND ");
      await run(
        table.location,
        dialect,
        `MERGE INTO t USING (SELECT * FROM t) AS s ON ${on} WHEN MATCHED THEN DELETE`,
      );
      expect(await table.rows("FROM t")).toEqual([]);

      for (const name of ["it's", ...(path.sep === "/" ? ["a\\tb`'\\"] : [])]) {
        const file = path.join(folder, `${name}.json`);
        writeFileSync(file, JSON.stringify({ [key]: "o'clock" }));
        await run(table.location, dialect, `INSERT INTO t ${fileQuery(file)}`);
      }
      const where = comparisonSql([key], { kind: "string" }, "=", "o'clock").join();
      const count = readdirSync(folder).length - 1;
      const options = `options => map('rewrite-all', 'true')${where && `, where => ${portableArgument(where)}`}`;
      await run(table.location, dialect, `CALL system.rewrite_data_files(table => 't', ${options})`);
      expect(await table.column("SELECT record_count FROM t.files")).toEqual([String(count)]);
    },
  );
});

test("the demo is written, and the statements of its tour run in every dialect", async () => {
  const folder = temporaryFolder();
  await writeDemo(service, folder, work);
  for (const [page, table] of Object.entries({ rows: "sales/orders", change: "hr/salaries" })) {
    const [, script] = /```sql\n((?:SELECT|UPDATE).*?)```/s.exec(
      readFileSync(`media/walkthrough/${page}.md`, "utf8"),
    );
    for (const dialect of DIALECTS) {
      expect(await checkScript(service, { table: path.join(folder, table), dialect, script }, work)).toEqual(
        [],
      );
      await run(path.join(folder, table), dialect, script);
    }
  }
});
