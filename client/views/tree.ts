import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { childrenRequest, choicesRequest, type TableEntry } from "../../server/protocol";
import { failureOf } from "../failure";
import type { Server } from "../server";
import type { TableList } from "../tables/list";
import { SHOW_MORE_COMMAND, treeItem } from "./tree-items";
import { idOf, pathOf, type MoreNode, type ParentNode, type TableNode, type TreeNode } from "./tree-nodes";

const PAGE_SIZE = 100;

/** So many tables are read unasked, for their descriptions and menus. The rest wait until they are used. */
const READ_AHEAD = 30;

/** The Tables view. It draws the nodes that the server gives, a page at a time. */
export class TableTree implements vscode.TreeDataProvider<TreeNode>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<TreeNode | undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view = vscode.window.createTreeView("lakescope.tables", {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  private readonly registrations: vscode.Disposable;
  private roots = new Map<string, TableNode>();
  /** How many children to show, for the nodes where Show More was used. */
  private readonly limits = new Map<string, number>();

  constructor(
    private readonly server: Server,
    private readonly tables: TableList,
  ) {
    this.registrations = vscode.Disposable.from(
      this.view,
      tables.onDidChangeList(() => this.redraw()),
      tables.onDidChangeTable((location) => {
        const root = this.roots.get(location);
        if (root !== undefined) this.changed.fire(root);
      }),
      vscode.commands.registerCommand(SHOW_MORE_COMMAND, ({ parent, shown }: MoreNode) => {
        this.limits.set(idOf(parent), shown + PAGE_SIZE);
        this.changed.fire(parent);
      }),
    );
  }

  get selected(): TreeNode | undefined {
    return this.view.selection[0];
  }

  redraw(): void {
    this.changed.fire(undefined);
  }

  async reveal(table: TableEntry): Promise<void> {
    await this.view.reveal(this.roots.get(table.location) ?? { nodeType: "table", table }, { expand: true });
  }

  getTreeItem(node: TreeNode): vscode.TreeItem {
    return treeItem(node, this.tables);
  }

  /** Only tables are ever revealed, and they have no parent. */
  getParent(): undefined {
    return undefined;
  }

  async getChildren(node?: TreeNode): Promise<TreeNode[]> {
    try {
      if (node === undefined) return await this.tableNodes();
      return node.nodeType === "table" || node.nodeType === "part" ? await this.partNodes(node) : [];
    } catch (error) {
      const failure = failureOf(error);
      const location = node && "table" in node ? node.table.location : undefined;
      return (["message", "remedy"] as const).map((line) => ({
        nodeType: "problem",
        failure,
        line,
        location,
      }));
    }
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private async tableNodes(): Promise<TreeNode[]> {
    const entries = await this.tables.entries();
    this.roots = new Map(entries.map((table) => [table.location, { nodeType: "table", table }]));
    await vscode.commands.executeCommand("setContext", "lakescope.searched", entries.length === 0);
    void this.readAhead(entries.slice(0, READ_AHEAD));
    return [...this.roots.values()];
  }

  private async readAhead(entries: readonly TableEntry[]): Promise<void> {
    for (const { location } of entries) {
      if (this.view.visible && this.tables.status(location) === undefined)
        await this.tables.recheck([location]);
    }
  }

  private async partNodes(parent: ParentNode): Promise<TreeNode[]> {
    const table = parent.table.location;
    if (this.tables.status(table) === undefined) await this.tables.describe(table);
    const path = pathOf(parent);
    const limit = this.limits.get(idOf(parent)) ?? PAGE_SIZE;
    const { items, total } = await this.server.request(childrenRequest, { table, path, offset: 0, limit });
    const hasColumns = items.some(({ subject }) => subject?.kind === "column");
    const columns = hasColumns ? (await this.server.request(choicesRequest, { table })).columns : [];

    const nodes = items.map((outline): TreeNode => {
      const { subject, key } = outline;
      const column = columns.find(
        (candidate) => subject?.kind === "column" && isDeepStrictEqual(candidate.path, subject.path),
      );
      return { nodeType: "part", table: parent.table, path: [...path, key], outline, column };
    });
    return total > items.length
      ? [...nodes, { nodeType: "more", parent, shown: items.length, total }]
      : nodes;
  }
}
