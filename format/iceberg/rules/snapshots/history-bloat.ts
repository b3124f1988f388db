import { headSpan } from "../../../codec/json/node";
import { countText, numberText } from "../../../base/display";
import type { IcebergRule } from "../document/document";
import { SNAPSHOT_RECORD_LISTS, isDangling, recordedIds } from "../document/history";
import { snapshot, snapshots, table } from "../document/examples";

const MAX_SNAPSHOTS = 1000;

const many = (count: number): string => `[${Array<string>(count).fill("{}").join(",")}]`;
const recorded = (key: string, ...ids: readonly string[]): string =>
  table(2, snapshots(snapshot(7)), `"${key}": [${ids.map((id) => snapshot(id)).join(", ")}]`);

export const historyBloat: IcebergRule = {
  code: "history-bloat",
  severity: "info",
  explanation:
    `Every query reads the whole metadata file, and every commit rewrites it. Over ${numberText(MAX_SNAPSHOTS)} ` +
    "snapshots slow both. Log and statistics entries for expired snapshots are dead weight.",

  *check({ root, snapshots, currentSnapshotId }) {
    const list = root.members.get("snapshots");
    if (list !== undefined && snapshots.items.length > MAX_SNAPSHOTS) {
      yield {
        span: headSpan(list),
        message: `The table keeps ${numberText(snapshots.items.length)} snapshots, which slows every query and commit. Expire the old ones.`,
      };
    }
    for (const key of SNAPSHOT_RECORD_LISTS) {
      // A current snapshot that is not listed is lost, not expired, and another rule says so.
      const expired = recordedIds(root, key).filter(
        ({ value }) => value !== currentSnapshotId?.value && isDangling(snapshots, value),
      );
      if (expired[0] === undefined) continue;
      yield {
        span: expired[0].span,
        message: `"${key}" has ${countText(expired.length, "entry", "entries")} for snapshots that have expired, starting here. Engines can make no use of such entries, so they can be removed.`,
      };
    }
  },

  cases: {
    "notes expired log entries once": recorded("snapshot-log", "«5»", "6", "7"),
    "notes expired statistics": recorded("statistics", "«6»"),
    "notes expired partition statistics": recorded("partition-statistics", "7", "«6»"),
    "notes a long history": table(2, `«"snapshots"»: ${many(MAX_SNAPSHOTS + 1)}`),
    "accepts a history at the limit": table(2, `"snapshots": ${many(MAX_SNAPSHOTS)}`),
    "accepts entries for listed snapshots": recorded("snapshot-log", "7"),
  },
};
