// Deletion vectors for files that lose rows.
import { type EncodedVector, loadVectorEncoder } from "../../codec/puffin/deletion-vector";
import { unionOf } from "../../sql/duckdb/sql-text";
import type { FileContext } from "../read/files";
import { deletedPositionQueries } from "../read/relation";
import type { Session } from "../session/session";
import type { TouchedFile } from "./row-changes";

/** One for each file, in order. A vector replaces all of its file's earlier position deletes, so it holds them too. */
export async function deletionVectorsFor(
  session: Session,
  context: FileContext,
  touched: readonly TouchedFile[],
  positionsSql: string,
): Promise<EncodedVector[]> {
  if (touched.length === 0) return [];
  const encode = await loadVectorEncoder();
  const indexes = `[${touched.map(({ index }) => index).join(", ")}]`;
  const files = touched.map(({ file }) => file);
  const earlier = (await deletedPositionQueries(session, context, files)).map(
    (sql) => `SELECT ${indexes}[file + 1] AS file, pos FROM (${sql})`,
  );
  const { chunks } = await session.stream(unionOf([positionsSql, ...earlier]) ?? positionsSql);
  const positions = new Map(touched.map(({ index }): [number, number[]] => [index, []]));
  for await (const chunk of chunks)
    for (const [file, pos] of chunk.getRows()) positions.get(Number(file))?.push(Number(pos));
  return [...positions.values()].map(encode);
}
