import fc from "fast-check";
import { expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { rangeFinder } from "../../../server/service/findings";

test("a finding's lines and columns are the editor's, whatever ends the lines", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "\r", "\n", "\r\n") });
  fc.assert(
    fc.property(texts, fc.nat(20), fc.nat(20), (text, start, end) => {
      const [from, to] = [start, end].map((at) => TextDocument.create("", "json", 0, text).positionAt(at));
      expect(rangeFinder(undefined, text)({ start, end })).toEqual({
        line: from.line + 1,
        column: from.character + 1,
        endLine: to.line + 1,
        endColumn: to.character + 1,
      });
    }),
    { seed: 1, numRuns: 300 },
  );
});
