// The table process. All table work and DuckDB run here, so that neither a long scan nor a crash reaches the server.
import { mkdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { IPCMessageReader, IPCMessageWriter, createMessageConnection } from "vscode-jsonrpc/node";
import { withBurstReads } from "../../../format/storage/local/bursts";
import { localStorage } from "../../../format/storage/local/local";
import { secretsRequest, workspaceNotification } from "../../protocol";
import { Connections } from "../../connections/connections";
import { registerTableHandlers } from "./handlers";
import { TableService } from "../../service/service";

const TIDYING_MS = 10_000;

/** Keeps all temporary files in one folder, which the server deletes if this process cannot. */
function useScratch(folder: string): void {
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch {
    // Browsing needs no temporary files, and what does will say why it cannot have them.
    return;
  }
  Object.assign(process.env, { TMPDIR: folder, TEMP: folder });
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
}

process.argv.slice(2, 3).forEach(useScratch);

const connection = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process));
const storage = withBurstReads(localStorage);
const connections = new Connections({
  storage,
  isTrusted: false,
  folders: [],
  home: homedir(),
  variables: process.env,
  storedSecrets: (keys) => connection.sendRequest(secretsRequest, { keys }),
});
const handlers = registerTableHandlers(connection, new TableService(storage, connections));
connection.onNotification(workspaceNotification, (workspace) => connections.refresh(workspace));
connection.listen();

function stop(): void {
  // Commits are atomic, so work that does not stop in time leaves at worst some files that nothing lists.
  setTimeout(() => process.exit(), TIDYING_MS);
  void Promise.resolve(handlers[Symbol.asyncDispose]()).finally(() => process.exit());
}

// A terminal sends its signals to the editor in it and to this process alike.
for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) process.on(event, stop);
