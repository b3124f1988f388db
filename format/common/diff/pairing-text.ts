// Says what paired rows into updates. The command line and the pages share it.
import { listText } from "../../base/display";
import type { Pairing } from "./types";

/** Such as `by id`. Undefined if nothing paired them. */
export function pairingText({ key, pairedBy }: Pairing): string | undefined {
  if (pairedBy === "none") return undefined;
  if (pairedBy === "row-id") return "by row id";
  return `by ${listText(key)}${pairedBy === "unique-column" ? " (found unique)" : ""}`;
}
