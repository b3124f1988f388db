import { expect, test, vi } from "vitest";
import * as vscode from "vscode";
import { refused } from "../../../client/base/failure";
import { reportingFailure, runAction, showFailure } from "../../../client/views/notices";

vi.mock("vscode", () => ({
  Uri: { file: (file) => ({ with: ({ fragment }) => `${file}#${fragment}` }) },
  commands: { executeCommand: vi.fn() },
  window: { showErrorMessage: vi.fn(async (_text, button) => button) },
}));

const report = (refusal) =>
  reportingFailure(() => Promise.reject(refused("invalid", { message: "No.", ...refusal })));

test("a remedy that cites the manual has a button that opens it at the heading", async () => {
  await report({ remedy: "Leave it out. docs/sql.md#settings lists them." });
  expect(vscode.window.showErrorMessage).toHaveBeenLastCalledWith(
    "No. Leave it out. The manual lists them.",
    "Open the Manual",
  );
  await vi.waitFor(() =>
    expect(vscode.commands.executeCommand).toHaveBeenCalledWith(
      "markdown.showPreview",
      expect.stringMatching(/docs.sql\.md#settings$/),
    ),
  );
});

test("a path of the user's is not taken for the manual", async () => {
  await report({ remedy: "Move /lake/docs/sql.md away." });
  expect(vscode.window.showErrorMessage).toHaveBeenLastCalledWith("No. Move /lake/docs/sql.md away.");
});

test("a remedy's button replaces its statement, and runs the command", async () => {
  const action = { command: "vacuum", args: { table: "/lake/t" } };
  await report({ remedy: "Use VACUUM t.", editorRemedy: "Vacuum the table.", action });
  expect(vscode.window.showErrorMessage).toHaveBeenLastCalledWith("No. Vacuum the table.", "Vacuum…");
  await vi.waitFor(() =>
    expect(vscode.commands.executeCommand).toHaveBeenCalledWith("lakescope.vacuum", action.args),
  );
});

test("the remedy's button comes before one that only tries again", () => {
  const failure = { message: "No.", remedy: "Repair it.", action: { command: "repairTable" } };
  showFailure(failure, [{ title: "Try Again", isSecondary: true, run: vi.fn() }]);
  expect(vscode.window.showErrorMessage).toHaveBeenLastCalledWith(
    "No. Repair it.",
    "Repair Table",
    "Try Again",
  );
});

test("a command that is no remedy is not run", async () => {
  await runAction({ command: "dropTable" });
  expect(vscode.commands.executeCommand).not.toHaveBeenCalledWith("lakescope.dropTable", undefined);
});
