// The kinds of value that both formats have.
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
import type { Heading, Link, Place, Term } from "./reading";

export type Terms<Facts> = Readonly<Record<string, Term<Facts>>>;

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

/** Summaries and properties keep their numbers in strings. */
export function integerOf(node: JsonNode | undefined): bigint | undefined {
  const digits = scalarOf(node);
  return digits !== undefined && /^-?\d{1,20}$/.test(digits) ? BigInt(digits) : undefined;
}

/** Own keys only, so that a key named `constructor` is not found. */
export function lookUp<Item>(
  record: Readonly<Record<string, Item>> | undefined,
  key: string,
): Item | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

export function joined(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter((part) => typeof part === "string" && part !== "").join(" · ");
}

export function text(meaning?: string, choices?: Term["choices"]): Term {
  return { json: "string", meaning, choices };
}

export function number(meaning?: string, choices?: Term["choices"]): Term {
  return { json: "number", meaning, choices };
}

export function flag(meaning: string): Term {
  return { json: "boolean", meaning };
}

export function record<Facts>(meaning: string | undefined, keys: Terms<Facts>): Term<Facts> {
  return { json: "object", meaning, keys: () => keys };
}

export function list<Facts>(meaning: string, item: Term<Facts>): Term<Facts> {
  return { json: "array", meaning, item };
}

/** An object whose keys are free. */
export function map<Facts>(meaning: string, entry: Term<Facts> = text(), keys?: Terms<Facts>): Term<Facts> {
  return { ...record(meaning, keys ?? {}), other: () => entry };
}

export function quotedNumber<Facts>(term: Term<Facts>): Term<Facts> {
  return { ...term, json: "string" };
}

/** For a key that is explained where it is found, but that nobody should be led to write. */
export function unoffered<Facts>(term: Term<Facts>): Term<Facts> {
  return { ...term, isOffered: () => false };
}

export function headed<Facts>(
  term: Term<Facts>,
  heading: (place: Place<Facts>) => Heading | undefined,
): Term<Facts> {
  return { ...term, heading };
}

function measure(
  hint: (value: bigint) => string | undefined,
  explain: (value: bigint) => string,
): (meaning?: string) => Term {
  const of =
    (show: typeof hint) =>
    ({ node }: Place): string | undefined => {
      const value = integerOf(node);
      return value === undefined || value < 0n ? undefined : show(value);
    };
  return (meaning) => ({ json: "number", meaning, hint: of(hint), explain: of(explain) });
}

/** The last instant of the year 9999. */
const LATEST_MS = 253_402_300_799_999n;

/** To the second. Undefined for a number that is no time in milliseconds. */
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

/** A string that names a file. `whenMissing` is a sentence on how it may have come to be gone. */
export function filePath<Facts extends { readonly storage: Storage }>(
  meaning: string | undefined,
  whenMissing: string,
  linkTo: (path: string, place: Place<Facts>) => Link | undefined,
): Term<Facts> {
  const link = (place: Place<Facts>): Link | undefined =>
    place.node.kind === "string" && place.node.text !== "" ? linkTo(place.node.text, place) : undefined;
  return {
    json: "string",
    meaning,
    link,
    async explain(place) {
      const location = link(place)?.location;
      if (location === undefined) return undefined;
      const info = await place.facts.storage.stat(location).catch(() => null);
      if (info === null) return `${code(location)} cannot be read.`;
      return info === undefined
        ? `**Missing:** there is no ${code(location)}. ${whenMissing}`
        : `**${bytesText(info.size)}** at ${code(location)}`;
    },
  };
}
