// One history of row changes, in SQL that Spark and Lakescope both run, with the rows after each statement.

export const COLUMNS = "(id INT, part STRING, amount INT)";

export const FIRST_ROWS =
  "INSERT INTO t VALUES (1, 'a', 10), (2, 'a', 20), (3, 'a', 30), (4, 'a', 40), (5, 'b', NULL), (6, 'b', 60), (7, NULL, 70), (8, NULL, 80)";

const rowsOf = (text) =>
  text.split(", ").map((row) => {
    const [id, part, amount] = row.split(" ").map((cell) => (cell === "-" ? null : cell));
    return { id: Number(id), part, amount: amount && Number(amount) };
  });

/** The first three each take rows from one file, so that its deletes must add up. */
export const STEPS = [
  ["DELETE FROM t WHERE amount < 15 OR id = 7", "2 a 20, 3 a 30, 4 a 40, 5 b -, 6 b 60, 8 - 80"],
  [
    "UPDATE t SET part = 'c', amount = amount + 1 WHERE id IN (2, 6)",
    "2 c 21, 3 a 30, 4 a 40, 5 b -, 6 c 61, 8 - 80",
  ],
  [
    `MERGE INTO t AS x USING (SELECT * FROM (VALUES (3, 'z', -1), (2, 'z', 1), (9, 'd', 90)) AS v(id, part, amount)) AS s
     ON x.id = s.id
     WHEN MATCHED AND s.amount < 0 THEN DELETE
     WHEN MATCHED THEN UPDATE SET amount = x.amount + s.amount
     WHEN NOT MATCHED THEN INSERT *
     WHEN NOT MATCHED BY SOURCE AND x.part IS NULL THEN UPDATE SET amount = 0`,
    "2 c 22, 4 a 40, 5 b -, 6 c 61, 8 - 0, 9 d 90",
  ],
  ["INSERT OVERWRITE t PARTITION (part = 'c') VALUES (10, 100)", "4 a 40, 5 b -, 8 - 0, 9 d 90, 10 c 100"],
].map(([statement, rows]) => ({ statement, rows: rowsOf(rows) }));

/** Forms that Spark spells otherwise. */
export const OUR_STEPS = [
  [
    "INSERT OVERWRITE t PARTITION (part) VALUES (11, 'a', 1), (12, NULL, 2)",
    "5 b -, 9 d 90, 10 c 100, 11 a 1, 12 - 2",
  ],
  ["INSERT INTO t REPLACE WHERE id > 10 VALUES (13, 'b', 3)", "5 b -, 9 d 90, 10 c 100, 13 b 3"],
].map(([statement, rows]) => ({ statement, rows: rowsOf(rows) }));
