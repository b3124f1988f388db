import { groupBy } from "../../base/collections";
import { messageOf } from "../../base/errors";
import type { TableRule } from "../../common/lint/table-rule";
import { REPAIR, othersText } from "./table/current";
import type { InspectedTable } from "./table/data-files";
import { fileText } from "./table/state";

export const dvCorrupt: TableRule<InspectedTable> = {
  code: "delta-dv-corrupt",
  severity: "error",
  depth: "files",
  explanation:
    "A live deletion vector must have the storage type `u`, `i` or `p`, valid Z85, the recorded size, the right " +
    "magic number and checksum, a well-formed bitmap, and as many positions as its `cardinality` says. Without " +
    "it nobody can tell which of the file's rows are deleted.",

  *check({ sites, dataFiles }) {
    const damaged = dataFiles.filter(({ vectorFault }) => vectorFault?.code === "corrupt");
    // Many vectors share a file, and damage to that file is one fault.
    for (const users of groupBy(damaged, ({ entry, vectorFile }) => vectorFile ?? entry.key).values()) {
      for (const { entry, vectorFault } of users.slice(0, 1)) {
        yield {
          ...sites.of(entry, "deletionVector"),
          message: `The deletion vector of ${fileText(entry)} cannot be used: ${messageOf(vectorFault)}${othersText(users)} Engines fail, or return the wrong rows. Restore it, or ${REPAIR} to return to the last good version.`,
        };
      }
    }
  },
};
