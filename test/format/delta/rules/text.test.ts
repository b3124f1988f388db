import { describe, expect, test, vi } from "vitest";
import { DELTA_RULES, deltaLinter } from "../../../../format/delta/rules/linter";

// The language server's own thread imports the linter, so importing it must load neither of these.
vi.mock("@duckdb/node-api", () => expect.unreachable("DuckDB was loaded"));
vi.mock("parquet-wasm/node", () => expect.unreachable("parquet-wasm was loaded"));

const COMMIT = "00000000000000000001.json";
const lint = (text, name = COMMIT) => deltaLinter.lintText(text, name);
const rulesOf = (text, name) => lint(text, name).map(({ rule }) => rule);

const add = (path, size = "5") =>
  `{"add":{"path":"${path}","partitionValues":{"p":"a b"},"size":${size},"modificationTime":1,"dataChange":true}}`;
const INFO = '{"commitInfo":{"id":9007199254740993,"note":"\\" {\\\\"}}';
const HEALTHY = `${INFO}\n${add("a")}\n`;
const spread = (line, newline) => line.replace(/^\{(.*)\}$/, `{${newline}  $1${newline}}`);
const protocol = (writers) =>
  `{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["timestampNtz","v2Checkpoint"],"writerFeatures":[${writers}]}}`;

describe("a fix leaves no finding", () => {
  test.each([
    ["a byte-order mark", `\uFEFF${HEALTHY}`, HEALTHY],
    ["pretty-printing", [INFO, add("a")].map((line) => spread(line, "\r\n")).join("\r\n"), HEALTHY],
    ["an array after a byte-order mark", `\uFEFF[\n  ${INFO},\n  ${spread(add("a"), "\n")}\n]`, HEALTHY],
    ["one line", `${INFO} ${add("a")}`, HEALTHY],
    ["a path", add("a b/5%/%20"), add("a%20b/5%25/%20")],
    ["a quoted number", add("a", '"5"'), add("a")],
    ["a copied line", `${add("a")}\r\n${add("a")}\r\n`, `${add("a")}\r\n`],
    ["an empty writer list", protocol(""), protocol('"timestampNtz","v2Checkpoint"')],
    ["a short writer list", protocol('"v2Checkpoint"'), protocol('"v2Checkpoint","timestampNtz"')],
  ])("%s", (_fault, text, mended) => {
    const [{ span, text: replacement }, ...rest] = lint(text)[0].fix.changes;
    expect([text.slice(0, span.start) + replacement + text.slice(span.end), ...rest]).toEqual([mended]);
    expect(lint(mended)).toEqual([]);
  });

  test.each([add("a", '"five"'), `${add("a")}\n${add("a", "6")}`, `{\n  "commitInfo": {,}\n}`])(
    "and there is none where it would be a guess: %j",
    (text) => expect(new Set(lint(text).map(({ fix }) => fix))).toEqual(new Set([undefined])),
  );
});

test("the name says what a file should hold", () => {
  const twice = `${protocol('"timestampNtz","v2Checkpoint"')}\n`.repeat(2);
  const tombstones = '{"remove":{"path":"a","dataChange":false}}\n'.repeat(2);
  const checkpoint = "00000000000000000001.checkpoint.a-b.json";
  expect(rulesOf(twice, "notes.json")).toEqual(["delta-action-conflict"]);
  expect(rulesOf(twice, `00000000000000000000.${COMMIT.replace("json", "compacted.json")}`)).toEqual([]);
  expect(rulesOf(twice + tombstones, checkpoint)).toEqual(["delta-action-conflict"]);
  expect(rulesOf('{\n  "protocol": {}\n}', "00000000000000000001.crc")).toEqual([]);
  expect(rulesOf("crc\0\0", `.${COMMIT}.crc`)).toEqual([]);
  expect(rulesOf('{"version": 1}', "_last_checkpoint")).toEqual([]);
  expect(rulesOf('{"version": 1', "_last_checkpoint")).toEqual(["delta-hint-mismatch"]);
});

test.each([HEALTHY, `\n\r\n${INFO}\n\n${add("a")}`, `[${INFO},${spread(add("a"), "\n")}]`, INFO + add("a")])(
  "a path leads to its value however the file is laid out: %j",
  (text) => {
    const { start, end } = deltaLinter.locator(text)([1, "add", "path"]);
    expect(text.slice(start, end)).toBe('"a"');
  },
);

test("a commit that is being typed has one finding, wherever it stops", () => {
  const cuts = Array.from(HEALTHY.trimEnd(), (_, length) => HEALTHY.slice(0, length));
  const unfinished = cuts.filter((text) => text.trim() !== INFO);
  expect(unfinished.filter((text) => lint(text).length !== 1)).toEqual([]);
});

test.each(["/*\n", "{\n", "[", '"\\', '{"a":', '{"protocol":{}}\n', '{"a" '])(
  "%j repeated takes linear time",
  (piece) => {
    const started = performance.now();
    expect(lint(piece.repeat(50_000))).not.toEqual([]);
    expect(performance.now() - started).toBeLessThan(10_000);
  },
);

test("the linter offers each rule once", () => {
  const codes = [...DELTA_RULES, ...deltaLinter.tableRules].map(({ code }) => code);
  expect(new Set(codes).size).toBe(codes.length);
});
