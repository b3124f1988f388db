import { type ObjectNode, headSpan, lacksKey, objectOf, stringOf } from "../../../codec/json/node";
import { certainSpelling, correctionFix } from "../../../common/lint/corrections";
import { type Problem, quoted } from "../../../model/finding";
import { parseInteger } from "../../../model/value";
import type { IcebergRule } from "../document/document";
import { type SnapshotEntry } from "../document/history";
import { snapshot, snapshots, table } from "../document/examples";

const OPERATIONS = ["append", "replace", "overwrite", "delete"];
const ADVICE = `so incremental readers may skip its rows or fail. Set it to one of ${OPERATIONS.join(", ")}.`;

const only = (members: string): string => table(2, snapshots(snapshot(7, members)));
const compaction = (added: string, deleteFiles: number): string =>
  table(
    2,
    snapshots(
      snapshot(7, `"summary": {"operation": "append", "total-delete-files": "${deleteFiles}"}`),
      snapshot(
        8,
        `"parent-snapshot-id": 7`,
        `"summary": {"operation": "replace", "added-records": ${added}, "deleted-records": "10"}`,
      ),
    ),
  );

export const snapshotSummarySuspect: IcebergRule = {
  code: "snapshot-summary-suspect",
  severity: "warning",
  explanation:
    "Incremental readers and conflict checks trust a snapshot's `operation`: `append`, `replace`, `overwrite` " +
    "or `delete`. Only a snapshot of sequence number 0 may have no summary. A `replace` promises the same " +
    "rows, so it adds no more records than it removes, and fewer only when it applies delete files.",

  *check({ snapshots, earlier }) {
    for (const entry of snapshots.items) {
      const { node, sequence } = entry;
      const summary = summaryOf(entry);
      const operation = stringOf(summary?.members.get("operation"));
      const isAbsent = summary === undefined ? lacksKey(node, "summary") : lacksKey(summary, "operation");
      if (isAbsent && ((sequence?.value ?? 0n) !== 0n || (summary?.members.size ?? 0) > 0)) {
        yield {
          span: headSpan(summary ?? node),
          message: `This snapshot has no "operation" in a summary, ${ADVICE}`,
        };
      } else if (operation !== undefined && !OPERATIONS.includes(operation.value)) {
        const twin = entry.id && earlier?.snapshots.byId.get(entry.id.value);
        const before = stringOf(summaryOf(twin)?.members.get("operation"))?.value;
        const meant =
          OPERATIONS.find((each) => each === before) ?? certainSpelling(operation.value, OPERATIONS);
        yield {
          span: operation.span,
          message: `This snapshot's operation ${quoted(operation.value)} is unknown, ${ADVICE}`,
          fix: correctionFix(operation, meant),
        };
      } else if (summary !== undefined && operation?.value === "replace") {
        yield* replaceProblems(summary, summaryOf(entry.parent));
      }
    }
  },

  cases: {
    "flags a replace that gains rows": compaction('«"11"»', 1),
    "flags a replace that loses rows": compaction('«"9"»', 0),
    "flags an unknown operation": only(`"summary": {"operation": «"merge"»}`),
    "flags no operation": only(`«"summary"»: {"added-records": "1"}`),
    "flags no summary": table(2, snapshots(`«{»"snapshot-id": 7, "sequence-number": 1}`)),
    "accepts no summary at sequence 0": only(`"sequence-number": 0`),
    "accepts a replace that keeps its rows": compaction('"10"', 0),
    "accepts a replace that applies deletes": compaction('"9"', 1),
    "accepts a rewrite of manifests": only(`"summary": {"operation": "replace"}`),
  },
};

function summaryOf(entry: SnapshotEntry | undefined): ObjectNode | undefined {
  return objectOf(entry?.node.members.get("summary"));
}

function countIn(summary: ObjectNode | undefined, key: string): bigint | undefined {
  return parseInteger(stringOf(summary?.members.get(key))?.value ?? "", 64);
}

function* replaceProblems(summary: ObjectNode, parentSummary: ObjectNode | undefined): Generator<Problem> {
  // Writers leave out a change of zero.
  const [added, deleted] = ["added-records", "deleted-records"].map((key) =>
    lacksKey(summary, key) ? 0n : countIn(summary, key),
  );
  if (added === undefined || deleted === undefined || added === deleted) return;
  if (added < deleted && countIn(parentSummary, "total-delete-files") !== 0n) return;
  const harm =
    added > deleted
      ? "so rows may have been duplicated"
      : "with no deletes to apply, so rows may have been lost";
  yield {
    span: summary.members.get("added-records") ?? headSpan(summary),
    message: `This replace adds ${added} records and removes ${deleted}, ${harm}. Compare its rows with its parent's, and roll back if they differ.`,
  };
}
