// A Puffin file's footer names the data file of each deletion vector, so moving a table means writing it again.
import { asObject, asObjects, optional, parseJson, printJson, required } from "../../../base/json";
import { PUFFIN_MAGIC, readPuffinFooter } from "../../../codec/puffin/puffin";
import type { Storage } from "../../../storage/storage";

const TARGET = "referenced-data-file";

/** After the payload: its size, the flags, and the magic. */
const TRAILER_BYTES = 12;

/** The file's bytes with a new footer. The blobs keep their bytes and their offsets. */
export async function withMovedTargets(
  storage: Storage,
  location: string,
  move: (path: string) => string,
): Promise<Buffer> {
  const stored = await storage.read(location);
  // This validates the trailer and the payload, which are read again below.
  await readPuffinFooter(storage, location, stored.length);
  const end = stored.length - TRAILER_BYTES;
  const start = end - stored.readInt32LE(end);
  const footer = asObject(parseJson(stored.toString("utf8", start, end)), "its footer");
  const blobs = required(footer, "blobs", asObjects).map((blob) => {
    const properties = optional(blob, "properties", asObject);
    const target = properties?.[TARGET];
    return typeof target === "string"
      ? { ...blob, properties: { ...properties, [TARGET]: move(target) } }
      : blob;
  });
  const payload = Buffer.from(printJson({ ...footer, blobs }));
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeInt32LE(payload.length);
  trailer.write(PUFFIN_MAGIC, TRAILER_BYTES - PUFFIN_MAGIC.length);
  return Buffer.concat([stored.subarray(0, start), payload, trailer]);
}
