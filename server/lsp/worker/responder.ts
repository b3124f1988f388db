// What every request to the table process shares: checked parameters, cancellation, progress and errors.
import { inspect } from "node:util";
import type { CancellationToken, MessageConnection, RequestType } from "vscode-jsonrpc";
import type { z } from "zod";
import { TableError, asTableError, invalid } from "../../../format/base/errors";
import type { Dialect, Work } from "../../../format/model/work";
import { withFileOptions } from "../../../format/sql/file-options";
import { concealed } from "../../connections/concealing";
import {
  type ErrorData,
  type ProgressParams,
  type RemedyAction,
  type StatementScope,
  type TableParams,
  progressNotification,
} from "../../protocol";
import type { TableOpener } from "../../service/opener";
import { withRepairAction } from "../../service/remedies";
import { RefusalWithTable } from "../../service/statements";
import { toResponseError } from "../ipc/response-error";

const PROGRESS_INTERVAL_MS = 100;

/** Registers the handler of one request. */
export type Answer = <Params extends object, Result>(
  type: RequestType<Params, Result, ErrorData>,
  schema: z.ZodType<NoInfer<Params>>,
  respond: (params: Params, work: Work) => NoInfer<Result> | Promise<NoInfer<Result>>,
) => void;

function parseParams<Params>(schema: z.ZodType<Params>, sent: unknown): Params {
  const parsed = schema.safeParse(sent);
  if (parsed.success) return parsed.data;
  const { path = [], message = "" } = parsed.error.issues[0] ?? {};
  throw invalid(`The argument ${path.join(".")} is wrong. ${message}.`, "Check the command's arguments.");
}

/** An error may ask how to read a file. This adds the rewritten SQL to each choice, so that the editor need not. */
function withChoiceSql(error: unknown, params: unknown): unknown {
  if (!(error instanceof TableError) || error.question === undefined) return error;
  const { code, message, remedy, question } = error;
  // Only a handler asks such a question, so the parameters have been checked.
  const { statement, operation } = params as { statement?: string; operation?: { source?: string } };
  const asked = statement ?? operation?.source ?? "";
  const choices = question.choices
    .map((choice) => ({
      ...choice,
      sql: withFileOptions(asked, question.file, { [question.option]: choice.value }),
    }))
    .filter(({ sql }) => sql !== asked);
  const withSql = choices.length === 0 ? undefined : { ...question, choices };
  return new TableError({ code, message, remedy, question: withSql });
}

/** An action is thrown by code that seldom knows how its table was named. */
function actionOnTable(error: unknown, params: unknown): RemedyAction | undefined {
  const { action } = asTableError(error);
  if (action === undefined) return undefined;
  const table =
    error instanceof RefusalWithTable ? error.table.location : (params as Partial<TableParams> | null)?.table;
  return { ...action, args: { table, ...action.args } };
}

/** A repair mends a table's current version, so it is not offered for an earlier one, or for a file opened by itself. */
function withRepairIfUseful(error: unknown, params: unknown): unknown {
  const { table, at, from, to, statement, operation } = (params ?? {}) as Record<string, unknown> &
    Partial<TableParams>;
  if (statement !== undefined || operation !== undefined) return withRepairAction(error);
  return table === undefined || (at ?? from ?? to) !== undefined ? error : withRepairAction(error, table);
}

/** Sends a new message at once, and repeats of the last one at intervals. */
function progressReporter(connection: MessageConnection, { progressId }: ProgressParams): Work["report"] {
  let last = { message: "", at: 0 };
  return (update) => {
    const isTooSoon = update.message === last.message && Date.now() - last.at < PROGRESS_INTERVAL_MS;
    if (progressId === undefined || isTooSoon) return;
    last = { message: update.message, at: Date.now() };
    connection.sendNotification(progressNotification, { ...update, progressId }).catch(() => undefined);
  };
}

export async function dialectFor(opener: TableOpener, given: StatementScope): Promise<Dialect | undefined> {
  return given.isDialectChosen === true ? given.dialect : opener.dialect(given.dialect, given.folder);
}

/** A refusal for two meanings, with the dialects in which the editor can offer to run the change. */
export class RefusalWithDialects extends TableError {
  constructor(
    { code, message, remedy }: TableError,
    readonly dialects: readonly Dialect[],
  ) {
    super({ code, message, remedy });
  }
}

/** For requests that carry SQL or a filter. Both arguments of their handlers have the dialect that is in force. */
export function answeringInDialect(answer: Answer, opener: TableOpener): Answer {
  return (type, schema, respond) =>
    answer(type, schema, async (params, work) => {
      const given: StatementScope = params;
      const dialect = await dialectFor(opener, given);
      return respond({ ...params, dialect }, { ...work, scope: { dialect } });
    });
}

/** `cancelAll` waits for the running requests to end, so that a cancelled change can remove the files that it wrote. */
export function responder(connection: MessageConnection): { answer: Answer; cancelAll: () => Promise<void> } {
  const running = new Map<AbortController, unknown>();

  const answer: Answer = (type, schema, respond) => {
    connection.onRequest(type.method, async (sent: unknown, token: CancellationToken): Promise<unknown> => {
      const controller = new AbortController();
      if (token.isCancellationRequested) controller.abort();
      token.onCancellationRequested(() => controller.abort());
      try {
        const params = parseParams(schema, sent);
        const response = respond(params, {
          signal: controller.signal,
          report: progressReporter(connection, params),
        });
        running.set(controller, response);
        return await response;
      } catch (thrown) {
        const error = await withRepairIfUseful(thrown, sent);
        if (asTableError(error).code === "internal") console.error(concealed(inspect(error)));
        const failure = toResponseError(withChoiceSql(error, sent));
        Object.assign(failure.data ?? {}, { action: actionOnTable(error, sent) });
        if (error instanceof RefusalWithTable)
          Object.assign(failure.data ?? {}, { table: error.table, settings: error.settings });
        if (error instanceof RefusalWithDialects)
          Object.assign(failure.data ?? {}, { dialects: error.dialects });
        return failure;
      } finally {
        running.delete(controller);
      }
    });
  };

  async function cancelAll(): Promise<void> {
    for (const controller of running.keys()) controller.abort();
    await Promise.allSettled(running.values());
  }

  return { answer, cancelAll };
}
