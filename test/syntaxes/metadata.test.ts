// Runs the grammar in the tokenizer that VS Code uses.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { beforeAll, expect, test } from "vitest";
import { parseLeafType } from "../../format/iceberg/metadata/types";
import { SIMPLE_KINDS } from "../../format/model/schema";
import { healthyText } from "../support/documents";

const syntax = (language: string, name: string) =>
  JSON.parse(readFileSync(new URL(`../../syntaxes/${language}.${name}.json`, import.meta.url), "utf8"));

const grammars = new Map<string, textmate.IGrammar>();

beforeAll(async () => {
  await oniguruma.loadWASM(
    readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")),
  );
  for (const language of ["iceberg-metadata", "delta-log"]) {
    const source = syntax(language, "tmLanguage");
    const registry = new textmate.Registry({
      onigLib: Promise.resolve(oniguruma),
      loadGrammar: async () => source,
    });
    grammars.set(language, await registry.loadGrammar(source.scopeName));
  }
});

/** Each token but white space, with its innermost scope. */
function tokensOf(text: string, language = "iceberg-metadata") {
  let state = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammars.get(language).tokenizeLine(line, state);
    state = ruleStack;
    return tokens
      .map(({ startIndex, endIndex, scopes }) => [
        line.slice(startIndex, endIndex),
        scopes.at(-1).replace(/\.json\.(iceberg|delta)$/, ""),
      ])
      .filter(([token]) => token.trim() !== "");
  });
}

test.each([
  ['"current-snapshot-id": 9223372036854775807', "9223372036854775807", "constant.other.snapshot-id"],
  ['"source-id":3', "3", "variable.other.constant.id"],
  ['"timestamp-ms": 17', "17", "constant.numeric"],
  ['"id": -1.5e3', "-1.5e3", "constant.numeric"],
  ['"element": "DECIMAL( 9, 2 )"', "DECIMAL( 9, 2 )", "storage.type"],
  ['"type": "geometry(srid:4326)"', "geometry(srid:4326)", "storage.type"],
  ...SIMPLE_KINDS.filter((kind) => parseLeafType(kind) !== undefined).map((kind) => [
    `"type": "${kind}"`,
    kind,
    "storage.type",
  ]),
  ['"type": "bigint"', "bigint", "string.quoted.double"],
  ['"name": "date"', "date", "string.quoted.double"],
  ['"transform": "bucket[16]"', "bucket[16]", "support.function.transform"],
  ['"operation": "replace"', "replace", "keyword.control.operation"],
  ['"type": "tag"', "tag", "constant.language.choice"],
  ['"manifest-list": "s3://lake/a b.avro"', "s3://lake/a b.avro", "markup.underline.link"],
  ['"owner" : null', '"owner"', "support.type.property-name"],
  ['"required": false', "false", "constant.language"],
  ['"doc": "a\\u00e9"', "\\u00e9", "constant.character.escape"],
  ['"location": "C:\\warehouse"', "\\w", "invalid.illegal.escape"],
  ['"id": 007', "007", "invalid.illegal"],
])("in %s, %s is %s", (member, token, scope) => {
  expect(tokensOf(`{${member}}`)).toContainEqual([token, scope]);
});

test("a file on one line is highlighted as its formatted twin is, with nothing illegal", () => {
  // Neighbouring brackets are one token or several, depending on the spaces between them.
  const words = (text: string) => tokensOf(text).filter(([, scope]) => !scope.startsWith("punctuation"));
  const oneLine = words(healthyText(3, 0));
  expect(oneLine).toEqual(words(healthyText(3)));
  expect(oneLine.filter(([, scope]) => scope.startsWith("invalid") || scope === "source")).toEqual([]);
});

test("JSON inside a string stays a string", () => {
  const scopes = tokensOf(JSON.stringify(['{"field-id": 1, "type": "long"}'])).map(([, scope]) => scope);
  expect(new Set(scopes.slice(1, -1))).toEqual(
    new Set(["string.quoted.double", "constant.character.escape"]),
  );
});

test("an unclosed string does not spread to the next line", () => {
  expect(tokensOf('"location": "s3://lake,\n"type": "long"')).toContainEqual(["long", "storage.type"]);
});

test("a double click selects a whole key or id", () => {
  const word = new RegExp(syntax("iceberg-metadata", "language-configuration").wordPattern, "g");
  expect('{"current-snapshot-id":-1}'.match(word)).toEqual(["current-snapshot-id", "-1"]);
});

test.each([
  ...["add", "remove", "cdc", "metaData", "protocol", "txn", "commitInfo", "domainMetadata", "sidecar"].map(
    (action) => [`"${action}":{}`, `"${action}"`, "keyword.control.action"],
  ),
  ['"add": 3', '"add"', "support.type.property-name"],
  ['"path":"city=S%C3%A3o/part-0.parquet"', "city=S%C3%A3o/part-0.parquet", "markup.underline.link"],
  ['"operation":"CREATE TABLE"', "CREATE TABLE", "keyword.control.operation"],
  ['"readVersion":12', "12", "variable.other.constant.version"],
  ['"size":12', "12", "constant.numeric"],
  ['"type": "timestamp_ntz"', "timestamp_ntz", "storage.type"],
  ['"elementType": "decimal(9,2)"', "decimal(9,2)", "storage.type"],
  ['"name": "date"', "date", "string.quoted.double"],
  ['"dataChange":tru', "tru", "invalid.illegal"],
])("in a Delta log's %s, %s is %s", (member, token, scope) => {
  expect(tokensOf(`{${member}}`, "delta-log")).toContainEqual([token, scope]);
});

test("a commit is highlighted as its formatted twin is, and the JSON in its strings stays a string", () => {
  const actions = [
    { commitInfo: { operation: "WRITE", readVersion: 0, operationParameters: { partitionBy: '["city"]' } } },
    { add: { path: "a.parquet", stats: JSON.stringify({ minValues: { add: { path: "x" } } }), tags: null } },
  ];
  const words = (indent: number) =>
    tokensOf(
      actions.map((action) => JSON.stringify(action, undefined, indent)).join("\n"),
      "delta-log",
    ).filter(([, scope]) => !scope.startsWith("punctuation"));
  const named = (prefix: string) =>
    words(0).flatMap(([token, scope]) => (scope.startsWith(prefix) ? token : []));
  expect(words(0)).toEqual(words(2));
  expect(named("keyword.control.action")).toEqual(['"commitInfo"', '"add"']);
  expect([...named("invalid"), ...named("source")]).toEqual([]);
});

test("a line of a commit that is cut short does not spread to the next", () => {
  const tokens = tokensOf('{"add":{"path":"a.par\n{"remove":{}}', "delta-log");
  expect(tokens).toContainEqual(['"remove"', "keyword.control.action"]);
});

test("a double click in a Delta log selects a partition's value", () => {
  const word = new RegExp(syntax("delta-log", "language-configuration").wordPattern, "g");
  expect('"city=Seoul/part-0.parquet"'.match(word)).toEqual(["city", "Seoul", "part-0.parquet"]);
});
