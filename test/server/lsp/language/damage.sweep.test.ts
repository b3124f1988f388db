// Every feature on text that is damaged, unfriendly or very large.
import fc from "fast-check";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { printJson } from "../../../../format/base/json";
import { viewUri } from "../../../../server/lsp/language/document-info";
import { healthyMetadata, snapshotId } from "../../../support/documents";
import { startLanguageServer } from "../../../support/language";

const METADATA = "file:///nowhere/t/metadata/v3.metadata.json";
const COMMIT = "file:///nowhere/t/_delta_log/00000000000000000001.json";
const SEED = 20260301;

function commitText(name = "a", files = 2) {
  const fields = [{ name, type: name, nullable: true, metadata: { comment: name } }];
  const stats = JSON.stringify({ numRecords: 1, minValues: { [name]: name }, nullCount: { [name]: 0 } });
  const deletionVector = { storageType: "p", pathOrInlineDv: `/${name}`, sizeInBytes: 40, cardinality: 2 };
  return [
    { commitInfo: { timestamp: 1772323200000, operation: name } },
    { protocol: { minReaderVersion: 3, minWriterVersion: 7, readerFeatures: ["deletionVectors", name] } },
    {
      metaData: {
        schemaString: JSON.stringify({ type: "struct", fields }),
        partitionColumns: [name],
        configuration: { [name]: name },
      },
    },
    { remove: { path: name, deletionVector } },
    ...Array.from({ length: files }, (_, index) => ({
      add: { path: `${name}${index}.parquet`, size: 4096, partitionValues: { [name]: name }, stats },
    })),
  ]
    .map((action) => `${JSON.stringify(action)}\n`)
    .join("");
}

const manifestText = (name = "a") =>
  printJson(
    {
      entries: [
        {
          status: "added",
          snapshot_id: 1,
          file_path: name,
          columns: [{ name, field_id: 1, lower_bound: name }],
        },
      ],
    },
    2,
  );
const MANIFEST = viewUri("/nowhere/t", { kind: "manifest:1", location: "/nowhere/t/metadata/m.avro" });

let server;
beforeAll(async () => (server = await startLanguageServer()));
afterEach(() => expect(server.errors).toEqual([]));
afterAll(() => server.stop());

const AT_CURSOR = ["hover", "definition", "references", "documentHighlight", "completion"];
const OF_DOCUMENT = ["inlayHint", "documentSymbol", "foldingRange", "formatting", "documentLink", "codeLens"];
const paramsOf = ({ whole }) => ({
  range: whole,
  context: { includeDeclaration: true },
  options: { tabSize: 2, insertSpaces: true },
});

const SAMPLES = [
  ["metadata", METADATA, printJson(healthyMetadata(3), 2)],
  ["metadata on one line", METADATA, printJson(healthyMetadata(1))],
  ["a commit", COMMIT, commitText()],
  ["a manifest view", MANIFEST, manifestText()],
];

test.each(SAMPLES)("every request on mutated %s is answered", async (_, uri, original) => {
  const pieces = [
    ...'{}[]:,"\\\n\r-',
    "",
    "null",
    "{}",
    "1e999",
    "9".repeat(30),
    '"constructor"',
    '"__proto__":',
    "\uFEFF",
    "\ud800",
    "/*",
    "[".repeat(3000),
    '{"type":'.repeat(1500),
  ];
  const edit = fc.record({
    at: fc.nat(original.length),
    cut: fc.constantFrom(0, 1, 3, 20, 1e6),
    piece: fc.constantFrom(...pieces),
  });
  const holds = (outer, inner) =>
    (outer.start.line - inner.start.line || outer.start.character - inner.start.character) <= 0 &&
    (outer.end.line - inner.end.line || outer.end.character - inner.end.character) >= 0;
  // VS Code drops the whole outline for one symbol that is nameless or outside its range.
  const isSound = ({ name, range, selectionRange, children }) =>
    name.trim() !== "" && holds(range, selectionRange) && children.every(isSound);
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 4 }), async (edits) => {
      const text = edits.reduce(
        (sum, { at, cut, piece }) => sum.slice(0, at) + piece + sum.slice(at + cut),
        original,
      );
      const opened = await server.open(uri, `${text.slice(0, edits[0].at)}‸${text.slice(edits[0].at)}`);
      await Promise.all([...AT_CURSOR, ...OF_DOCUMENT].map((name) => opened.ask(name, paramsOf(opened))));
      expect((await opened.ask("documentSymbol")).every(isSound)).toBe(true);
      expect((await opened.format()).replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
      expect(server.errors.splice(0)).toEqual([]);
    }),
    { seed: SEED, numRuns: 100, timeout: 10_000 },
  );
});

test.each(SAMPLES.slice(0, 3))("no completion anywhere in %s makes it invalid", async (_, uri, text) => {
  const opened = await server.open(uri, text);
  let accepted = 0;
  for (const offset of fc.sample(fc.nat(text.length), { seed: SEED, numRuns: 500 })) {
    const items = (await opened.ask("completion", { position: opened.document.positionAt(offset) })) ?? [];
    for (const item of [...items.slice(0, 1), ...items.slice(-1)]) {
      const after = opened.applied(item);
      const values = uri === COMMIT ? after.trim().split("\n") : [after];
      expect(
        () => values.map((value) => JSON.parse(value)),
        `${text.slice(offset - 30, offset)}‸${text.slice(offset, offset + 30)}`,
      ).not.toThrow();
      accepted++;
    }
  }
  expect(accepted).toBeGreaterThan(100);
});

test("a table's text stays inside code in every hover", async () => {
  const name = "`\\|\n\n[x](command:EVIL) <b> ``![](EVIL)";
  const quoted = JSON.stringify(name);
  const metadata = printJson(healthyMetadata(2), 2).replace(
    /"(id|city|append|main|day|asc|string|The order's number)"(?!: \d)/g,
    () => quoted,
  );
  let shown = 0;
  for (const [uri, text] of [
    [METADATA, metadata],
    [COMMIT, commitText(name)],
    [MANIFEST, manifestText(name)],
  ]) {
    const { ask, document } = await server.open(uri, text);
    for (const { index } of text.matchAll(/(?<=[[:]\s*)["\d]/g)) {
      const markdown = (await ask("hover", { position: document.positionAt(index) }))?.contents.value ?? "";
      // A table is cut into cells before its code is found.
      const cells = markdown
        .split("\n")
        .flatMap((line) => (line.startsWith("|") ? line.split(/(?<=(?<!\\)(?:\\\\)*)\|/) : line));
      for (const cell of cells)
        expect(cell.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "")).not.toMatch(/EVIL|<b>/);
      shown += Number(markdown.includes("EVIL"));
    }
  }
  expect(shown).toBeGreaterThan(20);
});

describe("a document of 20 MB", () => {
  test.each([
    ["metadata", METADATA, () => printJson(healthyMetadata(2, 22_000), 2), String(snapshotId(21_999))],
    ["commit", COMMIT, () => commitText("a".repeat(60), 40_000), "a39999.parquet"],
  ])("of %s is parsed once, and its lists are cut to the newest entries", async (_, uri, make, newest) => {
    const text = make();
    expect(text.length).toBeGreaterThan(19e6);
    const opened = await server.open(uri, text.replace(newest, `‸${newest}`));
    const timed = async (name) => {
      const started = performance.now();
      return { answer: await opened.ask(name, paramsOf(opened)), ms: performance.now() - started };
    };
    const first = await timed("hover");
    const answers = {};
    for (const name of [...AT_CURSOR, "inlayHint", "documentSymbol", "foldingRange", "documentLink"])
      answers[name] = await timed(name);
    expect((await timed("hover")).ms).toBeLessThan(first.ms / 4);
    for (const { answer } of Object.values(answers))
      expect(JSON.stringify(answer).length).toBeLessThan(1.5e6);
    for (const name of ["documentSymbol", "documentLink"])
      expect(JSON.stringify(answers[name].answer)).toContain(newest);
  });
});
