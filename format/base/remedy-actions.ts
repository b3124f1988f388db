// The commands that carry out remedies. The editor shows a failure's command as a button.

/** Each button's title, by the name that follows `lakescope.` in its command's id. */
export const ACTION_TITLES = {
  addConnection: "Add Connection…",
  editConnection: "Edit Connection…",
  openConnectionSettings: "Open Connection Settings",
  repairTable: "Repair Table",
  verifyTable: "Verify Table",
  openTable: "Open Table…",
  addColumn: "Add Column…",
  addConstraint: "Add Constraint…",
  adoptCopy: "Adopt This Copy",
  cherryPick: "Cherry-Pick Snapshot…",
  chooseDialect: "Choose SQL Dialect…",
  compareVersions: "Compare Versions…",
  createBranch: "Create Branch…",
  expireSnapshots: "Expire Snapshots…",
  generateSymlinkManifests: "Generate Symlink Manifests",
  importFile: "Import File…",
  mergeRows: "Merge Rows…",
  purgeDeletionVectors: "Purge Deletion Vectors",
  removeOrphanFiles: "Remove Orphan Files…",
  rewriteManifests: "Rewrite Manifests",
  setIdentifierFields: "Set Identifier Fields…",
  setPartitioning: "Set Partitioning…",
  setProperty: "Set Property…",
  setSortOrder: "Set Sort Order…",
  showHistory: "Show History",
  vacuum: "Vacuum…",
  writeCheckpoint: "Write Checkpoint",
  zOrderFiles: "Z-Order Data Files…",
  showLog: "Show Log",
} as const;

export interface RemedyAction {
  readonly command: keyof typeof ACTION_TITLES;
  /** As docs/editor.md lists them. `table` is the table that was asked about, unless it is given. */
  readonly args?: Readonly<Record<string, unknown>>;
  /** Where the command's own title says too little. */
  readonly title?: string;
}

export interface EditorRemedy {
  readonly action: RemedyAction;
  readonly editorRemedy?: string;
}

/** For a remedy that names a statement: the button that does its job in the editor, and the words beside that button. */
export function inEditor(
  command: RemedyAction["command"],
  editorRemedy?: string,
  args?: RemedyAction["args"],
): EditorRemedy {
  return { action: { command, args }, editorRemedy };
}

export function actionTitle({ command, title }: RemedyAction): string {
  return title ?? ACTION_TITLES[command];
}
