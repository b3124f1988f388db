// How each row of the Tables view looks.
import * as vscode from "vscode";
import { numberText } from "../../server/protocol";
import type { TableList } from "../tables/list";
import { nameOf, ownName } from "../tables/paths";
import { errorIcon } from "./problem-items";
import { type PartNode, type NamespaceNode, type TableNode, type TreeNode, idOf } from "./tree-nodes";

export const SHOW_MORE_COMMAND = "lakescope.showMore";

const { Collapsed, None } = vscode.TreeItemCollapsibleState;

type ItemProps = Partial<vscode.TreeItem>;

export function itemProps(node: TreeNode, tables: TableList): ItemProps {
  switch (node.nodeType) {
    case "namespace":
      return namespaceProps(node);
    case "table":
      return tableProps(node, tables);
    case "part":
      return partProps(node);
    case "problem":
      return node.item;
    case "more":
      return {
        id: `${idOf(node.parent)} more`,
        label: "Show More",
        description: `${numberText(node.shown)} of ${numberText(node.total)} shown`,
        iconPath: new vscode.ThemeIcon("ellipsis"),
        command: { command: SHOW_MORE_COMMAND, title: "Show More", arguments: [node] },
      };
  }
}

function namespaceProps(node: NamespaceNode): ItemProps {
  const { connection, address } = node;
  const props = { id: idOf(node), label: ownName(address), collapsibleState: Collapsed };
  if (address !== connection.address) {
    const iconPath = new vscode.ThemeIcon(connection.isCatalog === false ? "folder" : "symbol-namespace");
    return { ...props, iconPath, tooltip: nameOf(address), accessibilityInformation: { label: props.label } };
  }
  const { name, kind = "", target, origin, file, isWritable, settings, problem } = connection;
  const description = problem ? "cannot be used" : `${kind} · ${isWritable ? "writable" : "read-only"}`;
  const facts = Object.entries({
    At: target,
    Spark: settings?.spark?.url,
    "Defined in": origin === "found" ? undefined : (file ?? "PyIceberg's variables"),
  }).filter((fact): fact is [string, string] => fact[1] !== undefined);
  return {
    ...props,
    description,
    tooltip: problem ? `${problem.message}\n${problem.remedy}` : factsTooltip(name, facts),
    accessibilityInformation: { label: `${name} ${description}` },
    iconPath: problem ? errorIcon() : new vscode.ThemeIcon("plug"),
  };
}

function tableProps(node: TableNode, tables: TableList): ItemProps {
  const { name, location } = node.table;
  const { summary, failure } = tables.status(location) ?? {};
  const description = failure === undefined ? summary?.description : "cannot be read";
  const label = node.connection === undefined ? name : ownName(location);
  return {
    id: idOf(node),
    label,
    description,
    tooltip: failure ? `${failure.message}\n${failure.remedy}` : factsTooltip(name, summary?.facts ?? []),
    accessibilityInformation: { label: `${label} ${description ?? ""}`.trim() },
    iconPath: failure === undefined ? new vscode.ThemeIcon("table") : errorIcon(),
    collapsibleState: Collapsed,
    command: { command: "lakescope.viewRows", title: "View Rows", arguments: [node] },
  };
}

function partProps(node: PartNode): ItemProps {
  const { label, description, facts, icon, hasChildren, document } = node.outline;
  const opensOnClick = document !== undefined && hasChildren !== true;
  return {
    id: idOf(node),
    label,
    description,
    tooltip: facts === undefined ? [label, description].join("\n").trim() : factsTooltip(label, facts),
    accessibilityInformation: { label: `${label} ${description ?? ""}`.trim() },
    iconPath: new vscode.ThemeIcon(icon),
    collapsibleState: hasChildren === true ? Collapsed : None,
    command: opensOnClick
      ? { command: "lakescope.openDocument", title: "Open File", arguments: [node] }
      : undefined,
  };
}

/** Plain text rather than Markdown, so that nothing in a table can become a link or an image. */
function factsTooltip(title: string, facts: readonly (readonly [string, string])[]): string {
  return [title, "", ...facts.map(([name, value]) => `${name}: ${value}`)].join("\n").trim();
}
