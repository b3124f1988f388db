// Schema evolution: after each change, old and new files must both read correctly.
import { expect, it } from "vitest";
import { where } from "../support/values";
import { COMPACT_ALL, expectRows, sparing } from "./support/agreement";

const COLUMNS = `id INT NOT NULL, n INT, ratio FLOAT, price DECIMAL(9, 2), name STRING NOT NULL,
  home STRUCT<city: STRING, zip: INT NOT NULL>, items ARRAY<STRUCT<sku: STRING, qty: INT>>,
  tags MAP<STRING, STRUCT<score: FLOAT>>`;

const FIRST_INSERT = `INSERT INTO t VALUES (1, -7, 0.1, 1.25, 'ann', named_struct('city', 'Oslo', 'zip', 150),
  array(named_struct('sku', 'a', 'qty', 2)), map('k', named_struct('score', 0.5))), (2, NULL, NULL, NULL, 'bo', NULL, NULL, NULL)`;

const firstRows = () => [
  {
    id: 1,
    n: -7,
    ratio: 0.1,
    price: "1.25",
    name: "ann",
    home: { city: "Oslo", zip: 150 },
    items: [{ sku: "a", qty: 2 }],
    tags: [{ key: "k", value: { score: 0.5 } }],
  },
  { id: 2, n: null, ratio: null, price: null, name: "bo", home: null, items: null, tags: null },
];

const without = (record, name) =>
  record && Object.fromEntries(Object.entries(record).filter(([key]) => key !== name));
const renamed = (record, from, to) =>
  record && Object.fromEntries(Object.entries(record).map(([key, cell]) => [key === from ? to : key, cell]));
const inItems = (row, edit) => ({ ...row, items: row.items && row.items.map(edit) });
const inTags = (row, edit) => ({
  ...row,
  tags: row.tags && row.tags.map(({ key, value }) => ({ key, value: edit(value) })),
});
const widened = (cell) => cell && String(cell);

/** Each step has its statements, what becomes of a row, the rows that it inserts, and filters. */
const STEPS = [
  {
    changes: [
      "ADD COLUMN note STRING COMMENT 'free text'",
      "ADD COLUMN extra STRUCT<flags: ARRAY<BOOLEAN>> FIRST",
    ],
    edit: (row) => ({ extra: null, ...row, note: null }),
    insert: [
      "(extra, id, name, note) VALUES (named_struct('flags', array(true)), 3, 'cy', 'new')",
      { extra: { flags: [true] }, id: 3, name: "cy", note: "new" },
    ],
    filters: [where("note", "STRING", "IS NULL"), where("note", "STRING", "=", "new")],
  },
  {
    changes: [
      "ADD COLUMN home.lat DOUBLE AFTER city",
      "ADD COLUMN items.element.gift BOOLEAN",
      "ADD COLUMN tags.value.why STRING",
    ],
    edit: (row) => ({
      ...inTags(
        inItems(row, (item) => ({ ...item, gift: null })),
        (value) => ({ ...value, why: null }),
      ),
      home: row.home && { city: row.home.city, lat: null, zip: row.home.zip },
    }),
    insert: [
      "(id, name, home) VALUES (4, 'di', named_struct('city', 'Lima', 'lat', -12.5, 'zip', 7))",
      { id: 4, name: "di", home: { city: "Lima", lat: -12.5, zip: 7 } },
    ],
    filters: [where(["home", "lat"], "DOUBLE", "<", 0)],
  },
  {
    // Two columns trade names, which only a reader that goes by field id gets right.
    changes: [
      "RENAME COLUMN name TO who",
      "RENAME COLUMN note TO name",
      "RENAME COLUMN who TO note",
      "RENAME COLUMN home.city TO town",
      "RENAME COLUMN items.element.sku TO code",
    ],
    edit: (row) => ({
      ...renamed(
        renamed(
          renamed(
            inItems(row, (item) => renamed(item, "sku", "code")),
            "name",
            "who",
          ),
          "note",
          "name",
        ),
        "who",
        "note",
      ),
      home: renamed(row.home, "city", "town"),
    }),
    filters: [where("note", "STRING", "=", "ann"), where("name", "STRING", "=", "new")],
  },
  {
    changes: [
      "ALTER COLUMN n TYPE BIGINT",
      "ALTER COLUMN ratio TYPE DOUBLE",
      "ALTER COLUMN price TYPE DECIMAL(30, 2)",
      "ALTER COLUMN home.zip TYPE BIGINT",
      "ALTER COLUMN items.element.qty TYPE BIGINT",
      "ALTER COLUMN tags.value.score TYPE DOUBLE",
    ],
    edit: (row) => ({
      ...inItems(row, (item) => ({ ...item, qty: widened(item.qty) })),
      n: widened(row.n),
      ratio: row.ratio && 0.10000000149011612,
      home: row.home && { ...row.home, zip: widened(row.home.zip) },
    }),
    insert: [
      "(id, note, n, ratio, price) VALUES (5, 'ed', 9007199254740993, 0.1, 12345678901234567890.12)",
      { id: 5, note: "ed", n: "9007199254740993", ratio: 0.1, price: "12345678901234567890.12" },
    ],
    filters: [
      where("n", "BIGINT", "=", "-7"),
      where("n", "BIGINT", ">", "0"),
      where("ratio", "DOUBLE", "<", 0.25),
      ...sparing("PyIceberg", [where("ratio", "DOUBLE", ">", 0.1)]),
      where("price", "DECIMAL(30, 2)", "=", "1.25"),
    ],
  },
  {
    changes: ["ALTER COLUMN note DROP NOT NULL", "ALTER COLUMN home.zip DROP NOT NULL"],
    insert: [
      "(id, home) VALUES (6, named_struct('town', 'Pisa', 'lat', NULL, 'zip', NULL))",
      { id: 6, home: { town: "Pisa", lat: null, zip: null } },
    ],
    filters: [where("note", "STRING", "IS NULL")],
  },
  {
    changes: ["ALTER COLUMN price FIRST", "ALTER COLUMN id AFTER price", "ALTER COLUMN home.zip FIRST"],
    edit: (row) => ({
      price: row.price,
      id: row.id,
      ...row,
      home: row.home && { zip: row.home.zip, ...row.home },
    }),
  },
  { changes: ["ALTER COLUMN n COMMENT '수량'", "ALTER COLUMN home.town COMMENT 'where'"] },
  {
    changes: [
      "DROP COLUMN ratio",
      "DROP COLUMN home.town",
      "DROP COLUMN items.element.code",
      "DROP COLUMN tags.value.score",
    ],
    edit: (row) => ({
      ...without(
        inTags(
          inItems(row, (item) => without(item, "code")),
          (value) => without(value, "score"),
        ),
        "ratio",
      ),
      home: without(row.home, "town"),
    }),
  },
  {
    // A dropped column's values must not return with its name.
    changes: ["ADD COLUMN ratio DOUBLE", "ADD COLUMN home.town STRING"],
    edit: (row) => ({ ...row, ratio: null, home: row.home && { ...row.home, town: null } }),
    filters: [where("ratio", "DOUBLE", "IS NOT NULL")],
  },
];

export function schemaTests(lake, version) {
  const create = `CREATE TABLE t (${COLUMNS}) USING iceberg TBLPROPERTIES ('format-version' = '${version}')`;
  const alterations = ({ changes }) => changes.map((change) => `ALTER TABLE t ${change}`);

  it("keeps rows readable through each change, and in the snapshot before them all", async () => {
    const table = await lake.ours(create, FIRST_INSERT);
    const ofStructs = ["items", "tags"];
    let rows = firstRows();
    for (const step of STEPS) {
      const { edit = (row) => row, insert: [source, cells] = [], filters } = step;
      await table.run(alterations(step).join(";"));
      rows = rows.map(edit);
      if (source !== undefined) {
        await table.run(`INSERT INTO t ${source}`);
        rows.push(Object.fromEntries(Object.keys(rows[0]).map((name) => [name, cells[name] ?? null])));
      }
      await expectRows(table, rows, { filters, ofStructs, step: `after ${step.changes[0]}` });
    }
    await table.run(COMPACT_ALL);
    await expectRows(table, rows, { ofStructs, step: "after compaction" });
    await expectRows(table, firstRows(), { ofStructs, at: { id: (await table.snapshotIds())[0] } });
  });

  it("records the schemas that Spark records for the same statements", async () => {
    const statements = [create, ...STEPS.flatMap(alterations)];
    const tables = await Promise.all([lake.ours(...statements), lake.sparks(...statements)]);
    const [ours, sparks] = await Promise.all(tables.map((table) => table.metadata()));
    expect(ours.schemas).toHaveLength(statements.length);
    expect(ours.schemas).toEqual(sparks.schemas);
    expect(ours["last-column-id"]).toBe(sparks["last-column-id"]);
  });
}
