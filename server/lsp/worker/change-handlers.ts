// Answers the requests that plan and apply changes, and those that run, check and complete SQL.
import { z } from "zod";
import { asTableError, invalid } from "../../../format/base/errors";
import { type Operation, operationSchema } from "../../../format/model/operation";
import type { Work } from "../../../format/model/work";
import { hasTwoMeanings } from "../../../format/sql/spark/values/errors";
import { readScript, soleStatement, standaloneStatements } from "../../../format/sql/statements/script";
import { timeZoneNamed } from "../../../format/sql/statements/time-zones";
import * as protocol from "../../protocol";
import { resolveTarget } from "../../service/planning";
import { scopeOf, withConnections } from "../../service/scope";
import type { TableService } from "../../service/service";
import { prepareScript } from "../../service/statements";
import { dialect, fileQuery, filters, page, progress, rowsQuery, sort, table, text } from "./params";
import { type Answer, RefusalWithDialects, answeringInDialect, dialectFor } from "./responder";

const planning = {
  ...dialect,
  engine: z.enum(["local", "spark"]).optional(),
  dryRun: z.boolean().optional(),
  filters: filters.optional(),
};
const scope = {
  ...dialect,
  table: table.table.optional(),
  tables: z.array(z.object({ name: z.string(), location: z.string() })).optional(),
  folder: text,
};
const script = z.object({ ...scope, script: z.string() });
const position = script.extend({ offset: page.offset });
const exportedRows = z.union([
  z.object({ ...scope, statement: z.string() }),
  z.object({ ...rowsQuery, sort }),
  z.object({ ...fileQuery, sort }),
]);

export function answerChanges(answer: Answer, service: TableService): void {
  const answerSql = answeringInDialect(answer, service);
  const offeringDialects =
    (params: protocol.StatementScope, change: string | Operation, work: Work) =>
    async (error: unknown): Promise<never> => {
      const failure = asTableError(error);
      if (params.dialect !== undefined || !hasTwoMeanings(failure)) throw error;
      const { runnableDialects } = await import("../../service/sql/dialect-fixes");
      throw new RefusalWithDialects(failure, await runnableDialects(service, params, change, work));
    };
  answer(protocol.choicesRequest, z.object(table), async (params) =>
    (await service.open(params.table)).choices(),
  );
  answerSql(
    protocol.planRequest,
    z.object({ ...table, ...planning, tables: scope.tables, operation: operationSchema, timeZone: text }),
    async ({ table, tables, operation, timeZone, ...options }, given) => {
      const settings = { ...given.scope, timeZone: timeZone && timeZoneNamed(timeZone) };
      const names = { ...settings, table, tables };
      const named = tables && scopeOf(service, await withConnections(service, names).catch(() => names));
      const work = { ...given, scope: named ?? settings };
      return service
        .preview(await resolveTarget(service, table, operation), operation, work, options)
        .catch(offeringDialects({ table, tables, dialect: options.dialect }, operation, work));
    },
  );
  answer(
    protocol.previewPageRequest,
    z.object({ ...page, planId: z.string(), list: z.enum(protocol.PREVIEW_LISTS), filter: text }),
    (params, work) => service.plans.page(params, work),
  );
  answer(protocol.applyRequest, z.object({ ...progress, planId: z.string() }), ({ planId }, work) =>
    service.plans.apply(planId, work),
  );
  answer(protocol.discardRequest, z.object({ planId: z.string() }), ({ planId }) =>
    service.plans.discard(planId).then(() => null),
  );
  answer(protocol.demoRequest, z.object({ ...progress, folder: z.string().min(1) }), async (params, work) =>
    (await import("../../service/demo")).writeDemo(service, params.folder, work),
  );

  answerSql(
    protocol.statementRequest,
    z.object({ ...scope, ...progress, ...planning, statement: z.string(), limit: page.limit }),
    async (params, work) => {
      const statement = soleStatement(await prepareScript(service, params, params.statement, params));
      if (statement === undefined)
        throw invalid("This is not exactly one statement.", "Run them one at a time.");
      return statement.run(work).catch(offeringDialects(params, params.statement, work));
    },
  );
  answerSql(protocol.splitRequest, script.extend({ from: page.offset.optional() }), (params) =>
    standaloneStatements(params.script, params.from, params),
  );
  answerSql(protocol.statementSpansRequest, script, (params) =>
    readScript(params.script, params).map(({ span, statement }) => ({ ...span, kind: statement?.kind })),
  );
  answerSql(protocol.checkScriptRequest, script, async (params, work) =>
    (await import("../../service/sql/check")).checkScript(service, params, work),
  );
  answerSql(protocol.checkReadRequest, z.object(rowsQuery), async (params, work) =>
    (await import("../../service/sql/check-answer")).checkRead(service, params, work),
  );
  answerSql(
    protocol.checkChangeRequest,
    z.object({ ...scope, ...table, engine: planning.engine, change: z.union([z.string(), operationSchema]) }),
    async (params, work) =>
      (await import("../../service/sql/check-answer")).checkAnswer(service, params, work),
  );
  answerSql(protocol.dialectFixesRequest, position, async (params, work) =>
    (await import("../../service/sql/dialect-fixes")).dialectFixes(service, params, work),
  );
  answerSql(protocol.dialectRequest, position, async (params) => {
    const part = readScript(params.script, params).findLast(({ span }) => span.start <= params.offset);
    const state = part?.statement?.kind === "session" ? part.statement.next : (part?.state ?? params);
    return {
      dialect: state.dialect,
      isSetInScript: state.dialect !== params.dialect,
      configured: await service.dialect(undefined, params.folder),
    };
  });
  answerSql(protocol.completeScriptRequest, position, async (params, { signal }) =>
    (await import("../../service/sql/complete")).completeScript(service, params, signal),
  );
  answer(
    protocol.exportRequest,
    z.object({ ...progress, file: z.string().min(1), rows: exportedRows }),
    async ({ file, rows }, work) => {
      const chosen = await dialectFor(service, rows);
      const { exportRows } = await import("../../service/export");
      return exportRows(service, { file, rows: { ...rows, dialect: chosen } }, work);
    },
  );
}
