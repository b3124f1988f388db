// Files that both formats import or adopt, and the rows that every engine must then read.
import { mkdirSync } from "node:fs";
import path from "node:path";
import { parquetFile, saved } from "../../support/data-files";
import { where } from "./values";

export function importsInto(format) {
  const csv = saved("id;price;day;seen\n9007199254740993;1,50;2026-03-01;2026-03-01 09:00+09:00\n", "in.csv");
  const json = saved('{"id":2,"home":{"zip":"007"}}', "in.jsonl");
  return [
    `CREATE TABLE t USING ${format} PARTITIONED BY (day) AS SELECT * FROM '${csv}'`,
    `INSERT INTO t WITH ('merge-schema' = 'true') SELECT * FROM '${json}'`,
  ];
}

export const IMPORTED = [
  {
    id: "9007199254740993",
    price: "1.50",
    day: "2026-03-01",
    seen: "2026-03-01T00:00:00.000000Z",
    home: null,
  },
  { id: "2", price: null, day: null, seen: null, home: { zip: "007" } },
];

export async function hiveFolder(folder) {
  for (const [id, city] of [
    [1, "a%2Fb c+d"],
    [2, "__HIVE_DEFAULT_PARTITION__"],
  ]) {
    const file = path.join(folder, `city=${city}`, "part.parquet");
    mkdirSync(path.dirname(file), { recursive: true });
    const query = `SELECT ${id} AS id, TIMESTAMPTZ '2026-03-01 00:00:00.00000${id}Z' AS seen,
      ${id}.25::DECIMAL(9, 2) AS price, ${id}.5::DOUBLE AS ratio, ['x${id}'] AS tags`;
    await parquetFile(query, "", file);
  }
  return folder;
}

export const ADOPTED = {
  rows: ["a/b c+d", null].map((city, index) => ({
    id: index + 1,
    seen: `2026-03-01T00:00:00.00000${index + 1}Z`,
    price: `${index + 1}.25`,
    ratio: index + 1.5,
    tags: [`x${index + 1}`],
    city,
  })),
  filters: [
    where("city", "STRING", "=", "a/b c+d"),
    where("seen", "TIMESTAMP", ">", "2026-03-01T00:00:00.000001Z"),
    where("price", "DECIMAL(9, 2)", "<", "2.00"),
    where("ratio", "DOUBLE", ">", 2),
  ],
};
