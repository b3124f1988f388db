// The column profile of one version of a table: nulls, distinct values, range and a histogram for each leaf.
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { profileFromStatistics } from "./from-statistics";
import type { Profile, ProfileRequest } from "./types";

export async function profileOf(table: Table, { at, source }: ProfileRequest, work: Work): Promise<Profile> {
  if (source === "statistics") return profileFromStatistics(await table.statistics(at, work));
  const { profileFromRows } = await import("./from-rows");
  return profileFromRows(await table.stateAt(at, work.signal), work);
}
