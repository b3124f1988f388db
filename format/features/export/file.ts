// Writes a query's rows to a file, atomically.
import path from "node:path";
import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { type FileHandle, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { invalid, ioError, messageOf, notFound } from "../../base/errors";
import { enclosingTable } from "../../common/table-folder";
import { type Session, tableType } from "../../engine";
import { cast, quoteName, quoteText } from "../../sql/duckdb/sql-text";
import { localStorage, onceFree, unlessAbsent, withFile } from "../../storage/local/local";
import { normalizeLocation } from "../../storage/location";
import { type TextFormat, writeText } from "./text";

const FORMATS = new Map<string, TextFormat | "parquet">([
  [".csv", "csv"],
  [".tsv", "tsv"],
  [".json", "json"],
  [".jsonl", "jsonl"],
  [".ndjson", "jsonl"],
  [".parquet", "parquet"],
]);

export interface ExportTarget {
  readonly file: string;
  readonly format: TextFormat | "parquet";
}

export async function exportTarget(file: string): Promise<ExportTarget> {
  const format = FORMATS.get(path.extname(file).toLowerCase());
  if (format === undefined)
    throw invalid(
      `The name ${file} does not say which format to write.`,
      `End it in one of ${[...FORMATS.keys()].join(", ")}.`,
    );
  if (!path.isAbsolute(file)) throw invalid(`${file} is not an absolute path.`, "Give the whole path.");
  const folder = await realpath(path.dirname(file)).catch(() => {
    throw notFound(`There is no folder ${path.dirname(file)}.`, "Create it, or choose another.");
  });
  for (const spelling of [path.dirname(file), folder]) {
    const table = await enclosingTable(localStorage, normalizeLocation(spelling));
    if (table !== undefined) {
      throw invalid(
        `${file} is inside the table ${table}, where it could replace one of its files or be cleaned away.`,
        "Choose a folder outside the table.",
      );
    }
  }
  return { file, format };
}

async function writeParquet(session: Session, sql: string, file: string): Promise<number> {
  const { names, types } = await session.stream(`${sql} LIMIT 0`);
  // DuckDB would write a 128-bit integer, such as a sum, as a double.
  const columns = types.map((type, index) => {
    const name = quoteName(names[index] ?? "");
    return /HUGEINT|^"NULL"/.test(type.toString()) ? `${cast(name, tableType(type))} AS ${name}` : name;
  });
  return session.count(
    `COPY (SELECT ${columns.join(", ")} FROM (${sql})) TO ${quoteText(file)} (FORMAT parquet, USE_TMP_FILE false)`,
  );
}

/** Only root can give a file away, and only a group's members can give it to that group. */
async function copyPermissions(temporary: FileHandle, { uid, gid, mode }: Stats): Promise<void> {
  await temporary
    .chown(uid, gid)
    .catch(() => temporary.chown(-1, gid))
    .catch(() => undefined);
  // What was granted to one group must not pass to another.
  const kept = (await temporary.stat()).gid === gid ? 0o777 : 0o707;
  // Some disks, such as FAT, have no permissions to set.
  await temporary.chmod(mode & kept).catch(() => undefined);
}

export async function exportQuery(
  session: Session,
  query: string,
  { file, format }: ExportTarget,
): Promise<{ rowCount: number; sizeBytes: number; warnings: readonly string[] }> {
  // As a subquery, its columns get distinct names.
  const sql = `SELECT * FROM (${query})`;
  const temporary = path.join(path.dirname(file), `.lakescope-${randomUUID()}.tmp`);
  try {
    // The file being replaced may be private, so the new one is private until it gets that file's permissions.
    const replaced = await unlessAbsent(stat(file));
    // On Windows, DuckDB may not be able to write a file that is open here.
    await writeFile(temporary, "", { flag: "wx", mode: replaced && 0o600 });
    const written =
      format === "parquet"
        ? { rowCount: await writeParquet(session, sql, temporary), warnings: [] }
        : await withFile(temporary, "a", async (handle) =>
            writeText(await session.stream(sql), format, (text) => handle.appendFile(text)),
          );
    await withFile(temporary, "r+", async (handle) => {
      if (replaced !== undefined) await copyPermissions(handle, replaced);
      await handle.sync();
    });
    const { size } = await stat(temporary);
    session.signal.throwIfAborted();
    await onceFree(() => rename(temporary, file));
    return { ...written, sizeBytes: size };
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    if (!(error instanceof Error) || !("syscall" in error)) throw error;
    throw ioError(
      `${file} could not be written: ${messageOf(error).split(",")[0] ?? ""}.`,
      "Check the folder's permissions and the free space, and that no program has the file open.",
      error,
    );
  }
}
