// An editor other than the extension, talking to `lakescope lsp --stdio`.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { expect, onTestFinished, vi } from "vitest";
import { CLI } from "./bundles";

export const uriOf = (file) => pathToFileURL(file).href;

export async function startLspEditor(initializationOptions = {}) {
  const child = spawn(process.execPath, [CLI, "lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  const connection = createMessageConnection(child.stdout, child.stdin);
  const published = [];
  const questions = [];
  const editor = {
    connection,
    published,
    questions,
    answer: undefined,
    diagnosticsOf: (uri) => published.findLast((params) => params.uri === uri)?.diagnostics,
    notify: (method, params) => connection.sendNotification(method, params),
    open: (uri, text, languageId = "json") =>
      editor.notify("textDocument/didOpen", { textDocument: { uri, languageId, version: 1, text } }),
    close: (uri) => editor.notify("textDocument/didClose", { textDocument: { uri } }),
    edit: (uri, version, text) =>
      editor.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges: [{ text }] }),
    changed: (file) =>
      editor.notify("workspace/didChangeWatchedFiles", { changes: [{ uri: uriOf(file), type: 2 }] }),

    async openFile(file, text = readFileSync(file, "utf8")) {
      await editor.open(uriOf(file), text);
      return uriOf(file);
    },

    /** Waits until the document has the findings of just these rules. */
    async expectCodes(uri, codes) {
      const check = () => expect(editor.diagnosticsOf(uri)?.map(({ code }) => code)).toEqual(codes);
      await vi.waitFor(check, { timeout: 30_000, interval: 10 });
      return editor.diagnosticsOf(uri);
    },

    fixesFor(uri) {
      const diagnostics = editor.diagnosticsOf(uri);
      const params = { textDocument: { uri }, range: diagnostics[0].range, context: { diagnostics } };
      return connection.sendRequest("textDocument/codeAction", params);
    },
  };
  connection.onNotification("textDocument/publishDiagnostics", (params) => void published.push(params));
  connection.onRequest("window/showMessageRequest", ({ message, actions = [] }) => {
    questions.push(message);
    return actions.find(({ title }) => title === editor.answer) ?? null;
  });
  connection.listen();
  await connection.sendRequest("initialize", {
    processId: null,
    rootUri: null,
    capabilities: {},
    initializationOptions,
  });
  return editor;
}
