// Quick fixes. Committed metadata is never edited: only a file outside any table gets its text changed.
import type { TextDocument } from "vscode-languageserver-textdocument";
import { type CodeAction, CodeActionKind, type Diagnostic } from "vscode-languageserver/node";
import type { RepairRequest } from "../../../format/common/repair/repair";
import { LINTERS } from "../../../format/features/lint/linters";
import { type FileStatus, fileStatusOf } from "../../../format/features/lint/table-files";
import type { Finding, Fix } from "../../../format/model/finding";
import { formatNamed } from "../../../format/tables/formats";
import type { LanguageContext } from "./context";
import { SOURCE } from "./diagnostic-of";
import type { Diagnostics } from "./diagnostics";
import { rangeOf } from "./parsed-documents";
import { REPAIR_COMMAND } from "./repair-command";
import { scriptAt } from "./sql";
import { scriptFixes } from "./sql-fixes";
import { type DocumentInfo, documentInfo } from "./document-info";

const NOT_CURRENT = "This is an earlier version of its table, and committed files are never edited.";

function editing(document: TextDocument, { title, changes }: Fix): CodeAction {
  const edits = changes.map(({ span, text }) => ({ range: rangeOf(document, span), newText: text }));
  return { title, isPreferred: true, edit: { changes: { [document.uri]: edits } } };
}

export function registerFixes(context: LanguageContext, { findingsOf, checks }: Diagnostics): void {
  const { connection, documents, storage, editor } = context;

  function repairing(title: string, table: string, request: Omit<RepairRequest, "kind">): CodeAction {
    const command = editor.hasViews ? "lakescope.repairTable" : REPAIR_COMMAND;
    return { title, command: { title, command, arguments: [{ table, ...request }] } };
  }

  /** The original finding of a diagnostic, with the severity of its rule rather than that of the settings. */
  function findingOf(
    document: TextDocument,
    { file = "" }: DocumentInfo,
    { code, range, message }: Diagnostic,
  ): Pick<Finding, "rule" | "severity" | "fix"> | undefined {
    const start = document.offsetAt(range.start);
    const inTable = checks.findingsIn(file).flatMap(({ findings }) => findings);
    return (
      findingsOf(document).find(({ rule, span }) => rule === code && span.start === start) ??
      inTable.find((finding) => finding.rule === code && finding.message === message)
    );
  }

  function actionFor(
    document: TextDocument,
    { format, root, view }: DocumentInfo,
    status: FileStatus,
    { rule, severity, fix }: Pick<Finding, "rule" | "severity" | "fix">,
  ): CodeAction | undefined {
    if (status === "loose" || root === undefined) return view ? undefined : fix && editing(document, fix);
    if (status === "earlier")
      return fix && editor.hasViews ? { title: fix.title, disabled: { reason: NOT_CURRENT } } : undefined;

    const { repairedRules, appliesFixes } = formatNamed(format);
    if (fix !== undefined && appliesFixes)
      return { ...repairing(`${fix.title}, in a new version…`, root, { fix: fix.title }), isPreferred: true };
    if (repairedRules[rule] === severity) return repairing("Repair the table…", root, { rules: [rule] });
    // With no fix of its own, an error in the document may still have a good version to return to.
    const isInText = LINTERS[format].documentRules.some(({ code }) => code === rule);
    return appliesFixes && isInText && severity === "error"
      ? repairing("Repair the table…", root, {})
      : undefined;
  }

  connection.onCodeAction(async (params) => {
    const {
      textDocument,
      context: { diagnostics },
    } = params;
    const script = scriptAt(context, textDocument.uri);
    if (script !== undefined) return scriptFixes(context, script, params);
    const document = documents.get(textDocument.uri);
    const info = document && documentInfo(document);
    const ours = diagnostics.filter(({ source }) => source === SOURCE);
    if (document === undefined || info === undefined || ours.length === 0) return [];
    // A folder that cannot be listed may be a table, so nothing in it is edited.
    const status =
      info.file === undefined ? "loose" : await fileStatusOf(storage, info.file).catch(() => undefined);
    if (status === undefined) return [];
    const actions = ours.flatMap((diagnostic) => {
      const finding = findingOf(document, info, diagnostic);
      const action = finding && actionFor(document, info, status, finding);
      return action ? [{ ...action, kind: CodeActionKind.QuickFix, diagnostics: [diagnostic] }] : [];
    });
    return [...new Map(actions.map((action) => [action.title, action])).values()];
  });
}
