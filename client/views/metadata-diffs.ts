import * as vscode from "vscode";
import type { Preview, TableEntry } from "../../server/protocol";
import { FORMATS } from "../base/formats";

/** A scheme that the server does not lint, because a preview's shortened history would cause false diagnostics. */
const SCHEME = "lakescope-preview";

type Texts = NonNullable<Preview["diff"]>;

/** A table's metadata before and after a pending change, in a diff editor. */
export class MetadataDiffs {
  private readonly textsByPlan = new Map<string, Texts>();

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: ({ query, fragment }) =>
          this.textsByPlan.get(fragment)?.[query === "before" ? query : "after"] ?? "",
      }),
    );
  }

  async open(planId: string, { name, format }: TableEntry, texts: Texts): Promise<void> {
    this.textsByPlan.set(planId, texts);
    const sides = ["before", "after"].map((query) =>
      vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query, fragment: planId }),
    );
    // In the format's language, a diff folds its unchanged lines: see configurationDefaults in package.json.
    const { language } = FORMATS[format];
    for (const side of sides)
      await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(side), language);
    await vscode.commands.executeCommand("vscode.diff", ...sides, `${name}: Metadata Diff`, {
      preview: false,
    });
    // The change may have been decided while the diff was opening.
    if (!this.textsByPlan.has(planId)) await this.close(planId);
  }

  async close(planId: string): Promise<void> {
    this.textsByPlan.delete(planId);
    const isOfPlan = ({ input }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputTextDiff &&
      input.modified.scheme === SCHEME &&
      input.modified.fragment === planId;
    await vscode.window.tabGroups.close(
      vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOfPlan),
    );
  }
}
