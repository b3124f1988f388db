// Every rule of every format.
import { deltaLinter } from "./delta/rules/linter";
import type { RuleInfo } from "./finding";
import { icebergLinter } from "./iceberg/rules/linter";
import type { FormatName } from "./table";
import { type Linter, notChecked } from "./table-rule";

export const LINTERS: Readonly<Record<FormatName, Linter>> = { iceberg: icebergLinter, delta: deltaLinter };

export const ALL_RULES: readonly RuleInfo[] = [
  ...Object.values(LINTERS).flatMap(({ documentRules, tableRules }) => [...documentRules, ...tableRules]),
  notChecked,
];
