import * as vscode from "vscode";
import type { Preview, TableEntry } from "../../server/protocol";
import { FORMATS } from "../base/formats";
import { openChannel, type Channel } from "./channel";
import type { Decision, PreviewScreen } from "./messages";

/** A scheme that the server does not lint, because a preview's shortened history would cause false diagnostics. */
const SCHEME = "lakescope-preview";
const VIEW_ID = "lakescope.preview";

interface Pending {
  readonly id: string;
  readonly table: string;
  readonly screen: PreviewScreen;
  readonly preview: Preview;
  readonly resolve: (apply: Decision) => void;
}

/**
 * The change that awaits a decision: its diff in an editor, and its summary and buttons in the side bar.
 * A dialog would cover the diff, and stop it from being scrolled. The view takes the place of the tree,
 * because beside the tree it could be left too short to show its warnings.
 */
export class Previews {
  private pending: Pending | undefined;
  private channel: Channel | undefined;
  private lastId = 0;

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(
      { dispose: () => this.decide(false) },
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: ({ query }) =>
          this.pending?.preview.diff?.[query === "before" ? query : "after"] ?? "",
      }),
      vscode.window.registerWebviewViewProvider(VIEW_ID, {
        resolveWebviewView: (view) => {
          this.channel = openChannel(view, context.extensionUri, {
            decide: ({ apply }) => this.decide(apply),
            showLosses: () => this.showLosses(),
          });
          if (this.pending !== undefined) this.channel.show(this.pending.screen);
        },
      }),
      // Moving a tab to another group also counts as closing it, so look at what is left.
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        const id = this.pending?.id;
        if (closed.some((tab) => previewIdOf(tab) === id) && diffTabs(id).length === 0) this.decide(false);
      }),
    );
  }

  /** Resolves to the user's decision. A newer preview declines the one before it. */
  async confirm(
    table: TableEntry,
    preview: Preview & Pick<PreviewScreen, "step">,
    staleReason?: string,
  ): Promise<Decision> {
    this.decide(false);
    const { diff, ...shown } = preview;
    const screen = { ...shown, kind: "preview", tableName: table.name, staleReason } as const;
    const id = String(++this.lastId);
    const decision = new Promise<Decision>(
      (resolve) => (this.pending = { id, table: table.location, screen, preview, resolve }),
    );
    try {
      this.channel?.show(screen);
      // The command that opens a diff may never resolve if the user closes the diff meanwhile.
      await Promise.race([this.reveal(table, id, diff !== undefined), decision]);
      return await decision;
    } finally {
      if (this.pending?.id === id) this.decide(false);
      await vscode.commands.executeCommand("setContext", "lakescope.previewing", this.pending !== undefined);
      await vscode.window.tabGroups.close(diffTabs(id));
    }
  }

  /** The preview that awaits a decision. */
  get waiting(): Preview | undefined {
    return this.pending?.preview;
  }

  /** False when no change was waiting. */
  decide(apply: Decision): boolean {
    const { pending } = this;
    this.pending = undefined;
    pending?.resolve(apply);
    return pending !== undefined;
  }

  private async reveal(table: TableEntry, id: string, hasDiff: boolean): Promise<void> {
    await vscode.commands.executeCommand("setContext", "lakescope.previewing", true);
    if (hasDiff && this.pending?.id === id) await openDiff(table, id);
    await (this.pending?.id === id
      ? vscode.commands.executeCommand(`${VIEW_ID}.focus`)
      : vscode.window.tabGroups.close(diffTabs(id)));
  }

  private async showLosses(): Promise<void> {
    const { table, preview } = this.pending ?? {};
    if (preview?.compare !== undefined)
      await vscode.commands.executeCommand("lakescope.compareVersions", { table, ...preview.compare });
  }
}

async function openDiff({ name, format }: TableEntry, id: string): Promise<void> {
  const sides = ["before", "after"].map((query) =>
    vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query, fragment: id }),
  );
  // In the format's language, a diff folds its unchanged lines: see configurationDefaults in package.json.
  const { language } = FORMATS[format];
  for (const side of sides) {
    await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(side), language);
  }
  await vscode.commands.executeCommand("vscode.diff", ...sides, `${name}: Pending Change`, {
    preview: false,
    preserveFocus: true,
  });
}

function previewIdOf({ input }: vscode.Tab): string | null {
  const isPreview = input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME;
  return isPreview ? input.modified.fragment : null;
}

function diffTabs(id: string | undefined): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => previewIdOf(tab) === id);
}
