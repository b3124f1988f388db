import { groupBy } from "../../base/collections";
import { countText } from "../../base/display";
import type { TableRule } from "../../common/lint/table-rule";
import { REPAIR, othersText } from "./table/current";
import type { InspectedTable } from "./table/data-files";
import { fileText } from "./table/state";

export const fileMissing: TableRule<InspectedTable> = {
  code: "delta-file-missing",
  severity: "error",
  depth: "files",
  explanation:
    "Every data file and deletion vector file of the newest version must exist. A data file must have the length " +
    "that the log records, as engines find its footer by that, and the footer must be readable. Files that only " +
    "older versions need may have been vacuumed.",

  *check({ sites, dataFiles }) {
    for (const { entry, size, footerFault } of dataFiles) {
      const { location } = entry.file;
      if (size === "missing") {
        yield {
          ...sites.of(entry, "path"),
          message: `The data file ${location} does not exist. Every query that needs it fails. Restore it, or ${REPAIR} to drop its rows.`,
        };
      } else if (size !== undefined && typeof entry.body.size === "number" && size !== entry.body.size) {
        yield {
          ...sites.of(entry, "size"),
          message: `The data file ${location} has ${countText(size, "byte")}, and the log says ${countText(entry.body.size, "byte")}. It was cut short or replaced, and engines that trust the log fail on it. Restore the file.`,
        };
      } else if (footerFault !== undefined) {
        yield {
          ...sites.of(entry, "path"),
          message: `The data file ${footerFault.message} Every query that needs it fails. Restore the file.`,
        };
      }
    }
    const lost = dataFiles.filter(({ vectorFault }) => vectorFault?.code === "not-found");
    for (const [vectorFile = "", users] of groupBy(lost, (file) => file.vectorFile)) {
      for (const { entry } of users.slice(0, 1)) {
        yield {
          ...sites.of(entry, "deletionVector"),
          message: `The deletion vector file ${vectorFile} does not exist. Every query that needs ${fileText(entry)} fails.${othersText(users)} Restore it, or ${REPAIR} to return to the last good version.`,
        };
      }
    }
  },
};
