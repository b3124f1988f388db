import { numberText } from "../../../base/display";
import { quoted } from "../../../model/finding";
import { totalsOfFiles } from "../../manifests/completeness";
import { relatedFiles } from "./walk/site";
import type { IcebergTableRule } from "./walk/visit";

export const summaryTotalsMismatch: IcebergTableRule = {
  code: "summary-totals-mismatch",
  severity: "warning",
  depth: "files",
  explanation:
    "A snapshot's `total-records`, `total-data-files` and `total-delete-files` should equal what its manifests " +
    "hold. Planners estimate by them, some engines answer `count(*)` from them, and each commit carries them " +
    "forward. `total-records` does not subtract deletes.",

  *check(visit) {
    if (visit.kind !== "head") return;
    const { site, snapshot, live } = visit;
    const { data, deletes } = totalsOfFiles(live);
    const totals = {
      // Some imports record -1 for a file's rows.
      "total-records": live.some(({ recordCount }) => recordCount < 0) ? undefined : data.rows,
      "total-data-files": data.files,
      "total-delete-files": deletes.files,
    };
    const wrong = Object.entries(totals).flatMap(([key, found]) => {
      const stated = snapshot.summary.get(key);
      if (stated === undefined || found === undefined || Number(stated) === found) return [];
      return [{ key, text: `"${key}" is ${quoted(stated)} where the manifests have ${numberText(found)}` }];
    });
    const [first] = wrong;
    if (first === undefined || !("path" in site.at) || !visit.isSound()) return;
    yield {
      at: { file: site.at.file, path: [...site.at.path.slice(0, -1), "summary", first.key] },
      related: relatedFiles(site),
      message: `In the summary of ${site.owner.text}, ${wrong.map(({ text }) => text).join(", and ")}. Engines that count or plan by the summary will be wrong. Compare its rows with its parent's, and roll back if any were lost.`,
    };
  },
};
