// Finds values that a reader which knows nothing of Spark's legacy calendar would take for other days.
import { isLegacyLeaf } from "../../codec/parquet/calendar";
import type { ParquetFooter } from "../../codec/parquet/footer";
import { leavesOf } from "../../codec/parquet/schema";
import type { Storage } from "../../storage/storage";
import { openParquet, parquetFrom } from "./parquet-input";
import { wholeReading } from "./parquet-reading";
import { openSession } from "../session/session";

function legacyColumns({ columns, calendar }: ParquetFooter): boolean[] {
  return columns.map(({ element }) => leavesOf(element).some((leaf) => isLegacyLeaf(calendar, leaf)));
}

/** The name of a column of the file that has such a value. */
export async function shiftedColumn(
  storage: Storage,
  location: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  await using session = await openSession(signal);
  const input = await openParquet(session, storage, location, (footer) =>
    wholeReading(footer, legacyColumns(footer)),
  );
  const unrebased = { ...input, reading: { ...input.reading, followsCalendar: false } };
  for (const [index, { name }] of input.footer.fields.entries()) {
    if (input.reading.isRead[index] !== true) continue;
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
