// Each reader's answer is held against the expected one, so readers that share a mistake still fail.
import { expect } from "vitest";
import { linesOf, matches, recordsOf } from "../../support/values";

export const COMPACT_ALL =
  "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))";

/** `at` is `{ id }`, `{ ref }` or `{ ms }`. */
function versionSql(at) {
  if (at === undefined) return "t";
  if (at.ms !== undefined) return `t TIMESTAMP AS OF '${new Date(at.ms).toISOString()}'`;
  return `t VERSION AS OF ${at.id ?? `'${at.ref}'`}`;
}

const READERS = {
  Lakescope: {
    rows: (table, at) => table.records(`SELECT * FROM ${versionSql(at)}`),
    async ids(table, filters) {
      const found = [];
      for (const { sql } of filters)
        found.push(await table.column(`SELECT id FROM t WHERE ${sql}`).catch(String));
      return found;
    },
  },
  Spark: {
    rows: (table, at) => table.spark.records(`SELECT * FROM ${versionSql(at)}`),
    // Each arm of the union is planned and pruned by itself, and one query is far cheaper than many.
    async ids(table, filters) {
      const arms = filters.map(({ sql }, index) => `SELECT ${index} AS arm, id FROM t WHERE ${sql}`);
      const found = await table.spark.records(arms.join(" UNION ALL "));
      return filters.map((_, index) => found.filter(({ arm }) => arm === index).map(({ id }) => id));
    },
  },
  PyIceberg: {
    rows: async (table, at) => recordsOf(await table.pyIceberg("read", { at })),
    ids: (table, filters) => table.pyIceberg("matching_ids", { filters }),
  },
};

function forEachReader(except, check) {
  return Promise.all(
    Object.entries(READERS)
      .filter(([name]) => !except.includes(name))
      .map(([name, reader]) => check(name, reader)),
  );
}

/** Spares one reader the filters that limits.ts shows it to get wrong on other writers' tables too. */
export const sparing = (reader, filters, isBlind = (filter) => Boolean(filter)) =>
  filters.map((filter) =>
    isBlind(filter) ? { ...filter, except: [...(filter.except ?? []), reader] } : filter,
  );

/** The table's `id` column must be an INT. */
export async function expectFiltered(table, rows, allFilters, { except = [], step = "" } = {}) {
  await forEachReader(except, async (name, reader) => {
    const filters = allFilters.filter((filter) => !filter.except?.includes(name));
    if (filters.length === 0) return;
    const described = (found) =>
      found.map((ids, index) => `${filters[index].sql} → ${Array.isArray(ids) ? ids.toSorted() : ids}`);
    const expected = filters.map((filter) => rows.filter((row) => matches(filter, row)).map(({ id }) => id));
    const found = await reader.ids(table, filters).then(described, String);
    expect.soft(found, `${name}, filtering ${step}`).toEqual(described(expected));
  });
}

/**
 * `except` names readers that cannot read such a table, and `ofStructs` the lists and maps of structs, whose
 * nulls PyIceberg reads as empty. limits.ts shows that both hold whoever wrote the table.
 */
export async function expectRows(table, rows, options = {}) {
  const { at, filters = [], except = [], ofStructs = [], step = "" } = options;
  const emptied = (row) => ({
    ...row,
    ...Object.fromEntries(ofStructs.map((name) => [name, row[name] ?? []])),
  });
  await forEachReader(except, async (name, reader) => {
    const found = await reader.rows(table, at).then(linesOf, String);
    const expected = name === "PyIceberg" ? rows.map(emptied) : rows;
    expect.soft(found, `${name}, reading ${versionSql(at)} ${step}`).toEqual(linesOf(expected));
  });
  await expectFiltered(table, rows, filters, { except, step });
}

/** Evens out the order of a map, an absent map against an empty one, and the word that Spark has for no bound. */
function evened(column, cell) {
  if (/_(sizes|counts|bounds)$|^summary$/.test(column)) return linesOf(cell ?? []);
  if (column !== "partition_summaries") return cell;
  return cell.map((range) => ({
    ...range,
    lower_bound: String(range.lower_bound),
    upper_bound: String(range.upper_bound),
  }));
}

/** Spark has columns that Lakescope lacks, but each column that Lakescope has must match. */
export async function expectSameInspection(table, name) {
  const ours = await table.records(`SELECT * FROM t.${name}`);
  expect(ours, `t.${name}`).not.toEqual([]);
  const sparks = await table.spark.records(`SELECT ${Object.keys(ours[0]).join(", ")} FROM t.${name}`);
  const lines = (records) =>
    linesOf(
      records.map((record) => Object.entries(record).map(([column, cell]) => [column, evened(column, cell)])),
    );
  expect.soft(lines(ours), `t.${name}`).toEqual(lines(sparks));
}

export async function expectSameSnapshots(table, operations) {
  const query = "SELECT committed_at, snapshot_id, parent_id, operation FROM t.snapshots";
  const ours = await table.records(query);
  expect(ours.map(({ operation }) => operation)).toEqual(operations);
  expect(linesOf(await table.spark.records(query))).toEqual(linesOf(ours));
  expect(linesOf(recordsOf(await table.pyIceberg("snapshots")))).toEqual(linesOf(ours));
}
