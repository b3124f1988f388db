// Converts findings to LSP diagnostics.
import { type Diagnostic, DiagnosticSeverity, type Range } from "vscode-languageserver/node";
import type { TextDocument } from "vscode-languageserver-textdocument";
import type { Finding, Severity } from "../../../format/model/finding";
import { citationIn, withoutCitations } from "../../../format/base/manual";
import { LINTERS } from "../../../format/features/lint/linters";
import { remoteScheme } from "../../../format/storage/location";
import type { FileFinding, FileRange, TableFindings } from "../../protocol";
import { rangeFinder } from "../../service/findings";
import { manualLink } from "../../service/manual";
import { fileUri, documentInfo, viewUri } from "./document-info";

export const SOURCE = "Lakescope";

const SEVERITIES: Readonly<Record<Severity, DiagnosticSeverity>> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

/** A finding with its range in one document, before the settings' severities are applied. */
export interface LocatedFinding extends Pick<Finding, "rule" | "severity" | "message"> {
  readonly range: Range;
  readonly relatedInformation?: Diagnostic["relatedInformation"];
}

function protocolRange(range: Partial<FileRange>): Range {
  const { line = 1, column = 1, endLine = line, endColumn = column } = range;
  return {
    start: { line: line - 1, character: column - 1 },
    end: { line: endLine - 1, character: endColumn - 1 },
  };
}

/** A message that cites the manual has that page as the link on its code. */
export function linkedMessage(message: string): Pick<Diagnostic, "message" | "codeDescription"> {
  const citation = citationIn(message);
  const href = citation && manualLink(citation);
  return href ? { message: withoutCitations(message), codeDescription: { href } } : { message };
}

export function diagnosticOf(finding: LocatedFinding): Diagnostic {
  const { rule, severity, range, message, relatedInformation } = finding;
  const href = manualLink(`docs/rules.md#${rule}`);
  return {
    range,
    severity: SEVERITIES[severity],
    source: SOURCE,
    code: rule,
    codeDescription: href === undefined ? undefined : { href },
    message,
    relatedInformation,
  };
}

/**
 * Locates a finding about the stored file in an open document. Gives undefined for the findings of document rules,
 * which linting the open text reports already.
 */
function locatorIn(
  { format }: TableFindings,
  document: TextDocument,
): (finding: FileFinding) => FileRange | undefined {
  const linter = LINTERS[format];
  const locate = rangeFinder(linter, document.getText());
  const isDecoded = documentInfo(document)?.form === "decoded";
  // A view of a long file leaves entries out, and starts with a note that says so.
  const isAbridged = isDecoded && /^\{\s*"note"/.test(document.getText().slice(0, 20));
  return (finding) => {
    if (isDecoded) return locate(isAbridged ? [0] : (finding.entry ?? [finding.line - 1]));
    if (finding.entry !== undefined) return locate(finding.entry);
    return linter.documentRules.some(({ code }) => code === finding.rule) ? undefined : finding;
  };
}

/** `document` is the open one that shows the findings' file, if there is one. */
export function locateTableFindings(
  table: TableFindings,
  document: TextDocument | undefined,
  hasViews: boolean,
): LocatedFinding[] {
  const rangeFor = document === undefined ? (finding: FileFinding) => finding : locatorIn(table, document);
  return table.findings.flatMap((finding) => {
    const range = rangeFor(finding);
    const relatedInformation = finding.related
      ?.filter(
        (file) => remoteScheme(file.path) === undefined || (hasViews && table.address && file.document),
      )
      .map((file) => {
        const uri =
          hasViews && file.document
            ? viewUri(table.address ?? table.root, file.document)
            : fileUri(file.path);
        return { location: { uri, range: protocolRange(file) }, message: file.message };
      });
    return range === undefined ? [] : [{ ...finding, range: protocolRange(range), relatedInformation }];
  });
}
