import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { LanguageClient, RequestType } from "vscode-languageclient/node";
import {
  SQL_LANGUAGE,
  VIEW_SCHEME,
  type DialectParams,
  dialectNotification,
  listedRequest,
  secretsRequest,
  tablesChangedNotification,
  type TableEntry,
  progressNotification,
  trustNotification,
  type ErrorData,
  type InitializationOptions,
  type Progress,
  type ProgressParams,
  withoutLinks,
} from "../../server/protocol";
import { FORMATS } from "./formats";
import { Log } from "./log";

const DOCUMENT_SELECTOR = [
  { scheme: VIEW_SCHEME },
  { scheme: "file", language: SQL_LANGUAGE },
  { scheme: "untitled", language: SQL_LANGUAGE },
  ...Object.values(FORMATS).flatMap(({ language, otherFiles }) => [
    { scheme: "file", language },
    { scheme: "untitled", language },
    ...(otherFiles === undefined ? [] : [{ scheme: "file", pattern: otherFiles }]),
  ]),
];

/** The editor's settings reach the server as the variables that the command line reads. */
const VARIABLES = {
  memoryLimit: "LAKESCOPE_MEMORY_LIMIT",
  threads: "LAKESCOPE_THREADS",
  s3CacheGb: "LAKESCOPE_CACHE_GB",
};

/** An empty setting is skipped, so the variable keeps the value that the editor was started with. */
function settingsAsVariables(): Record<string, string> {
  const settings = vscode.workspace.getConfiguration("lakescope");
  return Object.fromEntries(
    Object.entries(VARIABLES).flatMap(([setting, variable]) => {
      const value = String(settings.get<string | number | null>(setting) ?? "");
      return value === "" ? [] : [[variable, value]];
    }),
  );
}

/** Asks first, because restarting the server would abort its running work. */
function offerReloadOnChange(isInUse: () => boolean): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration(async (event) => {
    if (!event.affectsConfiguration("lakescope") || !isInUse()) return;
    const message = "Reload the window to apply the new Lakescope setting.";
    if ((await vscode.window.showInformationMessage(message, "Reload Window")) !== undefined)
      await vscode.commands.executeCommand("workbench.action.reloadWindow");
  });
}

const DIALECT_KEY = "dialect";

/** Work that ends sooner than this shows no notification. */
const QUIET_MS = 400;

/** The language server. It starts with the first request, or the first document that it serves. */
export class Server {
  readonly log = new Log();
  private client: Promise<LanguageClient> | undefined;
  private readonly progressListeners = new Map<string, (progress: Progress) => void>();
  private readonly dialectChanges = new vscode.EventEmitter<void>();
  readonly onDidChooseDialect = this.dialectChanges.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly listTables: () => Promise<readonly TableEntry[]>,
  ) {
    const startFor = (document: vscode.TextDocument): void => {
      // The language client reports its own failure to start.
      if (vscode.languages.match(DOCUMENT_SELECTOR, document) > 0) this.started().catch(() => undefined);
    };
    vscode.workspace.textDocuments.forEach(startFor);
    context.subscriptions.push(
      vscode.workspace.onDidOpenTextDocument(startFor),
      offerReloadOnChange(() => this.hasStarted),
    );
  }

  get hasStarted(): boolean {
    return this.client !== undefined;
  }

  /** What the user has chosen for this workspace. Every request carries it, unless it has a dialect of its own. */
  get dialectChoice(): DialectParams {
    const { dialect, isDialectChosen = false } = this.context.workspaceState.get<DialectParams>(
      DIALECT_KEY,
      {},
    );
    return { dialect, isDialectChosen };
  }

  async chooseDialect(choice: DialectParams): Promise<void> {
    await this.context.workspaceState.update(DIALECT_KEY, choice);
    this.dialectChanges.fire();
    await (await this.client)?.sendNotification(dialectNotification.method, choice);
  }

  async request<Params, Result>(
    type: RequestType<Params, Result, ErrorData>,
    params: NoInfer<Params>,
    token?: vscode.CancellationToken,
  ): Promise<Result> {
    const client = await this.started();
    try {
      const sent = { ...this.dialectChoice, ...params };
      return await client.sendRequest<Result>(type.method, sent, ...(token === undefined ? [] : [token]));
    } catch (error) {
      this.log.failed(type.method, error);
      throw error;
    }
  }

  /** Sends a request that may take long, for a page that shows its progress itself. */
  async requestReporting<Params extends ProgressParams, Result>(
    type: RequestType<Params, Result, ErrorData>,
    params: NoInfer<Params>,
    token: vscode.CancellationToken,
    report: (progress: Progress) => void,
  ): Promise<Result> {
    const progressId = randomUUID();
    this.progressListeners.set(progressId, report);
    try {
      return await this.request(type, { ...params, progressId }, token);
    } finally {
      this.progressListeners.delete(progressId);
    }
  }

  /** Sends a request that may take long, with a notification that shows its progress and can cancel it. */
  async requestWithProgress<Params extends ProgressParams, Result>(
    title: string,
    type: RequestType<Params, Result, ErrorData>,
    params: NoInfer<Params>,
  ): Promise<Result> {
    const cancellation = new vscode.CancellationTokenSource();
    const startedMs = Date.now();
    let report: ((progress: Progress) => void) | undefined;
    const reply = this.requestReporting(type, params, cancellation.token, (progress) => report?.(progress));
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: withoutLinks(title),
      cancellable: true,
    };
    const timer = setTimeout(() => {
      void vscode.window.withProgress(options, (notification, token) => {
        token.onCancellationRequested(() => cancellation.cancel());
        let shown = 0;
        report = ({ message, fraction = shown }) => {
          const increment = fraction > shown ? (fraction - shown) * 100 : undefined;
          notification.report({ message: withoutLinks(message), increment });
          shown = Math.max(shown, fraction);
        };
        return Promise.allSettled([reply]);
      });
    }, QUIET_MS);
    try {
      const result = await reply;
      this.log.finished(title, result, Date.now() - startedMs);
      return result;
    } finally {
      clearTimeout(timer);
      cancellation.dispose();
    }
  }

  /** The tables that SQL may call by name. There are none if the workspace cannot be searched. */
  namedTables(): Promise<readonly TableEntry[]> {
    return this.listTables().catch(() => []);
  }

  /** Tells a running server that the workspace is now trusted. */
  async grantTrust(): Promise<void> {
    await (await this.client)?.sendNotification(trustNotification.method, { trusted: true });
  }

  /** Tells a running server to check the open scripts again. */
  async tablesChanged(): Promise<void> {
    await (await this.client)?.sendNotification(tablesChangedNotification.method, {});
  }

  async stop(): Promise<void> {
    await (await this.client)?.dispose();
  }

  private started(): Promise<LanguageClient> {
    return (this.client ??= this.start());
  }

  private async start(): Promise<LanguageClient> {
    // Most of the extension's code is this library, which a workspace without tables never needs.
    const { LanguageClient, TransportKind } = await import("vscode-languageclient/node");
    const variables = settingsAsVariables();
    const { version } = this.context.extension.packageJSON as { version: string };
    const settings = Object.entries(variables).map(([name, value]) => `, ${name}=${value}`);
    this.log.channel.info(
      `Starting the server: Lakescope ${version}, ${process.platform}-${process.arch}, Node ${process.versions.node}${settings.join("")}.`,
    );
    const options = { env: { ...process.env, ...variables } };
    const run = {
      module: this.context.asAbsolutePath("dist/server.js"),
      transport: TransportKind.ipc,
      options,
    };
    const debug = { ...run, options: { ...options, execArgv: ["--inspect=127.0.0.1:6009"] } };
    const client = new LanguageClient(
      "lakescope",
      "Lakescope",
      { run, debug },
      {
        documentSelector: DOCUMENT_SELECTOR,
        outputChannel: this.log.channel,
        traceOutputChannel: this.log.traceChannel,
        // A function, so that a server that restarts learns of trust granted since.
        initializationOptions: (): InitializationOptions => ({
          trusted: vscode.workspace.isTrusted,
          hasViews: true,
          dialectChoice: this.dialectChoice,
        }),
      },
    );
    client.onNotification(progressNotification, (progress) =>
      this.progressListeners.get(progress.progressId)?.(progress),
    );
    client.onRequest(listedRequest.method, this.listTables);
    client.onRequest(secretsRequest, ({ keys }) =>
      Promise.all(keys.map(async (key) => (await this.context.secrets.get(key)) ?? null)),
    );
    await client.start();
    return client;
  }
}
