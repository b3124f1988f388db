// What the features of *.lake.sql share: a script's statements, and requests about it to the table process.
import { homedir } from "node:os";
import { LRUCache } from "lru-cache";
import type { TextDocument } from "vscode-languageserver-textdocument";
import type { CancellationToken, RequestType } from "vscode-languageserver/node";
import { URI } from "vscode-uri";
import { getOrCreate } from "../../../format/base/collections";
import { messageOf } from "../../../format/base/errors";
import { type ScriptPart, readScript } from "../../../format/sql/statements/script";
import { normalizeLocation, parentLocation } from "../../../format/storage/location";
import { configuredDialect } from "../../connections/dialect";
import * as protocol from "../../protocol";
import { askTables } from "../ipc/table-process";
import type { LanguageContext } from "./context";

type Tables = protocol.StatementScope["tables"];

/** Other editors have no list of tables, so the folders are searched. The cache saves doing that at every keystroke. */
const searches = new LRUCache<string, Promise<Tables>>({ max: 8, ttl: 5000 });

export function forgetSearches(): void {
  searches.clear();
}

async function tablesNear({ connection, editor, send }: LanguageContext, folder?: string): Promise<Tables> {
  if (editor.hasViews) return connection.sendRequest<Tables>(protocol.listedRequest.method, {});
  const folders = editor.folders.length > 0 || folder === undefined ? editor.folders : [folder];
  return getOrCreate(searches, folders.join(), () => askTables(send, protocol.discoverRequest, { folders }));
}

function folderOf({ editor }: LanguageContext, { uri }: TextDocument): string | undefined {
  const { scheme, fsPath } = URI.parse(uri);
  return scheme === "file" ? parentLocation(normalizeLocation(fsPath)) : editor.folders[0];
}

/** Parses a script here, without the table process. */
export async function partsOf(context: LanguageContext, document: TextDocument): Promise<ScriptPart[]> {
  const { dialectChoice } = context.editor;
  if (dialectChoice.isDialectChosen === true) return readScript(document.getText(), dialectChoice);
  const places = {
    storage: context.storage,
    folders: context.editor.folders,
    home: homedir(),
    variables: process.env,
  };
  // Running a statement reports a mistake in the settings.
  const dialect = await configuredDialect(places, folderOf(context, document)).catch(() => undefined);
  return readScript(document.getText(), { dialect });
}

export async function askAboutScript<Result>(
  context: LanguageContext,
  request: RequestType<protocol.ScriptParams, Result, protocol.ErrorData>,
  document: TextDocument,
  token: CancellationToken,
  offset?: number,
): Promise<Result | undefined> {
  const [script, folder] = [document.getText(), folderOf(context, document)];
  try {
    const params = {
      ...context.editor.dialectChoice,
      script,
      offset,
      folder,
      tables: await tablesNear(context, folder),
    };
    return await askTables(context.send, request, params, token);
  } catch (error) {
    if (!token.isCancellationRequested)
      context.connection.console.error(`Could not read ${document.uri}: ${messageOf(error)}`);
    return undefined;
  }
}
