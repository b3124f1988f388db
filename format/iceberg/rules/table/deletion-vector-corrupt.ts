import { countText } from "../../../base/display";
import { COMPACT, escaped, fileText, locatedAt, remedyForLoss } from "./walk/site";
import { deleteTargetsOf } from "./walk/delete-targets";
import type { IcebergTableRule } from "./walk/visit";

export const deletionVectorCorrupt: IcebergTableRule = {
  code: "deletion-vector-corrupt",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "A deletion vector must lie inside its file, have the right length, magic number and checksum, and hold " +
    "`record_count` positions. A sound vector in a file with no Puffin header and footer is a warning, as " +
    "engines go straight to its offset. So is a position past the data file's last row.",

  *check(visit) {
    if (visit.kind === "damaged" && visit.site.role === "Puffin file") {
      const { site, problem } = visit;
      yield {
        ...locatedAt(site),
        message: `The ${fileText(site)} is damaged: ${escaped(problem)}. Reading ${site.owner.text} fails. ${remedyForLoss(site)}`,
      };
    } else if (visit.kind === "puffin" && !visit.isFramed) {
      yield {
        ...locatedAt(visit.site),
        severity: "warning",
        message: `The ${fileText(visit.site)} has sound deletion vectors, but no Puffin header and footer. Engines that read the footer fail. Compact the data files that it applies to.`,
      };
    } else if (visit.kind === "head") {
      for (const { deletes, targets: [data] = [] } of deleteTargetsOf(visit)) {
        const last = visit.contents.get(deletes.key)?.lastPosition;
        if (last === undefined || data === undefined || visit.hasError(data.site)) continue;
        if (data.recordCount < 0 || last < data.recordCount) continue;
        yield {
          ...locatedAt(deletes.site),
          at: visit.site.at,
          key: deletes.key,
          severity: "warning",
          message: `A deletion vector in the ${fileText(deletes.site)} deletes position ${last} of the ${fileText(data.site)}, which has ${countText(data.recordCount, "row")}. Engines that count rows from metadata count too few. Check that the data file's rows are right, then ${COMPACT}.`,
        };
      }
    }
  },
};
