// Keeps the lists of tables and connections, and each table on display, in step with what other programs do on disk.
import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { type TableEntry, SETTINGS_FILE } from "../../server/protocol";
import { FORMATS } from "../base/formats";
import { batched, paced, watchPattern } from "../base/watching";
import type { ConnectionList } from "./connection-list";
import { DATABASES, PYICEBERG_FILE } from "./detect-connections";
import type { TableList } from "./list";
import { isAddress, isRemote, isSamePath, isWithin } from "./paths";

/** A build may create folders for minutes, so each search of the workspace is followed by a pause twice as long. */
const SEARCH_PAUSE_FACTOR = 2;

/** A commit's file may still be being written when its event comes. */
const WRITE_MS = 300;

export function watchTables(tables: TableList): vscode.Disposable {
  const commitWatchers = new Map<string, fs.FSWatcher | undefined>();

  const recheck = paced((location: string) => tables.recheck([location]), WRITE_MS);
  const recheckMany = batched((locations) => tables.recheck(locations));
  const rediscover = batched(() => tables.rediscover(), SEARCH_PAUSE_FACTOR);
  // A folder that is moved or deleted makes one event, and none for the files in it.
  const noteCreated = batched(async (locations) => {
    for (const location of locations) {
      // It may have been deleted again already.
      const stats = await fs.promises.stat(location).catch(() => undefined);
      if (stats?.isDirectory() !== true) continue;
      rediscover.add(location);
      return;
    }
  });

  const noteMarker = ({ fsPath }: vscode.Uri): void => {
    const owners = tables.followed().filter((table) => isWithin(table, fsPath));
    owners.forEach(recheck.add);
    if (owners.every((table) => tables.status(table)?.summary === undefined)) rediscover.add(fsPath);
  };

  const everything = vscode.workspace.createFileSystemWatcher("**", false, true, false);
  const recheckUnder = (folder: string): void =>
    tables
      .followed()
      .filter((table) => isWithin(folder, table))
      .forEach(recheckMany.add);
  everything.onDidCreate(({ fsPath }) => {
    recheckUnder(fsPath);
    noteCreated.add(fsPath);
  });
  everything.onDidDelete(({ fsPath }) => {
    recheckUnder(fsPath);
    const overlaps = ({ location }: TableEntry): boolean =>
      isWithin(fsPath, location) || isSamePath(path.dirname(fsPath), location);
    if (tables.found().some(overlaps)) rediscover.add(fsPath);
  });

  // The watcher is made anew after each change, since the folder itself may have been replaced.
  const followCommits = (location: string): void => {
    const folder = tables.status(location)?.summary?.commitFolder;
    if (folder === undefined || isRemote(folder)) return;
    commitWatchers.get(location)?.close();
    commitWatchers.set(
      location,
      watchFolder(folder, () => recheck.add(location)),
    );
    // A commit may have landed since the table was read, with no watcher there to see it.
    recheck.add(location);
  };

  const dropUnfollowed = (): void => {
    for (const [location, watcher] of commitWatchers) {
      if (tables.status(location) !== undefined) continue;
      watcher?.close();
      commitWatchers.delete(location);
    }
  };

  return vscode.Disposable.from(
    recheck,
    recheckMany,
    rediscover,
    noteCreated,
    everything,
    ...Object.values(FORMATS).flatMap(({ markers }) =>
      markers.map((marker) => watchPattern(marker, noteMarker)),
    ),
    tables.onDidChangeTable(followCommits),
    tables.onDidChangeList(dropUnfollowed),
    vscode.workspace.onDidChangeWorkspaceFolders(() => tables.rediscover()),
    // Network disks, catalogs and stores send no events, so coming back to the window checks too.
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (!focused) return;
      const visited = tables.visited().map(({ location }) => location);
      [...tables.followed().filter((table) => !isAddress(table)), ...visited].forEach(recheckMany.add);
    }),
    new vscode.Disposable(() => {
      for (const watcher of commitWatchers.values()) watcher?.close();
    }),
  );
}

/**
 * Uses Node's watcher. On Linux, the editor's can miss a folder that was created together with its parent, as a new
 * table's is, and never reports it afterwards. Node's also works outside the workspace and in excluded folders.
 */
function watchFolder(folder: string, listener: () => void): fs.FSWatcher | undefined {
  try {
    return fs.watch(folder, listener).on("error", listener);
  } catch {
    // The folder has gone, or the system has no watchers left. Refresh and the window's focus still check.
    return undefined;
  }
}

export function watchConnections(connections: ConnectionList): vscode.Disposable {
  const reload = batched(() => connections.reload());
  const note = ({ fsPath }: vscode.Uri): void => reload.add(fsPath);
  // Any program's database matches, and may be written all day.
  const databases = vscode.workspace.createFileSystemWatcher(DATABASES, false, true, false);
  databases.onDidCreate(note);
  databases.onDidDelete(note);
  return vscode.Disposable.from(
    reload,
    databases,
    watchPattern(`**/{${SETTINGS_FILE},${PYICEBERG_FILE}}`, note),
    // The user's own files lie outside the workspace.
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      if ([SETTINGS_FILE, PYICEBERG_FILE].includes(path.basename(uri.fsPath))) note(uri);
    }),
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused) reload.add("");
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => reload.add("")),
  );
}
