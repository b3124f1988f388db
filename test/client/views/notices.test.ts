import { expect, test, vi } from "vitest";
import * as vscode from "vscode";
import { showFailure } from "../../../client/views/notices";

vi.mock("vscode", () => ({
  Uri: { file: String },
  commands: { executeCommand: vi.fn() },
  window: { showErrorMessage: vi.fn(async (_text, button) => button) },
}));

test("a remedy that names a page of the manual has a button that opens it", async () => {
  showFailure({ message: "No.", remedy: "Add one first: see docs/connections.md." });
  await vi.waitFor(() =>
    expect(vscode.commands.executeCommand).toHaveBeenCalledWith(
      "markdown.showPreview",
      expect.stringMatching(/docs.connections\.md$/),
    ),
  );
});

test("a path of the user's is not taken for the manual", () => {
  showFailure({ message: "No.", remedy: "Move /lake/docs/sql.md away." });
  expect(vscode.window.showErrorMessage).toHaveBeenLastCalledWith("No. Move /lake/docs/sql.md away.");
});
