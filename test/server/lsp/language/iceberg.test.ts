// The features that need only the text of an Iceberg metadata file.
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { printJson } from "../../../../format/base/json";
import { healthyMetadata, snapshotId } from "../../../support/documents";
import { mark, startLanguageServer } from "../../../support/language";

const FILE = "file:///nowhere/orders/metadata/v3.metadata.json";
const [FIRST, SECOND] = [snapshotId(0), snapshotId(1)];
const TEXT = printJson(healthyMetadata(2), 2);
const CURRENT = `"current-snapshot-id": ‸${SECOND}`;

let server;
beforeAll(async () => (server = await startLanguageServer()));
afterEach(() => expect(server.errors).toEqual([]));
afterAll(() => server.stop());

const open = (text) => server.open(FILE, text);
const at = (marked, text = TEXT) => open(mark(text, marked));

describe("hover", () => {
  test.each([
    ['"last-col‸umn-id"', "`last-column-id`: The highest field id ever given"],
    [CURRENT, `**Snapshot** \`${SECOND}\` · \`append\` · sequence 2 · current`],
    [CURRENT, "| Rows | `10` | `20` |"],
    ['"source-id": ‸6', "**Field 6** `address.city: string`, optional"],
    ['"source-id": ‸1', "In other schemas: `id: int`"],
    ['"value-id": ‸10', "`prices.value: decimal(9, 2)`"],
    ['"current-schema-id": ‸1', "| 7 | `tags.element` | `string` | yes |"],
    ['"default-spec-id": ‸1', "`day(placed_at), bucket(16, id)`"],
    ['"default-sort-order-id": ‸1', "`address.city asc nulls-first`"],
    ['"field-id": ‸1001', "**Partition field 1001** `id_bucket = bucket(16, id)`"],
    ['"last-updated-ms": ‸1', "**2026-03-01 00:00:00.002 UTC**"],
    ['"total-files-size": "‸8192"', "**8 KB**, or 8,192 bytes"],
    ['"bu‸cket[16]"', "one of this many buckets"],
    ['"ap‸pend"', "Only adds data files"],
    ['"parent-snapshot-id": ‸3', "It may have expired"],
  ])("on %s says %s", async (marked, expected) => {
    expect(await (await at(marked)).hover()).toContain(expected);
  });

  test("explains a property, also one that names a column", async () => {
    const hover = async (entry) => (await open(`{"properties": {${entry}}}`)).hover();
    expect(await hover('"write.delete.‸mode": "x"')).toContain("copy-on-write or merge-on-read");
    expect(await hover('"write.metadata.metrics.column.a‸.b": "full"')).toContain("keep for the column");
    expect(await hover('"history.expire.max-snapshot-age-ms": "‸432000000"')).toContain("**5 days**");
  });

  test.each([1, 2, 3])("explains every key of version %i", async (version) => {
    const text = printJson(healthyMetadata(version), 2);
    const { ask, document } = await open(text);
    for (const { 1: key, index } of text.matchAll(/"([^"\n]+)":/g)) {
      const hover = await ask("hover", { position: document.positionAt(index + 1) });
      expect(hover?.contents.value, key).toContain(`\`${key}\`: `);
    }
  });
});

test("hints show times, sizes and what ids name, in the range asked for", async () => {
  const opened = await open(TEXT);
  expect(await opened.hints()).toEqual(
    expect.arrayContaining([
      '"last-updated-ms":1772323200002 «(2026-03-01 00:00:00 UTC)»',
      '"total-files-size":"8192" «(8 KB)»',
      '"source-id":2 «placed_at: timestamptz»',
      '"identifier-field-ids":[1 «id: long»',
      `"current-snapshot-id":${SECOND} «append · 2026-03-01 00:00:00 UTC»`,
      `"snapshot-id":${SECOND} «current, main»`,
    ]),
  );
  const range = { start: { line: 5, character: 0 }, end: { line: 6, character: 0 } };
  expect(await opened.hints(range)).toEqual(['"last-updated-ms":1772323200002 «(2026-03-01 00:00:00 UTC)»']);
});

test.each([
  ["on one line", printJson(healthyMetadata(2))],
  ["with a BOM and CRLF", `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`],
  ["in a REST reply", `{"metadata-location": "s3://lake/x", "metadata": ${TEXT}, "config": {}}`],
  ["below a half-typed key", TEXT.replace('"table-uuid"', '"last-\n  "table-uuid"')],
  ["below a missing value", TEXT.replace('"format-version": 2,', '"format-version":')],
  ["below a lost bracket", TEXT.replace(/\],\s+"default-spec-id"/, ', "default-spec-id"')],
  [
    "after a lost quote on one line",
    printJson(healthyMetadata(2)).replace('"table-uuid"', '"las,"table-uuid"'),
  ],
])("a file reads the same %s", async (_, text) => {
  const healthy = await open(TEXT);
  const names = async ({ ask }) => (await ask("documentSymbol")).map(({ name }) => name);
  const expected = { hints: await healthy.hints(), names: await names(healthy) };
  const opened = await open(text);
  expect(await opened.hints()).toEqual(expected.hints);
  expect(await names(opened)).toEqual(expect.arrayContaining(expected.names));
});

test("answers follow an edit, and other JSON gets none", async () => {
  const opened = await open('{"last-updated-ms": ‸0}');
  expect(await opened.hover()).toContain("1970-01-01");
  await server.connection.sendNotification("textDocument/didChange", {
    textDocument: { uri: FILE, version: 2 },
    contentChanges: [{ text: '{"last-updated-ms": 1772323200002}' }],
  });
  expect(await opened.hover()).toContain("2026-03-01");
  expect(
    await (await server.open("file:///app/metadata.json", '{"loc‸ation": "x"}')).hover(),
  ).toBeUndefined();
});

test("the outline has the current columns and the snapshots, and containers fold", async () => {
  const { ask, document } = await open(TEXT);
  const lines = (symbols, depth = 0) =>
    symbols.flatMap(({ name, detail, children }) => [
      `${"  ".repeat(depth)}${name}: ${detail}`,
      ...lines(children, depth + 1),
    ]);
  expect(lines(await ask("documentSymbol"))).toEqual(
    expect.arrayContaining([
      "schemas: 2",
      "  schema 1: current · 5 columns",
      "      city: string · id 6",
      "    id_bucket: bucket(16, id)",
      `  ${SECOND}: current, main · append · 2026-03-01 00:00:00 UTC`,
    ]),
  );
  const [from, to] = ['"schemas"', '"default-spec-id"'].map(
    (key) => document.positionAt(TEXT.indexOf(key)).line,
  );
  expect(await ask("foldingRange")).toContainEqual({ startLine: from, endLine: to - 2 });
});

describe("formatting", () => {
  test("keeps every digit, escape and repeated key", async () => {
    const opened = await open(
      String.raw`{"a":9007199254740993,"a":[1.10,1E+2,-0,{ },[]],"\u00e9":"\/ ,:{\" "}`,
    );
    expect(await opened.format()).toBe(String.raw`{
  "a": 9007199254740993,
  "a": [
    1.10,
    1E+2,
    -0,
    {},
    []
  ],
  "\u00e9": "\/ ,:{\" "
}
`);
  });

  test("keeps a BOM and CRLF, and indents as the editor says", async () => {
    const opened = await open('\uFEFF{"a":1,\r\n"b":2}');
    expect(await opened.format({ tabSize: 4, insertSpaces: false })).toBe(
      '\uFEFF{\r\n\t"a": 1,\r\n\t"b": 2\r\n}\r\n',
    );
  });

  test.each(['{"a":1,}', '{"a":1 "b":2}', '{"a":[1', '{"a":1}}', '{"a":1/* c */}', ""])(
    "leaves %j alone",
    async (text) => {
      expect(await (await open(text)).format()).toBe(text);
    },
  );
});

describe("definitions and references", () => {
  test("tell apart snapshot ids that round to one double", async () => {
    const text = `{"current-snapshot-id": ‸9007199254740993, "snapshots": [
      {"snapshot-id": 9007199254740993, "parent-snapshot-id": 9007199254740992}, {"snapshot-id": 9007199254740992}]}`;
    const opened = await open(text);
    expect(await opened.definition()).toMatchObject({
      text: "9007199254740993",
      offset: text.lastIndexOf("9007199254740993") - 1,
    });
    expect(await opened.references(false)).toEqual(['"current-snapshot-id":9007199254740993']);
    expect((await opened.ask("documentHighlight")).map(({ kind }) => kind)).toEqual([2, 3]);
  });

  test("keep field ids apart from partition field ids", async () => {
    const text = `{"last-partition-id": 1000, "schema": {"fields": [{"id": 1000, "name": "a", "type": "int"}]},
      "partition-spec": [{"source-id": 1000, "field-id": 1000}]}`;
    expect(await (await at('"source-id": ‸1000', text)).references()).toEqual([
      '"id":1000',
      '"source-id":1000',
    ]);
    expect(await (await at('"field-id": ‸1000', text)).references()).toEqual([
      '"last-partition-id":1000',
      '"field-id":1000',
    ]);
  });

  test.each([
    ['"current-schema-id": ‸1', '"schema-id": ', TEXT.indexOf('"schema-id": 1')],
    ['"default-spec-id": ‸1', '"spec-id": ', TEXT.indexOf('"spec-id": 1')],
    ['"default-sort-order-id": ‸1', '"order-id": ', TEXT.indexOf('"order-id": 1')],
    ['"source-id": ‸2', '"id": ', TEXT.lastIndexOf('"id": 2')],
  ])("%s leads to its %s", async (marked, key, offset) => {
    expect((await (await at(marked)).definition()).offset).toBe(offset + key.length);
  });
});

describe("completion", () => {
  const labels = async (text) => (await open(text)).labels();
  const column = (version, rest) =>
    `{"format-version": ${version}, "schemas": [{"fields": [{"id": 4, ${rest}}]}]}`;

  test("offers the keys that are absent and that the version has", async () => {
    expect(await labels(column(2, '‸ "name": "a"'))).toEqual(["required", "type", "doc"]);
    expect(await labels(column(3, '"‸"'))).toContain("write-default");
    expect(await labels(column(2, '"type": {"type": "list", ‸}'))).toEqual([
      "element-id",
      "element",
      "element-required",
    ]);
    expect(await labels('{"unknown": {‸}}')).toEqual([]);
  });

  test("offers types, transforms, choices and properties", async () => {
    expect(await labels(column(2, '"type": "‸"'))).toEqual(expect.arrayContaining(["long", "map"]));
    expect(await labels(column(2, '"type": "‸"'))).not.toContain("variant");
    expect(await labels(column(3, '"type": ‸'))).toContain("variant");
    expect(await (await at('"‸bucket[16]"')).labels()).toEqual([
      "identity",
      "bucket[16]",
      "truncate[10]",
      "void",
    ]);
    expect(await (await at('"‸asc"')).labels()).toEqual(["asc", "desc"]);
    expect(await labels('{"properties": {"write.merge.mode": ‸}}')).toEqual([
      "copy-on-write",
      "merge-on-read",
    ]);
    expect(await (await at('"properties": {‸')).labels()).toContain(
      "write.metadata.metrics.column.address.city",
    );
  });

  test("offers existing ids, newest first, from below a missing value too", async () => {
    const opened = await open(TEXT.replace(`"current-snapshot-id": ${SECOND},`, '"current-snapshot-id": ‸'));
    expect(await opened.ask("completion")).toMatchObject([
      { label: String(SECOND), detail: "append · 2026-03-01 00:00:00 UTC · main" },
      { label: String(FIRST) },
    ]);
    expect(await opened.accept(String(SECOND))).toBe(TEXT);
  });

  test.each([
    ["{‸}", '{"location": ""}'],
    ['{"loc‸"}', '{"location": ""}'],
    ['{"loc‸}', '{"location": ""}'],
    ['{loc‸ "a": 1}', '{"location": "", "a": 1}'],
    ['{‸"a": 1}', '{"location": "","a": 1}'],
    ['{"a": 1\n "‸"}', '{"a": 1,\n "location": ""}'],
    ['{"a": [] ‸}', '{"a": [], "location": ""}'],
    ['{"loc‸tion": "x"}', '{"location": "x"}'],
    ['{"a":1,"lo‸,"b":2}', '{"a":1,"location": "","b":2}'],
  ])("turns %j into %j", async (text, expected) => {
    expect(await (await open(text)).accept("location")).toBe(expected);
  });
});
