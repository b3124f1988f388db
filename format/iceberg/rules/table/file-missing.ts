import { fileText, locatedAt, remedyForLoss, warningIfPast } from "./walk/site";
import type { IcebergTableRule } from "./walk/visit";

export const fileMissing: IcebergTableRule = {
  code: "file-missing",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "Every manifest list, manifest and live file of the current snapshot, and of each branch and tag, must " +
    "exist, or queries fail. A file that only an older snapshot needs is a warning, as is a statistics file. " +
    "Files that only `metadata-log` or deleted entries name may rightly be gone.",

  *check(visit) {
    if (visit.kind !== "missing") return;
    const { site } = visit;
    const harm =
      site.role === "statistics file"
        ? "Engines that plan with statistics may fail"
        : `Reading ${site.owner.text} fails`;
    yield {
      ...locatedAt(site),
      ...warningIfPast(site),
      message: `The ${fileText(site)} does not exist. ${harm}. ${remedyForLoss(site)}`,
    };
  },
};
