// The least that a linter must do: JSON.parse, and one pass that looks for only the faults that were planted.
import { readFileSync } from "node:fs";

const { snapshots } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const rules = snapshots.flatMap(({ summary, "sequence-number": sequence }, index) => {
  if (typeof summary["total-records"] !== "string") return "field-type-invalid";
  if (summary.operation !== "append") return "snapshot-summary-suspect";
  return sequence <= snapshots[index - 1]?.["sequence-number"] ? "snapshot-sequence-invalid" : [];
});
console.log(JSON.stringify({ snapshots: snapshots.length, rules }));
