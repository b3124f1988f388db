// Says what paired rows into updates. The command line and the pages share it.
import { listText } from "../../base/display";
import type { ChangedRows } from "../../model/preview";

/** Such as `by id`. Undefined if nothing paired them. */
export function pairingText({
  key,
  pairedBy = "none",
}: Pick<ChangedRows, "key" | "pairedBy">): string | undefined {
  if (pairedBy === "none") return undefined;
  if (pairedBy === "row-id") return "by row id";
  return `by ${listText(key)}${pairedBy === "unique-column" ? " (found unique)" : ""}`;
}
