// The workspace: its trust, and the tables in it.
import { NotificationType } from "vscode-jsonrpc";
import { type DialectParams, type ProgressParams, request, type TableEntry } from "./request";

export interface InitializationOptions {
  /** False in an untrusted workspace, where the server only browses and lints. Absent means trusted. */
  readonly trusted?: boolean;
  /** True only for the extension, which has the read-only views and the commands that links and lenses lead to. */
  readonly hasViews?: boolean;
  readonly dialectChoice?: DialectParams;
}

export const SETTINGS_FILE = "lakescope.json";

/** Finds the tables under some folders, by file names alone. Sorted by name. */
export const discoverRequest = request<{ readonly folders: readonly string[] }, readonly TableEntry[]>(
  "discover",
);

/** Server to extension: the tables in its Tables view, which are those that a script may name. */
export const listedRequest = request<object, readonly TableEntry[]>("listed");

/** Extension to server: that list has changed, or a table in it has. */
export const tablesChangedNotification = new NotificationType<object>("lakescope/tablesChanged");

/** Extension to server: the user has chosen a dialect, by which open scripts are now read. */
export const dialectNotification = new NotificationType<DialectParams>("lakescope/dialectChosen");

/** Writes the demo warehouse into a folder that is empty or absent. */
export const demoRequest = request<ProgressParams & { readonly folder: string }, readonly TableEntry[]>(
  "demo",
);

export interface Workspace {
  readonly isTrusted: boolean;
  readonly folders: readonly string[];
}

/** Server to table process, which treats the workspace as untrusted until this arrives. */
export const workspaceNotification = new NotificationType<Workspace>("lakescope/workspace");

/** Client to server: the user has trusted the workspace. */
export const trustNotification = new NotificationType<{ readonly trusted: true }>("lakescope/trust");
