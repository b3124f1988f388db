// Finds the script, and the statements in it, that a command means.
import * as vscode from "vscode";
import { SQL_LANGUAGE, statementSpansRequest } from "../../server/protocol";
import { refused } from "../base/failure";
import type { Server } from "../base/server";

export async function scriptDocument(uri: vscode.Uri | string | undefined): Promise<vscode.TextDocument> {
  if (uri !== undefined)
    return vscode.workspace.openTextDocument(typeof uri === "string" ? vscode.Uri.parse(uri) : uri);
  const document = vscode.window.activeTextEditor?.document;
  if (document?.languageId === SQL_LANGUAGE) return document;
  throw refused("invalid", {
    message: "No script is open.",
    remedy: "Open a file whose name ends in .lake.sql.",
  });
}

/**
 * The statements that a range touches, whole, since part of a DELETE may match every row. A cursor between two
 * means the one that ends on its line, or else the next. What comes before is blanked, so that errors keep their lines.
 */
export async function statementsAt(
  server: Server,
  document: vscode.TextDocument,
  range: vscode.Range,
): Promise<string> {
  const [script, from, to] = [
    document.getText(),
    document.offsetAt(range.start),
    document.offsetAt(range.end),
  ];
  const spans = await server.request(statementSpansRequest, { script });
  const touched = spans.filter(({ start, end }) =>
    range.isEmpty ? start <= from && from <= end : start < to && from < end,
  );
  const nearest =
    spans.findLast(({ end }) => end <= from && document.positionAt(end).line === range.start.line) ??
    spans.find(({ start }) => start >= from) ??
    spans.at(-1);
  const [first, last] = [touched[0] ?? nearest, touched.at(-1) ?? nearest];
  return (
    script.slice(0, first?.start ?? 0).replace(/[^\n]/g, " ") +
    script.slice(first?.start ?? 0, last?.end ?? 0)
  );
}
