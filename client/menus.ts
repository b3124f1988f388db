// What a node of the tree offers, and what it passes to the command that is chosen.
import type { OutlineTarget, TableSummary } from "../server/protocol";
import { FORMATS, MAIN_BRANCH } from "./base/formats";
import { isCatalog } from "./prompts/connection";
import type { TableList } from "./tables/list";
import { refusalOf, trustRefusal } from "./tables/refusals";
import { copyTextOf, type ParentNode, type NamespaceNode, type TreeNode } from "./views/tree-nodes";
import { CHANGES } from "./commands/changes";

/** A node's `contextValue`: its kind, then the commands that it offers, which package.json looks for by name. */
export function contextValueOf(node: TreeNode, tables: TableList): string | undefined {
  if (node.nodeType === "more") return undefined;
  if (node.nodeType === "problem") return "lakescope:problem copy";
  if (node.nodeType === "namespace") return namespaceMenuOf(node);
  const { location } = node.table;
  const isOpened = node.nodeType === "table" && tables.opened().some((table) => table.location === location);
  return menuOf(node, tables.status(location)?.summary) + (isOpened ? " removeTable" : "");
}

export function menuOf(node: ParentNode, table: TableSummary | undefined): string {
  const { outline, column } = node.nodeType === "part" ? node : {};
  const kind = node.nodeType === "table" ? "table" : outline?.subject?.kind;
  const rollBack = FORMATS[node.table.format].rollBack.name;

  const names = Object.entries(CHANGES)
    .filter(([, change]) => kind !== undefined && change.offeredOn.includes(kind))
    .filter(([, { format = node.table.format }]) => format === node.table.format)
    .filter(([, change]) => refusalOf(table, change.kind) === undefined)
    .filter(([, change]) => column === undefined || change.appliesTo?.(column) !== false)
    .filter(([, change]) => change.kind !== "adopt-copy" || table !== undefined)
    .filter(([name, change]) => change.kind !== "roll-back" || name === rollBack)
    .map(([name]) => name)
    .filter((name) => !pointlessOn(outline?.subject, rollBack).includes(name));
  if (kind === "table" && trustRefusal() === undefined) names.push("runSql", "repairTable");
  if (kind === "table" && table?.hasSpark === true) names.push("runSqlOnSpark");
  if (node.nodeType === "table" && node.connection !== undefined && isCatalog(node.connection))
    names.push("renameTable", "dropTable");
  if (kind === "table")
    names.push(
      "verifyTable",
      "showHealth",
      "showStorage",
      "showProfile",
      "blameRows",
      "explainFilter",
      "whoCanRead",
    );
  if (kind === "table" || kind === "versions") names.push("showHistory");
  if (kind === "version") names.push("showChanges");
  const isVersion = kind === "version" || kind === "branch" || kind === "tag";
  if (kind === "table" || isVersion) names.push("viewRows");
  if (kind === "versions" || isVersion) names.push("compareVersions");
  if (outline?.document !== undefined) names.push("openDocument");
  return [`lakescope:${kind ?? "part"}`, ...names, "copy"].join(" ");
}

export function namespaceMenuOf({ connection, address }: NamespaceNode): string {
  const { origin, file, settingsFile, problem, isWritable } = connection;
  const isRoot = address === connection.address;
  const offers = {
    createNamespace: isCatalog(connection),
    createTable: problem === undefined && !(isRoot && isCatalog(connection)),
    registerTable: !isRoot && isCatalog(connection),
    dropNamespace: !isRoot && isCatalog(connection),
    markWritable: isRoot && problem === undefined && !isWritable,
    markReadOnly: isRoot && isWritable,
    testConnection: isRoot,
    editConnection: isRoot && connection.settings !== undefined,
    openConnectionSettings: isRoot && origin !== "found" && (file ?? settingsFile) !== undefined,
    removeConnection: isRoot && settingsFile !== undefined,
  };
  const names = Object.entries(offers).flatMap(([name, isOffered]) => (isOffered ? name : []));
  return [`lakescope:${isRoot ? "connection" : "namespace"}`, ...names, "copy"].join(" ");
}

function pointlessOn(subject: OutlineTarget | undefined, rollBack: string): string[] {
  if (subject?.kind === "version" && subject.isCurrent) return [rollBack, "bringBackRows"];
  return subject?.kind === "branch" && subject.name === MAIN_BRANCH ? ["dropBranch"] : [];
}

/** The arguments that a node stands for, as a keybinding would give them. */
export function argumentsOf(node: TreeNode): object {
  const text = copyTextOf(node);
  if (node.nodeType === "table") return { text, table: node.table.location };
  if (node.nodeType === "namespace")
    return { text, connection: node.connection.name, namespace: node.address };
  if (node.nodeType !== "part") return { text };
  const { subject, document } = node.outline;
  return { text, table: node.table.location, document, ...subjectArguments(subject) };
}

function subjectArguments(subject: OutlineTarget | undefined): object {
  switch (subject?.kind) {
    case "column":
      return { column: subject.path };
    case "partition-field":
      return { partitionField: subject.name };
    case "constraint":
      return { constraint: subject.name };
    case "version":
      return { at: { kind: "version", id: subject.id } };
    case "branch":
    case "tag":
      return { ref: subject.name, at: { kind: "ref", name: subject.name } };
    case "property":
      return { key: subject.key };
    default:
      return {};
  }
}
