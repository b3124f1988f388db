// Finds values in Spark's legacy calendar that would be read as other days by a reader that does not rebase them.
import { isLegacyLeaf } from "../../codec/parquet/calendar";
import type { ParquetFooter } from "../../codec/parquet/footer";
import { leavesOf } from "../../codec/parquet/schema";
import type { Storage } from "../../storage/storage";
import { openSession } from "../session/session";
import { openParquet, parquetFrom } from "./parquet-input";
import { standaloneReadPlan } from "./parquet-read-plan";

function legacyColumns({ columns, calendar }: ParquetFooter): boolean[] {
  return columns.map(({ element }) => leavesOf(element).some((leaf) => isLegacyLeaf(calendar, leaf)));
}

/** The name of the first column that has such a value. */
export async function findLegacyCalendarColumn(
  storage: Storage,
  location: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  await using session = await openSession(signal);
  const input = await openParquet(session, storage, location, (footer) =>
    standaloneReadPlan(footer, legacyColumns(footer)),
  );
  const unrebased = { ...input, readPlan: { ...input.readPlan, followsCalendar: false } };
  for (const [index, { name }] of input.footer.fields.entries()) {
    if (input.readPlan.isRead[index] !== true) continue;
    const [meant = "", stored = ""] = [input, unrebased].map(
      (each) => `(SELECT s${index} AS value FROM ${parquetFrom([each])})`,
    );
    const shifted = await session.count(
      `SELECT count(*) FROM ${meant} AS meant POSITIONAL JOIN ${stored} AS kept WHERE meant.value IS DISTINCT FROM kept.value`,
    );
    if (shifted > 0) return name;
  }
  return undefined;
}
