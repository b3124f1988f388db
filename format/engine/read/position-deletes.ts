// Reads position delete files.
import { DELETED_PATH, DELETED_POSITION } from "../../model/scan";
import { type Field, byName } from "../../model/schema";
import type { Storage } from "../../storage/storage";
import type { Session } from "../session/session";
import type { FileRelation, ReadableFile } from "./files";
import { readTableFiles } from "./unreadable";

export const POSITION_DELETE_FIELDS = [DELETED_PATH, DELETED_POSITION];

/** Matches the columns by name, because some writers leave out the field ids. */
export function identifyPositions(stored: readonly Field[]): Field[] {
  return stored.map((field) => ({
    ...field,
    id: byName(POSITION_DELETE_FIELDS, field.name)?.id ?? field.id,
  }));
}

/** A query with the data file's path as `c0` and the row's position as `c1`. */
export function readPositionDeletes(
  session: Session,
  storage: Storage,
  files: readonly ReadableFile[],
): Promise<FileRelation> {
  return readTableFiles(session, { storage, identify: identifyPositions }, files, POSITION_DELETE_FIELDS);
}
