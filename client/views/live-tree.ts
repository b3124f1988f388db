// A tree view that stays usable while what it shows keeps changing. When the editor redraws a row, it forgets the
// row's command and every row under it until it has fetched them again, and clicks and menus fail meanwhile. So new
// rows are read before the editor is told, and only those that differ are redrawn.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { paced } from "../base/watching";

const LATE_CLICK_MS = 5000;
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 30_000;

interface RowSource<Row> {
  readonly itemOf: (row: Row) => vscode.TreeItem;
  /** It gives a failure as rows, and never throws. */
  readonly childrenOf: (row: Row | undefined) => Promise<Row[]>;
  readonly parentOf: (row: Row) => Row | undefined;
  /** Whether a row shows a failure that may pass by itself. Its parent is then read again from time to time. */
  readonly showsOutage: (row: Row) => boolean;
}

/** What the editor has been given of a row. */
interface Drawn<Row> {
  item?: vscode.TreeItem;
  /** Absent until they are asked for. */
  children?: Row[];
  reading?: Promise<Row[]>;
  isCollapsed?: boolean;
  hasTooltip?: boolean;
}

export class LiveTree<Row extends object> implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;

  private root: Drawn<Row> = {};
  private drawn = new WeakMap<Row, Drawn<Row>>();
  /** For each row's id, the command that stands for a click on it, and what that runs now. */
  private readonly clicks = new Map<string, { id: string; runs: vscode.Command; owner: vscode.Disposable }>();
  private readonly updates = paced((row: Row | undefined) => this.catchUp(row));
  private retry: NodeJS.Timeout | undefined;
  private retryMs = FIRST_RETRY_MS;

  constructor(
    viewId: string,
    private readonly source: RowSource<Row>,
    showCollapseAll = false,
  ) {
    this.view = vscode.window.createTreeView(viewId, { treeDataProvider: this, showCollapseAll });
    this.view.onDidCollapseElement(({ element }) => (this.stateOf(element).isCollapsed = true));
    this.view.onDidExpandElement(({ element }) => (this.stateOf(element).isCollapsed = false));
  }

  /** Reads everything again, without waiting for any of it. */
  redraw(): void {
    [this.root, this.drawn] = [{}, new WeakMap()];
    this.changed.fire(undefined);
  }

  /** Reads again the row with this id and the open rows under it. Calls in quick succession are coalesced. */
  update(id: string): void {
    const row = [...this.rowsUnder(undefined)].find((each) => this.stateOf(each).item?.id === id);
    if (row !== undefined) this.updates.add(row);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const item = this.source.itemOf(row);
    Object.assign(this.stateOf(row), { item, hasTooltip: false });
    if (this.source.showsOutage(row)) this.retrySoon();
    // A tooltip may change with every commit, so it is given only when it is about to be shown.
    return Object.assign(new vscode.TreeItem(""), item, { tooltip: undefined, command: this.clickOf(item) });
  }

  resolveTreeItem(given: vscode.TreeItem, row: Row): vscode.TreeItem {
    this.stateOf(row).hasTooltip = true;
    return Object.assign(given, { tooltip: this.source.itemOf(row).tooltip });
  }

  getParent(row: Row): Row | undefined {
    return this.source.parentOf(row);
  }

  async getChildren(row?: Row): Promise<Row[]> {
    const state = this.stateOf(row);
    state.isCollapsed = false;
    const children = state.children ?? (await (state.reading = this.source.childrenOf(row)));
    return (state.children = children);
  }

  dispose(): void {
    clearTimeout(this.retry);
    this.updates.dispose();
    for (const { owner } of this.clicks.values()) owner.dispose();
    this.view.dispose();
  }

  private stateOf(row: Row | undefined): Drawn<Row> {
    if (row === undefined) return this.root;
    const state = this.drawn.get(row) ?? {};
    this.drawn.set(row, state);
    return state;
  }

  private *rowsUnder(parent: Row | undefined): Generator<Row> {
    for (const row of this.stateOf(parent).children ?? []) {
      yield row;
      yield* this.rowsUnder(row);
    }
  }

  /** The editor drops a command's arguments at each redraw, so each row has a command of its own, which needs none. */
  private clickOf({ id: rowId, command: runs }: vscode.TreeItem): vscode.Command | undefined {
    if (runs === undefined || rowId === undefined) return runs;
    const known = this.clicks.get(rowId);
    const id = known?.id ?? `_lakescope.click.${randomUUID()}`;
    const run = (): unknown => {
      const { command, arguments: args = [] } = this.clicks.get(rowId)?.runs ?? runs;
      return vscode.commands.executeCommand(command, ...(args as unknown[]));
    };
    this.clicks.set(rowId, { id, runs, owner: known?.owner ?? vscode.commands.registerCommand(id, run) });
    return { command: id, title: runs.title };
  }

  private async catchUp(row: Row | undefined): Promise<void> {
    const stale = await this.staleRows(row);
    const rows = stale.filter((each) => each !== undefined);
    if (stale.length > 0) this.changed.fire(rows.length < stale.length ? undefined : rows);
  }

  /** Reads the open rows under `row` again, and returns the topmost of those that must be redrawn. */
  private async staleRows(row: Row | undefined): Promise<(Row | undefined)[]> {
    const state = this.stateOf(row);
    // A read that is under way may have begun before the change.
    await state.reading;
    const before = state.children;
    if (before === undefined) return this.looksStale(row) ? [row] : [];
    if (state.isCollapsed === true || !this.view.visible) {
      // Nobody sees these rows. The editor asks for them again when it needs them.
      state.children = undefined;
      return [row];
    }
    const known = new Map(before.map((child) => [this.source.itemOf(child).id, child]));
    const after = (await this.source.childrenOf(row)).map((child) => {
      const { id } = this.source.itemOf(child);
      // The editor knows a row by its object, and passes that to the commands of its menu.
      const kept = known.get(id);
      known.delete(id);
      return kept === undefined ? child : Object.assign(kept, child);
    });
    const below = await Promise.all(after.map((child) => this.staleRows(child)));
    state.children = after;
    for (const id of known.keys()) this.releaseClick(id);
    const isSameList = known.size === 0 && after.every((child, index) => child === before[index]);
    return isSameList && !this.looksStale(row) ? below.flat() : [row];
  }

  private looksStale(row: Row | undefined): boolean {
    const { item, hasTooltip } = this.stateOf(row);
    if (row === undefined || item === undefined) return false;
    const looks = ({ tooltip, ...rest }: vscode.TreeItem): unknown => ({
      ...rest,
      command: undefined,
      tooltip: hasTooltip === true ? tooltip : undefined,
    });
    return !isDeepStrictEqual(looks(item), looks(this.source.itemOf(row)));
  }

  /** A click may still be on its way when its row goes. */
  private releaseClick(rowId: string | undefined): void {
    const click = rowId === undefined ? undefined : this.clicks.get(rowId);
    if (rowId === undefined || click === undefined) return;
    this.clicks.delete(rowId);
    setTimeout(() => void click.owner.dispose(), LATE_CLICK_MS);
  }

  /** The wait doubles for as long as the outage lasts. */
  private retrySoon(): void {
    this.retry ??= setTimeout(() => {
      const hasOutage = (parent: Row | undefined): boolean =>
        this.stateOf(parent).children?.some(this.source.showsOutage) === true;
      const parents = [undefined, ...this.rowsUnder(undefined)].filter(hasOutage);
      this.retry = undefined;
      this.retryMs = parents.length === 0 ? FIRST_RETRY_MS : Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
      parents.forEach(this.updates.add);
      if (parents.length > 0) this.retrySoon();
    }, this.retryMs);
  }
}
