import { longOf } from "../../../codec/json/node";
import type { Problem } from "../../../model/finding";
import type { IcebergDocument, IcebergRule } from "../document/document";
import { raiseFix } from "../document/fixes";
import { type SnapshotEntry, type Snapshots, snapshotText } from "../document/history";
import { highest } from "../document/listing";
import { snapshot, snapshots, table } from "../document/examples";

const commit = (id: number, sequence: string, parentId = "5"): string =>
  snapshot(id, `"sequence-number": ${sequence}`, `"parent-snapshot-id": ${parentId}`);
const history = (last: string, ...commits: readonly string[]): string =>
  table(2, `"last-sequence-number": ${last}`, snapshots(...commits));

export const snapshotSequenceInvalid: IcebergRule = {
  code: "snapshot-sequence-invalid",
  severity: "error",
  explanation:
    "Sequence numbers decide which deletes apply to which rows. None may exceed `last-sequence-number`, which " +
    "is 0 in v1, and each one above 0 must exceed its parent's. Parent links must not form a cycle, as engines " +
    "follow them to the end.",

  *check(document) {
    const { snapshots, version } = document;
    const cyclic = new Set<SnapshotEntry>();
    for (const cycle of cyclesOf(snapshots)) {
      for (const member of cycle) cyclic.add(member);
      // The link to blame is the one that leads from the oldest member back to a later one.
      const oldest = highest(cycle, ({ node }) => -node.start)?.item;
      if (oldest?.parentId === undefined) continue;
      yield {
        span: oldest.parentId.span,
        message: `This link makes ${snapshotText(oldest)} its own ancestor, so engines that walk the history never finish. Restore its real parent, or remove the key.`,
      };
    }

    yield* counterProblems(document);
    if (version === 1) return;
    for (const child of snapshots.byId.values()) {
      const { sequence } = child;
      const before = child.parent?.sequence?.value;
      if (!sequence || before === undefined || sequence.value === 0n || cyclic.has(child)) continue;
      if (sequence.value > before) continue;
      yield {
        span: sequence.span,
        message: `Sequence number ${sequence.value} is not above the parent's, ${before}, so deletes may apply to the wrong rows. Restore the numbers that the manifest lists hold.`,
      };
    }
  },

  cases: {
    "flags a low counter once": history("«1»", commit(7, "2"), commit(8, "3", "7")),
    "flags a sequence number in v1": table(1, snapshots(commit(7, "«1»"))),
    "flags a number equal to the parent's": history("2", commit(7, "2"), commit(8, "«2»", "7")),
    "flags a cycle once": history("3", commit(7, "1", "«8»"), commit(8, "2", "7"), commit(9, "3", "8")),
    "flags a snapshot that is its own parent": history("1", commit(7, "1", "«7»")),
    "accepts gaps and an expired parent": history("9", commit(7, "2"), commit(8, "9", "7")),
    "accepts snapshots from before an upgrade": history(
      "1",
      snapshot(7),
      commit(8, "0", "7"),
      commit(9, "1", "8"),
    ),
  },
};

function* counterProblems({ root, version, snapshots }: IcebergDocument): Generator<Problem> {
  const latest = highest(snapshots.items, ({ sequence }) => sequence?.value);
  if (latest?.item.sequence === undefined) return;
  const found = `${snapshotText(latest.item)} has sequence number ${latest.value}`;
  const counter = longOf(root.members.get("last-sequence-number"));
  if (version === 1 && latest.value > 0n) {
    yield {
      span: latest.item.sequence.span,
      message: `The table is v1, but ${found}, so engines refuse to load it. If it was written as v2, restore "format-version".`,
    };
  } else if (counter !== undefined && counter.value < latest.value) {
    yield {
      span: counter.span,
      message: `"last-sequence-number" is ${counter.value}, but ${found}. Engines refuse the table, or reuse a number and apply deletes to the wrong rows. Raise it to at least ${latest.value}.`,
      fix: raiseFix("last-sequence-number", counter, latest.value),
    };
  }
}

/** Visits each snapshot once: a walk ends where it meets itself or an earlier walk. */
function* cyclesOf(snapshots: Snapshots): Generator<SnapshotEntry[]> {
  const visited = new Set<SnapshotEntry>();
  for (const start of snapshots.byId.values()) {
    const path: SnapshotEntry[] = [];
    let next: SnapshotEntry | undefined = start;
    for (; next !== undefined && !visited.has(next); next = next.parent) {
      visited.add(next);
      path.push(next);
    }
    if (next !== undefined && path.includes(next)) yield path.slice(path.indexOf(next));
  }
}
