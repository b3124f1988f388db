// The table process. All table work and DuckDB run here, so that neither a long scan nor a crash reaches the server.
import { IPCMessageReader, IPCMessageWriter, createMessageConnection } from "vscode-jsonrpc/node";
import { localStorage } from "../../format/storage/local";
import { registerTableHandlers } from "./handlers";
import { TableService } from "./service";

const connection = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process));
const handlers = registerTableHandlers(connection, new TableService(localStorage));
connection.listen();

// Commits are atomic, so stopping midway leaves at worst some files that nothing lists.
process.on("disconnect", () => {
  void Promise.resolve(handlers[Symbol.asyncDispose]()).finally(() => process.exit());
});
