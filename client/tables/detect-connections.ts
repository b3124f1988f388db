// A cheap check for whether any connection may exist, so that a workspace with none does not start the server.
import { open, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { SETTINGS_FILE } from "../../server/protocol";

export const PYICEBERG_FILE = ".pyiceberg.yaml";
export const DATABASES = "**/*.{db,sqlite,sqlite3}";

const MAX_DATABASES = 100;
/** SQLite keeps its schema on the first pages. */
const HEAD_BYTES = 64 * 1024;

function withParents(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...withParents(parent)];
}

async function anyFileMatches(folders: readonly string[], name: string, pattern: RegExp): Promise<boolean> {
  const texts = await Promise.all(
    folders.map((folder) => readFile(path.join(folder, name), "utf8").catch(() => "")),
  );
  return texts.some((text) => pattern.test(text));
}

async function isCatalog({ fsPath }: vscode.Uri): Promise<boolean> {
  const file = await open(fsPath);
  try {
    return (await file.read(Buffer.alloc(HEAD_BYTES))).buffer.includes("iceberg_tables");
  } finally {
    await file.close();
  }
}

export async function mayHaveConnections(): Promise<boolean> {
  const { env, platform } = process;
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
  const config =
    (platform === "win32" ? env.APPDATA : env.XDG_CONFIG_HOME) || path.join(homedir(), ".config");
  const settingsFolders = [path.join(config, "lakescope"), ...folders.flatMap(withParents)];
  if (
    Object.keys(env).some((name) => /^pyiceberg_catalog__/i.test(name)) ||
    (await anyFileMatches(settingsFolders, SETTINGS_FILE, /"connections"(?!\s*:\s*\{\s*\})|"type"/)) ||
    (await anyFileMatches(
      [env.PYICEBERG_HOME || homedir(), homedir(), ...folders],
      PYICEBERG_FILE,
      /catalog/i,
    ))
  )
    return true;
  const databases = await vscode.workspace.findFiles(DATABASES, "**/node_modules/**", MAX_DATABASES);
  return (await Promise.all(databases.map((uri) => isCatalog(uri).catch(() => false)))).includes(true);
}
