// The rows of the Tables view, as data.
import type * as vscode from "vscode";
import {
  type ColumnChoices,
  type ConnectionEntry,
  type OutlineNode,
  type TableEntry,
  dottedName,
  pathOfAddress,
} from "../../server/protocol";
import type { Failure } from "../base/failure";
import { nameOf } from "../tables/paths";

/** A namespace or folder in a connection, or the connection's root. */
export interface NamespaceNode {
  readonly nodeType: "namespace";
  readonly connection: ConnectionEntry;
  readonly address: string;
}

export interface TableNode {
  readonly nodeType: "table";
  readonly table: TableEntry;
  /** The connection that lists it, if one does. */
  readonly connection?: ConnectionEntry;
}

export interface PartNode {
  readonly nodeType: "part";
  readonly table: TableEntry;
  readonly path: readonly string[];
  readonly outline: OutlineNode;
  /** The legal changes, when the node is a column. */
  readonly column?: ColumnChoices;
}

export type ParentNode = TableNode | PartNode;

export interface MoreNode {
  readonly nodeType: "more";
  readonly parent: ParentNode | NamespaceNode;
  readonly shown: number;
  readonly total: number;
}

/** One line of a failure's cause, or of its remedy. */
interface ProblemNode {
  readonly nodeType: "problem";
  readonly failure: Failure;
  readonly item: vscode.TreeItem;
}

export type TreeNode = ParentNode | NamespaceNode | MoreNode | ProblemNode;

export function isTreeNode(value: unknown): value is TreeNode {
  return typeof value === "object" && value !== null && "nodeType" in value;
}

export function pathOf(node: ParentNode): readonly string[] {
  return node.nodeType === "table" ? [] : node.path;
}

/** The same across commits, so that the view keeps what is expanded and selected. */
export function idOf(node: ParentNode | NamespaceNode): string {
  if (node.nodeType === "namespace") return node.address;
  return JSON.stringify([node.table.location, ...pathOf(node)]);
}

export function copyTextOf(node: TreeNode): string | undefined {
  switch (node.nodeType) {
    case "namespace":
      return nameOf(node.address);
    case "table": {
      const path = pathOfAddress(node.table.location);
      return path === undefined ? node.table.location : dottedName(path);
    }
    case "part":
      return node.outline.copyText ?? node.outline.label;
    case "problem":
      return `${node.failure.message} ${node.failure.remedy}`;
    case "more":
      return undefined;
  }
}
