// Repairs of the metadata document: the rules' fixes, or else the last version that is sound.
import { countText } from "../../base/display";
import { TableError, decoding, unlessMalformed } from "../../base/errors";
import { type JsonObject, asObject, parseJson } from "../../base/json";
import { decodeText, markedEncoding } from "../../codec/text";
import { applyFixes } from "../../common/lint/apply-fixes";
import { isTruncated } from "../../common/repair/losses";
import { type RepairRequest, type RepairStep, damageOf, namesText } from "../../common/repair/repair";
import type { Finding } from "../../model/finding";
import { fileName } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { type Metadata, metadataFrom, parseMetadata } from "../metadata/metadata";
import { MAX_FIELD_ID } from "../rules/document/counters";
import { lintMetadata, metadataFixes } from "../rules/index";
import { jsonInvalid } from "../rules/json-invalid";
import { requiredFieldMissing } from "../rules/structure/required-field-missing";

/** One version, with the fixes that were asked for. */
export interface MendedVersion {
  readonly file: string;
  /** As stored. Empty when the file cannot be decoded. */
  readonly original: string;
  readonly steps: readonly RepairStep[];
  /** Why engines cannot load it even so, or else what they would load. */
  readonly metadata: Metadata | string;
  /** The errors that stay. */
  readonly errors: readonly Finding[];
}

export interface LoadableVersion extends MendedVersion {
  readonly metadata: Metadata;
}

const REENCODING = { rule: jsonInvalid.code, title: "Write the metadata as plain UTF-8" };

export async function mendVersion(
  storage: Storage,
  file: string,
  { rules, fix }: Pick<RepairRequest, "rules" | "fix">,
): Promise<MendedVersion> {
  const bytes = await storage.read(file);
  const isWanted = ({ rule, title }: RepairStep): boolean =>
    rules?.includes(rule) !== false && (fix === undefined || fix === title);
  let found: Omit<MendedVersion, "metadata"> = { file, original: "", steps: [], errors: [] };
  try {
    const original = decoding(file, () => decodeText(bytes));
    const { text, fixes } = applyFixes(original, (current) => metadataFixes(current).filter(isWanted));
    const errors = lintMetadata(text, fileName(file)).filter(({ severity }) => severity === "error");
    const reencoding = markedEncoding(bytes) !== undefined && isWanted(REENCODING) ? [REENCODING] : [];
    found = { file, original, steps: [...reencoding, ...fixes], errors };
    return { ...found, metadata: parseMetadata(Buffer.from(text), file) };
  } catch (error) {
    return { ...found, metadata: damageOf(error) };
  }
}

export function storedDocument({ original }: MendedVersion): JsonObject | undefined {
  return unlessMalformed(() => asObject(parseJson(original), "the document"));
}

/** The highest value under any of the keys. It searches the text, since the JSON may be broken. */
function highestUnder(keys: string, texts: readonly string[], floor: bigint, ceiling: bigint): bigint {
  return texts
    .flatMap((text) => Array.from(text.matchAll(new RegExp(`"(?:${keys})"\\s*:\\s*(\\d{1,19})\\b`, "g"))))
    .map(([, digits = "0"]) => BigInt(digits))
    .reduce((highest, value) => (value > highest && value < ceiling ? value : highest), floor);
}

/** Files of the versions that are given up may hold these ids and numbers, so none is handed out again. */
function withCountersOf(good: Metadata, texts: readonly string[]): Metadata {
  const id = (keys: string, floor: number): number =>
    Number(highestUnder(keys, texts, BigInt(floor), BigInt(MAX_FIELD_ID)));
  const sequence = highestUnder("(?:last-)?sequence-number", texts, good.lastSequenceNumber, 2n ** 62n);
  return metadataFrom({
    ...good.document,
    "last-column-id": id("last-column-id|id|element-id|key-id|value-id", good.lastColumnId),
    "last-partition-id": id("last-partition-id|field-id", good.lastPartitionId),
    ...(good.formatVersion === 1 ? {} : { "last-sequence-number": sequence }),
    ...(good.formatVersion >= 3 && {
      "next-row-id": highestUnder("next-row-id", texts, good.nextRowId, 2n ** 62n),
    }),
  });
}

/** A counter that was worked out knows nothing of expired schemas and snapshots. The version before may. */
export async function withEarlierCounters(
  storage: Storage,
  version: LoadableVersion,
  previous: string | undefined,
): Promise<LoadableVersion> {
  if (previous === undefined || !version.steps.some(({ rule }) => rule === requiredFieldMissing.code))
    return version;
  const { original } = await mendVersion(storage, previous, { rules: [] });
  return { ...version, metadata: withCountersOf(version.metadata, [original]) };
}

/** In place of a version that loads, only one that is rid of one of its errors is any better. */
function isBetter(version: MendedVersion, newest: MendedVersion): boolean {
  const rules = new Set(version.errors.map(({ rule }) => rule));
  return typeof newest.metadata === "string" || newest.errors.some(({ rule }) => !rules.has(rule));
}

async function doubtAbout(storage: Storage, givenUp: readonly MendedVersion[]): Promise<string | undefined> {
  for (const { file, errors, metadata } of givenUp) {
    if (isTruncated(await storage.read(file), "document")) continue;
    const fault = errors[0]?.message ?? (typeof metadata === "string" ? metadata : "");
    return `${file} is damaged but not cut short, so it may be mended by hand, and some engines may read it. ${fault}`;
  }
  return undefined;
}

/** The newest version that loads, and is better than `newest` if any is. `earlier` is newest first. */
export async function lastGoodVersion(
  storage: Storage,
  newest: MendedVersion,
  earlier: readonly string[],
  signal: AbortSignal,
): Promise<LoadableVersion> {
  const cause = typeof newest.metadata === "string" ? newest.metadata : (newest.errors[0]?.message ?? "");
  const givenUp = [newest];
  for (const file of earlier) {
    signal.throwIfAborted();
    const version = await mendVersion(storage, file, {});
    const { metadata } = version;
    if (typeof metadata === "string" || !isBetter(version, newest)) {
      givenUp.push({ ...version, metadata: typeof metadata === "string" ? metadata : "" });
      continue;
    }
    const texts = givenUp.map(({ original }) => original);
    const [, uuid = metadata.uuid] = /"table-uuid"\s*:\s*"([\da-f-]{36})"/i.exec(newest.original) ?? [];
    const format = highestUnder("format-version", texts, 0n, 5n);
    // Neither another table's version nor one from before an upgrade can stand in for this one.
    if (uuid !== (metadata.uuid ?? uuid) || format > metadata.formatVersion) break;
    const names = namesText(givenUp.map((lost) => fileName(lost.file)));
    const schemaId = highestUnder("current-schema-id", texts, 0n, BigInt(MAX_FIELD_ID));
    const step = {
      rule: newest.errors[0]?.rule ?? "json-invalid",
      title: `Return to ${fileName(file)}, the last good version`,
      details: [cause],
      warning: `What ${countText(givenUp.length, "later version")} (${names}) changed is lost to the table, rows included.${schemaId > metadata.schema.id ? " The schema goes back too." : ""} Their files stay on disk.`,
      doubt: await doubtAbout(storage, givenUp),
    };
    const good = { ...version, metadata: withCountersOf(metadata, texts), steps: [step, ...version.steps] };
    return withEarlierCounters(storage, good, earlier[givenUp.length]);
  }
  if (typeof newest.metadata !== "string")
    return withEarlierCounters(storage, { ...newest, metadata: newest.metadata }, earlier[0]);
  throw new TableError({
    code: "corrupt",
    message: `There is no good version to return to. ${cause}`,
    remedy: `Restore ${newest.file} from a backup.`,
  });
}
