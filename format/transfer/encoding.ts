// The text of a file that a person saved, in whichever encoding their spreadsheet chose.
import { isUtf8 } from "node:buffer";
import { decodeText } from "../codec/text";
import { invalid } from "../errors";

export interface DecodedText {
  readonly text: string;
  readonly encoding: string;
  /** True when nothing in the file declares the encoding, so that only its look told. */
  readonly isInferred: boolean;
}

const [FIRST_SYLLABLE, LAST_SYLLABLE] = [0xac00, 0xd7a3];

function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

let koreanPairs: ReadonlyMap<number, string> | undefined;

/** Node knows only EUC-KR. CP949 adds the syllables that it lacks, in their order, in the codes that it leaves free. */
function cp949Pairs(): ReadonlyMap<number, string> {
  const decoder = new TextDecoder("euc-kr");
  const pairs = new Map<number, string>();
  for (const lead of range(0xa1, 0xfe)) {
    for (const trail of range(0xa1, 0xfe)) {
      const character = decoder.decode(Uint8Array.of(lead, trail));
      if (!/[\uFFFD\p{Co}]/u.test(character)) pairs.set(lead * 256 + trail, character);
    }
  }
  const known = new Set(pairs.values());
  const free = range(0x81, 0xc6).flatMap((lead) =>
    [...range(0x41, 0x5a), ...range(0x61, 0x7a), ...range(0x81, lead < 0xa1 ? 0xfe : 0xa0)].map(
      (trail) => lead * 256 + trail,
    ),
  );
  range(FIRST_SYLLABLE, LAST_SYLLABLE)
    .map((code) => String.fromCharCode(code))
    .filter((syllable) => !known.has(syllable))
    .forEach((syllable, index) => pairs.set(free[index] ?? 0, syllable));
  return pairs.set(0xa2e6, "€").set(0xa2e7, "®");
}

/** Chinese and Western text may also be valid CP949, but as rare syllables and ideographs. */
function asKorean(bytes: string): string | undefined {
  const pairs = (koreanPairs ??= cp949Pairs());
  const seen = { common: 0, rare: 0, invalid: 0 };
  const text = bytes.replace(/[\x80-\xff].?/gs, (pair) => {
    const [lead, trail] = [pair.charCodeAt(0), pair.charCodeAt(1)];
    const character = pairs.get(lead * 256 + trail);
    if (character === undefined) seen.invalid++;
    else if (lead < 0xa1 || trail < 0xa1 || lead > 0xc8) seen.rare++;
    else if (lead >= 0xb0) seen.common++;
    return character ?? "";
  });
  return seen.invalid === 0 && seen.common > 0 && seen.common >= seen.rare * 4 ? text : undefined;
}

/** Western text has an accent here and there. Other alphabets fill whole words, and so does UTF-8 that is damaged. */
function asWestern(stored: Buffer, bytes: string): string | undefined {
  if (/[\x81\x83\x8d\x8f\x90\x9d]|[\x80-\xff]{4}|[\xc2\xc3][\x80-\xbf]/.test(bytes)) return undefined;
  // Unless it streams, Node takes this encoding for Latin-1, which has no € and no curly quotes.
  return new TextDecoder("windows-1252").decode(stored, { stream: true });
}

/** Without its mark, UTF-16 shows by the zero half of each delimiter and digit. */
function asUtf16(stored: Buffer): string | undefined {
  if (stored.length % 2 === 1) return undefined;
  if (/^(fffe|feff)/.test(stored.toString("hex", 0, 2))) return decodeText(stored);
  const zeros = [0, 1].map(
    (half) => stored.subarray(0, 400).filter((byte, at) => byte === 0 && at % 2 === half).length,
  );
  const [even = 0, odd = 0] = zeros;
  if (Math.max(even, odd) * 8 < Math.min(stored.length, 400) || stored.length === 0) return undefined;
  return (odd > even ? stored : Buffer.from(stored).swap16()).toString("utf16le");
}

export function decodeSaved(stored: Buffer, name: string): DecodedText {
  const remedy = 'Save it as UTF-8, which a spreadsheet calls "CSV UTF-8".';
  if (/^(504b0304|d0cf11e0)/.test(stored.toString("hex", 0, 4)))
    throw invalid(`${name} is a workbook or an archive, and not text.`, remedy);
  const wide = asUtf16(stored);
  if (wide === undefined ? stored.includes(0) : wide.includes("\0"))
    throw invalid(`${name} holds zero bytes, so it is not text in UTF-8 or UTF-16.`, remedy);
  if (wide !== undefined) return { text: wide, encoding: "UTF-16", isInferred: false };
  if (isUtf8(stored)) return { text: decodeText(stored), encoding: "UTF-8", isInferred: false };

  const bytes = stored.toString("latin1");
  if (!bytes.startsWith("\xef\xbb\xbf")) {
    const korean = asKorean(bytes);
    if (korean !== undefined) return { text: korean, encoding: "CP949 (Korean)", isInferred: true };
    const western = asWestern(stored, bytes);
    if (western !== undefined) return { text: western, encoding: "Windows-1252", isInferred: true };
  }
  const line = bytes.split("\n").findIndex((text) => !isUtf8(Buffer.from(text, "latin1"))) + 1;
  throw invalid(
    `Line ${line} of ${name} is not UTF-8, and the file does not look like CP949 or Windows-1252.`,
    remedy,
  );
}
