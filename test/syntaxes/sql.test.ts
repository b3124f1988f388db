import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { expect, test } from "vitest";

test("the grammar tells keywords, names, text and comments apart", async () => {
  await oniguruma.loadWASM(
    readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")),
  );
  const source = JSON.parse(
    readFileSync(new URL("../../syntaxes/lake-sql.tmLanguage.json", import.meta.url), "utf8"),
  );
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => source,
  });
  const line = String.raw`select o.from, "where", 'a\', day(t1), 'it\'s on' + r'\' + 7BD /* a /* b */ c */ from o version as of 12 -- end`;
  const { tokens } = (await registry.loadGrammar(source.scopeName)).tokenizeLine(line, textmate.INITIAL);
  const kindOf = (word) =>
    tokens
      .find(({ endIndex }) => endIndex > line.indexOf(word))
      .scopes.at(-1)
      .split(".")[0];
  const expected = {
    select: "keyword",
    "from,": "source",
    where: "variable",
    "a\\": "string",
    day: "support",
    "1)": "source",
    "on'": "string",
    "r'": "string",
    "7BD": "constant",
    "c */": "comment",
    version: "keyword",
    12: "constant",
    end: "comment",
  };
  expect(Object.fromEntries(Object.keys(expected).map((word) => [word, kindOf(word)]))).toEqual(expected);
});
