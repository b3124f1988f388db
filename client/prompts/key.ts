// Asks how to pair a deleted row and an inserted one as an update.
import * as vscode from "vscode";
import { withoutIcons, type PinnedColumn, type TableChoices } from "../../server/protocol";

interface KeyItem extends vscode.QuickPickItem {
  readonly name?: string;
}

/** Undefined if the user gives up. Otherwise `key` is as `TablePreferences` keeps it. */
export function pickKey(
  { columns, identifierFields = [] }: TableChoices,
  now: readonly PinnedColumn[] | undefined,
): Promise<{ key: readonly PinnedColumn[] | undefined } | undefined> {
  const automatic: KeyItem = {
    label: "Automatic",
    description:
      identifierFields.length > 0
        ? "the table's identifier fields"
        : "row ids, or else a column that proves unique",
  };
  const none: KeyItem = { label: "No pairing", description: "show an update as a delete and an insert" };
  const items = columns.flatMap(({ path: [name = "", ...inner], type }): KeyItem[] =>
    inner.length > 0 ? [] : [{ name, label: withoutIcons(name), description: withoutIcons(type) }],
  );
  const current = items.filter((item) =>
    now?.some(({ name, isMissing }) => name === item.name && isMissing !== true),
  );
  let chosen: readonly KeyItem[] = current.length > 0 ? current : [now?.length === 0 ? none : automatic];

  const box = vscode.window.createQuickPick<KeyItem>();
  box.title = "Key for Diff, Blame and Revert";
  box.placeholder = "Choose the columns that identify a row";
  box.canSelectMany = box.ignoreFocusOut = true;
  box.items = [automatic, none, { label: "Columns", kind: vscode.QuickPickItemKind.Separator }, ...items];
  box.selectedItems = chosen;
  // Automatic and No pairing each exclude every other choice.
  box.onDidChangeSelection((selected) => {
    const added = selected.filter((item) => !chosen.includes(item));
    if (added.length === 0) chosen = selected;
    else if (added.length === 1 && added[0]?.name === undefined) chosen = added;
    else chosen = selected.filter(({ name }) => name !== undefined);
    if (chosen.length < selected.length) box.selectedItems = chosen;
  });
  return new Promise((resolve) => {
    box.onDidAccept(() => {
      const key = chosen.flatMap(({ name }) => (name === undefined ? [] : { name }));
      resolve({ key: key.length > 0 || chosen.includes(none) ? key : undefined });
      box.hide();
    });
    box.onDidHide(() => {
      resolve(undefined);
      box.dispose();
    });
    box.show();
  });
}
