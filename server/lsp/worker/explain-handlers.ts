// Answers the protocol's requests about what a query reads, and who can run it.
import { z } from "zod";
import { versionSelectorSchema } from "../../../format/model/operation";
import * as protocol from "../../protocol";
import type { Answer } from "./handlers";
import type { TableService } from "../../service/service";

export const MOST_FILTERS = 50;

const table = { table: z.string().min(1), progressId: z.string().optional() };
const text = z.string().optional();

export function answerExplain(answer: Answer, service: TableService): void {
  answer(
    protocol.explainRequest,
    z.object({ ...table, filter: z.string(), at: versionSelectorSchema.optional() }),
    async (params, work) =>
      (await import("../../../format/features/explain/explain")).explain(
        await service.open(params.table),
        params,
        work,
      ),
  );
  answer(
    protocol.whatIfRequest,
    z.object({
      ...table,
      proposal: z.object({ partitionBy: text, sortBy: text, zorderBy: text, targetSize: text }),
      filters: z.array(z.string()).max(MOST_FILTERS),
    }),
    async ({ table: given, proposal, filters }, work) => {
      const { parseProposal } = await import("../../../format/common/layout-sql");
      const { whatIf } = await import("../../../format/features/what-if/what-if");
      return whatIf(await service.open(given), { proposal: parseProposal(proposal), filters }, work);
    },
  );
  answer(protocol.enginesRequest, z.object(table), async (params, work) =>
    (await import("../../../format/features/engines/engines")).enginesFor(
      await service.open(params.table),
      work,
    ),
  );
}
