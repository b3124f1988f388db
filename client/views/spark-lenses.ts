import * as vscode from "vscode";
import { SQL_LANGUAGE, statementSpansRequest } from "../../server/protocol";
import type { ConnectionList } from "../tables/connection-list";
import type { Server } from "../base/server";

/** Puts Run on Spark beside each statement's Run, where there is a Spark to run it on. */
export function registerSparkLenses(server: Server, connections: ConnectionList): vscode.Disposable {
  const selector = ["file", "untitled"].map((scheme) => ({ scheme, language: SQL_LANGUAGE }));
  return vscode.languages.registerCodeLensProvider(selector, {
    onDidChangeCodeLenses: connections.onDidChange,
    async provideCodeLenses(document, token) {
      if (!(await connections.hasSpark())) return [];
      const spans = await server.request(statementSpansRequest, { script: document.getText() }, token);
      return spans.map(({ start, end }) => {
        const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
        return new vscode.CodeLens(range, {
          title: "Run on Spark",
          command: "lakescope.runStatementOnSpark",
          arguments: [{ uri: document.uri.toString(), offset: start }],
        });
      });
    },
  });
}
