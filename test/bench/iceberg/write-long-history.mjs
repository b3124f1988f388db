// write-long-history FILE SNAPSHOTS. One snapshot in 20,000 has a fault, for a linter to find.
import { writeFileSync } from "node:fs";
import { printJson } from "../../../format/base/json";
import { metadataOf, snapshotsOf } from "./history.mjs";

const [file, count] = process.argv.slice(2);
const location = "/warehouse/analytics/production/clickstream.db/events_by_day";
const appends = Array.from({ length: Number(count) }, (_, index) => {
  const files = 1 + (index % 7);
  return { files, rows: files * 41_213, bytes: files * 3_145_739 };
});
const snapshots = snapshotsOf(location, appends);
const FAULTS = [
  (snapshot) => (snapshot.summary["total-records"] = Number(snapshot.summary["total-records"])),
  (snapshot) => (snapshot.summary.operation = "insert"),
  (snapshot) => (snapshot["sequence-number"] -= 1),
];
const metadata = metadataOf(location, snapshots);
FAULTS.forEach((plant, index) => plant(snapshots[20_000 * (index + 1)]));
writeFileSync(file, printJson(metadata));
