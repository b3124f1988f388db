import type { Json } from "../../base/json";
import type { TableRule } from "../../common/lint/table-rule";
import { compareScalars } from "../../model/value";
import { recordCount } from "../log/values";
import { type CurrentTable, othersText } from "./table/current";
import { embeddedObject, isActiveIn } from "./table/definition";
import { fileText } from "./table/state";

const REMEDY = "Restore an earlier version, and stop the writer that ignores row tracking.";

function integerOf(json: Json | undefined): bigint | undefined {
  return typeof json === "number" || typeof json === "bigint" ? BigInt(json) : undefined;
}

export const rowTrackingInvalid: TableRule<CurrentTable> = {
  code: "delta-row-tracking-invalid",
  severity: "error",
  depth: "files",
  explanation:
    "With `delta.enableRowTracking` on, every live file has a `baseRowId` and a `defaultRowCommitVersion`. No two " +
    "files may share row ids, and none may pass the high-water mark, above which new ids are given out.",

  *check({ sites, files, state }) {
    if (!isActiveIn(state.summary, "rowTracking")) return;
    const untracked = files.filter(({ body }) =>
      [body.baseRowId, body.defaultRowCommitVersion].some((json) => integerOf(json) === undefined),
    );
    for (const first of untracked.slice(0, 1)) {
      yield {
        ...sites.of(first),
        message: `${fileText(first)} lacks "baseRowId" or "defaultRowCommitVersion".${othersText(untracked)} Engines fail when they need its row ids. ${REMEDY}`,
      };
    }

    const ranges = files
      .flatMap((entry) => {
        // A file that does not say how many rows it has is taken to have one.
        const [first, count] = [integerOf(entry.body.baseRowId), BigInt(recordCount(entry.file) ?? 1)];
        return first === undefined || count === 0n ? [] : [{ entry, first, last: first + count - 1n }];
      })
      .sort((left, right) => compareScalars(left.first, right.first));
    let highest: (typeof ranges)[number] | undefined;
    for (const range of ranges) {
      if (highest !== undefined && range.first <= highest.last) {
        yield {
          ...sites.of(range.entry, "baseRowId"),
          message: `${fileText(range.entry)} and ${fileText(highest.entry)} both hold the row id ${range.first}. Engines treat different rows as the same row. ${REMEDY}`,
        };
      }
      if (highest === undefined || range.last > highest.last) highest = range;
    }

    const domain = embeddedObject(state.domains.get("delta.rowTracking")?.body.configuration);
    const mark = integerOf(domain?.rowIdHighWaterMark);
    if (highest === undefined || highest.last <= (mark ?? -1n)) return;
    yield {
      ...sites.of(highest.entry, "baseRowId"),
      message: `${fileText(highest.entry)} holds row ids up to ${highest.last}, and the high-water mark is ${mark ?? "absent"}. The next write will give out ids that are in use. ${REMEDY}`,
    };
  },
};
