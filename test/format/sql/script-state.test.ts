import { expect, test } from "vitest";
import { readScript, standaloneStatements } from "../../../format/sql/statements/script";
import { parseStatements } from "../../../format/sql/statements/statements";

const stateAfter = (script, settings) => parseStatements(`${script}; SELECT 1`, settings).at(-1).state;

test("each statement is read in the dialect that is in force where it stands", () => {
  const script = String.raw`SELECT 'a\'; SET dialect = 'spark'; SELECT 'b\';c'; RESET dialect; SELECT 'd\'`;
  const expected = [
    [String.raw`SELECT 'a\'`, undefined],
    ["SELECT 'b'';c'", "spark"],
    [String.raw`SELECT 'd\'`, undefined],
  ];
  for (const statements of [parseStatements(script), readScript(script).map(({ statement }) => statement)]) {
    const queries = statements.filter(({ kind }) => kind === "query");
    expect(queries.map(({ text, state }) => [text, state.dialect])).toEqual(expected);
  }
});

test("SET overrides the front end's dialect, and RESET returns to it", () => {
  expect(stateAfter("set DIALECT=DuckDB", { dialect: "spark" }).dialect).toBe("duckdb");
  expect(stateAfter("SET dialect = duckdb; RESET dialect", { dialect: "spark" }).dialect).toBe("spark");
  expect(stateAfter("SET dialect = spark; SET TIME ZONE '+1'; RESET")).toMatchObject({
    dialect: "spark",
    timeZone: undefined,
  });
});

test.each([
  ["SET TIME ZONE 'Asia/Kolkata'", "Asia/Kolkata"],
  ["SET TIME ZONE 'PST'", "America/Los_Angeles"],
  ["SET TIME ZONE 'GMT+1'", "+01:00"],
  ["SET TIME ZONE INTERVAL -10 HOURS 30 MINUTES", "-09:30"],
  ["SET TIME ZONE INTERVAL '-08:30' HOUR TO MINUTE", "-08:30"],
  ["SET TIME ZONE INTERVAL '08:30:00' HOUR TO SECOND", "+08:30"],
  ["SET spark.sql.session.timeZone=America/Port-au-Prince -- Haiti\n", "America/Port-au-Prince"],
  ["SET `spark.sql.session.timeZone` = +9:30", "+09:30"],
])("%s", (script, zone) => expect(stateAfter(script).timeZone).toBe(zone));

test.each([
  ["SET dialect = 'hive'", "hive is not a dialect"],
  ["SET TIME ZONE 'Mars/Olympus'", "is not a time zone"],
  ["SET TIME ZONE INTERVAL 19 HOURS", "is not a time zone's offset"],
  ["SET TIME ZONE INTERVAL 1 DAY", "Expected HOURS"],
  ["SET dialect = spark\nDELETE FROM t", "Expected the end of the statement"],
  ["SET a.b-c = it's /data/*", "a.b-c is not supported"],
])("%j is refused", (script, reason) => expect(() => parseStatements(script)).toThrow(reason));

test("a quote that a backslash left open leads to the dialect", () => {
  const script = String.raw`SELECT 'it\'s'`;
  expect(() => parseStatements(script)).toThrow(
    expect.objectContaining({ remedy: expect.stringContaining("SET dialect = 'spark'") }),
  );
  expect(readScript(script)[0].problem.message).toContain("SET dialect = 'spark'");
});

test("a statement that runs alone brings the state above it, and ignores other mistakes there", () => {
  const script = String.raw`SET dialect = spark; SET; DELET; SELECT 'a\''; SET TIME ZONE 'UTC'; SELECT 2`;
  expect(standaloneStatements(script, script.indexOf("SELECT"))).toEqual([
    "SET dialect = spark;\nSELECT 'a'''",
    "SET dialect = spark;\nSET TIME ZONE 'UTC'",
    "SET dialect = spark;\nSET TIME ZONE 'UTC';\nSELECT 2",
  ]);
  expect(() => standaloneStatements("SET dialect = sprak; SELECT 1", 21)).toThrow("line 1, column 1");
});

test.each([
  String.raw`CREATE TABLE t (a STRING COMMENT 'x\ty')`,
  String.raw`CREATE TABLE t (a STRUCT<b: INT COMMENT 'x\ty'>)`,
  String.raw`ALTER TABLE t ALTER COLUMN a SET DEFAULT 'x\ty'`,
  String.raw`ALTER TABLE t SET TBLPROPERTIES ('k' = 'x\ty')`,
])("stored text with a backslash needs a dialect: %s", (sql) => {
  const stored = (dialect) => JSON.stringify(parseStatements(sql, { dialect })[0].operation);
  expect(() => stored()).toThrow(String.raw`Spark stores "x\ty" and DuckDB "x\\ty"`);
  expect(stored("spark")).toContain(String.raw`x\ty`);
  expect(stored("duckdb")).toContain(String.raw`x\\ty`);
});

test("a path keeps its backslashes with no dialect", () => {
  const sql = String.raw`ALTER TABLE t SET TBLPROPERTIES ('write.data.path' = 'C:\new')`;
  expect(JSON.stringify(parseStatements(sql)[0].operation)).toContain(String.raw`C:\\new`);
});

test.each([
  ["'2026-03-08 02:30:00'", "2026-03-08T07:30:00.000000Z"],
  ["TIMESTAMP '2026-11-01 01:30:00'", "2026-11-01T05:30:00.000000Z"],
  ["DATE '2026-07-01'", "2026-07-01T04:00:00.000000Z"],
  ["'2026-07-01 00:00:00+09:00'", "2026-07-01 00:00:00+09:00"],
])("in New York, %s is %s", (time, instant) => {
  const [, { operation }] = parseStatements(
    `SET TIME ZONE 'America/New_York'; CALL expire_snapshots('t', ${time})`,
  );
  expect(operation.olderThan).toBe(instant);
});

test.each([
  "now() - INTERVAL 1 DAY 2 HOURS",
  "current_timestamp - INTERVAL '1 2' DAY TO HOUR",
  "'2026-01-01'::DATE + -1",
  "CASE WHEN a THEN CASE WHEN b THEN c END END",
  "(SELECT max(ts) FROM t TIMESTAMP AS OF now())",
])("the time %s ends before an alias", (text) => {
  const [{ times, query }] = parseStatements(`SELECT * FROM t TIMESTAMP AS OF ${text} old WHERE true`);
  expect(times).toEqual([{ text, takesVersion: false }]);
  expect(query).toMatch(/' old WHERE true$/);
});
