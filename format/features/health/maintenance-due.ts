// The lint rule `maintenance-due`, for both formats. It reports the health findings about the current files.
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
import { openTable } from "../../tables/formats";
import { checkHealth } from "./checks";

const LINTED_CHECKS = ["small-files", "deleted-rows", "delete-files", "many-manifests"];
/** Looking for orphans reads every version's metadata again, which is too much for each save of a large table. */
const MAX_FILES_FOR_ORPHAN_CHECK = 10_000;

/** Where in a table's files the rule's findings are shown. */
type Locate = (table: Table) => FindingLocation | Promise<FindingLocation>;

interface RuleInput {
  readonly table: Table;
  readonly at: FindingLocation;
  readonly depth: Depth;
  /** False when earlier versions' metadata may be missing, so that no file can safely be called an orphan. */
  readonly isIntact: boolean;
  readonly work: Work;
}

const maintenanceDue: TableRule<RuleInput> = {
  code: "maintenance-due",
  severity: "info",
  depth: "files",
  explanation:
    "A partition has 5 or more small files, over 10% of its rows deleted, or delete files numbering over 20% of " +
    "its data files; the table has over 100 manifests; or unreferenced files are old enough to be removed. With over " +
    `${numberText(MAX_FILES_FOR_ORPHAN_CHECK)} data files, only a deep check looks for those. [Health](maintenance.md#health) says more.`,

  async *check({ table, at, depth, isIntact, work }) {
    const metrics = await table.healthMetrics(work);
    for (const { rule, message, fix } of checkHealth(metrics))
      if (LINTED_CHECKS.includes(rule)) yield { at, message: `${message} Run ${fix}.` };

    if (!isIntact || (depth === "files" && metrics.whole.dataFiles > MAX_FILES_FOR_ORPHAN_CHECK)) return;
    const { oldOrphansOf } = await import("./storage-usage");
    const { files, bytes } = oldOrphansOf(await table.inventory(work));
    if (files === 0) return;
    yield {
      at,
      message: `The folder holds ${countText(files, "old file")} (${bytesText(bytes)}) that no version uses. Such files only take space. Run ${metrics.removeOrphans}.`,
    };
  },
};

/** Adds this rule's findings to the others. It is skipped for a damaged table, which needs repair first. */
export async function withMaintenanceDue(
  findings: TableFinding[],
  open: () => Promise<Table>,
  locate: Locate,
  depth: Depth,
  work: Work,
): Promise<TableFinding[]> {
  if (findings.some(({ rule, severity }) => severity === "error" || rule === "not-checked")) return findings;
  // The table may have changed or moved since it was checked. That starts another check, so the error is ignored.
  const opened = await open()
    .then(async (table) => ({ table, at: await locate(table) }))
    .catch(() => undefined);
  if (opened === undefined) return findings;
  const isIntact = findings.every(({ severity }) => severity === "info");
  const input = { ...opened, depth, isIntact, work: { ...work, report: () => undefined } };
  const options = { depth, fallback: opened.at, signal: work.signal };
  return [...findings, ...(await runTableRules([maintenanceDue], input, options))];
}

export function withMaintenance(linter: Linter, locate: Locate): Linter {
  return {
    ...linter,
    tableRules: [...linter.tableRules, maintenanceDue],
    async checkTable(storage, root, depth, work) {
      const findings = await linter.checkTable(storage, root, depth, work);
      return withMaintenanceDue(findings, () => openTable(storage, root), locate, depth, work);
    },
  };
}
