// Quick fixes. Committed metadata is never edited: only a file outside any table, or unsaved text, is changed in place.
import type { TextDocument } from "vscode-languageserver-textdocument";
import { type CodeAction, CodeActionKind, type Diagnostic } from "vscode-languageserver/node";
import { unlessMalformed } from "../../../format/base/errors";
import { decodeText } from "../../../format/codec/text";
import type { RepairRequest } from "../../../format/common/repair/repair";
import { LINTERS } from "../../../format/features/lint/linters";
import type { FileStatus } from "../../../format/model/version";
import { isRepairable } from "../../../format/features/lint/table-files";
import type { Finding, Fix } from "../../../format/model/finding";
import { formatNamed } from "../../../format/tables/formats";
import { type Correction, correctionsRequest } from "../../protocol";
import { askTables } from "../ipc/table-process";
import type { LanguageContext } from "./context";
import { SOURCE } from "./diagnostic-of";
import type { Diagnostics } from "./diagnostics";
import { statusOfFile } from "./file-status";
import { rangeOf } from "./parsed-documents";
import { REPAIR_COMMAND } from "./repair-command";
import { scriptAt } from "./sql";
import { scriptFixes } from "./sql-fixes";
import { type DocumentInfo, documentInfo } from "./document-info";

const NOT_CURRENT = "This is not its table's current version, and committed files are never edited.";

const REVERT = { title: "Discard the unsaved edits", command: "workbench.action.files.revert" };

type KnownFinding = Pick<Finding, "rule" | "severity" | "message" | "fix">;

function editing(document: TextDocument, { title, changes }: Fix): CodeAction {
  const edits = changes.map(({ span, text }) => ({ range: rangeOf(document, span), newText: text }));
  return { title, isPreferred: true, edit: { changes: { [document.uri]: edits } } };
}

export function registerFixes(context: LanguageContext, { findingsOf, checks }: Diagnostics): void {
  const { connection, documents, storage, send, editor } = context;

  function repairing(title: string, table: string, request: Omit<RepairRequest, "kind">): CodeAction {
    const command = editor.hasViews ? "lakescope.repairTable" : REPAIR_COMMAND;
    return { title, command: { title, command, arguments: [{ table, ...request }] } };
  }

  /** The original finding of a diagnostic, with the severity of its rule rather than that of the settings. */
  function findingOf(
    document: TextDocument,
    { file = "" }: DocumentInfo,
    { code, range, message }: Diagnostic,
  ): KnownFinding | undefined {
    const start = document.offsetAt(range.start);
    const inTable = checks.findingsIn(file).flatMap(({ findings }) => findings);
    return (
      findingsOf(document).find(({ rule, span }) => rule === code && span.start === start) ??
      inTable.find((finding) => finding.rule === code && finding.message === message)
    );
  }

  /** The findings that the saved file lacks. A repair reads that file, and so would find nothing to do for them. */
  async function unsavedFindings(
    document: TextDocument,
    info: DocumentInfo,
  ): Promise<readonly KnownFinding[]> {
    const { file, view, format, name } = info;
    if (file === undefined || view !== undefined) return [];
    const bytes = await storage.read(file).catch(() => undefined);
    const text = bytes && unlessMalformed(() => decodeText(bytes));
    if (text === undefined || text === document.getText()) return [];
    const saved = LINTERS[format].lintText(text, name, bytes);
    return findingsOf(document).filter(
      ({ rule, message }) => !saved.some((each) => each.rule === rule && each.message === message),
    );
  }

  function actionsForUnsaved(document: TextDocument, { fix }: KnownFinding): CodeAction[] {
    return [
      ...(fix === undefined ? [] : [editing(document, fix)]),
      ...(editor.hasViews ? [{ title: REVERT.title, command: REVERT }] : []),
    ];
  }

  function committing(root: string, { title }: Pick<Fix, "title">): CodeAction {
    return { ...repairing(`${title}, in a new version…`, root, { fix: title }), isPreferred: true };
  }

  /** These replace a finding's own fix, because they also draw on the table's earlier metadata. */
  async function correctionsOf({ file }: DocumentInfo, status: FileStatus): Promise<readonly Correction[]> {
    if (file === undefined || status !== "current") return [];
    return askTables(send, correctionsRequest, { location: file }).catch(() => []);
  }

  function actionFor(
    document: TextDocument,
    { format, name, root, view }: DocumentInfo,
    status: FileStatus,
    { rule, severity, fix }: KnownFinding,
  ): CodeAction | undefined {
    if (status === "loose" || root === undefined) return view ? undefined : fix && editing(document, fix);
    if (status === "earlier")
      return fix && editor.hasViews ? { title: fix.title, disabled: { reason: NOT_CURRENT } } : undefined;

    const { appliesFixes } = formatNamed(format);
    if (fix !== undefined && appliesFixes) return committing(root, fix);
    if (isRepairable({ rule, severity }, name))
      return repairing("Repair the table…", root, { rules: [rule] });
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
    const status = info.file === undefined ? "loose" : await statusOfFile(context, info.file);
    if (status === undefined) return [];
    const corrections = await correctionsOf(info, status);
    const unsaved = status === "loose" ? [] : await unsavedFindings(document, info);

    const actionsFor = (finding: KnownFinding, marked: string): CodeAction[] => {
      if (unsaved.includes(finding)) return actionsForUnsaved(document, finding);
      const own = corrections.filter(
        ({ rule, corrects }) => rule === finding.rule && marked.includes(corrects),
      );
      if (own.length > 0) return own.map((correction) => committing(info.root ?? "", correction));
      return [actionFor(document, info, status, finding) ?? []].flat();
    };
    const actions = ours.flatMap((diagnostic) => {
      const finding = findingOf(document, info, diagnostic);
      const offered = finding ? actionsFor(finding, document.getText(diagnostic.range)) : [];
      return offered.map((action) => ({
        ...action,
        kind: CodeActionKind.QuickFix,
        diagnostics: [diagnostic],
      }));
    });
    return [...new Map(actions.map((action) => [action.title, action])).values()];
  });
}
