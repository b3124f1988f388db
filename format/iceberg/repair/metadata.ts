// Repairs of the metadata document: the rules' fixes, or else the last version that is sound.
import { type JsonObject, asObject, parseJson } from "../../codec/json";
import { decodeText } from "../../codec/text";
import { countText } from "../../display";
import { TableError, decoding } from "../../errors";
import type { Finding } from "../../finding";
import { type RuleFix, mend } from "../../mending";
import { type RepairRequest, type RepairStep, damageOf, namesText } from "../../repair";
import { fileName } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { type Metadata, metadataFrom, parseMetadata } from "../metadata/metadata";
import { lintMetadata, metadataFixes } from "../rules";
import { MAX_FIELD_ID } from "../rules/field-id-invalid";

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

export async function mendVersion(
  storage: Storage,
  file: string,
  { rules, fix }: Pick<RepairRequest, "rules" | "fix">,
): Promise<MendedVersion> {
  const bytes = await storage.read(file);
  const isWanted = ({ rule, title }: RuleFix): boolean =>
    rules?.includes(rule) !== false && (fix === undefined || fix === title);
  let found: Omit<MendedVersion, "metadata"> = { file, original: "", steps: [], errors: [] };
  try {
    const original = decoding(file, () => decodeText(bytes));
    const { text, fixes } = mend(original, (current) => metadataFixes(current).filter(isWanted));
    const errors = lintMetadata(text, fileName(file)).filter(({ severity }) => severity === "error");
    found = { file, original, steps: fixes, errors };
    return { ...found, metadata: parseMetadata(Buffer.from(text), file) };
  } catch (error) {
    return { ...found, metadata: damageOf(error) };
  }
}

export function storedDocument({ original }: MendedVersion): JsonObject | undefined {
  try {
    return asObject(parseJson(original), "the document");
  } catch {
    return undefined;
  }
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
  });
}

/** `earlier` is newest first. */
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
    if (typeof metadata === "string" || version.errors.length > 0) {
      givenUp.push({ ...version, metadata: "" });
      continue;
    }
    const texts = givenUp.map(({ original }) => original);
    const [, uuid = metadata.uuid] = /"table-uuid"\s*:\s*"([\da-f-]{36})"/i.exec(newest.original) ?? [];
    const format = highestUnder("format-version", texts, 0n, 5n);
    // Neither another table's version nor one from before an upgrade can stand in for this one.
    if (uuid !== (metadata.uuid ?? uuid) || format > metadata.formatVersion) break;
    const names = namesText(givenUp.map((lost) => fileName(lost.file)));
    const step = {
      rule: newest.errors[0]?.rule ?? "json-invalid",
      title: `Return to ${fileName(file)}, the last good version`,
      details: [cause],
      warning: `What ${countText(givenUp.length, "later version")} (${names}) changed is lost to the table, rows included. Their files stay on disk.`,
    };
    return { ...version, metadata: withCountersOf(metadata, texts), steps: [step, ...version.steps] };
  }
  throw new TableError({
    code: "corrupt",
    message: `There is no good version to return to. ${cause}`,
    remedy: `Restore ${newest.file} from a backup.`,
  });
}
