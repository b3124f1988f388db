// The lint rule that both formats share: the findings of Health that concern the current version's files.
import { bytesText, countText, numberText } from "../../base/display";
import {
  type Depth,
  type Linter,
  type FindingLocation,
  type TableFinding,
  type TableRule,
  runTableRules,
} from "../../common/lint/table-rule";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import type { Storage } from "../../storage/storage";
import { openTable } from "../../tables/formats";
import { concernsOf } from "./concerns";

const LINTED = ["small-files", "deleted-rows", "delete-files", "many-manifests"];
/** Looking for orphans reads every version's metadata again, which is too much for each save of a large table. */
const MOST_FILES_SWEPT = 10_000;

interface Subject {
  readonly table: Table;
  readonly at: FindingLocation;
  readonly depth: Depth;
  /** False when files of past versions may be lost, so that nothing can be called unreferenced. */
  readonly isWhole: boolean;
  readonly work: Work;
}

const maintenanceDue: TableRule<Subject> = {
  code: "maintenance-due",
  severity: "info",
  depth: "files",
  explanation:
    "A partition has 5 or more small files, over 10% of its rows deleted, or delete files numbering over 20% of " +
    "its data files; the table has over 100 manifests; or unreferenced files are old enough to be removed. With over " +
    `${numberText(MOST_FILES_SWEPT)} data files, only a deep check looks for those. [Health](maintenance.md#health) says more.`,

  async *check({ table, at, depth, isWhole, work }) {
    const vitals = await table.healthMetrics(work);
    for (const { rule, message, fix } of concernsOf(vitals))
      if (LINTED.includes(rule)) yield { at, message: `${message} Run ${fix}.` };

    if (!isWhole || (depth === "files" && vitals.whole.dataFiles > MOST_FILES_SWEPT)) return;
    const { oldOrphansOf } = await import("./ledger");
    const { files, bytes } = oldOrphansOf(await table.inventory(work));
    if (files === 0) return;
    yield {
      at,
      message: `The folder holds ${countText(files, "old file")} (${bytesText(bytes)}) that no version uses. Such files only take space. Run ${vitals.removeOrphans}.`,
    };
  },
};

/** Adds to the findings of the other rules. A damaged table needs repair first, so it is told nothing of maintenance. */
export async function withMaintenanceDue(
  findings: TableFinding[],
  open: () => Promise<Pick<Subject, "table" | "at">>,
  depth: Depth,
  work: Work,
): Promise<TableFinding[]> {
  if (findings.some(({ rule, severity }) => severity === "error" || rule === "not-checked")) return findings;
  // It may have been changed or moved since it was checked, which starts another check.
  const opened = await open().catch(() => undefined);
  if (opened === undefined) return findings;
  const isWhole = findings.every(({ severity }) => severity === "info");
  const subject = { ...opened, depth, isWhole, work: { ...work, report: () => undefined } };
  const options = { depth, fallback: opened.at, signal: work.signal };
  return [...findings, ...(await runTableRules([maintenanceDue], subject, options))];
}

export function withMaintenance(
  linter: Linter,
  placeIn: (table: Table, storage: Storage) => FindingLocation | Promise<FindingLocation>,
): Linter {
  return {
    ...linter,
    tableRules: [...linter.tableRules, maintenanceDue],
    async checkTable(storage, root, depth, work) {
      async function open(): Promise<Pick<Subject, "table" | "at">> {
        const table = await openTable(storage, root);
        return { table, at: await placeIn(table, storage) };
      }
      return withMaintenanceDue(await linter.checkTable(storage, root, depth, work), open, depth, work);
    },
  };
}
