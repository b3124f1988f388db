// An editor other than the extension, talking to `lakescope lsp --stdio`.
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { expect, onTestFinished, vi } from "vitest";
import { CLI } from "./bundles";

export const uriOf = (file) => pathToFileURL(file).href;

/** `launcher` is a command that the server is run by. */
export async function startLspEditor(initializationOptions = {}, { launcher = [], env = {} } = {}) {
  const [program, ...args] = [...launcher, process.execPath, CLI, "lsp", "--stdio"];
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"], env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill());
  const connection = createMessageConnection(child.stdout, child.stdin);
  const published = [];
  const questions = [];
  const editor = {
    connection,
    published,
    questions,
    answer: undefined,
    ask: (name, params) => connection.sendRequest(`lakescope/${name}`, params),
    workerIds: () =>
      execFileSync("ps", ["-A", "-o", "ppid=,pid="], { encoding: "utf8" })
        .split("\n")
        .map((line) => line.trim().split(/\s+/).map(Number))
        .filter(([parent]) => parent === child.pid)
        .map(([, id]) => id),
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
