import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import {
  addressOf,
  childrenRequest,
  choicesRequest,
  pathOfAddress,
  type ConnectionEntry,
  type TableEntry,
} from "../../server/protocol";
import type { ConnectionList } from "../tables/connection-list";
import { failureOf, refused, type Failure } from "../base/failure";
import type { Server } from "../base/server";
import type { TableList } from "../tables/list";
import { entryAt, isAddress } from "../tables/paths";
import { LiveTree } from "./live-tree";
import { showFailure } from "./notices";
import { SHOW_PROBLEM_COMMAND, isOutage, problemItems } from "./problem-items";
import { SHOW_MORE_COMMAND, itemProps } from "./tree-items";
import {
  idOf,
  pathOf,
  type MoreNode,
  type ParentNode,
  type NamespaceNode,
  type TableNode,
  type TreeNode,
} from "./tree-nodes";

const PAGE_SIZE = 100;

/** This many tables are read in the background, for their descriptions and menus. The rest wait until they are used. */
const READ_AHEAD = 30;

/** The Tables view. It draws the nodes that the server gives, a page at a time. */
export class TableTree {
  private readonly rows = new LiveTree<TreeNode>(
    "lakescope.tables",
    {
      itemOf: (node) =>
        Object.assign(new vscode.TreeItem(""), itemProps(node, this.tables), {
          contextValue: this.contextValueOf(node, this.tables),
        }),
      childrenOf: (node) => this.childrenOf(node),
      parentOf,
      showsOutage: (node) => isOutage(this.failureShownBy(node)),
    },
    true,
  );
  private readonly view = this.rows.view;
  readonly onDidChangeVisibility = this.view.onDidChangeVisibility;
  /** How many children to show, for the nodes where Show More was used. */
  private readonly limits = new Map<string, number>();

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly tables: TableList,
    private readonly connections: ConnectionList,
    /** Names the commands in a node's menu. It is passed in because the commands depend on this view. */
    private readonly contextValueOf: (node: TreeNode, tables: TableList) => string | undefined,
  ) {
    context.subscriptions.push(
      this.rows,
      tables.onDidChangeList(() => this.redraw()),
      connections.onDidChange(() => this.redraw()),
      connections.onDidRelist(() => this.redraw()),
      tables.onDidChangeTable((location) =>
        this.rows.update(idOf({ nodeType: "table", table: entryAt(location) })),
      ),
      vscode.commands.registerCommand(SHOW_PROBLEM_COMMAND, (failure: Failure) =>
        // A notification shows all of its text only if it has a button.
        showFailure(failure, [
          {
            title: "Try Again",
            isSecondary: true,
            run: async () => vscode.commands.executeCommand("lakescope.refresh"),
          },
        ]),
      ),
      vscode.commands.registerCommand(SHOW_MORE_COMMAND, ({ parent, shown }: MoreNode) => {
        this.limits.set(idOf(parent), shown + PAGE_SIZE);
        this.rows.update(idOf(parent));
      }),
    );
  }

  get selected(): TreeNode | undefined {
    return this.view.selection[0];
  }

  get isVisible(): boolean {
    return this.view.visible;
  }

  redraw(): void {
    this.rows.redraw();
  }

  async reveal(given: TableEntry): Promise<void> {
    const table = await this.connections.asListed(given);
    const connection = await this.connectionOf(table.location);
    await this.show({ nodeType: "table", table, connection });
  }

  async revealNamespace(address: string): Promise<void> {
    const connection = await this.connectionOf(address);
    if (connection !== undefined) await this.show({ nodeType: "namespace", connection, address });
  }

  private failureShownBy(node: TreeNode): Failure | undefined {
    if (node.nodeType === "table") return this.tables.status(node.table.location)?.failure;
    return node.nodeType === "problem" ? node.failure : undefined;
  }

  private async childrenOf(node: TreeNode | undefined): Promise<TreeNode[]> {
    if (node?.nodeType === "more" || node?.nodeType === "problem") return [];
    try {
      if (node === undefined) return await this.rootNodes();
      return await (node.nodeType === "namespace" ? this.nodesIn(node) : this.partNodes(node));
    } catch (error) {
      return problemNodes(error, node);
    }
  }

  private async connectionOf(location: string): Promise<ConnectionEntry | undefined> {
    const [name] = pathOfAddress(location) ?? [];
    return name === undefined ? undefined : this.connections.find(name);
  }

  private async show(node: TreeNode): Promise<void> {
    try {
      await this.view.reveal(node, { expand: true });
    } catch {
      // The node is hidden behind Show More. That must not fail the command that created it.
    }
  }

  /** Settings that cannot be read must not hide the workspace's tables. */
  private async rootNodes(): Promise<TreeNode[]> {
    // Each searches the whole workspace, so both start at once.
    const namespaceNodes = this.connections.entries().then(
      (all) =>
        all.map((connection): TreeNode => ({
          nodeType: "namespace",
          connection,
          address: connection.address,
        })),
      problemNodes,
    );
    const listed = await this.connections.distinct(await this.tables.entries());
    const entries = listed.filter(({ location }) => !isAddress(location));
    const nodes = [...(await namespaceNodes), ...this.nodesOf(entries)];
    await vscode.commands.executeCommand("setContext", "lakescope.searched", nodes.length === 0);
    return nodes;
  }

  private async nodesIn(parent: NamespaceNode): Promise<TreeNode[]> {
    const { connection } = parent;
    if (connection.problem !== undefined) throw refused("invalid", connection.problem);
    const { namespaces, tables } = await this.connections.contents(parent.address);
    const limit = this.limits.get(idOf(parent)) ?? PAGE_SIZE;
    const namespaceNodes = namespaces
      .slice(0, limit)
      .map(({ location }): TreeNode => ({ ...parent, address: location }));
    const nodes = [
      ...namespaceNodes,
      ...this.nodesOf(tables.slice(0, limit - namespaceNodes.length), connection),
    ];
    return paged(parent, nodes, namespaces.length + tables.length);
  }

  private nodesOf(entries: readonly TableEntry[], connection?: ConnectionEntry): TableNode[] {
    const nodes = entries.map((table): TableNode => ({ nodeType: "table", table, connection }));
    void this.readAhead(entries);
    return nodes;
  }

  private async readAhead(entries: readonly TableEntry[]): Promise<void> {
    for (const [index, { location }] of entries.entries()) {
      const status = this.tables.status(location);
      // A table that is listed again, after it was dropped or renamed, is no longer missing.
      const mayBeBack = status?.failure?.code === "not-found" || isOutage(status?.failure);
      if (this.view.visible && (status === undefined ? index < READ_AHEAD : mayBeBack))
        await this.tables.recheck([location]);
    }
  }

  private async partNodes(parent: ParentNode): Promise<TreeNode[]> {
    const table = parent.table.location;
    if (this.tables.status(table) === undefined) await this.tables.describe(table);
    this.tables.visit(parent.table);
    const path = pathOf(parent);
    const limit = this.limits.get(idOf(parent)) ?? PAGE_SIZE;
    const { items, total } = await this.server.request(childrenRequest, { table, path, offset: 0, limit });
    // The table can be read again, which its own row must show too.
    if (this.tables.status(table)?.failure !== undefined) await this.tables.recheck([table]);
    const hasColumns = items.some(({ subject }) => subject?.kind === "column");
    const columns = hasColumns ? (await this.server.request(choicesRequest, { table })).columns : [];

    const nodes = items.map((outline): TreeNode => {
      const { subject, key } = outline;
      const column = columns.find(
        (candidate) => subject?.kind === "column" && isDeepStrictEqual(candidate.path, subject.path),
      );
      return { nodeType: "part", table: parent.table, path: [...path, key], outline, column };
    });
    return paged(parent, nodes, total);
  }
}

function paged(parent: MoreNode["parent"], nodes: TreeNode[], total: number): TreeNode[] {
  return total > nodes.length ? [...nodes, { nodeType: "more", parent, shown: nodes.length, total }] : nodes;
}

function problemNodes(error: unknown, parent?: ParentNode | NamespaceNode): TreeNode[] {
  const failure = failureOf(error);
  const table = parent && "table" in parent ? parent.table.location : undefined;
  const items = problemItems(failure, parent === undefined ? "" : idOf(parent), table);
  return items.map((item) => ({ nodeType: "problem", failure, item }));
}

/** Only tables, connections and namespaces are ever revealed. */
function parentOf(node: TreeNode): NamespaceNode | undefined {
  if ((node.nodeType !== "namespace" && node.nodeType !== "table") || node.connection === undefined)
    return undefined;
  const path = pathOfAddress(node.nodeType === "namespace" ? node.address : node.table.location) ?? [];
  // A prefix in a store may itself be a table, which then lies under its connection.
  const outer = node.nodeType === "table" && path.length === 1 ? path : path.slice(0, -1);
  return outer.length === 0
    ? undefined
    : { nodeType: "namespace", connection: node.connection, address: addressOf(outer) };
}
