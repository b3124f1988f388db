import { blameOf } from "../../format/features/history/blame";
import { diffOf } from "../../format/features/history/diff";
import { signal, work } from "./tables";

const version = (id) => ({ kind: "version", id: String(id) });

export async function headOf(table) {
  return (await (await table.open()).stateAt(undefined, signal)).versionId;
}

/** Runs a script, and gives the version that it leaves current. */
export async function commit(table, script) {
  await table.run(script);
  return headOf(table);
}

/** Of one commit, or of `[from, to]`. */
export async function diff(table, ids, options = {}) {
  const [from, to = from] = [ids].flat().map(version);
  const range = { from, to, includesFrom: !Array.isArray(ids) };
  return diffOf(await table.open(), range, { limit: 10_000, ...options }, work);
}

export async function blame(table, options) {
  return blameOf(await table.open(), { limit: 100, ...options }, work);
}

export const countsOf = ({ inserted, updated, deleted }) => ({ inserted, updated, deleted });

/** Such as `+1 a` and `~1 a>b`. */
export function rowTexts({ rows }) {
  const text = (cell) => (typeof cell === "object" ? JSON.stringify(cell) : String(cell));
  const signs = { inserted: "+", deleted: "-", updated: "~" };
  return rows.map(
    ({ change, cells, before, changed = [] }) =>
      signs[change] +
      cells
        .map((cell, at) => (changed.includes(at) ? `${text(before[at])}>${text(cell)}` : text(cell)))
        .join(" "),
  );
}

/** Five good loads, a bad upsert of 20 updates and 30 inserts, two more good loads and a compaction. */
export async function badUpsert(table, format, upsert = "merge") {
  const load = (n) =>
    table.run(`INSERT INTO t SELECT i, 'city ' || i % 7, i * 10 FROM range(${n}000, ${n + 1}000) r(i)`);
  for (const n of [0, 1, 2, 3, 4]) await load(n);
  const rows =
    "SELECT i AS id, 'city ' || i % 7 AS city, -1 AS amount FROM (SELECT unnest(range(100, 4100, 200) || range(90000, 90030)) AS i)";
  const bad = await commit(
    table,
    upsert === "merge"
      ? `MERGE INTO t USING (${rows}) AS s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`
      : `UPSERT INTO t ${rows}`,
  );
  for (const n of [5, 6]) await load(n);
  const compaction = await commit(
    table,
    format === "delta"
      ? "OPTIMIZE t"
      : "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))",
  );
  return { bad, compaction };
}

export const BAD_UPSERT_COLUMNS = "(id BIGINT NOT NULL, city STRING, amount BIGINT)";
export const GOOD_ROWS = Array.from({ length: 7000 }, (_, id) => [id, `city ${id % 7}`, id * 10]);
