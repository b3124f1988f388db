import path from "node:path";
import { describe, expect, test } from "vitest";
import { signal, tableAt } from "../support/tables";
import { corpusFolder, expected } from "./support/corpus";

const tablesOf = (wanted) => expected().tables.filter(({ format }) => format === wanted);
const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

async function measure(table, state) {
  const from = state.at === null ? "t" : `t VERSION AS OF ${state.at}`;
  const figures = async (names, aggregate, convert) => {
    if (Object.keys(names).length === 0) return {};
    const list = Object.keys(names).map((name) => aggregate(quoted(name)));
    const [row] = await table.rows(`SELECT ${list.join(", ")} FROM ${from}`);
    return Object.fromEntries(Object.keys(names).map((name, index) => [name, convert(row[index])]));
  };
  const all = await table.query(`SELECT * FROM ${from}`);
  return {
    at: state.at,
    rows: all.rows.length,
    ...(state.columns && {
      columns: all.columns.map(({ name }) => name),
      nonNull: await figures(state.nonNull, (column) => `count(${column})`, Number),
      sum: await figures(state.sum, (column) => `sum(${column})`, String),
      distinct: await figures(state.distinct, (column) => `count(DISTINCT ${column})`, Number),
    }),
  };
}

async function walkOutline(opened, keys = []) {
  const { items } = await opened.outline(keys, { offset: 0, limit: 12 }, signal);
  const nodes = [...items];
  for (const node of items) {
    if (node.document) expect((await opened.document(node.document, signal)).text).toMatch(/^\{\n/);
    if (node.hasChildren) nodes.push(...(await walkOutline(opened, [...keys, node.key])));
  }
  return nodes;
}

describe.each(tablesOf("iceberg"))("$path", (entry) => {
  const folder = path.join(corpusFolder(), entry.path);
  const table = tableAt(folder);

  test("the folder leads to the current metadata file", async () => {
    expect(await table.metadataFile()).toBe(path.join(folder, entry.metadata));
  });

  test.each(entry.states)("state $at", async (state) => {
    const at = state.at === null ? undefined : { kind: "version", id: String(state.at) };
    const formats = [];
    for await (const file of (await (await table.open()).stateAt(at, signal)).files(
      { op: "and", terms: [] },
      signal,
    )) {
      formats.push(file.format);
    }
    if (formats.includes("orc")) {
      expect(entry.features).toContain("data:orc");
      await expect(measure(table, state)).rejects.toMatchObject({
        code: "unsupported",
        message: expect.stringContaining("ORC"),
      });
      return;
    }
    expect(await measure(table, state)).toEqual(state);
    expect(
      await measure(tableAt(path.join(folder, entry.metadata)), { ...state, columns: undefined }),
    ).toEqual({ at: state.at, rows: state.rows });

    // The grid reads by another road than SQL does.
    expect((await table.service.rowCount({ table: folder, at }, signal)).rows).toBe(state.rows);
    const offset = Math.max(0, state.rows - 2);
    expect((await table.service.rows({ table: folder, at, offset, limit: 5 }, signal)).rows).toHaveLength(
      state.rows - offset,
    );
  });

  test("its tree, documents and inspection tables open", async () => {
    const nodes = await walkOutline(await table.open());
    const hasFiles = entry.states[0].rows > 0;
    expect(nodes.some(({ icon }) => icon === "list-flat")).toBe(hasFiles);
    for (const name of ["snapshots", "history", "refs", "files", "manifests", "partitions"]) {
      expect((await table.rows(`SELECT * FROM t.${name}`)).length > 0, name).toBe(hasFiles);
    }
  });

  test("it is never written to", async () => {
    await expect(table.run("ALTER TABLE t SET TBLPROPERTIES ('a' = 'b')")).rejects.toMatchObject({
      code: "read-only",
    });
  });
});

describe.each(tablesOf("delta"))("$path", (entry) => {
  const folder = path.join(corpusFolder(), entry.path);
  const table = tableAt(folder);

  test.each(entry.states)("state $at", async (state) => {
    const at = state.at === null ? undefined : { kind: "version", id: String(state.at) };
    expect(await measure(table, state)).toEqual(state);
    expect((await table.service.rowCount({ table: folder, at }, signal)).rows).toBe(state.rows);
  });

  test("its tree, documents and inspection tables open", async () => {
    const opened = await table.open();
    expect(opened.description).toBe("Delta");
    expect(
      (await walkOutline(opened)).filter(({ subject }) => subject?.kind === "version").length,
    ).toBeGreaterThan(0);
    for (const name of ["history", "detail", "files", "partitions"]) {
      expect((await table.rows(`SELECT * FROM t.${name}`)).length, name).toBeGreaterThan(0);
    }
  });

  test("skipping files by each column's own least and greatest value loses no row", async () => {
    const { columns } = await table.query("SELECT * FROM t LIMIT 0");
    for (const { name } of columns.filter(({ type }) => !/<|binary|variant/.test(type))) {
      const column = quoted(name);
      const [extremes] = await table.rows(`SELECT min(${column})::VARCHAR, max(${column})::VARCHAR FROM t`);
      const conditions = extremes.map((text) =>
        text === null ? `${column} IS NULL` : `${column} = '${text.replaceAll("'", "''")}'`,
      );
      const condition = conditions.join(" OR ");
      const unpruned = await table.value(`SELECT count(*) FILTER (${condition}) FROM t`);
      expect(
        [await table.value(`SELECT count(*) FROM t WHERE ${condition}`), unpruned === "0"],
        condition,
      ).toEqual([unpruned, false]);
    }
  });
});
