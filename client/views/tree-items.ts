// How each row of the Tables view looks.
import * as vscode from "vscode";
import { numberText } from "../../server/protocol";
import type { TableList } from "../tables/list";
import { nameOf, ownName } from "../tables/paths";
import {
  type PartNode,
  type PlaceNode,
  type ProblemNode,
  type TableNode,
  type TreeNode,
  idOf,
} from "./tree-nodes";

export const SHOW_MORE_COMMAND = "lakescope.showMore";

const { Collapsed, None } = vscode.TreeItemCollapsibleState;

type Look = Partial<vscode.TreeItem>;

export function treeItem(node: TreeNode, tables: TableList): vscode.TreeItem {
  return Object.assign(new vscode.TreeItem(""), lookOf(node, tables));
}

function lookOf(node: TreeNode, tables: TableList): Look {
  switch (node.nodeType) {
    case "place":
      return placeLook(node);
    case "table":
      return tableLook(node, tables);
    case "part":
      return partLook(node);
    case "problem":
      return problemLook(node);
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

function placeLook(node: PlaceNode): Look {
  const { connection, address } = node;
  const look = {
    id: idOf(node),
    label: ownName(address),
    collapsibleState: Collapsed,
  };
  if (address !== connection.address) {
    const iconPath = new vscode.ThemeIcon(connection.settings?.type === "s3" ? "folder" : "symbol-namespace");
    return { ...look, iconPath, tooltip: nameOf(address), accessibilityInformation: { label: look.label } };
  }
  const { name, kind = "", target, origin, file, isWritable, settings, problem } = connection;
  const description = problem ? "cannot be used" : `${kind} · ${isWritable ? "writable" : "read-only"}`;
  const facts = Object.entries({
    At: target,
    Spark: settings?.spark?.url,
    "Defined in": origin === "found" ? undefined : (file ?? "PyIceberg's variables"),
  }).filter((fact): fact is [string, string] => fact[1] !== undefined);
  return {
    ...look,
    description,
    tooltip: problem ? `${problem.message}\n${problem.remedy}` : factsTooltip(name, facts),
    accessibilityInformation: { label: `${name} ${description}` },
    iconPath: problem ? errorIcon() : new vscode.ThemeIcon("plug"),
  };
}

function tableLook(node: TableNode, tables: TableList): Look {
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

function partLook(node: PartNode): Look {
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

function problemLook({ failure, line, location }: ProblemNode): Look {
  return {
    // A side bar is too narrow to spend on the path to the table.
    label: location === undefined ? failure[line] : failure[line].replaceAll(`${location}/`, ""),
    tooltip: `${failure.message}\n${failure.remedy}`,
    iconPath: line === "message" ? errorIcon() : new vscode.ThemeIcon("lightbulb"),
  };
}

function errorIcon(): vscode.ThemeIcon {
  return new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
}

/** Plain text rather than Markdown, so that nothing in a table can become a link or an image. */
function factsTooltip(title: string, facts: readonly (readonly [string, string])[]): string {
  return [title, "", ...facts.map(([name, value]) => `${name}: ${value}`)].join("\n").trim();
}
