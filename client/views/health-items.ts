// The rows of the Health view.
import * as vscode from "vscode";
import { type HealthAdvice, type HealthFinding, type TableEntry, countText } from "../../server/protocol";
import type { Failure } from "../base/failure";
import { trustRefusal } from "../tables/refusals";
import { problemItems } from "./problem-items";

export interface CheckResult {
  readonly findings?: readonly HealthFinding[];
  readonly failure?: Failure;
}

/** A row is also the argument of the commands in its menu. */
export type HealthRow = { readonly table: string } & (
  | { readonly entry: TableEntry }
  | {
      readonly entry?: undefined;
      readonly item: vscode.TreeItem;
      readonly children: HealthRow[];
      readonly rule?: string;
      readonly partition?: string;
      readonly text?: string;
    }
);

const { Collapsed, None } = vscode.TreeItemCollapsibleState;

const COLOURS = {
  error: "problemsErrorIcon.foreground",
  warning: "problemsWarningIcon.foreground",
  info: "problemsInfoIcon.foreground",
  pass: "testing.iconPassed",
};

function icon(name: keyof typeof COLOURS): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, new vscode.ThemeColor(COLOURS[name]));
}

function item(label: string, props: Partial<vscode.TreeItem> & { description?: string }): vscode.TreeItem {
  const accessibilityInformation = { label: `${label} ${props.description ?? ""}`.trim() };
  return Object.assign(new vscode.TreeItem(label), { accessibilityInformation, ...props });
}

export function tableItem({ name, location }: TableEntry, result: CheckResult | undefined): vscode.TreeItem {
  const props = { id: location, collapsibleState: Collapsed, contextValue: "lakescope:checked" };
  if (result === undefined) return item(name, { ...props, iconPath: new vscode.ThemeIcon("table") });
  const { findings } = result;
  if (findings === undefined)
    return item(name, { ...props, description: "cannot be checked", iconPath: icon("error") });
  const description = findings.length === 0 ? "healthy" : countText(findings.length, "finding");
  return item(name, { ...props, description, iconPath: icon(findings[0]?.severity ?? "pass") });
}

function findingRow(table: string, finding: HealthFinding): HealthRow {
  const { rule, severity, title, partitions } = finding;
  const refusal = trustRefusal() ?? finding.refusal;
  const refusalLines = refusal === undefined ? [] : [`${refusal.message} ${refusal.remedy}`];
  const props = (
    { message, fix }: HealthAdvice,
    ...path: string[]
  ): Partial<Omit<vscode.TreeItem, "description">> => ({
    id: JSON.stringify([table, rule, ...path]),
    // Plain text, so that nothing in a table can become a link.
    tooltip: [message, `Fix: ${fix}`, ...refusalLines].join("\n\n"),
    contextValue: refusal === undefined ? "lakescope:finding fixFinding" : "lakescope:finding",
  });
  const children = partitions.map(({ partition, ...advice }) => ({
    table,
    rule,
    partition,
    text: advice.fix,
    children: [],
    item: item(partition, { ...props(advice, partition), description: advice.title }),
  }));
  const collapsibleState = children.length > 0 ? Collapsed : None;
  const own = item(title, { ...props(finding), iconPath: icon(severity), collapsibleState });
  return { table, rule, text: finding.fix, children, item: own };
}

export function findingRows(table: string, { findings = [], failure }: CheckResult): HealthRow[] {
  if (findings.length > 0) return findings.map((finding) => findingRow(table, finding));
  const items =
    failure === undefined
      ? [item("No maintenance is due", { id: `${table} healthy` })]
      : problemItems(failure, table, table);
  return items.map((line) => ({ table, children: [], item: line }));
}
