import * as vscode from "vscode";
import { CHANGE_KINDS, type ChangeKind, type Refusal, type TableSummary } from "../../server/protocol";
import { refused } from "../base/failure";

/** The server enforces workspace trust. Checking here too avoids prompts for a change that would be refused. */
export function trustRefusal(): Refusal | undefined {
  if (vscode.workspace.isTrusted) return undefined;
  return {
    message: "In Restricted Mode, Lakescope only browses and lints.",
    remedy: 'Run "Workspaces: Manage Workspace Trust" to trust this workspace.',
  };
}

/**
 * The refusal that hides a change from menus. A refusal with a workaround does not hide it, or nobody would find the
 * workaround. A table that has not been read yet allows everything, and the command checks later.
 */
export function refusalOf(table: TableSummary | undefined, kind: ChangeKind): Refusal | undefined {
  const refusal = table?.refusals[kind];
  const hasWorkaround =
    refusal?.unlock !== undefined || (refusal?.isLimit === true && table?.hasSpark === true);
  return trustRefusal() ?? (hasWorkaround ? undefined : refusal);
}

export function refusalsOf(table: TableSummary): TableSummary["refusals"] {
  return Object.fromEntries(CHANGE_KINDS.map((kind) => [kind, refusalOf(table, kind)]));
}

export function ensureAllowed(refusal: Refusal | undefined): void {
  if (refusal !== undefined) throw refused("read-only", refusal);
}
