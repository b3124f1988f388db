// Answers the protocol's requests about a table's past.
import { z } from "zod";
import { versionSelectorSchema } from "../../../format/model/operation";
import type { Cell } from "../../../format/model/value";
import * as protocol from "../../protocol";
import type { Answer } from "./handlers";
import type { TableService } from "../../service/service";

const MOST_ROWS = 100_000;
const MOST_COMMITS = 1000;

const table = { table: z.string().min(1), progressId: z.string().optional() };
const rows = { key: z.array(z.string().min(1)).optional(), where: z.string().optional() };
const commits = z.number().int().min(1).max(MOST_COMMITS);

export function answerHistory(answer: Answer, service: TableService): void {
  answer(
    protocol.graphRequest,
    z.object({ ...table, offset: z.number().int().min(0), limit: commits }),
    async (params, { signal }) => {
      const opened = await service.open(params.table);
      const { graphPage } = await import("../../../format/features/history/graph");
      return { ...(await graphPage(opened, params, signal)), revision: opened.revision };
    },
  );
  answer(protocol.trendRequest, z.object(table), async (params, work) =>
    (await import("../../../format/features/history/graph")).trendOf(await service.open(params.table), work),
  );
  answer(
    protocol.diffRequest,
    z.object({
      ...table,
      ...rows,
      from: versionSelectorSchema,
      includesFrom: z.boolean().optional(),
      to: versionSelectorSchema.optional(),
      limit: z.number().int().min(0).max(MOST_ROWS),
    }),
    async (params, work) => {
      const { diffOf } = await import("../../../format/features/history/diff");
      return diffOf(await service.open(params.table), params, params, work);
    },
  );
  answer(
    protocol.blameRequest,
    z.object({
      ...table,
      ...rows,
      at: versionSelectorSchema.optional(),
      row: z.array(z.custom<Cell>()).optional(),
      limit: commits,
    }),
    async (params, work) =>
      (await import("../../../format/features/history/blame")).blameOf(
        await service.open(params.table),
        params,
        work,
      ),
  );
}
