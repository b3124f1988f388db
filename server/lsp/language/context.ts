import type { Connection, TextDocuments } from "vscode-languageserver/node";
import type { TextDocument } from "vscode-languageserver-textdocument";
import type { Storage } from "../../../format/storage/storage";
import type { DialectParams } from "../../protocol";
import type { SendToTables } from "../ipc/table-process";

/** What the editor reported about itself. It is filled in at initialization. */
export interface Editor {
  isTrusted: boolean;
  /** Whether it is the extension, which has read-only views and commands of its own. */
  hasViews: boolean;
  /** The workspace's folders. */
  folders: readonly string[];
  /** What the status bar has chosen. */
  dialectChoice: DialectParams;
}

/** What every feature of open documents is given. */
export interface LanguageContext {
  readonly connection: Connection;
  readonly documents: TextDocuments<TextDocument>;
  /** For listing a folder or reading a small file. Anything slower belongs in the table process. */
  readonly storage: Storage;
  /** Sends a request to the table process. A failure is returned as a `ResponseError`, not thrown. */
  readonly send: SendToTables;
  readonly editor: Readonly<Editor>;
}
