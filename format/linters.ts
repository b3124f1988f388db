// Every rule of every format.
import { withMaintenance } from "./analysis/maintenance-due";
import { listLog } from "./delta/log/listing";
import { deltaLinter } from "./delta/rules/linter";
import { fallbackPlace } from "./delta/rules/table/sites";
import type { RuleInfo } from "./finding";
import { icebergLinter } from "./iceberg/rules/linter";
import type { FormatName } from "./table";
import { type Linter, notChecked } from "./table-rule";

export const LINTERS: Readonly<Record<FormatName, Linter>> = {
  iceberg: withMaintenance(icebergLinter, (table) => ({
    file: new Map(table.facts).get("Metadata file") ?? table.location,
    path: ["current-snapshot-id"],
  })),
  delta: withMaintenance(deltaLinter, async ({ location: root }, storage) =>
    fallbackPlace({ storage, root, listing: await listLog(storage, root) }),
  ),
};

export const ALL_RULES: readonly RuleInfo[] = [
  ...new Set(
    Object.values(LINTERS).flatMap(({ documentRules, tableRules }) => [...documentRules, ...tableRules]),
  ),
  notChecked,
];
