import { countText, numberText } from "../../../base/display";
import {
  COMPACT,
  REWRITE_MANIFESTS,
  type Site,
  fileText,
  locatedAt,
  remedyForLoss,
  warningIfPast,
} from "./walk/site";
import type { IcebergTableRule } from "./walk/visit";

export const fileSizeMismatch: IcebergTableRule = {
  code: "file-size-mismatch",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "Engines trust `manifest_length` and `file_size_in_bytes`, and look for a file's footer or last block by " +
    "them. A file of another length was cut short, overwritten or recorded wrongly. For Puffin and statistics " +
    "files, and files that only an older snapshot needs, this is a warning.",

  *check(visit) {
    if (visit.kind !== "size" || visit.recorded === visit.stored) return;
    const { site, recorded, stored } = visit;
    yield {
      ...locatedAt(site),
      ...(site.role === "Puffin file" ? { severity: "warning" } : warningIfPast(site)),
      message: `The ${fileText(site)} has ${countText(stored, "byte")}, but is recorded with ${numberText(recorded)}. Engines that trust the record may fail on it or miss its end. ${remedyFor(site)}`,
    };
  },
};

function remedyFor(site: Site): string {
  if (site.owner.kind !== "current") return remedyForLoss(site);
  if (site.role === "manifest") return `${REWRITE_MANIFESTS}.`;
  return `If it was overwritten or cut short, restore it. If its rows are right, ${COMPACT}.`;
}
