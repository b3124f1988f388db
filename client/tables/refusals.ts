import * as vscode from "vscode";
import type { ChangeKind, Refusal, TableSummary } from "../../server/protocol";
import { refused } from "../base/failure";

/** The server enforces trust. Knowing of it here too saves asking questions that would lead nowhere. */
export function trustRefusal(): Refusal | undefined {
  if (vscode.workspace.isTrusted) return undefined;
  return {
    message: "In Restricted Mode, Lakescope only browses and lints.",
    remedy: 'Run "Workspaces: Manage Workspace Trust" to trust this workspace.',
  };
}

/**
 * What takes a change out of menus. A refusal with a button to get round it does not, or nobody would find that
 * button. A table that has not been read yet is taken to allow everything: the command itself finds out.
 */
export function refusalOf(table: TableSummary | undefined, kind: ChangeKind): Refusal | undefined {
  const refusal = table?.refusals[kind];
  const hasWayRound =
    refusal?.unlock !== undefined || (refusal?.isLimit === true && table?.hasSpark === true);
  return trustRefusal() ?? (hasWayRound ? undefined : refusal);
}

export function refusalsOf(table: TableSummary, kinds: readonly ChangeKind[]): TableSummary["refusals"] {
  return Object.fromEntries(kinds.map((kind) => [kind, refusalOf(table, kind)]));
}

export function ensureAllowed(refusal: Refusal | undefined): void {
  if (refusal !== undefined) throw refused("read-only", refusal);
}
