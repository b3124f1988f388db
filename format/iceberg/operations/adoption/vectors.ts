// A Puffin file's footer names the data file of each deletion vector, so the file is written again with a new footer.
import { randomUUID } from "node:crypto";
import { asObject, asObjects, optional, parseJson, printJson, required } from "../../../base/json";
import { PUFFIN_MAGIC, readPuffinFooter } from "../../../codec/puffin/puffin";
import { joinLocation, parentLocation } from "../../../storage/location";
import type { NewFiles } from "../../../common/commit/new-files";
import type { ContentFile } from "../../manifests/model";
import { type TableSource, recordedPath } from "../../metadata/source";

const TARGET = "referenced-data-file";

/** After the payload: its size, the flags, and the magic. */
const TRAILER_BYTES = 12;

/** The blobs keep their bytes and their offsets. Returns what differs in the entry of each vector. */
export async function rewriteVectors(
  to: TableSource,
  location: string,
  movedTarget: (path: string) => string,
  files: NewFiles,
): Promise<Pick<ContentFile, "path" | "sizeBytes">> {
  const stored = await to.storage.read(location);
  // This validates the trailer and the payload, which are read again below.
  await readPuffinFooter(to.storage, location, stored.length);
  const end = stored.length - TRAILER_BYTES;
  const start = end - stored.readInt32LE(end);
  const footer = asObject(parseJson(stored.toString("utf8", start, end)), "its footer");
  const blobs = required(footer, "blobs", asObjects).map((blob) => {
    const properties = optional(blob, "properties", asObject);
    const target = properties?.[TARGET];
    return typeof target === "string"
      ? { ...blob, properties: { ...properties, [TARGET]: movedTarget(target) } }
      : blob;
  });
  const payload = Buffer.from(printJson({ ...footer, blobs }));
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeInt32LE(payload.length);
  trailer.write(PUFFIN_MAGIC, TRAILER_BYTES - PUFFIN_MAGIC.length);

  const bytes = Buffer.concat([stored.subarray(0, start), payload, trailer]);
  const written = joinLocation(parentLocation(location), `${randomUUID()}-deletes.puffin`);
  await files.create(written, bytes);
  return { path: recordedPath(to, written), sizeBytes: bytes.length };
}
