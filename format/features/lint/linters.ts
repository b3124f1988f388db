// Every rule of every format.
import {
  type Depth,
  type Linter,
  type FindingLocation,
  type TableFinding,
  notChecked,
} from "../../common/lint/table-rule";
import { listLog } from "../../delta/log/listing";
import { deltaLinter } from "../../delta/rules/linter";
import { fallbackLocation } from "../../delta/rules/table/sites";
import type { TableSource } from "../../iceberg/metadata/source";
import { checkLoadedTable } from "../../iceberg/rules/catalog-check";
import { icebergLinter } from "../../iceberg/rules/linter";
import type { RuleInfo } from "../../model/finding";
import type { Table } from "../../model/table";
import type { FormatName } from "../../model/version";
import type { Work } from "../../model/work";
import { withMaintenance, withMaintenanceDue } from "../health/maintenance-due";

function currentSnapshotIn(table: Table): FindingLocation {
  return { file: new Map(table.facts).get("Metadata file") ?? table.location, path: ["current-snapshot-id"] };
}

export const LINTERS: Readonly<Record<FormatName, Linter>> = {
  iceberg: withMaintenance(icebergLinter, currentSnapshotIn),
  delta: withMaintenance(deltaLinter, async ({ location: root, storage }) =>
    fallbackLocation({ storage, root, listing: await listLog(storage, root) }),
  ),
};

/** The rules of `LINTERS.iceberg`, on the version that a catalog names. `open` goes through that catalog too. */
export async function checkCatalogTable(
  source: TableSource,
  open: () => Promise<Table>,
  depth: Depth,
  work: Work,
): Promise<TableFinding[]> {
  return withMaintenanceDue(
    await checkLoadedTable(source, depth, work),
    open,
    currentSnapshotIn,
    depth,
    work,
  );
}

export const ALL_RULES: readonly RuleInfo[] = [
  ...new Set(
    Object.values(LINTERS).flatMap(({ documentRules, tableRules }) => [...documentRules, ...tableRules]),
  ),
  notChecked,
];
