// Verifying and repairing. Both take a table that may be too damaged to open.
import path from "node:path";
import * as vscode from "vscode";
import {
  type FileFinding,
  type OperationOf,
  type TableEntry,
  countText,
  discoverRequest,
  lintRequest,
} from "../../server/protocol";
import { withAction } from "../base/failure";
import { FORMATS } from "../base/formats";
import { entryAt, isRemote, isSamePath } from "../tables/paths";
import { ensureAllowed, trustRefusal } from "../tables/refusals";
import { notify } from "../views/notices";
import type { Command, ReviewArguments, Services, TableArguments } from "./command";
import { runOperation } from "./operation";
import { targetLocation } from "./target";

async function targetEntry(services: Services, title: string, args: TableArguments): Promise<TableEntry> {
  const location = await targetLocation(services, title, args);
  const listed = services.tables.listed(location);
  if (listed !== undefined) return listed;
  const unlisted = entryAt(location);
  if (isRemote(location)) return services.tables.describe(location).catch(() => unlisted);
  const found = await services.server.request(discoverRequest, { folders: [location] });
  return found.find((table) => isSamePath(table.location, location)) ?? unlisted;
}

function summaryText(name: string, findings: readonly FileFinding[]): string {
  const counted = (noun: string, matches: (finding: FileFinding) => boolean): string[] => {
    const { length } = findings.filter(matches);
    return length === 0 ? [] : [countText(length, noun)];
  };
  const faults = ["error", "warning"].flatMap((level) =>
    counted(level, ({ severity }) => severity === level),
  );
  const [skipped] = counted("check", ({ rule }) => rule === "not-checked");
  if (faults.length === 0 && skipped === undefined)
    return `${name} is sound: its metadata, files and rows agree.`;
  const found = faults.length === 0 ? "no errors in what was checked" : faults.join(" and ");
  return `${name} has ${found}.${skipped === undefined ? "" : ` ${skipped} could not run.`}`;
}

export const verifyTable: Command<TableArguments> = async (services, args) => {
  const { name, location } = await targetEntry(services, "Verify Table", args);
  const params = { table: location, deep: true };
  const { findings } = await services.server.requestWithProgress(`Verifying ${name}`, lintRequest, params);
  const isFaulty = findings.some(({ severity }) => severity !== "info");
  notify(isFaulty ? "warning" : "info", summaryText(name, findings));
  if (findings.length > 0) await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  return { kind: "verified", findings };
};

/** Opens the new metadata file, because the one in the editor is now an earlier version and still has the faults. */
async function showRepaired(
  { tables, documents }: Services,
  table: TableEntry,
  active: vscode.Uri,
): Promise<void> {
  const summary = await tables.describe(table.location);
  const current = new Map(summary.facts).get(FORMATS[summary.format].currentFileFact ?? "");
  if (current === undefined) return;
  if (active.scheme === "file" && !isRemote(current) && !/\.gz\b/.test(path.basename(current)))
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(current));
  else await documents.open(summary, { kind: "metadata", location: current });
}

/** A repair reads the saved files, so it would find nothing to do about an error that is only in an editor. */
function ensureNoUnsavedFault({ location, format }: TableEntry): void {
  const unsaved = vscode.workspace.textDocuments.find(
    ({ uri, isDirty, languageId }) =>
      isDirty &&
      languageId === FORMATS[format].language &&
      isSamePath(path.dirname(path.dirname(uri.fsPath)), location) &&
      vscode.languages
        .getDiagnostics(uri)
        .some(({ severity }) => severity === vscode.DiagnosticSeverity.Error),
  );
  if (unsaved === undefined) return;
  const failure = {
    code: "invalid",
    message: `${path.basename(unsaved.fileName)} has unsaved edits, and a repair reads only what is saved.`,
    remedy: "Correct the text with its quick fixes, or discard the edits.",
  } as const;
  const run = async (): Promise<unknown> => {
    await vscode.window.showTextDocument(unsaved);
    return vscode.commands.executeCommand("workbench.action.files.revert");
  };
  throw withAction(failure, { title: "Discard the Edits", run });
}

export const repairTable: Command<
  TableArguments & ReviewArguments & Omit<OperationOf<"repair">, "kind">
> = async (services, args) => {
  ensureAllowed(trustRefusal());
  const active = vscode.window.activeTextEditor?.document;
  const table = await targetEntry(services, "Repair Table", args);
  const { rules, fix, acceptLoss } = args;
  if (fix === undefined && rules === undefined) ensureNoUnsavedFault(table);
  const result = await runOperation(services, table, { kind: "repair", rules, fix, acceptLoss }, args);
  const isOfTable = active?.uri.path.includes(`/${path.basename(table.location)}/`) === true;
  if (result.kind === "committed" && isOfTable && active.languageId === FORMATS[table.format].language)
    await showRepaired(services, table, active.uri);
  return result;
};
