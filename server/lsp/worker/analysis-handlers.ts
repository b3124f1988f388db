// Answers the requests about a table's history, what a filter reads, and which engines can use the table.
import { z } from "zod";
import { versionSelectorSchema } from "../../../format/model/operation";
import type { Cell } from "../../../format/model/value";
import * as protocol from "../../protocol";
import type { TableService } from "../../service/service";
import { MAX_ROWS, dialect, filters, page, pinnedColumn, pinnedFilter, table, text, version } from "./params";
import { type Answer, answeringInDialect } from "./responder";

const MAX_COMMITS = 1000;

const commits = z.number().int().min(1).max(MAX_COMMITS);
const changedRows = z.object({
  ...table,
  ...dialect,
  key: z.array(z.union([z.string().min(1), pinnedColumn])).optional(),
  where: text,
});
const diff = changedRows.extend({
  from: versionSelectorSchema,
  includesFrom: z.boolean().optional(),
  to: version,
  limit: z.number().int().min(0).max(MAX_ROWS),
});
const blame = changedRows.extend({ at: version, row: z.array(z.custom<Cell>()).optional(), limit: commits });
const graph = z.object({ ...table, ...page, limit: commits, revision: text });
const explanation = z.object({ ...table, ...dialect, filter: z.string(), at: version });
const profile = z.object({ ...table, at: version, source: z.enum(["statistics", "rows"]) });
const pins = z.object({
  ...table,
  ...dialect,
  at: version,
  key: z.array(pinnedColumn).optional(),
  filters: z.array(pinnedFilter),
});
const proposal = z.object({ partitionBy: text, sortBy: text, zorderBy: text, targetSize: text });

export function answerAnalysis(answer: Answer, service: TableService): void {
  const answerSql = answeringInDialect(answer, service);
  answer(protocol.graphRequest, graph, async (params, work) => {
    const opened = await service.openForPage(params);
    const { graphPage } = await import("../../../format/features/history/graph");
    return { ...(await graphPage(opened, params, work.signal)), revision: opened.revision };
  });
  answer(protocol.trendRequest, z.object(table), async (params, work) => {
    const { trendOf } = await import("../../../format/features/history/graph");
    return trendOf(await service.open(params.table), work);
  });
  answerSql(protocol.diffRequest, diff, async (params, work) => {
    const { diffOf } = await import("../../../format/features/history/diff");
    return diffOf(await service.open(params.table), params, params, work);
  });
  answerSql(protocol.blameRequest, blame, async (params, work) => {
    const { blameOf } = await import("../../../format/features/history/blame");
    return blameOf(await service.open(params.table), params, work);
  });
  answerSql(protocol.explainRequest, explanation, async (params, work) => {
    const { explain } = await import("../../../format/features/explain/explain");
    return explain(await service.open(params.table), params, work);
  });
  answerSql(
    protocol.whatIfRequest,
    z.object({ ...table, ...dialect, proposal, filters }),
    async (params, work) => {
      const { parseProposal } = await import("../../../format/common/layout-sql");
      const { whatIf } = await import("../../../format/features/what-if/what-if");
      const { usableFilters } = await import("../../../format/features/what-if/usable-filters");
      const opened = await service.open(params.table);
      const { usable, leftOut } = await usableFilters(opened, params.filters, work);
      return {
        ...(await whatIf(opened, { proposal: parseProposal(params.proposal), filters: usable }, work)),
        leftOut,
      };
    },
  );
  answer(protocol.profileRequest, profile, async (params, work) => {
    const { profileOf } = await import("../../../format/features/profile/profile");
    return profileOf(await service.open(params.table), params, work);
  });
  answerSql(protocol.followColumnsRequest, pins, async (params, { signal, scope }) => {
    const { followColumn, followFilter } = await import("../../../format/common/diff/pinned");
    const opened = await service.open(params.table);
    const { fields } = await opened.stateAt(params.at, signal);
    return {
      key: params.key?.map((column) => followColumn(opened, fields, column)),
      filters: params.filters.map((filter) => followFilter(opened, fields, filter, scope?.dialect)),
    };
  });
  answer(protocol.enginesRequest, z.object(table), async (params, work) => {
    const { enginesFor } = await import("../../../format/features/engines/engines");
    return enginesFor(await service.open(params.table), work);
  });
}
