import { sumOf } from "../../../base/collections";
import { countText, numberText } from "../../../base/display";
import { ENTRY_STATUSES, mayHaveLiveFiles } from "../../manifests/model";
import { REWRITE_MANIFESTS, ROLL_BACK, fileText, locatedAt } from "./walk/site";
import type { IcebergTableRule } from "./walk/visit";

export const manifestCountMismatch: IcebergTableRule = {
  code: "manifest-count-mismatch",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "Engines skip a manifest whose list entry counts no added and no existing files, and the next commit drops " +
    "it, so its live files are lost. Any other wrong count of files or rows is a warning. v1 may leave counts null.",

  *check(visit) {
    if (visit.kind !== "manifest") return;
    const { site, manifest, entries, live } = visit;
    if (live.length > 0 && !mayHaveLiveFiles(manifest)) {
      yield {
        ...locatedAt(site),
        message: `The manifest list counts no live files in the ${fileText(site)}, which has ${numberText(live.length)}. Engines skip it, and the next commit drops it for good. ${ROLL_BACK}.`,
      };
      return;
    }
    for (const status of ENTRY_STATUSES) {
      const alike = entries.filter((entry) => entry.status === status);
      const counts = [
        ["file", manifest.files[status], alike.length],
        ["row", manifest.rows[status], sumOf(alike, ({ file }) => file.recordCount)],
      ] as const;
      for (const [noun, listed, found] of counts) {
        if (listed === undefined || listed === found) continue;
        yield {
          ...locatedAt(site),
          severity: "warning",
          message: `The manifest list counts ${countText(listed, `${status} ${noun}`)} in the ${fileText(site)}, which has ${numberText(found)}. Engines that answer from the counts will be wrong. ${REWRITE_MANIFESTS}.`,
        };
      }
    }
  },
};
