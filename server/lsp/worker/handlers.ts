// Answers the protocol's table requests from the service, checking what comes over the wire.
import * as protocol from "../../protocol";
import { randomUUID } from "node:crypto";
import { inspect } from "node:util";
import type { CancellationToken, MessageConnection, RequestType } from "vscode-jsonrpc";
import { z } from "zod";
import { TableError, asTableError, invalid } from "../../../format/base/errors";
import { type Operation, operationSchema, versionSelectorSchema } from "../../../format/model/operation";
import type { Plan } from "../../../format/model/plan";
import type { Work } from "../../../format/model/work";
import { readScript } from "../../../format/sql/statements/script";
import { parseStatements } from "../../../format/sql/statements/statements";
import { isOwnName } from "../../../format/sql/table-names";
import { concealed } from "../../connections/concealing";
import { answerConnections } from "./connection-handlers";
import { dottedName } from "../../connections/listing";
import { discoverTables, tableName } from "../../service/discovery";
import { MOST_FILTERS, answerExplain } from "./explain-handlers";
import { withAnswers } from "../../service/file-answers";
import { answerHistory } from "./history-handlers";
import { catalogIn, scopeOf, targetLocation, withConnections } from "../../service/scope";
import type { TableService } from "../../service/service";
import { toResponseError } from "./response-error";

const MOST_ITEMS = 100_000;
const MOST_WAITING_PLANS = 16;
const PROGRESS_INTERVAL_MS = 100;

const limit = z.number().int().min(1).max(MOST_ITEMS);
const table = { table: z.string().min(1) };
const page = { offset: z.number().int().min(0), limit };
const progress = { progressId: z.string().optional() };
const planning = {
  engine: z.enum(["local", "spark"]).optional(),
  dryRun: z.boolean().optional(),
  filters: z.array(z.string()).max(MOST_FILTERS).optional(),
};
const rowsQuery = { ...table, at: versionSelectorSchema.optional(), filter: z.string().optional() };
const scope = {
  table: table.table.optional(),
  tables: z.array(z.object({ name: z.string(), location: z.string() })).optional(),
  folder: z.string().optional(),
};
const sort = z.array(z.object({ column: z.number().int().min(0), descending: z.boolean() })).optional();
const file = { location: z.string().min(1) };
const fileQuery = {
  ...file,
  section: z.enum(["rows", "schema", "rowGroups", "blobs", "metadata"]),
  filter: z.string().optional(),
};

class OfferOnTable extends TableError {
  constructor(
    { code, message, remedy, offer }: TableError,
    readonly table: protocol.TableEntry,
  ) {
    super({ code, message, remedy, offer });
  }
}

export type Answer = <Params extends object, Result>(
  type: RequestType<Params, Result, protocol.ErrorData>,
  schema: z.ZodType<NoInfer<Params>>,
  respond: (params: Params, work: Work) => NoInfer<Result> | Promise<NoInfer<Result>>,
) => void;

export function registerTableHandlers(connection: MessageConnection, service: TableService): AsyncDisposable {
  const plans = new Map<string, Plan>();
  const underWay = new Map<AbortController, unknown>();

  function workFor(controller: AbortController, token: CancellationToken, progressId: unknown): Work {
    if (token.isCancellationRequested) controller.abort();
    token.onCancellationRequested(() => controller.abort());
    let last = { message: "", at: 0 };
    return {
      signal: controller.signal,
      report(update) {
        if (
          typeof progressId !== "string" ||
          (update.message === last.message && Date.now() - last.at < PROGRESS_INTERVAL_MS)
        )
          return;
        last = { message: update.message, at: Date.now() };
        connection
          .sendNotification(protocol.progressNotification, { ...update, progressId })
          .catch(() => undefined);
      },
    };
  }

  const answer: Answer = (type, schema, respond) => {
    connection.onRequest(type.method, async (sent: unknown, token: CancellationToken): Promise<unknown> => {
      const controller = new AbortController();
      try {
        const parsed = schema.safeParse(sent);
        if (!parsed.success) {
          const [issue] = parsed.error.issues;
          throw invalid(
            `The argument ${issue?.path.join(".") ?? ""} is wrong. ${issue?.message ?? ""}.`,
            "Check the command's arguments.",
          );
        }
        const response = respond(
          parsed.data,
          workFor(controller, token, "progressId" in parsed.data && parsed.data.progressId),
        );
        underWay.set(controller, response);
        return await response;
      } catch (error) {
        if (asTableError(error).code === "internal") console.error(concealed(inspect(error)));
        const failure = toResponseError(withAnswers(error, sent));
        if (error instanceof OfferOnTable) Object.assign(failure.data ?? {}, { table: error.table });
        return failure;
      } finally {
        underWay.delete(controller);
      }
    });
  };

  function take(planId: string): Plan | undefined {
    const plan = plans.get(planId);
    plans.delete(planId);
    return plan;
  }

  async function planned(
    location: string,
    operation: Operation,
    work: Work,
    { engine, dryRun, filters }: protocol.PlanParams,
    name?: readonly string[],
  ): Promise<protocol.PlannedChange> {
    if (dryRun !== true) await service.ensureWritable(location, operation, engine);
    const plan = await service.plan(location, operation, work, { name, engine, filters });
    const planId = randomUUID();
    plans.set(planId, plan);
    // A client that forgets its plans must not pile up their staged rows.
    const [oldest = ""] = plans.keys();
    if (plans.size > MOST_WAITING_PLANS) await take(oldest)?.[Symbol.asyncDispose]();
    return { ...plan.preview, planId };
  }

  answer(protocol.discoverRequest, z.object({ folders: z.array(z.string()) }), ({ folders }, { signal }) =>
    discoverTables(service.storage, folders, signal),
  );
  answer(protocol.describeRequest, z.object(table), (params) => service.describe(params.table));
  answer(
    protocol.childrenRequest,
    z.object({ ...table, ...page, path: z.array(z.string()) }),
    async (params, { signal }) => (await service.open(params.table)).outline(params.path, params, signal),
  );
  answer(
    protocol.documentRequest,
    z.object({ ...table, kind: z.string(), location: z.string() }),
    async (params, { signal }) => (await service.open(params.table)).document(params, signal),
  );
  answer(protocol.comparisonRequest, z.object({ ...table, ...file }), async ({ table = "", location }) => {
    const { comparisonOf } = await import("../language/comparison");
    const { before, after, title } = await comparisonOf((await service.open(table)).storage, { location });
    return { before: { ...before, table }, after: { ...after, table }, title };
  });
  answer(protocol.lintRequest, z.object({ ...table, ...progress, deep: z.boolean() }), (params, work) =>
    service.lint(params.table, params.deep ? "rows" : "files", work),
  );
  answer(protocol.healthRequest, z.object({ ...table, ...progress }), (params, work) =>
    service.health(params.table, work),
  );
  answer(protocol.ledgerRequest, z.object({ ...table, ...progress }), (params, work) =>
    service.ledger(params.table, work),
  );
  answer(protocol.versionsRequest, z.object({ ...table, ...page }), (params, { signal }) =>
    service.versions(params.table, params, signal),
  );
  answer(protocol.rowsRequest, z.object({ ...rowsQuery, ...page, sort }), (params, { signal }) =>
    service.rows(params, signal),
  );
  answer(protocol.rowCountRequest, z.object(rowsQuery), (params, { signal }) =>
    service.rowCount(params, signal),
  );
  answer(protocol.choicesRequest, z.object(table), async (params) =>
    (await service.open(params.table)).choices(),
  );

  answer(protocol.fileRequest, z.object(file), ({ location }) => service.describeFile(location));
  answer(protocol.fileRowsRequest, z.object({ ...fileQuery, ...page, sort }), (params, { signal }) =>
    service.fileRows(params, signal),
  );
  answer(protocol.fileCountRequest, z.object(fileQuery), (params, { signal }) =>
    service.fileCount(params, signal),
  );

  answer(
    protocol.planRequest,
    z.object({ ...table, ...progress, ...planning, operation: operationSchema }),
    (params, work) => planned(params.table, params.operation, work, params),
  );
  answer(protocol.applyRequest, z.object({ ...progress, planId: z.string() }), async ({ planId }, work) => {
    await using plan = take(planId);
    const outcome = (await plan?.apply(work)) ?? { kind: "stale", reason: "The preview has expired." };
    return "reason" in outcome ? { ...outcome, reason: concealed(outcome.reason) } : outcome;
  });
  answer(protocol.discardRequest, z.object({ planId: z.string() }), async ({ planId }) => {
    await take(planId)?.[Symbol.asyncDispose]();
    return null;
  });

  answer(protocol.splitRequest, z.object({ script: z.string() }), ({ script }) =>
    parseStatements(script).map(({ text }) => text),
  );
  answer(
    protocol.statementRequest,
    z.object({ ...scope, ...progress, ...planning, statement: z.string(), limit }),
    async (params, { signal, report }) => {
      const [statement, second] = parseStatements(params.statement);
      if (statement === undefined || second !== undefined)
        throw invalid("This is not exactly one statement.", "Run them one at a time.");
      const names = await withConnections(service, params, [statement]);
      const work = { signal, report, scope: scopeOf(service, names) };
      if (statement.kind === "query" && params.engine === "spark") {
        const via = { ...names, catalog: catalogIn(names, statement.text) };
        return {
          kind: "rows",
          ...(await service.queryOnSpark(via, statement.query, work, params.limit)),
        } as const;
      }
      if (statement.kind === "query") {
        const rows = await service.query(undefined, statement.query, signal, params.limit, work.scope);
        return { kind: "rows", ...rows } as const;
      }
      const location = targetLocation(names, statement);
      const { operation } = statement;
      const path = protocol.pathOfAddress(location);
      const written = isOwnName(statement.table) ? tableName(location) : statement.table.join(".");
      const name = path === undefined ? written : dottedName(path);
      const entry = async (): Promise<protocol.TableEntry> => ({
        location,
        name,
        format: (await service.subjectOf(location, operation)).format,
      });
      const change = await planned(location, operation, work, params, statement.table).catch(
        async (error: unknown) => {
          // What a refusal offers is to be done to the table that the statement named.
          if (asTableError(error).offer === undefined) throw error;
          throw new OfferOnTable(asTableError(error), await entry());
        },
      );
      return { kind: "change", ...change, table: await entry() } as const;
    },
  );
  answer(protocol.statementSpansRequest, z.object({ script: z.string() }), ({ script }) =>
    readScript(script).map(({ span }) => span),
  );
  const script = { ...scope, script: z.string() };
  answer(protocol.checkScriptRequest, z.object(script), async (params, work) =>
    (await import("../../service/sql/check")).checkScript(service, params, work),
  );
  answer(
    protocol.completeScriptRequest,
    z.object({ ...script, offset: page.offset }),
    async (params, { signal }) =>
      (await import("../../service/sql/complete")).completeScript(service, params, signal),
  );
  const exported = z.union([
    z.object({ ...scope, statement: z.string() }),
    z.object({ ...rowsQuery, sort }),
    z.object({ ...fileQuery, sort }),
  ]);
  answer(
    protocol.exportRequest,
    z.object({ ...progress, file: z.string().min(1), rows: exported }),
    async (params, work) => (await import("../../service/export")).exportRows(service, params, work),
  );
  answer(
    protocol.demoRequest,
    z.object({ ...progress, folder: z.string().min(1) }),
    async ({ folder }, work) => (await import("../../service/demo")).writeDemo(service, folder, work),
  );
  answerHistory(answer, service);
  answerExplain(answer, service);
  if (service.connections !== undefined) answerConnections(answer, service.connections);

  return {
    async [Symbol.asyncDispose]() {
      // A change that is cancelled removes the files that it has written.
      for (const controller of underWay.keys()) controller.abort();
      await Promise.allSettled(underWay.values());
      for (const planId of [...plans.keys()]) await take(planId)?.[Symbol.asyncDispose]();
    },
  };
}
