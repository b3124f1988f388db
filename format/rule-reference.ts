import { MOST_FINDINGS_SHOWN, type Rule, readCase } from "./finding";

const INTRODUCTION = `# Lint rules

<!-- Generated from the rules by \`node scripts/rules-doc.mjs\`. Edit the rule, not this page. -->

Lakescope checks Iceberg metadata files as you type, and in \`lakescope lint\`. These rules read only the
metadata file, in format versions 1 to 3. A finding's code is the name of its rule.

| Severity | Meaning |
|---|---|
| error | An engine cannot load the table or returns wrong rows, or the next write will corrupt it. |
| warning | Off-spec or risky, but engines cope with it or are known to write it. |
| info | Housekeeping, or something that was not checked. |

Each rule has one severity, and reports some cases at a lower one. It shows at most ${MOST_FINDINGS_SHOWN} findings of each
severity in a file, and counts the rest. The examples hold only what their rule reads; \`«…»\` is the marked range.`;

/** The text of docs/rules.md. */
export function ruleReference(rules: readonly Rule<never>[]): string {
  const index = rules.map((rule) => `| [\`${rule.code}\`](#${rule.code}) | ${severitiesOf(rule)} |`);
  const table = ["| Rule | Severity |", "|---|---|", ...index].join("\n");
  return `${[INTRODUCTION, table, ...rules.map(entryOf)].join("\n\n")}\n`;
}

function severitiesOf({ severity, cases }: Rule<never>): string {
  const marks = Object.values(cases).flatMap((marked) => readCase(marked).marks);
  const milder = new Set(marks.flatMap((mark) => mark.severity ?? []));
  return milder.size === 0 ? severity : `${severity} (some cases: ${[...milder].join(", ")})`;
}

/** A rule's first case is its example. */
function entryOf(rule: Rule<never>): string {
  const [name = "", example = ""] = Object.entries(rule.cases)[0] ?? [];
  return [
    `## ${rule.code}`,
    `Severity: ${severitiesOf(rule)}.`,
    rule.explanation,
    `For example, it ${name}:`,
    `\`\`\`text\n${example}\n\`\`\``,
  ].join("\n\n");
}
