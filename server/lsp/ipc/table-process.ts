// The server's side of the table process: it starts on first use, and again after a crash.
import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { constants, getPriority, setPriority, tmpdir } from "node:os";
import path from "node:path";
import {
  CancellationToken,
  IPCMessageReader,
  IPCMessageWriter,
  type MessageConnection,
  type RequestType,
  ResponseError,
  createMessageConnection,
} from "vscode-jsonrpc/node";
import { TableError } from "../../../format/base/errors";
import {
  type Outcome,
  type Progress,
  type Workspace,
  applyRequest,
  lintRequest,
  progressNotification,
  secretsRequest,
  workspaceNotification,
} from "../../protocol";
import { REQUEST_FAILED, toResponseError } from "./response-error";

const LONG_JOB_MS = 1000;

interface TableProcessEvents {
  readonly onProgress: (progress: Progress & { readonly progressId: string }) => void;
  readonly onLog: (text: string) => void;
  readonly workspace: () => Workspace;
  readonly secrets: (keys: readonly string[]) => Promise<readonly (string | null)[]>;
}

export type SendToTables = (method: string, params: unknown, token: CancellationToken) => Promise<unknown>;

/** Sends a typed request, and throws the `ResponseError` of one that fails. */
export async function askTables<Params, Result, Data>(
  send: SendToTables,
  { method }: RequestType<Params, Result, Data>,
  params: NoInfer<Params>,
  token = CancellationToken.None,
): Promise<Result> {
  const reply = await send(method, params, token);
  if (reply instanceof ResponseError) throw reply;
  return reply as Result;
}

interface Running {
  readonly connection: MessageConnection;
  readonly child: ChildProcess;
}

function forkWorker(modulePath: string): ChildProcess {
  const scratch = path.join(tmpdir(), `lakescope-${randomUUID()}`);
  // The server's own standard output may be carrying the protocol, and its debugger port is taken.
  const child = fork(modulePath, [scratch], { stdio: ["ignore", "pipe", "pipe", "ipc"], execArgv: [] });
  // A process that is killed for lack of memory has often spilled gigabytes.
  child.once("exit", () => void rm(scratch, { recursive: true, force: true }).catch(() => undefined));
  return child;
}

/**
 * DuckDB uses every core, which would make typing lag. A lowered priority cannot be raised again, and on a busy
 * machine it slows browsing down, so it is lowered only for long jobs.
 */
function lowerPriority({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid === undefined || exitCode !== null || signalCode !== null) return;
  try {
    // Linux gives each thread a priority of its own.
    const threads = process.platform === "linux" ? readdirSync(`/proc/${pid}/task`).map(Number) : [pid];
    for (const id of threads)
      setPriority(id, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  } catch {
    // A sandbox may forbid it, or a thread may have ended, which costs only speed.
  }
}

/** How long a job runs before its priority is lowered. Most changes end in a moment, but a deep lint seldom does. */
function graceMsOf(method: string, params: unknown): number | undefined {
  if (method === applyRequest.method) return LONG_JOB_MS;
  const isDeep = (params as { deep?: unknown } | undefined)?.deep === true;
  return method === lintRequest.method && isDeep ? 0 : undefined;
}

export function tableProcess(modulePath: string, events: TableProcessEvents): SendToTables {
  const { onProgress, onLog, workspace, secrets } = events;
  let running: Running | undefined;
  /** The workspace as it was last sent to the running process, in JSON. */
  let sentWorkspace = "";

  function start(): Running {
    const child = forkWorker(modulePath);
    onLog(`The table process started, as process ${child.pid ?? "unknown"}.`);
    for (const stream of [child.stdout, child.stderr])
      stream?.on("data", (text: Buffer) => onLog(text.toString().trimEnd()));
    const connection = createMessageConnection(new IPCMessageReader(child), new IPCMessageWriter(child));
    const forget = (cause: string): void => {
      onLog(`The table process stopped: ${cause}.`);
      if (running?.child === child) running = undefined;
      connection.dispose();
    };
    child.once("exit", (status, signal) => forget(signal ?? `status ${status ?? 0}`));
    child.on("error", (error) => forget(error.message));
    connection.onNotification(progressNotification, onProgress);
    connection.onRequest(secretsRequest, ({ keys }) => secrets(keys));
    connection.listen();
    sentWorkspace = "";
    return { connection, child };
  }

  return async (method, params, token) => {
    let timer: NodeJS.Timeout | undefined;
    try {
      const { connection, child } = (running ??= start());
      const now = workspace();
      const graceMs = graceMsOf(method, params);
      if (graceMs !== undefined) timer = setTimeout(lowerPriority, graceMs, child);
      // Messages arrive in order, so there is no need to await this one.
      if (sentWorkspace !== JSON.stringify(now))
        connection.sendNotification(workspaceNotification, now).catch(() => undefined);
      sentWorkspace = JSON.stringify(now);
      return await connection.sendRequest(method, params ?? {}, token);
    } catch (error) {
      if (
        error instanceof ResponseError &&
        (error.code === REQUEST_FAILED || error.message.startsWith("Unhandled method"))
      )
        return error;
      const message = "The process that works on tables stopped unexpectedly.";
      if (method === applyRequest.method) {
        const remedy =
          "Look at the table's history before making the change again. The table is intact either way.";
        const reason = `${message} The change may or may not have been committed.`;
        return { kind: "unknown", reason, remedy } satisfies Outcome;
      }
      const remedy = "Try again: it restarts by itself. The Lakescope output channel may say why it stopped.";
      return toResponseError(new TableError({ code: "internal", message, remedy, cause: error }));
    } finally {
      clearTimeout(timer);
    }
  };
}
