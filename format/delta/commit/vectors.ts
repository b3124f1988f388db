// Deletion vectors in one new file, and the actions that add their data files again with them.
import { randomUUID } from "node:crypto";
import type { EncodedVector } from "../../codec/puffin/deletion-vector";
import { printJson } from "../../base/json";
import { joinLocation } from "../../storage/location";
import type { Action, LogFile } from "../log/actions";
import { statisticsOf } from "../log/values";
import { encodeZ85 } from "../scan/vectors";
import type { Destination } from "./data-files";

const FILE_VERSION = Buffer.of(1);

/** A vector's length and checksum, which its size in the log leaves out. */
const FRAME_BYTES = 8;

export interface MarkedFile {
  readonly file: LogFile;
  /** Before any deletes. */
  readonly rowCount: number;
  readonly vector: EncodedVector;
}

export async function writeVectors(
  { root, files }: Destination,
  marked: readonly MarkedFile[],
): Promise<Action[]> {
  if (marked.length === 0) return [];
  const uuid = randomUUID();
  await files.create(
    joinLocation(root, `deletion_vector_${uuid}.bin`),
    Buffer.concat([FILE_VERSION, ...marked.map(({ vector }) => vector.framed)]),
  );
  let end = FILE_VERSION.length;
  return marked.map(({ file, rowCount, vector: { framed, cardinality } }) => {
    const deletionVector = {
      storageType: "u",
      pathOrInlineDv: encodeZ85(Buffer.from(uuid.replaceAll("-", ""), "hex")),
      offset: (end += framed.length) - framed.length,
      sizeInBytes: framed.length - FRAME_BYTES,
      cardinality,
    };
    // The bounds may now be those of deleted rows. A checkpoint's typed copies have no place in a commit.
    const stats = printJson({ ...statisticsOf(file), numRecords: rowCount, tightBounds: false });
    const { stats_parsed, partitionValues_parsed, ...add } = file.native;
    return { add: { partitionValues: {}, ...add, dataChange: true, stats, deletionVector } };
  });
}
