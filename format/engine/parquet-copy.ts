// A Parquet file where DuckDB can read it. Of a remote one, only the footer and the wanted column chunks are fetched.
// The rest reads as zeros, which are no valid page header, so DuckDB would fail there and not give wrong rows.
import { type ParquetFooter, readParquetFooter } from "../codec/parquet-footer";
import type { Field } from "../schema";
import type { ByteRange, Storage } from "../storage/storage";
import type { Session } from "./session";

/** Positions in a file. `to` is the first that is not wanted. */
export interface RowWindow {
  readonly from: number;
  readonly to: number;
}

const EVERY_ROW: RowWindow = { from: 0, to: Infinity };

function rangesOf(
  { rowGroups, leafOwners }: ParquetFooter,
  columns: readonly boolean[],
  window: RowWindow,
): ByteRange[] {
  let end = 0;
  return rowGroups.flatMap(({ rowCount, chunks }) => {
    const start = end;
    end += rowCount;
    if (start >= window.to || end <= window.from) return [];
    return chunks.flatMap(({ ranges }, leaf) => (columns[leafOwners[leaf] ?? -1] === true ? ranges : []));
  });
}

/** `columnsOf` says, for each top-level column, whether it will be read. The path lasts as long as the session. */
export async function openParquet(
  session: Session,
  storage: Storage,
  location: string,
  columnsOf: (stored: readonly Field[]) => readonly boolean[],
  window = EVERY_ROW,
): Promise<{ footer: ParquetFooter; localPath: string }> {
  let footer: ParquetFooter | undefined;
  const localPath = await storage.localCopy(location, {
    signal: session.signal,
    until: session.closed,
    async ranges(file) {
      footer = await readParquetFooter(file, location);
      return rangesOf(footer, columnsOf(footer.fields), window);
    },
  });
  return { footer: footer ?? (await readParquetFooter(storage, location)), localPath };
}
