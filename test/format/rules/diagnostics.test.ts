// The rules as an editor meets them, over a real protocol connection.
import { PassThrough } from "node:stream";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import {
  StreamMessageReader,
  StreamMessageWriter,
  TextDocuments,
  createConnection,
  createProtocolConnection,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { registerDiagnostics } from "../../../server/language/diagnostics";
import { healthyText } from "./documents";

const TABLE_FILE = "file:///lake/orders/metadata/v2.metadata.json";
const HEALTHY = healthyText(2);
const BROKEN = HEALTHY.replace('"last-column-id": 12', '"last-column-id": 3');

let editor;
let server;
let published;

beforeEach(() => {
  const [up, down] = [new PassThrough(), new PassThrough()];
  server = createConnection(new StreamMessageReader(up), new StreamMessageWriter(down));
  const documents = new TextDocuments(TextDocument);
  registerDiagnostics(server, documents);
  documents.listen(server);
  server.listen();

  published = [];
  editor = createProtocolConnection(new StreamMessageReader(down), new StreamMessageWriter(up));
  editor.onNotification("textDocument/publishDiagnostics", (params) => published.push(params));
  editor.listen();
});

afterEach(() => {
  editor.dispose();
  server.dispose();
});

const open = (uri: string, text: string, languageId = "json") =>
  editor.sendNotification("textDocument/didOpen", { textDocument: { uri, languageId, version: 1, text } });

const edit = (uri: string, version: number, text: string) =>
  editor.sendNotification("textDocument/didChange", {
    textDocument: { uri, version },
    contentChanges: [{ text }],
  });

const next = () => vi.waitUntil(() => published.shift(), { timeout: 20_000, interval: 5 });

test("a finding appears at its range, and clears on close", async () => {
  await open(TABLE_FILE, BROKEN);
  expect((await next()).diagnostics).toEqual([
    {
      range: { start: { line: 6, character: 20 }, end: { line: 6, character: 21 } },
      severity: 1,
      source: "Lakescope",
      code: "id-counter-low",
      message: expect.stringContaining("at least 10"),
    },
  ]);
  await editor.sendNotification("textDocument/didClose", { textDocument: { uri: TABLE_FILE } });
  expect(await next()).toEqual({ uri: TABLE_FILE, diagnostics: [] });
});

test("a burst of edits is linted once, as it ends", async () => {
  await open(TABLE_FILE, BROKEN);
  await next();
  await Promise.all([edit(TABLE_FILE, 2, "{"), edit(TABLE_FILE, 3, "{}"), edit(TABLE_FILE, 4, HEALTHY)]);
  expect(await next()).toEqual({ uri: TABLE_FILE, version: 4, diagnostics: [] });
});

test.each([
  ["untitled:Untitled-1", "iceberg-metadata"],
  ["lakescope:/lake/orders/metadata/v1.gz.metadata.json?view", "json"],
])("%s is linted whatever it holds", async (uri, languageId) => {
  await open(uri, "[]", languageId);
  expect(await next()).toMatchObject({ uri, diagnostics: [{ code: "json-invalid" }] });
});

test("another metadata.json is linted only when it is Iceberg's, and then through damage", async () => {
  const copy = "file:///downloads/metadata.json";
  await open("file:///app/metadata.json", '{"name": "app",}');
  await open("file:///downloads/notes.json", BROKEN);
  await open(copy, BROKEN);
  expect(await next()).toMatchObject({ uri: copy, diagnostics: [{ code: "id-counter-low" }] });
  await edit(copy, 2, "{");
  expect(await next()).toMatchObject({ uri: copy, diagnostics: [{ code: "json-invalid" }] });
});

test("a gzipped file that the editor shows as text is not called broken", async () => {
  await open(TABLE_FILE, "\x1f\uFFFD\b\0");
  expect((await next()).diagnostics).toEqual([]);
});
