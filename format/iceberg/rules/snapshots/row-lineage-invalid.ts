import { type Located, headSpan, isUnset, longOf } from "../../../codec/json/node";
import type { Problem } from "../../../model/finding";
import type { IcebergRule } from "../document/document";
import { raiseFix } from "../document/fixes";
import { type SnapshotEntry, snapshotText } from "../document/history";
import { highest } from "../document/listing";
import { snapshot, snapshots, table } from "../document/examples";

const KEYS = ["first-row-id", "added-rows"] as const;

const rows = (id: number, first: string, added: number): string =>
  snapshot(id, `"first-row-id": ${first}`, `"added-rows": ${added}`);
const lineage = (next: string, ...items: readonly string[]): string =>
  table(3, `"next-row-id": ${next}`, snapshots(...items));

export const rowLineageInvalid: IcebergRule = {
  code: "row-lineage-invalid",
  severity: "error",
  explanation:
    "In v3 each snapshot takes `added-rows` row ids, starting at its `first-row-id`. The ranges must not overlap " +
    "or pass `next-row-id`, or two rows get one id. It is a warning when a snapshot has only one of the two " +
    "keys, or has neither though its parent has them.",

  *check({ root, version, snapshots }) {
    if (version !== 3) return;
    const ranges: RowRange[] = [];
    for (const entry of snapshots.byId.values()) {
      const range = rangeOf(entry);
      if (range !== undefined) ranges.push(range);
      else yield* gapProblems(entry, entry.parent);
    }

    const next = longOf(root.members.get("next-row-id"));
    const last = highest(ranges, ({ end }) => end);
    if (next !== undefined && last !== undefined && next.value < last.value) {
      yield {
        span: next.span,
        message: `"next-row-id" is ${next.value}, but ${snapshotText(last.item.owner)} has taken row ids below ${last.value}. The next write would reuse some. Raise it to at least ${last.value}.`,
        fix: raiseFix("next-row-id", next, last.value),
      };
    }
    yield* overlaps(ranges);
  },

  cases: {
    "flags a low counter": lineage("«9»", rows(7, "0", 10)),
    "flags ranges that overlap": lineage("20", rows(7, "0", 10), rows(8, "«2»", 1), rows(9, "«9»", 5)),
    "warns of no added-rows": lineage("0", snapshot(7, `«warning:"first-row-id"»: 0`)),
    "warns of no first-row-id": lineage("0", snapshot(7, `«warning:"added-rows"»: 0`)),
    "warns of lineage that stops": lineage(
      "1",
      rows(7, "0", 1),
      `«warning:{»"snapshot-id": 8, "parent-snapshot-id": 7}`,
    ),
    "accepts ranges that touch, in any order": lineage("15", rows(8, "10", 5), rows(7, "0", 10)),
    "accepts an empty range inside another": lineage("10", rows(7, "0", 10), rows(8, "5", 0)),
    "accepts snapshots from before an upgrade": lineage(
      "0",
      snapshot(7),
      snapshot(8, `"parent-snapshot-id": 7`),
    ),
    "accepts anything in v2": table(2, snapshots(rows(7, "0", 10), rows(8, "0", 10))),
  },
};

interface RowRange {
  readonly owner: SnapshotEntry;
  readonly first: Located<bigint>;
  /** Exclusive. */
  readonly end: bigint;
}

function rangeOf(owner: SnapshotEntry): RowRange | undefined {
  const [first, added] = KEYS.map((key) => longOf(owner.node.members.get(key)));
  return first && added && { owner, first, end: first.value + added.value };
}

function* gapProblems({ node }: SnapshotEntry, parent: SnapshotEntry | undefined): Generator<Problem> {
  const missing = KEYS.filter((key) => isUnset(node, key));
  const present = KEYS.map((key) => node.members.get(key)).find((value) => value?.kind === "number");
  const isBreak = missing.length === KEYS.length && parent !== undefined && rangeOf(parent) !== undefined;
  if (!isBreak && (missing.length === 0 || present === undefined)) return;
  const lack = `This snapshot lacks "${missing.join('" and "')}"${isBreak ? ", which its parent has" : ""}`;
  yield {
    span: headSpan(present ?? node),
    severity: "warning",
    message: `${lack}. Engines may reject it, or give its rows no ids. Upgrade the writer to one that keeps row lineage.`,
  };
}

function* overlaps(ranges: readonly RowRange[]): Generator<Problem> {
  const ordered = ranges
    .filter(({ first, end }) => end > first.value)
    .sort((left, right) => Number(left.first.value - right.first.value));
  let furthest: RowRange | undefined;
  for (const range of ordered) {
    if (furthest !== undefined && range.first.value < furthest.end) {
      yield {
        span: range.first.span,
        message: `Row id ${range.first.value} also belongs to ${snapshotText(furthest.owner)}, so engines that track changes take different rows for one. Restore the original range, or roll back and repeat the write.`,
      };
    }
    if (furthest === undefined || range.end > furthest.end) furthest = range;
  }
}
