// Position delete files, read and written.
import { collect } from "../../base/collections";
import { present } from "../../base/errors";
import { DELETED_PATH, DELETED_POSITION } from "../../model/scan";
import { type Field, byName } from "../../model/schema";
import type { Storage } from "../../storage/storage";
import type { ParquetCodec } from "../write/exact-parquet";
import type { FileRelation, ReadableFile } from "./files";
import type { Session } from "../session/session";
import { readTableFiles } from "./unreadable";
import { type WrittenFile, writeRows } from "../write/write";

const FIELDS = [DELETED_PATH, DELETED_POSITION];

/** The columns go by name, as some writers leave out the ids. */
export function identifyPositions(stored: readonly Field[]): Field[] {
  return stored.map((field) => ({ ...field, id: byName(FIELDS, field.name)?.id ?? field.id }));
}

/** A query with the data file's path as `c0` and the row's position as `c1`. */
export function readPositionDeletes(
  session: Session,
  storage: Storage,
  files: readonly ReadableFile[],
): Promise<FileRelation> {
  return readTableFiles(session, { storage, identify: identifyPositions }, files, FIELDS);
}

/** Writes a query of that shape, which must have rows, as one file in the order that readers rely on. */
export async function writePositionDeletes(
  session: Session,
  rows: string,
  codec: ParquetCodec,
): Promise<WrittenFile> {
  // Readers match a delete file to its data file by the bounds of the paths, so those must be whole.
  const options = { fields: FIELDS, codec, targetBytes: Infinity, wholeBounds: true };
  const sorted = `SELECT c0, c1 FROM (${rows}) ORDER BY c0, c1`;
  const [file] = await collect(writeRows(session, sorted, { rowCount: 0, sizeBytes: 0 }, options));
  return present(file, "a position delete file");
}
