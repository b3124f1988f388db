// The built language server as an editor meets it. In a document's text, ‸ marks the cursor.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { CLI } from "./bundles";

export const fileUri = (location) => URI.file(location).toString();

/** Puts the cursor into a text at the first place that matches `marked`, which has the cursor in it. */
export function mark(text, marked) {
  if (!text.includes(marked.replace("‸", ""))) throw new Error(`The text does not have ${marked}.`);
  return text.replace(marked.replace("‸", ""), () => marked);
}

export async function startLanguageServer(initializationOptions = {}) {
  const child = spawn(process.execPath, [CLI, "lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  const connection = createMessageConnection(child.stdout, child.stdin);
  const errors = [];
  connection.onNotification(
    "window/logMessage",
    ({ type, message }) => void (type === 1 && errors.push(message)),
  );
  connection.listen();
  await connection.sendRequest("initialize", {
    processId: null,
    rootUri: null,
    capabilities: {},
    initializationOptions,
  });
  let last;

  /** Opens a document in place of the one before. */
  async function open(uri, marked, languageId = "json") {
    if (last !== undefined)
      await connection.sendNotification("textDocument/didClose", { textDocument: { uri: last } });
    last = uri;
    const text = marked.replace("‸", "");
    const document = TextDocument.create(uri, languageId, 1, text);
    const cursor = document.positionAt(marked.indexOf("‸"));
    await connection.sendNotification("textDocument/didOpen", {
      textDocument: { uri, languageId, version: 1, text },
    });
    const ask = (name, params = {}) =>
      connection.sendRequest(`textDocument/${name}`, { textDocument: { uri }, position: cursor, ...params });
    const whole = { start: document.positionAt(0), end: document.positionAt(text.length) };
    /** The text up to a position, from the start of the last key. */
    const entryAt = (position) =>
      /"[^"]*":\s*(?:\[\s*)?(?:"(?:[^"\\]|\\.)*"|[^"]*)$/
        .exec(text.slice(0, document.offsetAt(position)).slice(-2000))?.[0]
        .replace(/\s+/g, "");
    return {
      document,
      ask,
      whole,
      hover: async () => (await ask("hover"))?.contents.value,
      hints: async (range = whole) =>
        (await ask("inlayHint", { range })).map(({ position, label }) => `${entryAt(position)} «${label}»`),
      references: async (includeDeclaration = true) =>
        (await ask("references", { context: { includeDeclaration } })).map(({ range }) => entryAt(range.end)),
      links: async () =>
        (await ask("documentLink")).map(({ range, target }) => ({ text: document.getText(range), target })),
      lenses: async () =>
        (await ask("codeLens")).map(({ range, command }) => ({
          line: range.start.line,
          ...command,
          argument: command.arguments[0],
        })),
      labels: async () => ((await ask("completion")) ?? []).map(({ label }) => label),
      applied: ({ textEdit, additionalTextEdits = [] }) =>
        TextDocument.applyEdits(document, [...additionalTextEdits, textEdit]),
      async accept(label) {
        return this.applied((await ask("completion")).find((item) => item.label === label));
      },
      async format(options = { tabSize: 2, insertSpaces: true }) {
        return TextDocument.applyEdits(document, (await ask("formatting", { options })) ?? []);
      },
      /** The file, the line and the text of the definition. */
      async definition() {
        const [target] = (await ask("definition")) ?? [];
        if (target === undefined) return undefined;
        const file = URI.parse(target.uri).fsPath;
        const home =
          target.uri === uri ? document : TextDocument.create("", "", 0, readFileSync(file, "utf8"));
        return { file, offset: home.offsetAt(target.range.start), text: home.getText(target.range) };
      },
    };
  }

  const marking = (text, marked) => (marked === undefined ? text : mark(text, marked));
  return {
    connection,
    errors,
    open,
    openFile: (file, marked = undefined) => open(fileUri(file), marking(readFileSync(file, "utf8"), marked)),
    /** Follows a link to a read-only view. */
    async openView(uri, marked = undefined) {
      const { text, language } = await connection.sendRequest(
        "lakescope/document",
        JSON.parse(URI.parse(uri).query),
      );
      return open(uri, marking(text, marked), language);
    },
    stop: () => child.kill(),
  };
}

/** The location that a link to the data file viewer passes, decoded twice as VS Code does. */
export function dataFileOf(target) {
  const { scheme, path, query } = URI.parse(target);
  if (`${scheme}:${path}` !== "command:lakescope.openDataFile")
    throw new Error(`${target} opens no data file.`);
  return JSON.parse(decodeURIComponent(query))[0].location;
}
