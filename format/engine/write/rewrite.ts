// Groups of files rewritten one after another, so that only one group is ever in memory or in the scratch folder.
import { sumOf } from "../../base/collections";
import type { RowOrder, WriteOptions } from "../../model/file-layout";
import type { SourceSize } from "../../model/scan";
import type { Work } from "../../model/work";
import { dropCopies } from "../read/parquet-copy";
import { type Session, openSession } from "../session/session";
import { stageRows } from "./staging";
import { type WrittenFile, writePartition, writeRows } from "./write";

/** `rewrite` must move its files into the table before it returns. The tables that it made are then dropped. */
export async function rewriteGroups<Group, Result>(
  groups: readonly Group[],
  sizeOf: (group: Group) => number,
  work: Work,
  rewrite: (session: Session, group: Group) => Promise<Result>,
): Promise<Result[]> {
  await using session = await openSession(work.signal);
  const total = Math.max(1, sumOf(groups, sizeOf));
  const results: Result[] = [];
  let before = 0;
  for (const [index, group] of groups.entries()) {
    const [message, size] = [`Rewriting group ${index + 1} of ${groups.length}`, sizeOf(group)];
    let furthest = 0;
    session.onProgress = (fraction) => {
      // A group takes several statements, and each counts from 0.
      furthest = Math.max(furthest, fraction);
      work.report({ message, fraction: (before + furthest * size) / total });
    };
    session.onProgress(0);
    results.push(await rewrite(session, group));
    for (const [table] of await session.rows("SELECT table_name FROM duckdb_tables()"))
      await session.run(`DROP TABLE ${String(table)}`);
    await dropCopies(session);
    before += size;
  }
  return results;
}

/** Writes the rows of one partition. With no order they stream; with one they are sorted first, on disk if need be. */
export async function* writeInOrder(
  session: Session,
  rows: string,
  expected: SourceSize,
  options: WriteOptions,
  order: RowOrder | undefined,
): AsyncGenerator<WrittenFile> {
  if (order === undefined) {
    yield* writeRows(session, rows, expected, options);
    return;
  }
  const fields = options.rowFields ?? options.fields;
  for (const partition of await stageRows(session, rows, fields, { ...order, partitionBy: [] }))
    yield* writePartition(session, partition, options);
}
