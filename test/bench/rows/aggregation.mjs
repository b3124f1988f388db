// A filtered aggregate over the same rows in each format, clean and with a tenth of them deleted.
import { deepStrictEqual } from "node:assert";
import { lakescope, node, python } from "../support/programs.mjs";
import { dataFiles, duckdbRows, eventTable } from "./tables.mjs";

/** Half of the rows of every row group meet it, so nothing is skipped. */
const CONDITION = "quantity >= 25";
/** A tenth of the rows of every file, at random, and as many of those that meet the condition. */
const DELETED = "user_id % 10 = 3";

const FORMATS = {
  iceberg: { name: "Iceberg", peer: "PyIceberg", marksRows: "'write.delete.mode' = 'merge-on-read'" },
  delta: { name: "Delta", peer: "delta-rs", marksRows: "'delta.enableDeletionVectors' = 'true'" },
};

function queryOf(from, condition = CONDITION) {
  return `SELECT country, count(*), sum(amount) FROM ${from} WHERE ${condition} GROUP BY country ORDER BY country`;
}

/** The clean and the deleted tables give different rows, so each is held to what DuckDB computes from the files. */
async function answerTo(query) {
  const expected = await duckdbRows(query);
  return (stdout) => {
    deepStrictEqual(JSON.parse(stdout).rows, expected);
    return "as computed from the files";
  };
}

export async function aggregators(fileCount) {
  const files = `read_parquet('${await dataFiles(fileCount)}/*.parquet')`;
  const clean = await answerTo(queryOf(files));
  const deleted = await answerTo(queryOf(files, `${CONDITION} AND NOT (${DELETED})`));
  const contenders = [
    { name: "DuckDB", command: node("rows/bare-duckdb.mjs", queryOf(files)), answer: clean, peer: true },
  ];
  for (const [format, { name, peer, marksRows }] of Object.entries(FORMATS)) {
    const script = `ALTER TABLE t SET TBLPROPERTIES (${marksRows}); DELETE FROM t WHERE ${DELETED}`;
    for (const [state, table, answer] of [
      ["clean", await eventTable("clean", format, { fileCount }), clean],
      ["10% deleted", await eventTable("deleted", format, { fileCount, script }), deleted],
    ]) {
      contenders.push(
        {
          name: `Lakescope, ${name}, ${state}`,
          command: lakescope("sql", table, queryOf("t"), "--json"),
          answer,
        },
        {
          name: `${peer}, ${state}`,
          command: python("rows/aggregate_peers.py", format, table, CONDITION, queryOf("t")),
          answer,
          warmSeconds: (stdout) => JSON.parse(stdout).seconds,
          peer: true,
        },
      );
    }
  }
  return contenders;
}

export const targets = Object.values(FORMATS).flatMap(({ name, peer }) =>
  Object.entries({ clean: 1.3, "10% deleted": 2.5 }).flatMap(([state, atMost]) => [
    { of: `Lakescope, ${name}, ${state}`, beside: "DuckDB", atMost },
    { of: `Lakescope, ${name}, ${state}`, beside: `${peer}, ${state}` },
  ]),
);
