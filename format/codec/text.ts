import { isUtf8 } from "node:buffer";
import { DecodeError } from "../base/errors";
import { ensureWithin } from "../base/limits";
import { asBuffer } from "../model/value";
import { gunzip } from "./compression";

function unpacked(stored: Uint8Array): Buffer {
  const isGzip = stored[0] === 0x1f && stored[1] === 0x8b;
  ensureWithin("documentBytes", stored.length);
  return isGzip ? gunzip(stored, "documentBytes") : asBuffer(stored);
}

/** Decodes text that may be gzipped, in UTF-8 or UTF-16, with or without a byte-order mark. */
export function decodeText(stored: Uint8Array): string {
  const bytes = unpacked(stored);
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString("utf16le", 2);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) {
    if (bytes.length % 2 !== 0) throw new DecodeError("it ends in half a UTF-16 character");
    return Buffer.from(bytes).swap16().toString("utf16le", 2);
  }
  return bytes.toString("utf8").replace(/^\uFEFF/, "");
}

export type MarkedEncoding = "UTF-16" | "byte-order mark";

/** The encoding that a byte-order mark shows, after any gunzip. Undefined without one, and for damaged gzip. */
export function markedEncoding(stored: Uint8Array): MarkedEncoding | undefined {
  try {
    const head = unpacked(stored).toString("hex", 0, 3);
    return /^(fffe|feff)/.test(head) ? "UTF-16" : head === "efbbbf" ? "byte-order mark" : undefined;
  } catch {
    return undefined;
  }
}

/** Bytes that should be text. Those that are not come back as `0x…`, never with characters replaced. */
export function textOrHex(bytes: Uint8Array): string {
  return isUtf8(bytes) ? asBuffer(bytes).toString("utf8") : `0x${asBuffer(bytes).toString("hex")}`;
}
