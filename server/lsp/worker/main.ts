// The table process. All table work and DuckDB run here, so that neither a long scan nor a crash reaches the server.
import { mkdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { IPCMessageReader, IPCMessageWriter, createMessageConnection } from "vscode-jsonrpc/node";
import { withBurstReads } from "../../../format/storage/local/bursts";
import { localStorage } from "../../../format/storage/local/local";
import { secretsRequest, workspaceNotification } from "../../protocol";
import { Connections } from "../../connections/connections";
import { TableService } from "../../service/service";
import { answerAnalysis } from "./analysis-handlers";
import { answerBrowsing } from "./browsing-handlers";
import { answerChanges } from "./change-handlers";
import { answerConnections } from "./connection-handlers";
import { responder } from "./responder";

const SHUTDOWN_MS = 10_000;

/** Keeps all temporary files in one folder, which the server deletes if this process cannot. */
function useScratch(folder: string): void {
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch {
    // Browsing needs no temporary files. Work that needs them reports the failure itself.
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
const service = new TableService(storage, connections);
const { answer, cancelAll } = responder(connection);
for (const register of [answerBrowsing, answerAnalysis, answerChanges]) register(answer, service);
answerConnections(answer, connections);
connection.onNotification(workspaceNotification, (workspace) => connections.refresh(workspace));
connection.listen();

function stop(): void {
  // Commits are atomic, so work that does not stop in time leaves at worst some orphan files.
  setTimeout(() => process.exit(), SHUTDOWN_MS);
  void cancelAll()
    .then(() => service.plans[Symbol.asyncDispose]())
    .finally(() => process.exit());
}

// When the editor runs in a terminal, the terminal's signals reach this process too.
for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) process.on(event, stop);
