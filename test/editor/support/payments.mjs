// A table with a week of history, for pictures: daily loads, a tag, a branch, and one bad upsert.
import { cli } from "../../../scripts/project.mjs";
import { commandLine } from "./cli.mjs";

const rows = (range, amount = "round(8 + hash(i, 1) % 42000 / 100, 2)") => `
  SELECT 700000 + i AS payment_id,
    TIMESTAMPTZ '2026-03-01 00:00:00+00' + to_seconds(floor(i % 800000 * 4.32)) AS paid_at,
    ['Acme Foods', 'Birch & Co', 'Cobalt Air', 'Dune Books', 'Elm Pharmacy', 'Fjord Gear'][1 + (hash(i, 2) % 6)::INT] AS merchant,
    ['DE', 'FR', 'GB', 'JP', 'US'][1 + (hash(i, 3) % 5)::INT] AS country,
    ${amount} AS amount, 'settled' AS status
  FROM (SELECT unnest(${range}) AS i)`;
const load = (day, into = "t") =>
  `INSERT INTO ${into} (payment_id, paid_at, merchant, country, amount, status) ${rows(`range(${day * 20_000}, ${(day + 1) * 20_000})`)}`;
const BAD = rows(
  "range(60100, 64100, 200) || range(900000, 900030)",
  "-round(8 + hash(i, 1) % 42000 / 100, 2)",
);

/** Each script runs at its hour, counted from the start of March 2026. */
const SCRIPTS = [
  [
    26,
    `CREATE TABLE t (payment_id BIGINT NOT NULL, paid_at TIMESTAMP, merchant STRING, country STRING, amount DECIMAL(9, 2), status STRING)
     PARTITIONED BY (day(paid_at)) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read');
     ALTER TABLE t SET IDENTIFIER FIELDS payment_id; ${load(0)}`,
  ],
  [50, load(1)],
  [74, `${load(2)}; ALTER TABLE t CREATE TAG audited`],
  [84, "DELETE FROM t WHERE merchant = 'Dune Books' AND amount < 20"],
  [98, `${load(3)}; ALTER TABLE t CREATE BRANCH backfill`],
  [109, load(-1, "t.branch_backfill")],
  [122, load(4)],
  [133, load(-2, "t.branch_backfill")],
  [
    137,
    `MERGE INTO t USING (${BAD.replace("'settled'", "'refunded'")}) AS s ON t.payment_id = s.payment_id
     WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`,
  ],
  [146, `ALTER TABLE t ADD COLUMN channel STRING; ${load(5)}`],
  [170, load(6)],
  [180, "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))"],
  [194, load(7)],
];

export async function writePayments(table) {
  for (const [hour, script] of SCRIPTS) {
    const shift = Date.UTC(2026, 2, 1, hour, (hour * 7) % 23, hour % 60) - Date.now();
    const clock = `const { now } = Date; Date.now = () => now() + ${shift};`;
    const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(clock)}`;
    await commandLine(cli, { NODE_OPTIONS }).sql(table, script);
  }
}
