// Writes deletion vectors to one new file, and builds the actions that add their data files again with them.
import { randomUUID } from "node:crypto";
import type { EncodedVector } from "../../codec/puffin/deletion-vector";
import { printJson } from "../../base/json";
import { joinLocation } from "../../storage/location";
import type { Action, LogFile } from "../log/actions";
import { statisticsOf } from "../log/values";
import { FRAME_BYTES, encodeZ85 } from "../scan/vectors";
import type { Destination } from "./data-files";

const FILE_VERSION = Buffer.of(1);

interface FileWithDeletes {
  readonly file: LogFile;
  /** Before any deletes. */
  readonly rowCount: number;
  readonly vector: EncodedVector;
}

export async function writeVectors(
  { root, files }: Destination,
  changed: readonly FileWithDeletes[],
): Promise<Action[]> {
  if (changed.length === 0) return [];
  const uuid = randomUUID();
  await files.create(
    joinLocation(root, `deletion_vector_${uuid}.bin`),
    Buffer.concat([FILE_VERSION, ...changed.map(({ vector }) => vector.framed)]),
  );
  let end = FILE_VERSION.length;
  return changed.map(({ file, rowCount, vector: { framed, cardinality } }) => {
    const deletionVector = {
      storageType: "u",
      pathOrInlineDv: encodeZ85(Buffer.from(uuid.replaceAll("-", ""), "hex")),
      offset: (end += framed.length) - framed.length,
      sizeInBytes: framed.length - FRAME_BYTES,
      cardinality,
    };
    // The bounds may now be those of deleted rows. The `_parsed` members belong only in checkpoints.
    const stats = printJson({ ...statisticsOf(file), numRecords: rowCount, tightBounds: false });
    const { stats_parsed, partitionValues_parsed, ...add } = file.native;
    return { add: { partitionValues: {}, ...add, dataChange: true, stats, deletionVector } };
  });
}
