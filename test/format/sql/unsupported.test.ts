import { expect, test } from "vitest";
import { parseStatements } from "../../../format/sql/statements/statements";

function errorOf(sql) {
  try {
    parseStatements(sql);
  } catch (error) {
    return error;
  }
  return undefined;
}

test.each([
  ["create view v AS SELECT 1", "CREATE VIEW"],
  ["ANALYZE TABLE t COMPUTE STATISTICS", "ANALYZE TABLE"],
  ["DESCRIBE FUNCTION abs", "DESCRIBE FUNCTION"],
  ["CREATE GLOBAL TEMP VIEW v AS SELECT 1", "CREATE GLOBAL TEMP VIEW"],
  ["SET VAR x = 1", "SET VAR"],
  ["DESCRIBE t id", "DESCRIBE of one column"],
  ["CALL system.migrate('t')", "The procedure migrate"],
  ["SHOW VIEWS", "SHOW VIEWS"],
  ["INSERT OVERWRITE DIRECTORY '/x' SELECT 1", "INSERT OVERWRITE DIRECTORY"],
  ["ALTER TABLE t CLUSTER BY (a)", "ALTER … CLUSTER BY"],
  ["ALTER TABLE t ADD CONSTRAINT k PRIMARY KEY (a)", "ALTER … PRIMARY KEY"],
  ["ALTER TABLE t DROP PARTITION (a = 1)", "ALTER … DROP PARTITION"],
  ["ALTER TABLE t ALTER COLUMN a SYNC IDENTITY", "ALTER … SYNC IDENTITY"],
  ["TRUNCATE TABLE t PARTITION (a = 1)", "TRUNCATE … PARTITION"],
  ["REORG TABLE t APPLY (UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = 2))", "REORG … UPGRADE UNIFORM"],
  ["WITH s AS (SELECT 1) INSERT INTO t SELECT * FROM s", "WITH … INSERT INTO"],
])("%s is unsupported, by name", (sql, name) => {
  expect(errorOf(sql)).toMatchObject({ code: "unsupported", message: `${name} is not supported.` });
  expect(errorOf(sql).remedy).not.toContain("--engine");
});

test.each([
  "ALTER TABLE t DROP PARTITION FELD a",
  "CREATE TABLE t (options STRNG)",
  "CREATE TABLE t (check INTT)",
  "SHOW TABELS",
])("%s is still a typing mistake", (sql) => expect(errorOf(sql).code).toBe("invalid"));

test.each(["DESCRIBE function", "CREATE TABLE t (options STRING, cluster INT)", "USE schema"])(
  "%s only has a name like a keyword",
  (sql) => expect(errorOf(sql)).toBeUndefined(),
);

test.each([
  ["COMMENT ON TABLE t IS 'x'", "ALTER TABLE t SET TBLPROPERTIES ('comment' = 'x')"],
  ["COMMENT ON TABLE t IS NULL", "ALTER TABLE t UNSET TBLPROPERTIES IF EXISTS ('comment')"],
  ["ALTER TABLE t CHANGE COLUMN s.a a BIGINT COMMENT 'x'", "ALTER TABLE t ALTER s.a TYPE BIGINT COMMENT 'x'"],
  ["ALTER TABLE t CHANGE type type STRING FIRST", "ALTER TABLE t ALTER type TYPE STRING FIRST"],
  ["CONVERT TO DELTA t NO STATISTICS", "CONVERT TO DELTA t"],
  ["VACUUM t DRY RUN RETAIN 200 HOURS FULL", "VACUUM t RETAIN 200 HOURS DRY RUN"],
  ["RESTORE t FOR SYSTEM_VERSION AS OF '3'", "RESTORE t VERSION AS OF 3"],
])("%s is another spelling of %s", (other, usual) => {
  expect(parseStatements(other)[0].operation).toEqual(parseStatements(usual)[0].operation);
});

test("Hive's form of ALTER COLUMN cannot rename", () => {
  expect(errorOf("ALTER TABLE t CHANGE a b INT").remedy).toContain("RENAME COLUMN");
});
