// Local copies of Parquet files for DuckDB to read. A copy holds only the footer and the wanted column chunks. The rest
// reads as zeros, which are not a valid page header, so DuckDB would fail there rather than give wrong rows.
import { hash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { appendFile, mkdir, rm, truncate, writeFile } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { type ParquetFooter, readParquetFooter } from "../../codec/parquet/footer";
import { attempt } from "../../storage/local/local";
import { clampRange, mergeRanges } from "../../storage/ranges";
import type { ByteRange, Storage } from "../../storage/storage";
import type { Session } from "../session/session";

/** A range of row positions in a file. `to` is exclusive. */
export interface RowWindow {
  readonly from: number;
  readonly to: number;
}

export const EVERY_ROW: RowWindow = { from: 0, to: Infinity };

/** `columns` says, for each top-level column, whether it will be read. */
export function rangesOf(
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

/** A local file is not copied. The path lasts as long as the session. */
export async function localParquet(
  session: Session,
  storage: Storage,
  location: string,
  wantedRanges: (footer: ParquetFooter) => readonly ByteRange[],
): Promise<{ footer: ParquetFooter; localPath: string }> {
  let footer: ParquetFooter | undefined;
  const localPath = await storage.localCopy(location, {
    signal: session.signal,
    until: session.closed,
    async ranges(file) {
      footer = await readParquetFooter(file, location);
      return wantedRanges(footer);
    },
  });
  return { footer: footer ?? (await readParquetFooter(storage, location)), localPath };
}

/** Copies are reused, because one statement opens a file several times. */
const copies = new WeakMap<Session, Map<string, Promise<string>>>();

/** A copy in the session's scratch folder, with `tail` in place of the footer. */
export function copyWithTail(
  session: Session,
  { footer, localPath }: { readonly footer: ParquetFooter; readonly localPath: string },
  wanted: readonly ByteRange[],
  tail: Buffer,
): Promise<string> {
  const footerStart = footer.sizeBytes - footer.stored.length - 8;
  const ranges = mergeRanges(wanted.map((range) => clampRange(range, footerStart)));
  async function copy(): Promise<string> {
    // It keeps the file's name, which DuckDB's messages give.
    const target = path.join(session.scratchPath(), path.basename(localPath));
    await mkdir(path.dirname(target));
    await writeFile(target, "PAR1");
    await truncate(target, footerStart);
    await appendFile(target, tail);
    for (const { offset: start, length } of ranges) {
      const source = createReadStream(localPath, { start, end: start + length - 1 });
      await pipeline(source, createWriteStream(target, { flags: "r+", start }), { signal: session.signal });
    }
    return target;
  }

  const made = copies.get(session) ?? new Map<string, Promise<string>>();
  const key = `${localPath} ${hash("sha256", tail)} ${JSON.stringify(ranges)}`;
  const target = made.get(key) ?? attempt("make a temporary copy of", localPath, copy);
  copies.set(session, made.set(key, target));
  return target;
}

/** Frees disk space in a session that moves on to other files. Queries built before this can no longer run. */
export async function dropCopies(session: Session): Promise<void> {
  for (const target of copies.get(session)?.values() ?? []) await rm(await target);
  copies.delete(session);
}
