// Answers the requests that find tables, show tables and files, and check them.
import { z } from "zod";
import * as protocol from "../../protocol";
import { discoverTables } from "../../../format/tables/discovery";
import type { TableService } from "../../service/service";
import { file, fileQuery, page, rowsQuery, sort, table } from "./params";
import { type Answer, answeringInDialect } from "./responder";

/** The editor shows a table's refusals in tooltips too, and their buttons must act on that table. */
function forEditor({ editorRemedy, action, ...refusal }: protocol.Refusal, table: string): protocol.Refusal {
  return {
    ...refusal,
    remedy: editorRemedy ?? refusal.remedy,
    action: action && { ...action, args: { table, ...action.args } },
  };
}

export function answerBrowsing(answer: Answer, service: TableService): void {
  const answerSql = answeringInDialect(answer, service);
  answer(protocol.discoverRequest, z.object({ folders: z.array(z.string()) }), ({ folders }, { signal }) =>
    discoverTables(service.storage, folders, signal),
  );
  answer(protocol.describeRequest, z.object(table), async (params) => {
    const summary = await service.describe(params.table);
    const refusals = Object.entries(summary.refusals).map(
      ([kind, refusal]) => [kind, forEditor(refusal, summary.location)] as const,
    );
    return { ...summary, refusals: Object.fromEntries(refusals) };
  });
  answer(protocol.existsRequest, z.object(table), async (params) =>
    service.hasTable(await service.route(params.table)),
  );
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
    const { comparisonOf } = await import("../../service/comparison");
    const { before, after, title } = await comparisonOf((await service.open(table)).storage, { location });
    return { before: { ...before, table }, after: { ...after, table }, title };
  });
  answer(protocol.versionsRequest, z.object({ ...table, ...page }), (params, { signal }) =>
    service.versions(params.table, params, signal),
  );
  answerSql(protocol.rowsRequest, z.object({ ...rowsQuery, ...page, sort }), (params, { signal }) =>
    service.rows(params, signal),
  );
  answerSql(protocol.rowCountRequest, z.object(rowsQuery), (params, work) =>
    service.rowCount(params, work.signal),
  );

  answer(protocol.fileRequest, z.object(file), ({ location }) => service.describeFile(location));
  answerSql(protocol.fileRowsRequest, z.object({ ...fileQuery, ...page, sort }), (params, { signal }) =>
    service.fileRows(params, signal),
  );
  answerSql(protocol.fileCountRequest, z.object(fileQuery), (params, { signal }) =>
    service.fileCount(params, signal),
  );

  answer(protocol.lintRequest, z.object({ ...table, deep: z.boolean() }), (params, work) =>
    service.lint(params.table, params.deep ? "rows" : "files", work),
  );
  answer(protocol.fileStatusRequest, z.object(file), async ({ location }) =>
    (await import("../../service/file-status")).statusOf(service.storage, location, service.connections),
  );
  answer(protocol.correctionsRequest, z.object(file), async ({ location }, work) =>
    (await import("../../service/file-status")).correctionsIn(service.storage, location, work),
  );
  answer(protocol.healthRequest, z.object(table), (params, work) => service.health(params.table, work));
  answer(protocol.storageUsageRequest, z.object(table), (params, work) =>
    service.storageUsage(params.table, work),
  );
}
