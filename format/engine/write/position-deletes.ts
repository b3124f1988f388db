// Writes a position delete file.
import { collect } from "../../base/collections";
import { present } from "../../base/errors";
import type { ParquetCodec } from "../../model/file-layout";
import { POSITION_DELETE_FIELDS } from "../read/position-deletes";
import type { Session } from "../session/session";
import { type WrittenFile, writeRows } from "./write";

/** Writes a query of that shape, which must have rows, as one file in the order that readers rely on. */
export async function writePositionDeletes(
  session: Session,
  rows: string,
  codec: ParquetCodec,
): Promise<WrittenFile> {
  // Readers match a delete file to its data file by the bounds of the paths, so those must be whole.
  const options = { fields: POSITION_DELETE_FIELDS, codec, targetBytes: Infinity, wholeBounds: true };
  const sorted = `SELECT c0, c1 FROM (${rows}) ORDER BY c0, c1`;
  const [file] = await collect(writeRows(session, sorted, { rowCount: 0, sizeBytes: 0 }, options));
  return present(file, "a position delete file");
}
