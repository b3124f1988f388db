import { MAX_FINDINGS_SHOWN, type Rule, type RuleInfo, type Severity, readCase } from "../../model/finding";
import { LINTERS } from "./linters";
import { type TableRule, notChecked } from "../../common/lint/table-rule";

const INTRODUCTION = `# Lint rules

<!-- Generated from the rules by \`node scripts/rules-doc.mjs\`. Edit the rule, not this page. -->

A finding's code is the name of its rule. [Diagnostics and repairs](diagnostics.md) says when rules run, and how to
change their severities.

| Severity | Meaning |
|---|---|
| error | An engine cannot load the table or returns wrong rows, or the next write will corrupt it. |
| warning | Off-spec or risky, but engines cope with it or are known to write it. |
| info | Housekeeping, or something that was not checked. |

Each rule has one severity, and reports some cases at a lower one. It shows at most ${MAX_FINDINGS_SHOWN} findings of each
severity, and counts the rest. A rule reads one file's **text**, the table's other **files**, or its **rows**. The
examples hold only what their rule reads; \`«…»\` is the marked range.`;

interface Entry extends RuleInfo {
  readonly reads: string;
  readonly milder: readonly Severity[];
  readonly example?: string;
}

/** A rule's first case is its example. */
function documentEntry({ cases, ...rule }: Rule<never>): Entry {
  const marks = Object.values(cases).flatMap((marked) => readCase(marked).marks);
  const [name = "", text = ""] = Object.entries(cases)[0] ?? [];
  return {
    ...rule,
    reads: "text",
    milder: [...new Set(marks.flatMap((mark) => mark.severity ?? []))],
    example: `For example, it ${name}:\n\n\`\`\`text\n${text}\n\`\`\``,
  };
}

function tableEntry({ depth, milder = [], ...rule }: TableRule<never>): Entry {
  return { ...rule, reads: depth, milder };
}

function severitiesOf({ severity, milder }: Entry): string {
  return milder.length === 0 ? severity : `${severity} (some cases: ${milder.join(", ")})`;
}

function sectionOf(title: string, entries: readonly Entry[]): string[] {
  const index = entries.map(
    (entry) => `| [\`${entry.code}\`](#${entry.code}) | ${severitiesOf(entry)} | ${entry.reads} |`,
  );
  return [
    `## ${title}`,
    ["| Rule | Severity | Reads |", "|---|---|---|", ...index].join("\n"),
    ...entries.flatMap((entry) => [
      `### ${entry.code}`,
      `Severity: ${severitiesOf(entry)}.`,
      entry.explanation,
      ...(entry.example === undefined ? [] : [entry.example]),
    ]),
  ];
}

/** The text of docs/rules.md. */
export function ruleReference(): string {
  const entriesOf = ({ documentRules, tableRules }: (typeof LINTERS)["delta"]): Entry[] => [
    ...documentRules.map(documentEntry),
    ...tableRules.map(tableEntry),
  ];
  const parts = [
    INTRODUCTION,
    ...sectionOf("Iceberg", entriesOf(LINTERS.iceberg)),
    ...sectionOf("Delta Lake", entriesOf(LINTERS.delta)),
    "## Both formats",
    `### ${notChecked.code}`,
    `Severity: ${notChecked.severity}.`,
    notChecked.explanation,
  ];
  return `${parts.join("\n\n")}\n`;
}
