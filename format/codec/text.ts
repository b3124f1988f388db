import { gunzipSync } from "node:zlib";
import { asBuffer } from "../value";

/** The longest string that V8 can hold, with room to spare. */
const MAX_TEXT_BYTES = 500 * 1024 * 1024;

/** Text as people and engines save it: gzipped or not, UTF-8 or UTF-16, with or without a byte-order mark. */
export function decodeText(stored: Uint8Array): string {
  const isGzip = stored[0] === 0x1f && stored[1] === 0x8b;
  const bytes = asBuffer(isGzip ? gunzipSync(stored, { maxOutputLength: MAX_TEXT_BYTES }) : stored);
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString("utf16le", 2);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return Buffer.from(bytes).swap16().toString("utf16le", 2);
  return bytes.toString("utf8").replace(/^\uFEFF/, "");
}
