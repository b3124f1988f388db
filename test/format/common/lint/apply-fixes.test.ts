// The rules' fixes, as changes to text.
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyChanges, prependEdit, removeEdit } from "../../../../format/codec/json/edits";
import { parseJsonTree } from "../../../../format/codec/json/tree";
import { parseJson, printJson } from "../../../../format/base/json";
import { readCase } from "../../../../format/model/finding";
import { lintMetadata, metadataFixes } from "../../../../format/iceberg/rules";
import { LINTERS } from "../../../../format/features/lint/linters";
import { applyFixes } from "../../../../format/common/lint/apply-fixes";
import { healthyMetadata, healthyText } from "../../../support/documents";

const fixable = Object.values(LINTERS).flatMap((linter) =>
  linter.documentRules.flatMap(({ code, cases }) =>
    Object.entries(cases).flatMap(([name, marked]) => {
      const { text } = readCase(marked);
      const findingsIn = (current) => linter.lintText(current, "").filter(({ rule }) => rule === code);
      return findingsIn(text).flatMap(({ fix }) => (fix ? [{ code, name, text, fix, findingsIn }] : []));
    }),
  ),
);

test.each(fixable)(
  "where $code $name, its fix leaves fewer findings: $fix.title",
  ({ text, fix, findingsIn }) => {
    expect(findingsIn(applyChanges(text, fix.changes)).length).toBeLessThan(findingsIn(text).length);
  },
);

test.each([0, 2])("many faults at once are mended to the very document, at indent %i", (indent) => {
  const healthy = healthyMetadata(3);
  const damaged = printJson(
    {
      ...healthy,
      "last-column-id": 3,
      "next-row-id": 1,
      "current-snapshot-id": BigInt(Number(healthy["current-snapshot-id"])),
      properties: { owner: "sales", "write.parquet.compresion-codec": "zstd", uuid: "u" },
      refs: { ...healthy.refs, a: { "snapshot-id": 1, type: "tag" }, b: { "snapshot-id": 2, type: "tag" } },
    },
    indent,
  ).replace(/,(\s*"location")/, "$1");
  expect(applyFixes(damaged, metadataFixes).text).toBe(healthyText(3, indent));
});

test("a REST catalog's reply is checked inside, and is an error only as a table's version", () => {
  const metadata = { ...healthyMetadata(2), "last-column-id": 3 };
  const reply = printJson({ "metadata-location": "s3://lake/v1.metadata.json", metadata, config: {} }, 2);
  const found = (name) => lintMetadata(reply, name).map(({ rule, severity }) => `${severity} ${rule}`);
  expect(found("reply.json")).toEqual(["info format-version-invalid", "error id-counter-low"]);
  expect(found("v1.metadata.json")[0]).toBe("error format-version-invalid");
  expect(parseJson(applyFixes(reply, metadataFixes).text)).toEqual(
    parseJson(printJson({ ...metadata, "last-column-id": 10 })),
  );
});

test("no fix chooses between two snapshots that round alike, or two that the log does not tell apart", () => {
  const snapshots = [2n ** 62n + 1n, 2n ** 62n + 2n].map((id) => ({ "snapshot-id": id }));
  const fixesOf = (json) => metadataFixes(printJson({ "format-version": 2, snapshots, ...json }));
  expect(fixesOf({ "current-snapshot-id": 2n ** 62n })).toEqual([]);
  const refs = { main: { "snapshot-id": 2n ** 62n + 2n, type: "branch" } };
  expect(fixesOf({ "current-snapshot-id": 2n ** 62n + 1n, refs })).toEqual([]);
});

test("removing or adding an item changes that and nothing else, in any layout", () => {
  const lists = fc.array(fc.jsonValue({ maxDepth: 2 }), { maxLength: 4 });
  fc.assert(
    fc.property(lists, fc.nat(), fc.constantFrom(0, 2), (given, choice, indent) => {
      const text = JSON.stringify(given, undefined, indent);
      const [items, { root }] = [JSON.parse(text), parseJsonTree(text)];
      const changed = (change) => JSON.parse(applyChanges(text, [change]));
      expect(changed(prependEdit(text, root, "7"))).toEqual([7, ...items]);
      const index = choice % items.length;
      if (items.length > 0)
        expect(changed(removeEdit(text, root.items[index]))).toEqual(items.toSpliced(index, 1));
    }),
    { seed: 4 },
  );
});
