// Each reader's answer is held against the expected one, so readers that share a mistake still fail.
import { expect } from "vitest";
import { linesOf, matches, recordsOf } from "../../support/values";

const at = (version) => (version === undefined ? "t" : `t VERSION AS OF ${version}`);

/** DataFusion's timestamp literals are in nanoseconds, which reach only a few centuries. */
const forDataFusion = (sql) =>
  sql
    .replace(/TIMESTAMP_NTZ ('[^']*')/, "arrow_cast($1, 'Timestamp(Microsecond, None)')")
    .replace(/TIMESTAMP ('[^']*')/, `arrow_cast($1, 'Timestamp(Microsecond, Some("UTC"))')`);

const READERS = {
  Lakescope: {
    rows: (table, version) => table.records(`SELECT * FROM ${at(version)}`),
    async ids(table, version, filters) {
      const found = [];
      for (const { sql } of filters)
        found.push(await table.column(`SELECT id FROM ${at(version)} WHERE ${sql}`).catch(String));
      return found;
    },
  },
  Spark: {
    rows: (table, version) => table.spark.records(`SELECT * FROM ${at(version)}`),
    // Each arm of the union skips files by itself, and one query is cheaper than many.
    async ids(table, version, filters) {
      const arms = filters.map(({ sql }, arm) => `SELECT ${arm} AS arm, id FROM ${at(version)} WHERE ${sql}`);
      const found = await table.spark.records(arms.join(" UNION ALL "));
      return filters.map((_, index) => found.filter(({ arm }) => arm === index).map(({ id }) => id));
    },
  },
  "delta-rs": {
    rows: async (table, version) => recordsOf(await table.deltaRs("read", { version })),
    ids: (table, version, filters) =>
      table.deltaRs("matching_ids", { version, conditions: filters.map(({ sql }) => forDataFusion(sql)) }),
  },
};

/** Keeps some filters from one reader. */
export const sparing = (reader, filters, isSpared) =>
  filters.map((filter, index) =>
    isSpared(filter, index) ? { ...filter, except: [...(filter.except ?? []), reader] } : filter,
  );

/** Filters need an INT column named `id`. `except` names readers that cannot read such a table. */
export async function expectRows(table, rows, { version, filters = [], except = [], step = "" } = {}) {
  async function check([name, reader]) {
    const found = await reader.rows(table, version).then(linesOf, String);
    expect.soft(found, `${name}, reading ${at(version)} ${step}`).toEqual(linesOf(rows));

    const own = filters.filter((filter) => !filter.except?.includes(name));
    if (own.length === 0) return;
    const described = (answers) =>
      answers.map((ids, index) => `${own[index].sql} → ${Array.isArray(ids) ? ids.toSorted() : ids}`);
    const expected = own.map((filter) => rows.filter((row) => matches(filter, row)).map(({ id }) => id));
    const filtered = await reader.ids(table, version, own).then(described, String);
    expect.soft(filtered, `${name}, filtering ${at(version)} ${step}`).toEqual(described(expected));
  }
  await Promise.all(
    Object.entries(READERS)
      .filter(([name]) => !except.includes(name))
      .map(check),
  );
}

export async function expectChecksum(table) {
  expect
    .soft(await table.scala("checksum_holds").catch(String), `the checksum of ${table.version()}`)
    .toBe(true);
}

/** `changes` are `[version, change type, row]`. The commit times must be Spark's too. */
export async function expectFeed(table, from, to, changes) {
  const query = `SELECT * FROM table_changes('t', ${from}, ${to})`;
  const [ours, sparks] = await Promise.all([table.records(query), table.spark.records(query)]);
  const expected = changes.map(([version, type, row]) => ({
    ...row,
    _change_type: type,
    _commit_version: String(version),
  }));
  const untimed = ours.map((record) => ({ ...record, _commit_timestamp: undefined }));
  expect.soft(linesOf(untimed), "Lakescope's feed").toEqual(linesOf(expected));
  expect.soft(linesOf(sparks), "Spark's feed").toEqual(linesOf(ours));
}

/** Maps and the list of features have no order. */
function unordered(record) {
  const isMap = (name) => /^(operationParameters|operationMetrics|properties|tableFeatures)$/.test(name);
  return Object.entries(record).map(([name, cell]) => [name, isMap(name) && cell ? linesOf(cell) : cell]);
}

export async function expectSameDescriptions(table) {
  for (const statement of ["DESCRIBE HISTORY t", "DESCRIBE DETAIL t"]) {
    const [ours, sparks] = await Promise.all([table.records(statement), table.spark.records(statement)]);
    expect(ours).not.toEqual([]);
    expect.soft(ours.map(unordered), statement).toEqual(sparks.map(unordered));
  }
}
