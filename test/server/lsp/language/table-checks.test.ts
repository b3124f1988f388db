// Checks that overlap or fail, against a table process that answers when the test says.
import { ResponseError } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { expect, test, vi } from "vitest";
import { TableChecks } from "../../../../server/lsp/language/table-checks";

const [ROOT, FILE] = ["/lake/t", "/lake/t/metadata/v1.metadata.json"];

function rig() {
  const pending = [];
  const context = {
    send: () => new Promise((resolve) => pending.push(resolve)),
    connection: { console: { warn: vi.fn() } },
    documents: { all: () => [TextDocument.create(`file://${FILE}`, "iceberg-metadata", 1, "{}")] },
  };
  const onFindings = vi.fn();
  const checks = new TableChecks(context, onFindings, vi.fn());
  return {
    checks,
    shown: () => checks.findingsIn(FILE).flatMap(({ findings }) => findings.map(({ rule }) => rule)),
    async answer(index, reply) {
      await vi.waitUntil(() => pending[index], { interval: 5 });
      const findings = Array.isArray(reply) && reply.map((rule) => ({ rule, path: FILE }));
      pending[index](findings ? { root: ROOT, format: "iceberg", findings } : reply);
      await new Promise(setImmediate);
    },
  };
}

test("a slow verification adds its rows' findings to a newer check's, and does not replace them", async () => {
  const { checks, shown, answer } = rig();
  void checks.verify({});
  checks.watch(ROOT);
  await answer(1, ["file-size-mismatch"]);
  await answer(0, ["file-missing", "bounds-exclude-data"]);
  expect(shown()).toEqual(["file-size-mismatch", "bounds-exclude-data"]);
});

test("a verification of a table that changed meanwhile is not shown, though nothing watched it", async () => {
  const { checks, shown, answer } = rig();
  void checks.verify({});
  checks.changed(FILE);
  await answer(0, ["bounds-exclude-data"]);
  expect(shown()).toEqual([]);
  await answer(1, ["file-missing"]);
  expect(shown()).toEqual(["file-missing"]);
});

test("a check that fails says so", async () => {
  const { checks, shown, answer } = rig();
  checks.watch(ROOT);
  await answer(0, new ResponseError(1, "The table process stopped."));
  expect(shown()).toEqual(["not-checked"]);
});
