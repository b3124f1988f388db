// A file's text as UTF-8. Its encoding is taken from its byte-order mark, or else from the statement, or else is UTF-8.
import { isUtf8 } from "node:buffer";
import { createReadStream, createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable, pipeline as connect } from "node:stream";
import { finished, pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { type FileChoice, TableError, invalid, messageOf } from "../../base/errors";
import { ensureWithin } from "../../base/limits";
import { localStorage } from "../../storage/local/local";
import type { Session } from "../session/session";
import { type TextFile, ambiguityError } from "./text-file";

export interface Utf8Text {
  readonly path: string;
  readonly sizeBytes: number;
  /** The original file's encoding. */
  readonly encoding: string;
}

const UTF8 = "UTF-8";
const CHUNK_BYTES = 1 << 20;
const UNFINISHED = new Set(Buffer.from('\r" '));
const SAMPLE_CHARACTERS = 80;

const BYTE_ORDER_MARKS = [
  ["efbbbf", UTF8],
  ["fffe0000", "UTF-32LE"],
  ["0000feff", "UTF-32BE"],
  ["fffe", "UTF-16LE"],
  ["feff", "UTF-16BE"],
] as const;

/** What the editor offers. A statement can name any that iconv-lite has. */
const LEGACY = {
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  gbk: "Simplified Chinese",
  big5: "Traditional Chinese",
  shift_jis: "Japanese",
  cp949: "Korean",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-1257": "Baltic",
  "windows-1258": "Vietnamese",
  "windows-874": "Thai",
  "iso-8859-2": "Central European, ISO",
  "iso-8859-15": "Western European, ISO",
  "euc-jp": "Japanese, Unix",
  "koi8-r": "Cyrillic, Unix",
  macintosh: "Western European, Mac",
  cp850: "Western European, DOS",
};
const WIDE = { "utf-16le": "Unicode", "utf-16be": "Unicode, big-endian" };

/** It has no line number, since counting lines would slow down every valid file. `firstBadLine` finds it afterwards. */
class NotText extends Error {}

async function isGzip({ location }: TextFile): Promise<boolean> {
  return (await localStorage.readRange(location, 0, 2)).toString("hex") === "1f8b";
}

async function* bytesOf(file: TextFile): AsyncGenerator<Buffer> {
  const isPacked = await isGzip(file);
  const stored = createReadStream(file.location, { highWaterMark: CHUNK_BYTES });
  try {
    yield* isPacked ? connect(stored, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined) : stored;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith("Z_")) throw error;
    throw invalid(`${file.name} cannot be decompressed: ${messageOf(error)}.`, "Copy or compress it again.");
  }
}

async function headOf(file: TextFile): Promise<Buffer> {
  for await (const chunk of bytesOf(file)) return chunk;
  return Buffer.alloc(0);
}

/** Node's own decoders get Windows-1252 and Korean wrong. This one gives undefined for bytes that are not text. */
async function decoderFor(encoding: string): Promise<(bytes?: Buffer) => string | undefined> {
  const { encodingExists, getDecoder } = await import("iconv-lite");
  if (!encodingExists(encoding))
    throw invalid(
      `There is no encoding ${encoding as string}.`,
      `Name one such as ${Object.keys(LEGACY).slice(0, 7).join(", ")}.`,
    );
  const decoder = getDecoder(encoding, { fatal: true });
  return (bytes) => {
    try {
      return bytes === undefined ? (decoder.end() ?? "") : decoder.write(bytes);
    } catch {
      return undefined;
    }
  };
}

async function* transcoded(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const decode = await decoderFor(encoding);
  const utf8 = (text: string | undefined): Buffer => {
    if (text === undefined) throw new NotText();
    return Buffer.from(text);
  };
  for await (const chunk of chunks) yield utf8(decode(chunk));
  yield utf8(decode());
}

/**
 * Checks that the bytes are UTF-8. Chunks are recut so that no character, line end or run of quotes and spaces spans
 * two.
 */
async function* checked(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Buffer> {
  const validated = (bytes: Buffer): Buffer => {
    if (!isUtf8(bytes) || bytes.includes(0)) throw new NotText();
    return bytes;
  };
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = rest.length === 0 ? chunk : Buffer.concat([rest, chunk]);
    const last = chunk.findLastIndex((byte) => byte < 0x80 && !UNFINISHED.has(byte));
    const end = last < 0 ? 0 : rest.length + last + 1;
    rest = bytes.subarray(end);
    ensureWithin("importRowBytes", rest.length, name);
    yield validated(bytes.subarray(0, end));
  }
  yield validated(rest);
}

/** The first line that is not text in this encoding, and the bytes from its start on. */
async function firstBadLine(
  file: TextFile,
  encoding: string,
  signal: AbortSignal,
): Promise<{ line: number; bytes: Buffer; hasZero: boolean }> {
  const decode = await decoderFor(encoding);
  let [line, previous] = [1, ""];
  for await (const chunk of bytesOf(file)) {
    signal.throwIfAborted();
    for (const { 0: piece, index } of chunk.toString("latin1").matchAll(/[^\r\n]+|[\r\n]/g)) {
      const text = decode(chunk.subarray(index, index + piece.length));
      if (text === undefined || text.includes("\0"))
        return { line, bytes: chunk.subarray(index), hasZero: piece.includes("\0") };
      for (const end of text.match(/[^\r\n]+|[\r\n]/g) ?? []) {
        if (end === "\r" || (end === "\n" && previous !== "\r")) line++;
        previous = end;
      }
    }
  }
  return { line, bytes: Buffer.alloc(0), hasZero: false };
}

/** Each encoding in which the bytes are text, with the part of their first line that tells the encodings apart. */
async function choicesFor(bytes: Buffer, encodings: Readonly<Record<string, string>>): Promise<FileChoice[]> {
  const choices: FileChoice[] = [];
  for (const [value, label] of Object.entries(encodings)) {
    const text = (await decoderFor(value))(bytes.subarray(0, 4096));
    if (text === undefined || /[\0\x80-\x9f]/.test(text)) continue;
    const [line = ""] = text.split(/[\r\n]/, 1);
    const start = Math.max(0, line.search(/\P{ASCII}/u) - SAMPLE_CHARACTERS / 4);
    const sample = line.slice(start, start + SAMPLE_CHARACTERS);
    choices.push({ value, label: `${label} (${value})`, sample });
  }
  return choices;
}

async function notText(
  file: TextFile,
  encoding: string,
  isMarked: boolean,
  signal: AbortSignal,
): Promise<TableError> {
  const { line, bytes, hasZero } = await firstBadLine(file, encoding, signal);
  const message = `Line ${line} of ${file.name} ${hasZero ? "holds zero bytes, and " : ""}is not ${encoding} text.`;
  if (isMarked || (hasZero && line > 1))
    return invalid(message, "Correct that line, or export the file again.");
  return ambiguityError(file, {
    message,
    remedy: "Save the file as UTF-8, or name its encoding",
    option: "encoding",
    example: hasZero ? "utf-16le" : "windows-1252",
    title: "Choose the Encoding…",
    choices: await choicesFor(bytes, hasZero ? WIDE : LEGACY),
  });
}

/** The file is read more than once, and what was checked and previewed must be what is committed. */
async function watch(session: Session, { location, name }: TextFile): Promise<void> {
  const stamp = async (): Promise<string | undefined> => {
    const info = await stat(location, { bigint: true }).catch(() => undefined);
    return info && [info.ino, info.size, info.mtimeNs, info.ctimeNs].join();
  };
  const first = await stamp();
  session.fileChecks.push(async () => {
    if ((await stamp()) !== first)
      throw invalid(
        `${name} has changed since Lakescope began to read it.`,
        "Run the statement again. Nothing was written.",
      );
  });
}

/** The file itself if it is plain UTF-8, or else a copy that is. `inspect` sees each chunk of the text. */
export async function utf8Text(
  session: Session,
  file: TextFile,
  inspect?: (chunk: Buffer) => void,
): Promise<Utf8Text> {
  const { signal } = session;
  await watch(session, file);
  const head = (await headOf(file)).toString("hex", 0, 4);
  if (/^(504b0304|d0cf11e0)/.test(head))
    throw invalid(`${file.name} is a workbook or an archive, and not text.`, 'Save it as "CSV UTF-8".');
  const [, marked] = BYTE_ORDER_MARKS.find(([mark]) => head.startsWith(mark)) ?? [];
  const encoding = marked ?? file.options.encoding ?? UTF8;
  const isPlain = marked === undefined && encoding === UTF8;
  const path = isPlain && !(await isGzip(file)) ? file.location : session.scratchPath();
  let sizeBytes = 0;
  async function* chunks(): AsyncGenerator<Buffer> {
    const bytes = isPlain ? bytesOf(file) : transcoded(bytesOf(file), encoding);
    for await (const chunk of checked(bytes, file.name)) {
      inspect?.(chunk);
      sizeBytes += chunk.length;
      signal.throwIfAborted();
      yield chunk;
    }
  }
  try {
    await (path === file.location
      ? finished(Readable.from(chunks()).resume())
      : pipeline(chunks, createWriteStream(path)));
  } catch (error) {
    if (error instanceof NotText) throw await notText(file, encoding, marked !== undefined, signal);
    if (!(error instanceof Error) || !("syscall" in error)) throw error;
    throw new TableError({
      code: "io",
      message: `${file.name} could not be read: ${messageOf(error).split(",")[0] ?? ""}.`,
      remedy: "Check the file, and that the temporary folder has room for its text.",
      cause: error,
    });
  }
  return { path, sizeBytes, encoding };
}
