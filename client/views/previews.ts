import * as vscode from "vscode";
import { type PlannedChange, type TableEntry, previewPageRequest } from "../../server/protocol";
import type { Server } from "../base/server";
import { createTab, openChannel } from "./channel";
import type { Decision, PreviewScreen } from "./messages";
import { MetadataDiffs } from "./metadata-diffs";

const TYPING_PAUSE_MS = 5000;

interface Pending {
  readonly table: TableEntry;
  readonly planned: PlannedChange;
  readonly resolve: (decision: Decision) => void;
}

/** The change that awaits a decision, in an editor tab. Closing the tab discards the change. */
export class Previews {
  private pending: Pending | undefined;
  private readonly diffs: MetadataDiffs;
  /** When the user last typed in a text editor, if that was since the last command began. */
  private typedAt = 0;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.diffs = new MetadataDiffs(context);
    context.subscriptions.push(
      { dispose: () => this.decide(false) },
      vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
        if (kind === vscode.TextEditorSelectionChangeKind.Keyboard) this.typedAt = Date.now();
      }),
    );
  }

  /** The typing so far led up to a command, whose preview the user now expects. */
  noteCommand(): void {
    this.typedAt = 0;
  }

  /** Resolves to the user's decision. A newer preview declines the one before it. */
  async confirm(
    table: TableEntry,
    planned: PlannedChange & Pick<PreviewScreen, "step">,
    staleReason?: string,
  ): Promise<Decision> {
    this.decide(false);
    const decision = new Promise<Decision>((resolve) => (this.pending = { table, planned, resolve }));
    const panel = this.openTab(table, planned, staleReason);
    void vscode.commands.executeCommand("setContext", "lakescope.previewing", true);
    try {
      return await decision;
    } finally {
      panel.dispose();
      await vscode.commands.executeCommand("setContext", "lakescope.previewing", this.pending !== undefined);
      await this.diffs.close(planned.planId);
    }
  }

  /** The preview that awaits a decision. */
  get waiting(): PlannedChange | undefined {
    return this.pending?.planned;
  }

  /** False when no change was waiting. */
  decide(decision: Decision): boolean {
    const { pending } = this;
    this.pending = undefined;
    pending?.resolve(decision);
    return pending !== undefined;
  }

  /** False when no change was waiting, or it leaves the metadata as it is. */
  async showDiff(): Promise<boolean> {
    const { table, planned } = this.pending ?? {};
    if (table === undefined || planned?.diff === undefined) return false;
    await this.diffs.open(planned.planId, table, planned.diff);
    return true;
  }

  /** Each plan gets a tab of its own, so that a late click on one can never apply the next. */
  private openTab(table: TableEntry, planned: PlannedChange, staleReason?: string): vscode.WebviewPanel {
    const { planId, diff, ...shown } = planned;
    const { extensionUri } = this.context;
    const decide = (decision: Decision): boolean => this.waiting === planned && this.decide(decision);
    // Planning may take long, and the keys of a user who has gone back to typing must not apply or discard the change.
    const isTyping = Date.now() - this.typedAt < TYPING_PAUSE_MS;
    const panel = createTab("lakescope.preview", `${table.name}: Pending Change`, extensionUri, isTyping);
    panel.onDidDispose(() => decide(false));
    openChannel(panel, extensionUri, {
      decide: ({ decision }) => decide(decision),
      previewPage: (page, token) => this.server.request(previewPageRequest, { ...page, planId }, token),
      showMetadataDiff: () => this.showDiff(),
      showLosses: () =>
        vscode.commands.executeCommand("lakescope.compareVersions", {
          table: table.location,
          ...planned.compare,
        }),
    }).show({ ...shown, kind: "preview", tableName: table.name, hasDiff: diff !== undefined, staleReason });
    return panel;
  }
}
