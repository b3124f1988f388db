import * as vscode from "vscode";
import type { ChangeKind, Refusal, TableSummary } from "../../server/protocol";
import { refused } from "../failure";

/** The server enforces trust. Knowing of it here too saves asking questions that would lead nowhere. */
export function trustRefusal(): Refusal | undefined {
  if (vscode.workspace.isTrusted) return undefined;
  return {
    message: "In Restricted Mode, Lakescope only browses and lints.",
    remedy: 'Run "Workspaces: Manage Workspace Trust" to trust this workspace.',
  };
}

/** A table that has not been read yet is taken to allow everything: the command itself finds out. */
export function refusalOf(table: TableSummary | undefined, kind: ChangeKind): Refusal | undefined {
  return trustRefusal() ?? table?.refusals[kind];
}

export function refusalsOf(table: TableSummary, kinds: readonly ChangeKind[]): TableSummary["refusals"] {
  return Object.fromEntries(kinds.map((kind) => [kind, refusalOf(table, kind)]));
}

export function ensureAllowed(refusal: Refusal | undefined): void {
  if (refusal !== undefined) throw refused("read-only", refusal);
}
