// A remembered filter may name a column that has been renamed, dropped or retyped since. It must not stop an estimate.
import { listText } from "../../base/display";
import { TableError } from "../../base/errors";
import { followFilter } from "../../common/diff/pinned";
import { openSession, prepareFilter } from "../../engine";
import type { PinnedFilter } from "../../model/pinned";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import type { LeftOutFilter } from "./types";

/** The filters under the columns' current names, and apart from them those that no longer fit the table. */
export async function usableFilters(
  table: Table,
  filters: readonly (string | PinnedFilter)[],
  { signal, scope }: Work,
): Promise<{ usable: string[]; leftOut: LeftOutFilter[] }> {
  const state = await table.stateAt(undefined, signal);
  const [usable, reasons] = [new Set<string>(), new Map<string, string>()];
  for (const given of filters) {
    const pinned = typeof given === "string" ? { text: given } : given;
    const { text, columns = [] } = followFilter(table, state.fields, pinned, scope?.dialect);
    const missing = new Set(columns.filter(({ isMissing }) => isMissing).map(({ name }) => name));
    if (missing.size > 0) {
      reasons.set(text, `It needs ${listText([...missing])}, which the table has dropped.`);
      continue;
    }
    await using session = await openSession(signal, scope);
    try {
      if ((await prepareFilter(session, state, text)).sql !== undefined) usable.add(text);
    } catch (error) {
      if (!(error instanceof TableError && ["invalid", "unsupported"].includes(error.code))) throw error;
      reasons.set(text, error.message);
    }
  }
  const leftOut = [...reasons].flatMap(([filter, reason]) => (usable.has(filter) ? [] : { filter, reason }));
  return { usable: [...usable], leftOut };
}
