// The rules and their fixes as an editor meets them.
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { TextDocument } from "vscode-languageserver-textdocument";
import { describe, expect, test, vi } from "vitest";
import { parseJson, printJson } from "../../../format/base/json";
import { healthyText } from "../../support/documents";
import { dataFiles } from "../../support/deletes";
import { commitOf, logPath } from "../../support/delta";
import { DELTA_SCRIPT, faultsOf, icebergScript, localPath } from "../../support/faults";
import { startLspEditor, uriOf } from "../../support/lsp-editor";
import { newTable, temporaryFolder } from "../../support/tables";

const LOOSE_FILE = "file:///nowhere/metadata/v2.metadata.json";
const HEALTHY = healthyText(2);
const BROKEN = HEALTHY.replace('"last-column-id": 12', '"last-column-id": 3');

const textAt = (text, range) => TextDocument.create("", "", 0, text).getText(range);

describe("as people type", () => {
  test("a finding appears at its range, its code leads to its entry, and it clears on close", async () => {
    const editor = await startLspEditor();
    await editor.open(LOOSE_FILE, BROKEN);
    const [diagnostic] = await editor.expectCodes(LOOSE_FILE, ["id-counter-low"]);
    expect(diagnostic).toMatchObject({
      range: { start: { line: 6, character: 20 }, end: { line: 6, character: 21 } },
      severity: 1,
      source: "Lakescope",
      message: expect.stringContaining("at least 10"),
    });
    const [page, line] = diagnostic.codeDescription.href.split("#L");
    expect(readFileSync(fileURLToPath(page), "utf8").split("\n")[line - 1]).toBe("### id-counter-low");
    await editor.close(LOOSE_FILE);
    await editor.expectCodes(LOOSE_FILE, []);
  });

  test("a burst of edits is linted once, as it ends", async () => {
    const editor = await startLspEditor();
    await editor.open(LOOSE_FILE, BROKEN);
    await editor.expectCodes(LOOSE_FILE, ["id-counter-low"]);
    await Promise.all(["{", "{}", HEALTHY].map((text, index) => editor.edit(LOOSE_FILE, index + 2, text)));
    await editor.expectCodes(LOOSE_FILE, []);
    expect(editor.published.map(({ version }) => version)).toEqual([1, 4]);
  });

  test("a document of our languages is linted whatever it holds, and gzip is not called broken", async () => {
    const editor = await startLspEditor();
    await editor.open("untitled:1", "[]", "iceberg-metadata");
    await editor.open("untitled:2", '{"add": 1}', "delta-log");
    await editor.open(LOOSE_FILE, "\x1f\uFFFD\b\0");
    await editor.expectCodes("untitled:1", ["json-invalid"]);
    await editor.expectCodes("untitled:2", ["delta-action-invalid"]);
    await editor.expectCodes(LOOSE_FILE, []);
  });

  test("another metadata.json is linted only when it is Iceberg's, and then through damage", async () => {
    const editor = await startLspEditor();
    const copy = "file:///downloads/metadata.json";
    await editor.open("file:///app/metadata.json", '{"name": "app",}');
    await editor.open("file:///downloads/notes.json", BROKEN);
    await editor.open(copy, BROKEN);
    await editor.expectCodes(copy, ["id-counter-low"]);
    await editor.edit(copy, 2, "{");
    await editor.expectCodes(copy, ["json-invalid"]);
    expect(new Set(editor.published.map(({ uri }) => uri))).toEqual(new Set([copy]));
  });

  test("severities follow lakescope.json as it changes, and a faulty one is named", async () => {
    const [editor, folder] = [await startLspEditor(), temporaryFolder()];
    const settings = path.join(folder, "lakescope.json");
    writeFileSync(settings, '{"rules": {"id-counter-low": "info"}}');
    const uri = await editor.openFile(path.join(folder, "deep/er/copy.metadata.json"), BROKEN);
    expect(await editor.expectCodes(uri, ["id-counter-low"])).toMatchObject([{ severity: 3 }]);
    writeFileSync(settings, '{"rules": {"id-counter-low": "off"}}');
    await editor.changed(settings);
    await editor.expectCodes(uri, []);
    writeFileSync(settings, '{"rules": {"id-conter-low": "off"}}');
    await editor.changed(settings);
    expect(await editor.expectCodes(uri, ["id-counter-low"])).toMatchObject([{ severity: 1 }]);
    expect(editor.questions).toEqual([
      expect.stringMatching(/lakescope\.json.*Did you mean "id-counter-low"/),
    ]);
  });
});

describe("rules that open other files", () => {
  test("mark the entry that leads to the fault in any layout, with the files on the way, on open and save", async () => {
    const [editor, table] = [await startLspEditor({ hasViews: true }), await newTable(icebergScript(2))];
    const lost = localPath((await dataFiles(table)).at(-1).path);
    renameSync(lost, `${lost}.away`);
    const oneLine = printJson(await table.metadata());
    const uri = await editor.openFile(await table.metadataFile(), oneLine);
    const [{ range, message, relatedInformation }] = await editor.expectCodes(uri, ["file-missing"]);
    expect(parseJson(textAt(oneLine, range))).toBe((await table.metadata()).snapshots[2]["manifest-list"]);
    expect(message).toContain(path.basename(lost));
    expect(relatedInformation.map(({ location }) => location.uri)).toEqual(
      expect.arrayContaining([expect.stringMatching(/^lakescope:.*-m0\.avro/)]),
    );

    renameSync(`${lost}.away`, lost);
    await editor.notify("textDocument/didSave", { textDocument: { uri } });
    await editor.expectCodes(uri, []);
  });

  test("clear when a missing file comes back, and have the code lenses refreshed", async () => {
    const [editor, table] = [await startLspEditor({ hasViews: true }), await newTable(icebergScript(2))];
    const refresh = vi.fn(() => null);
    editor.connection.onRequest("workspace/codeLens/refresh", refresh);
    const lost = localPath((await dataFiles(table)).at(-1).path);
    renameSync(lost, `${lost}.away`);
    const uri = await editor.openFile(await table.metadataFile());
    await editor.expectCodes(uri, ["file-missing"]);
    expect(refresh).not.toHaveBeenCalled();
    renameSync(`${lost}.away`, lost);
    await editor.changed(lost);
    await editor.expectCodes(uri, []);
    await vi.waitFor(() => expect(refresh).toHaveBeenCalled(), { timeout: 30_000 });
  });

  test("name a byte-order mark that the editor's text does not show", async () => {
    const [editor, table] = [await startLspEditor(), await newTable(icebergScript(2))];
    const file = await table.metadataFile();
    const text = readFileSync(file, "utf8");
    writeFileSync(file, `\uFEFF${text}`);
    const [{ message }] = await editor.expectCodes(await editor.openFile(file, text), ["json-invalid"]);
    expect(message).toContain("byte-order mark");
  });

  test("show a Delta finding in the commit that has it, open or not, until the log's files close", async () => {
    const [editor, table] = [await startLspEditor(), await newTable(DELTA_SCRIPT)];
    const { path: lost } = commitOf(table, 3).add[0];
    rmSync(path.join(table.location, lost));
    const uri = await editor.openFile(logPath(table, 0));
    const [{ range }] = await editor.expectCodes(uriOf(logPath(table, 3)), ["delta-file-missing"]);
    expect(textAt(readFileSync(logPath(table, 3), "utf8"), range)).toBe(`"${lost}"`);
    await editor.close(uri);
    await editor.expectCodes(uriOf(logPath(table, 3)), []);
  });

  test("leave rows to a verification, whose findings last until the table changes", async () => {
    const table = await newTable(
      "CREATE TABLE t (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)",
    );
    const [first, second] = (await dataFiles(table)).map((file) => localPath(file.path));
    const original = readFileSync(second);
    writeFileSync(second, readFileSync(first));
    const [editor, file] = [await startLspEditor(), await table.metadataFile()];
    const reply = await editor.connection.sendRequest("lakescope/lint", {
      table: table.location,
      deep: true,
    });
    expect(reply.findings).toMatchObject([{ rule: "bounds-exclude-data", path: file }]);
    await editor.expectCodes(uriOf(file), ["bounds-exclude-data"]);

    // Once the text's findings and then the background check's have been published, the scan's must still be there.
    const before = editor.published.length;
    await editor.openFile(file);
    await vi.waitUntil(() => editor.published.length >= before + 2, { timeout: 30_000 });
    await editor.expectCodes(uriOf(file), ["bounds-exclude-data"]);
    writeFileSync(second, original);
    await editor.changed(file);
    await editor.expectCodes(uriOf(file), []);
  });
});

describe("a quick fix", () => {
  async function brokenTable() {
    const table = await newTable(icebergScript(2));
    await table.editMetadata((json) => (json["last-column-id"] = 1));
    return table;
  }

  test("edits the text of a file outside any table", async () => {
    const editor = await startLspEditor();
    await editor.open(LOOSE_FILE, BROKEN);
    await editor.expectCodes(LOOSE_FILE, ["id-counter-low"]);
    const [{ edit, command }] = await editor.fixesFor(LOOSE_FILE);
    const mended = TextDocument.applyEdits(TextDocument.create("", "", 0, BROKEN), edit.changes[LOOSE_FILE]);
    expect([mended, command]).toEqual([
      BROKEN.replace('"last-column-id": 3', '"last-column-id": 10'),
      undefined,
    ]);
  });

  test("on a table's current file proposes a new version, and on an earlier one does nothing", async () => {
    const [editor, table] = [await startLspEditor(), await brokenTable()];
    const file = await table.metadataFile();
    const [stored, uri] = [readFileSync(file, "utf8"), await editor.openFile(file)];
    await editor.expectCodes(uri, ["id-counter-low"]);
    const [{ edit, command }] = await editor.fixesFor(uri);
    expect(edit).toBeUndefined();

    editor.answer = "Discard";
    await editor.connection.sendRequest("workspace/executeCommand", command);
    expect(editor.questions).toEqual([expect.stringContaining('Raise "last-column-id" to 2.')]);
    expect(await table.metadataFile()).toBe(file);

    editor.answer = "Apply";
    await editor.connection.sendRequest("workspace/executeCommand", command);
    expect([await faultsOf(table), readFileSync(file, "utf8")]).toEqual([[], stored]);
    expect(await editor.fixesFor(uri)).toEqual([]);
  });

  test("changes nothing in an untrusted workspace", async () => {
    const [editor, table] = [await startLspEditor({ trusted: false }), await brokenTable()];
    const uri = await editor.openFile(await table.metadataFile());
    await editor.expectCodes(uri, ["id-counter-low"]);
    const [{ command }] = await editor.fixesFor(uri);
    editor.answer = "Apply";
    await expect(editor.connection.sendRequest("workspace/executeCommand", command)).rejects.toThrow(
      /untrusted/,
    );
  });

  test("for a Delta finding repairs the table, and the finding goes", async () => {
    const [editor, table] = [await startLspEditor(), await newTable(DELTA_SCRIPT)];
    rmSync(path.join(table.location, commitOf(table, 3).add[0].path));
    const uri = await editor.openFile(logPath(table, 3));
    await editor.expectCodes(uri, ["delta-file-missing"]);
    const [{ command }] = await editor.fixesFor(uri);
    editor.answer = "Apply";
    await editor.connection.sendRequest("workspace/executeCommand", command);
    await editor.expectCodes(uri, []);
    expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([1, 2, 3]);
  });
});
