import { deepStrictEqual } from "node:assert";
import { lakescope, node, run } from "../support/programs.mjs";
import { COLUMN_NAMES, eventTable } from "../rows/tables.mjs";

export const title = "Diff a commit that updates 100 of 10M rows, beside a scan of every column";

const SCRIPT = "UPDATE t SET quantity = -1 WHERE id >= 5000000 AND id < 5000100";
/** The hash needs every value of every row. */
const SCAN = `SELECT count(*) FILTER (quantity = -1), bit_xor(hash(${COLUMN_NAMES})) FROM t`;

const FORMATS = {
  iceberg: ["Iceberg", "SELECT snapshot_id FROM t.refs"],
  delta: ["Delta", "SELECT max(version) FROM t.history"],
};

function updatedInDiff(stdout) {
  const { inserted, deleted, updated, rows } = JSON.parse(stdout);
  deepStrictEqual([inserted, deleted, rows.length > 0], [0, 0, true]);
  return updated;
}

const updatedInScan = (stdout) => Number(JSON.parse(stdout).rows[0][0]);
const seconds = (stdout) => JSON.parse(stdout).seconds;

export async function contenders() {
  const all = [];
  for (const [format, [name, lastCommit]] of Object.entries(FORMATS)) {
    const table = await eventTable("updated", format, { script: SCRIPT });
    const [[commit]] = JSON.parse(run(lakescope("sql", table, lastCommit, "--json"))).rows;
    const inEditor = (...query) => node("rows/diff-or-scan.ts", table, commit, ...query);
    all.push(
      { name: `Lakescope, ${name}, diff`, command: inEditor(), answer: updatedInDiff, seconds },
      { name: `Lakescope, ${name}, scan`, command: inEditor(SCAN), answer: updatedInScan, seconds },
      {
        name: `Lakescope, ${name}, diff with start-up`,
        command: lakescope("diff", table, commit, "--key", "id", "--json"),
        answer: updatedInDiff,
      },
      {
        name: `Lakescope, ${name}, scan with start-up`,
        command: lakescope("sql", table, SCAN, "--json"),
        answer: updatedInScan,
      },
    );
  }
  return all;
}

export const targets = Object.values(FORMATS).flatMap(([name]) => [
  { of: `Lakescope, ${name}, diff`, beside: `Lakescope, ${name}, scan`, atMost: 1 / 10 },
  { of: `Lakescope, ${name}, diff with start-up`, beside: `Lakescope, ${name}, scan with start-up` },
]);
