// The commands that carry out remedies. The editor shows a failure's command as a button.

/** Each button's title, by the name that follows `lakescope.` in its command's id. */
export const ACTION_TITLES = {
  addConnection: "Add Connection…",
  editConnection: "Edit Connection…",
  openConnectionSettings: "Open Connection Settings",
  repairTable: "Repair Table",
  verifyTable: "Verify Table",
  showLog: "Show Log",
} as const;

export interface RemedyAction {
  readonly command: keyof typeof ACTION_TITLES;
  /** As docs/editor.md lists them. `table` is the table that was asked about, unless it is given. */
  readonly args?: Readonly<Record<string, unknown>>;
  /** Where the command's own title says too little. */
  readonly title?: string;
}

export function actionTitle({ command, title }: RemedyAction): string {
  return title ?? ACTION_TITLES[command];
}
