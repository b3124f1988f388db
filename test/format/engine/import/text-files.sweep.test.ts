// What is read from the bytes of a CSV or JSON file: its encoding, its header and its cells.
import fc from "fast-check";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { FileColumn } from "../../../../format/engine/import/file-column";
import { plainCells } from "../../../../format/engine/import/plain-cells";
import { openSession } from "../../../../format/engine/session/session";
import { scalarFromEngine } from "../../../../format/engine/session/values";
import { optionalField } from "../../../../format/model/schema";
import { quoteText } from "../../../../format/sql/duckdb/sql-text";
import { withFileOptions } from "../../../../format/sql/file-options";
import { parseType } from "../../../../format/sql/types";
import { saved } from "../../../support/data-files";
import { newTable, work } from "../../../support/tables";

let table;
beforeAll(async () => {
  table = await newTable("CREATE TABLE t (id INT)");
});

const from = (content, options = "", name = "in.csv") =>
  `SELECT * FROM '${saved(content, name)}' ${options && `WITH (${options})`}`;
const refusalOf = (query) => table.rows(query).then(expect.unreachable, (error) => error);

/** The names, and then the rows. */
async function read(query) {
  const { columns, rows } = await table.query(query);
  return [columns.map(({ name }) => name), ...rows];
}

describe("encodings", () => {
  const withBytes = (before, hex, after = "\n") =>
    Buffer.concat([Buffer.from(before), Buffer.from(hex, "hex"), Buffer.from(after)]);

  test.each([
    ["windows-1250", "a3f3649f", "Łódź"],
    ["windows-1252", "436166e9208035", "Café €5"],
    ["windows-1251", "cceef1eae2e0", "Москва"],
    ["gbk", "b1b1bea9", "北京"],
    ["shift_jis", "938c8b9e", "東京"],
    // The last syllable is one that EUC-KR lacks.
    ["cp949", "bcadbfef8c63", "서울똠"],
  ])("%s is refused with its line and a sample, and read once it is named", async (encoding, hex, text) => {
    const csv = withBytes("id,city\r\n1,Rome\r\n2,", hex);
    const { message, remedy, question } = await refusalOf(from(csv));
    expect(message).toBe("Line 3 of in.csv is not UTF-8 text.");
    expect(remedy).toContain("'in.csv' WITH ('encoding' = '");
    expect(question.choices).toContainEqual(
      expect.objectContaining({ value: encoding, sample: `2,${text}` }),
    );
    const named = `'encoding' = '${encoding}'`;
    expect((await read(from(gzipSync(csv), named))).at(-1)).toEqual(["2", text]);
    expect(await read(from(withBytes('{"city":"', hex, '"}'), named, "in.jsonl"))).toEqual([
      ["city"],
      [text],
    ]);
  });

  test("UTF-16 with no mark must be named, and a mark outranks a name", async () => {
    const bytes = Buffer.from("city\nŁódź\n", "utf16le");
    expect((await refusalOf(from(bytes))).question.choices[0]).toMatchObject({
      value: "utf-16le",
      sample: "city",
    });
    expect(await read(from(bytes, "encoding = 'UTF-16LE'"))).toEqual([["city"], ["Łódź"]]);
    expect(await read(from("\uFEFFcity\nŁódź", "'encoding' = 'gbk'"))).toEqual([["city"], ["Łódź"]]);
  });

  test("a character may lie across two chunks, and a bad byte far into a file", async () => {
    const text = `s\n${`${"한".repeat(1000)}\n`.repeat(800)}`;
    expect(await table.rows(`SELECT count(*), count(DISTINCT s) FROM (${from(text)})`)).toEqual([
      ["800", "1"],
    ]);
    expect((await refusalOf(from(withBytes(text, "ed95", "")))).message).toContain("Line 802 of");
  });

  test.each([
    [withBytes("a\nb\n", "b0"), "'encoding' = 'gbk'", "Line 3 of in.csv is not gbk text"],
    ["a\nb\0\n", "", "Line 2 of in.csv holds zero bytes"],
    ["a\n", "'encoding' = 'klingon'", "There is no encoding klingon"],
    ["a\n", "'charset' = 'gbk'", "A file has no option charset"],
    ["a\n", "'header-row' = 'first'", "header-row has a wrong value"],
    [gzipSync("a\nb\n").subarray(0, 15), "", "in.csv cannot be decompressed"],
  ])("refusal %#", (content, options, reason) =>
    expect(table.rows(from(content, options))).rejects.toThrow(reason),
  );

  test("an answer goes where the statement reads the file", () => {
    const sql = "SELECT 'a.csv' FROM 'a.csv' with (encoding = 'gbk') x JOIN 'b.csv' y ON true";
    expect(withFileOptions(sql, "a.csv", { "header-row": "2" })).toBe(
      "SELECT 'a.csv' FROM 'a.csv' WITH ('encoding' = 'gbk', 'header-row' = '2') x JOIN 'b.csv' y ON true",
    );
  });
});

describe("headers", () => {
  const PEOPLE = "name,city,team\nAnn,Seoul,red\nBob,Paris,blue\nCy,Rome,red\n";

  test.each([
    ["an empty row", `Staff,,\n,,\n${PEOPLE}`],
    ["a comment sign", `# Exported: today\n# By: Kim\n${PEOPLE}`],
    ["a column of numbers", "Staff\nname,city,team\nAnn,Seoul,1\nBob,Paris,2\nCy,Rome,1\n"],
    [
      "an empty row and a column of numbers",
      "By,Kim\n\nname,city,team\nAnn,Seoul,1\nBob,Paris,2\nCy,Rome,1\n",
    ],
    ["an empty row, below quotes and a line break", `"The ""staff"",\nall"\n\n${PEOPLE}`],
  ])("a title is certain by %s", async (_, content) => {
    const [names, ...rows] = await read(from(content));
    expect([names, rows.map(([name]) => name)]).toEqual([
      ["name", "city", "team"],
      ["Ann", "Bob", "Cy"],
    ]);
  });

  test.each([
    "name,city\nAnn,Seoul,red\nBob,Paris,blue\nCy,Rome,red\n",
    "name,city,\nAnn,Seoul,red\nBob,Paris,blue\nCy,Rome,red\n",
    "name,city\n\nAnn,Seoul,red\n\nBob,Paris,blue\n\nCy,Rome,red\n",
    "name,age\nAnn,n/a,red\nBob,31,blue\nCy,40,red\n",
    "name,age\nAnn,unknown,red\nBob,31,blue\nCy,40,red\n",
    "name,city\n\nAnn,Seoul,red\nBob,Paris,blue\n",
    "note\na;b\nc;d\n",
    "Staff\n\nname\nAnn\nBob\n",
  ])("%j has a title or a short header, and is refused", async (content) => {
    const { message, question } = await refusalOf(from(content));
    expect(message).toContain("in.csv, row 1 could be a title, or a header");
    expect(question.choices[0]).toMatchObject({ value: "1", label: "Row 1" });
  });

  test("the statement, or the table's names, say which row is the header", async () => {
    expect((await read(from(`Staff\n${PEOPLE}`, "'header-row' = 2")))[1]).toEqual(["Ann", "Seoul", "red"]);
    expect(await read(from("note\na;b\nc;d\n", "'header-row' = 1"))).toEqual([["note"], ["a;b"], ["c;d"]]);
    const people = await newTable(
      `CREATE TABLE t (name STRING, city STRING, team STRING) AS ${from(`Staff\n${PEOPLE}`)}`,
    );
    await people.run(`INSERT INTO t ${from(`Staff\n${PEOPLE}`)} WHERE team = 'blue'`);
    expect(await people.column("SELECT name FROM t ORDER BY 1")).toEqual(["Ann", "Bob", "Bob", "Cy"]);
    await expect(people.run(`INSERT INTO t ${from(PEOPLE.replace(",team", ""))}`)).rejects.toThrow(
      "row 2: cell 3 holds red, and the header has no name for it",
    );
  });

  test("an unnamed index is a column, which a table may lack only if it just counts the rows", async () => {
    expect(await read(from(",a,b\nx,y,z\n"))).toEqual([
      ["_c0", "a", "b"],
      ["x", "y", "z"],
    ]);
    expect(await read(from(",a\nx,y\nu,v\n"))).toHaveLength(3);
    expect((await read(from(",a,b\n,y,z\n")))[0]).toEqual(["a", "b"]);
    const own = await newTable("CREATE TABLE t (a STRING)");
    await own.run(`INSERT INTO t ${from(",a\n0,p\n1,q\n")}; INSERT INTO t ${from('"","a"\n"1","r"\n')}`);
    expect(await own.column("FROM t ORDER BY 1")).toEqual(["p", "q", "r"]);
    await expect(own.run(`INSERT INTO t ${from(",a\n2025,p\n2026,q\n")}`)).rejects.toThrow("no column _c0");
  });
});

describe("cells", () => {
  test("any come back as they were written, however the file is laid out", async () => {
    const text = fc.string({ unit: fc.constantFrom("a", '"', ",", "\n", "\r", " ", "😀"), maxLength: 4 });
    const plain = fc.constantFrom("a", " b", 'c"', "", null);
    const rows = (cell) => fc.array(fc.tuple(cell, cell), { maxLength: 5 });
    const written = (cell) =>
      cell === null ? "" : /^$|^ *"|[,\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
    const layout = fc.record({
      rows: fc.oneof(rows(fc.option(text)), rows(plain)),
      ends: fc.constantFrom(["\n"], ["\r\n"], ["\r"], ["\r\n", "\n"]),
      above: fc.constantFrom([], [""], ["# note", "", ",,"], ["sep=,"]),
      below: fc.constantFrom([], [""], [",,", ""], ["  "]),
    });
    await fc.assert(
      fc.asyncProperty(layout, async ({ rows, ends, above, below }) => {
        const lines = [...above, "k,x,y", ...rows.map((row) => ["r1", ...row.map(written)].join()), ...below];
        const content = lines.map((line, at) => (at === 0 ? "" : ends[at % ends.length]) + line).join("");
        const query = from(content, `'header-row' = ${above.length + 1}`).replace("*", "x, y");
        expect(await table.rows(query)).toEqual(rows);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test("a row may be longer than DuckDB's usual buffer", async () => {
    const source = from(`k,s\n${"a,b\n".repeat(300)}c,"${"x\n".repeat(4_500_000)}"\nd,e\n`);
    expect(await table.rows(`SELECT count(*), max(length(s)) FROM (${source})`)).toEqual([
      ["302", "9000000"],
    ]);
  });

  test.each([
    ["k", "", "\r\nv\r\nw\r\n", ["v", "w"]],
    ["k,s", ",x", '",","q"\r\nv,r\r\nw,r\r\n', [",", "v", "w"]],
  ])(
    "each row of %s is read once where DuckDB's buffer ends inside a line's end",
    async (names, rest, tail, keys) => {
      const filler = `${"x".repeat(9_990)}${rest}\r\n`.repeat(799);
      const head = `${names}\r\n${filler}`.padEnd(7_999_999 - rest.length, "x") + rest;
      expect(await table.column(`${from(`${head}\r\n${tail}`)} WHERE length(k) = 1`)).toEqual(keys);
    },
  );

  test("cells whose lines look like rows may lie across DuckDB's buffers", async () => {
    const cell = `${`1,${"x".repeat(100)}\n`.repeat(10_000)}9,`;
    const source = from(`k,s\r\n${`r,"${cell}"\n`.repeat(34)}`);
    expect(await table.rows(`SELECT count(*), min(length(s)) FROM (${source})`)).toEqual([
      ["34", String(cell.length)],
    ]);
  });

  test.each(["\n", "\r\n"])(
    "a space may come before a row's first quote, below a header and %j",
    async (end) =>
      expect(await table.rows(from(`a,b${end} "p,q",r\n s, "t"\n  u,v\n `))).toEqual([
        ["p,q", "r"],
        [" s", "t"],
        ["  u", "v"],
      ]),
  );

  test.each(["iceberg", "delta"])(
    "U+FEFF that starts a value stays, in a partition of %s too",
    async (format) => {
      const source = from("k,v\n\uFEFFa,\uFEFFb\n");
      const own = await newTable(`CREATE TABLE t USING ${format} PARTITIONED BY (k) AS ${source}`);
      expect(await own.rows("FROM t WHERE k > 'z' AND v > 'z'")).toEqual([["\uFEFFa", "\uFEFFb"]]);
    },
  );

  const MANY = 300;
  const late = (usual, last) => from(`k;v\n${`r;${usual}\n`.repeat(MANY)}r;${last}\n`);

  test.each([
    ["1", "2.25", "decimal(18, 2)", "1.00", "2.25"],
    ["1", "007", "string", "1", "007"],
    ["", "5", "long", null, "5"],
    ["1,5", "1.234,25", "decimal(18, 2)", "1.50", "1234.25"],
    ["1.234", "1,5", "decimal(18, 1)", "1234.0", "1.5"],
    [
      "0.1234567",
      "0.12345678901234567891",
      "decimal(38, 20)",
      "0.12345670000000000000",
      "0.12345678901234567891",
    ],
    ["01/02/2026", "13/02/2026", "date", "2026-02-01", "2026-02-13"],
    ["2026-03-01", "2026-02-30", "string", "2026-03-01", "2026-02-30"],
    ["true", "NULL", "boolean", true, null],
  ])("a column of %j that ends in %j is %s", async (usual, last, type, ...values) => {
    const { columns, rows } = await table.query(late(usual, last));
    expect([columns[1].type, rows[0][1], rows[MANY][1]]).toEqual([type, ...values]);
  });

  test.each([
    ["a regular file", "k,v\n1,1\nNULL,x\n"],
    ["one with spaces", "k, v\n1, 1\nNULL, x\n"],
  ])("TRY_CAST gives null for a cell of %s that does not fit", async (_, text) => {
    const sql = from(text).replace("*", "CAST(k AS INT), TRY_CAST(v AS INT)");
    expect(await table.rows(sql)).toEqual([
      [1, 1],
      [null, null],
    ]);
  });

  test.each([
    ["x,1", "row 302: id is int, and cannot hold x"],
    ["\n1.5,1", "row 303: id is int, and cannot hold 1.5"],
    [",1", "row 302: id is required"],
    ["1", "row 302 has 1 cell"],
    ["1,2,3", "row 302: cell 3 holds 3"],
    ["id,n", "row 302 repeats the header"],
    ["\uFEFFid,n", "row 302 repeats the header"],
    ['\uFEFF"id","n"', "row 302 repeats the header"],
    ['1,"2', "row 302: the quotes of cell 2"],
    ['1,"2" "3"', "row 302: the quotes of cell 2"],
  ])("%j is found after many sound rows", (last, reason) =>
    expect(
      newTable(
        `CREATE TABLE t (id INT NOT NULL, n STRING) AS ${from(`id,n\n${"1,1\n".repeat(MANY)}${last}\n`)}`,
      ),
    ).rejects.toThrow(reason),
  );

  test("DuckDB gives each plain cell the value that it has when read by itself", async () => {
    const pieces = (...lists) =>
      lists.reduce((texts, list) => texts.flatMap((text) => list.map((piece) => text + piece)));
    const texts = [
      ...pieces(
        ["", "-", "+", " ", "+-"],
        ["0", "07", "128", "16777217", "9223372036854775808", "0x1", "1_0"],
        ["", ".", ".5", ".125", ".10000000149011612"],
        ["", "e", " ", "e2", "e+39", "E-50"],
      ),
      ...pieces(
        ["2024-02-29", "2026-02-29", "1500-03-01"],
        ["", " 24:00:00", "T23:59:59", " 01:02:03.123456", " 01:02:03.1234567"],
        ["", "Z", "-03:30", "+09"],
      ),
      ...[
        "TRUE",
        "f",
        "1",
        "on",
        "epoch",
        "inf",
        "nan",
        ".",
        "2026-04-31",
        "2026-12-31",
        "123E4567-e89b-12d3-a456-426614174000",
      ],
    ];
    await using session = await openSession(work.signal);
    await session.run(`CREATE TABLE cells AS SELECT unnest([${texts.map(quoteText)}]) AS cell`);
    for (const name of "tinyint;bigint;float;double;decimal(5, 2);decimal(3, 3);boolean;date;timestamp;timestamp_ntz;uuid".split(
      ";",
    )) {
      const type = parseType(name);
      const column = new FileColumn("c", { fields: [optionalField("c", type)], isDirect: true }, ",");
      const { test: isPlain, value } = plainCells(type, "cell", ".", false)!;
      const plain = await session.rows(`SELECT cell, ${value} FROM cells WHERE ${isPlain}`);
      expect(plain.length, name).toBeGreaterThan(0);
      for (const [cell, given] of plain)
        expect(scalarFromEngine(given), `${name} ${cell}`).toEqual(column.value(String(cell)));
    }
  });
});

describe("JSON", () => {
  const json = (content) => from(content, "", "in.json");

  test("an array is cut into its items, which keep every digit", async () => {
    const item = '{\r\n "n": 0.10000000000000000001,\n "s": "a,\\"]\\n"}';
    expect(await read(json(` [${item},\n${item}]\n`))).toEqual([
      ["n", "s"],
      ...Array(2).fill(["0.10000000000000000001", 'a,"]\n']),
    ]);
    expect(await read(json(item))).toHaveLength(2);
  });

  test("lines may lie across chunks", async () => {
    const lines = `{"s":"${"é".repeat(1000)}"}\r\n`.repeat(1100);
    expect(await table.rows(`SELECT count(*), count(DISTINCT s) FROM (${json(lines)})`)).toEqual([
      ["1100", "1"],
    ]);
  });

  test.each([
    ['[{"a":1},', "in.json is not JSON: its array is never closed"],
    ['[{"a":1},{"a":[2]', "in.json, item 2 is not JSON"],
    ['[{"a":1} {"a":2}]', "in.json, item 2 is not JSON"],
    ['[{"a":1},{"a":NaN}]', "in.json, item 2 is not JSON"],
    ['[{"a":1},null]', "in.json, item 2 is not an object"],
    [
      '{"a":"\\ud83d\\ude00"}\n{"a":"x\\ud83d"}',
      'in.json, line 2: a has an unpaired surrogate, in "x\\ud83d"',
    ],
    ["[]", "in.json is empty"],
  ])("%s is refused", (content, reason) => expect(table.rows(json(content))).rejects.toThrow(reason));
});
