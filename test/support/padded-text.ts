// A Delta table with CHAR columns, as a writer that does not pad leaves it, and what Spark makes of queries on it.
import path from "node:path";
import { deltaOver, editedParquet } from "./parquet-footers";

const declared = (type) => ({ __CHAR_VARCHAR_TYPE_STRING: type });

export async function paddedTable(table) {
  const rows = `SELECT * FROM (VALUES (1, 'ab', 'ab', 'ab', {'x': 'ab', 'y': 'ab'}, ['ab']), (2, 'ab   ', 'b', 'ab   ', NULL, NULL),
    (3, 'abcdé', NULL, 'b', NULL, []), (4, NULL, 'abc', NULL, NULL, NULL)) AS rows(id, c, d, v, s, l)`;
  await editedParquet(path.join(table.location, "a.parquet"), rows);
  const columns = {
    id: "INT",
    c: "STRING",
    d: "STRING",
    v: "STRING",
    s: "STRUCT<x: STRING, y: STRING>",
    l: "ARRAY<STRING>",
  };
  const metadata = {
    c: declared("char(5)"),
    d: declared("char(3)"),
    v: declared("varchar(5)"),
    s: declared("struct<x:char(4),y:string>"),
    l: declared("array<char(3)>"),
  };
  return deltaOver(table, ["a.parquet"], columns, { metadata });
}

export const FIRST_PADDED_ROW = {
  id: 1,
  c: "ab   ",
  d: "ab ",
  v: "ab",
  s: { x: "ab  ", y: "ab" },
  l: ["ab "],
};

/** Each condition, and the ids that meet it. */
export const PADDED_FILTERS = {
  "c = 'ab'": [1, 2],
  "'ab' = c": [1, 2],
  "c <> 'ab'": [3],
  "c = 'ab        '": [1, 2],
  "c <= 'ab'": [1, 2],
  "c > 'ab'": [3],
  "c = concat('a', 'b')": [1, 2],
  "c IN ('ab', 'abcdé  ')": [1, 2, 3],
  "c IN ('ab', NULL)": [],
  "c NOT IN ('ab')": [3],
  "c IS NOT DISTINCT FROM 'ab'": [1, 2],
  "CASE c WHEN 'ab' THEN true END": [1, 2],
  "c = d": [1],
  "c IN (d)": [1],
  "c = v": [2],
  "v = 'ab'": [1],
  "c LIKE 'ab'": [],
  "c BETWEEN 'a' AND 'ab'": [],
  "upper(c) = 'AB'": [],
  "s.x = 'ab'": [],
  "s.x = 'ab  '": [1],
  "length(c) = 5": [1, 2, 3],
};

export const PADDED_QUERIES = {
  "SELECT id FROM (SELECT id, c AS other FROM t ) WHERE other = 'ab'": [1, 2],
  "WITH w AS (SELECT * FROM t ) SELECT w.id FROM w WHERE w.c = 'ab'": [1, 2],
  "SELECT id FROM (SELECT id, v AS c FROM t ) WHERE c = 'ab'": [1],
  "SELECT a.id FROM t a JOIN t b ON a.c = b.d": [1, 2],
  "SELECT id FROM t a WHERE EXISTS (SELECT 1 FROM t b WHERE b.id = 4 AND a.c = 'ab')": [1, 2],
  "SELECT min(id) AS id FROM t GROUP BY c HAVING c = 'ab'": [1],
};
