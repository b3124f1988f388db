// Helpers that read JSON nodes, and that build the descriptors which both formats use.
import {
  agoText,
  bytesText,
  durationText,
  instantText,
  numberText,
  shortInstantText,
} from "../../base/display";
import { type JsonNode, objectOf } from "../../codec/json/node";
import { absoluteLocation, normalizeLocation, remoteScheme } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { code } from "./markdown";
import type { Heading, Link, DescribedValue, Descriptor } from "./language";

export type Descriptors<Facts> = Readonly<Record<string, Descriptor<Facts>>>;

/** A string's value, or the text of a number or a boolean. */
export function scalarOf(node: JsonNode | undefined): string | undefined {
  return node?.kind === "string" || node?.kind === "number" || node?.kind === "boolean"
    ? node.text
    : undefined;
}

export function memberOf(node: JsonNode | undefined, ...keys: readonly string[]): JsonNode | undefined {
  return keys.reduce((outer, key) => objectOf(outer)?.members.get(key), node);
}

export function textAt(node: JsonNode | undefined, ...keys: readonly string[]): string | undefined {
  return scalarOf(memberOf(node, ...keys));
}

/** Also reads a number in a string, as summaries and properties store them. */
export function integerAt(node: JsonNode | undefined, ...keys: readonly string[]): bigint | undefined {
  const digits = textAt(node, ...keys);
  return digits !== undefined && /^-?\d{1,20}$/.test(digits) ? BigInt(digits) : undefined;
}

/** Own keys only, so that a key named `constructor` is not found. */
export function lookUp<Item>(
  record: Readonly<Record<string, Item>> | undefined,
  key: string,
): Item | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** The scalar at a path as Markdown code, cut to `most` characters. */
export function codeAt(
  node: JsonNode | undefined,
  keys: readonly string[],
  most?: number,
): string | undefined {
  const scalar = textAt(node, ...keys);
  return scalar === undefined ? scalar : code(scalar, most);
}

export function text(meaning?: string, choices?: Descriptor["choices"]): Descriptor {
  return { json: "string", meaning, choices };
}

export function number(meaning?: string, choices?: Descriptor["choices"]): Descriptor {
  return { json: "number", meaning, choices };
}

export function flag(meaning: string): Descriptor {
  return { json: "boolean", meaning };
}

export function record<Facts>(meaning: string | undefined, keys: Descriptors<Facts>): Descriptor<Facts> {
  return { json: "object", meaning, keys: () => keys };
}

export function list<Facts>(meaning: string, item: Descriptor<Facts>): Descriptor<Facts> {
  return { json: "array", meaning, item };
}

/** An object whose keys are free. */
export function map<Facts>(
  meaning: string,
  entry: Descriptor<Facts> = text(),
  keys?: Descriptors<Facts>,
): Descriptor<Facts> {
  return { ...record(meaning, keys ?? {}), other: () => entry };
}

export function quotedNumber<Facts>(descriptor: Descriptor<Facts>): Descriptor<Facts> {
  return { ...descriptor, json: "string" };
}

/** For a key that has a hover, but that completion does not offer. */
export function notOffered<Facts>(descriptor: Descriptor<Facts>): Descriptor<Facts> {
  return { ...descriptor, isOffered: () => false };
}

export function withHeading<Facts>(
  descriptor: Descriptor<Facts>,
  heading: (value: DescribedValue<Facts>) => Heading | undefined,
): Descriptor<Facts> {
  return { ...descriptor, heading };
}

function measure(
  hint: (integer: bigint) => string | undefined,
  explain: (integer: bigint) => string,
): (meaning?: string) => Descriptor {
  const of =
    (show: typeof hint) =>
    ({ node }: DescribedValue): string | undefined => {
      const integer = integerAt(node);
      return integer === undefined || integer < 0n ? undefined : show(integer);
    };
  return (meaning) => ({ json: "number", meaning, hint: of(hint), explain: of(explain) });
}

/** The last instant of the year 9999. */
const LATEST_MS = 253_402_300_799_999n;

/** To the second. Undefined for a number that is not a plausible time in milliseconds. */
export function shortTime(ms: bigint | undefined): string | undefined {
  if (ms === undefined || ms < 0n || ms > LATEST_MS) return undefined;
  return shortInstantText(Number(ms));
}

export function longTime(ms: bigint): string {
  return shortTime(ms) === undefined
    ? "Not a time in milliseconds since 1970."
    : `**${instantText(Number(ms))}**, ${agoText(Number(ms))}`;
}

/** Writers spell "no limit" as the largest long. */
function limitText(ms: bigint): string {
  return ms === 2n ** 63n - 1n ? "forever" : durationText(Number(ms));
}

export const time = measure(shortTime, longTime);

export const size = measure(
  (bytes) => (bytes < 1024n ? undefined : bytesText(bytes)),
  (bytes) => `**${bytesText(bytes)}**${bytes < 1024n ? "" : `, or ${numberText(bytes)} bytes`}`,
);

export const duration = measure(
  (ms) => (ms < 1000n ? undefined : limitText(ms)),
  (ms) => `**${limitText(ms)}**`,
);

/** Undefined unless the location is an absolute one on this machine. */
export function localFile(location: string | undefined): string | undefined {
  if (location === undefined || remoteScheme(location) !== undefined || /[\0\p{Cs}]/u.test(location))
    return undefined;
  const normal = normalizeLocation(location);
  // Two slashes name another machine's share.
  return absoluteLocation(normal) === normal && !normal.startsWith("//") ? normal : undefined;
}

export function isDataFile(location: string): boolean {
  return /\.(parquet|avro|puffin)$/i.test(location);
}

/** A string that names a file. `whenMissing` is a sentence that says why the file may be missing. */
export function filePath<Facts extends { readonly storage: Storage }>(
  meaning: string | undefined,
  whenMissing: string,
  linkTo: (path: string, value: DescribedValue<Facts>) => Link | undefined,
): Descriptor<Facts> {
  const link = (value: DescribedValue<Facts>): Link | undefined =>
    value.node.kind === "string" && value.node.text !== "" ? linkTo(value.node.text, value) : undefined;
  return {
    json: "string",
    meaning,
    link,
    async explain(value) {
      const location = link(value)?.location;
      if (location === undefined) return undefined;
      const info = await value.facts.storage.stat(location).catch(() => null);
      if (info === null) return `${code(location)} cannot be read.`;
      return info === undefined
        ? `**Missing:** there is no ${code(location)}. ${whenMissing}`
        : `**${bytesText(info.size)}** at ${code(location)}`;
    },
  };
}
