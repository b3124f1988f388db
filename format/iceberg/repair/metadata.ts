// Repairs the metadata document: applies the rules' fixes, or else falls back to the last good version.
import { countText } from "../../base/display";
import { TableError, decoding, unlessMalformed } from "../../base/errors";
import { type JsonObject, asObject, parseJson } from "../../base/json";
import { objectsOf, stringOf } from "../../codec/json/node";
import { decodeText, markedEncoding } from "../../codec/text";
import { type RuleFix, applyFixes } from "../../common/lint/apply-fixes";
import { isTruncated } from "../../common/repair/losses";
import {
  type RepairRequest,
  type RepairStep,
  coversFix,
  damageOf,
  namesText,
  unlessDamaged,
} from "../../common/repair/repair";
import { METADATA_FOLDER } from "../../common/table-folder";
import type { Finding } from "../../model/finding";
import { fileName, joinLocation, parentLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { type Metadata, metadataFrom, parseMetadata } from "../metadata/metadata";
import { type TableSource, recordedPath } from "../metadata/source";
import { type IcebergDocument, readDocument } from "../rules/document/document";
import { MAX_FIELD_ID } from "../rules/document/fixes";
import { lintMetadata, metadataFixes } from "../rules/index";
import { jsonInvalid } from "../rules/structure/json-invalid";
import { requiredFieldMissing } from "../rules/structure/required-field-missing";
import { readManifestList } from "../manifests/read";

/** One metadata file, after the requested fixes have been applied in memory. */
export interface FixedVersion {
  readonly file: string;
  /** As stored. Empty when the file cannot be decoded. */
  readonly original: string;
  readonly steps: readonly RepairStep[];
  /** The fixed metadata, or the reason why it still does not load. */
  readonly metadata: Metadata | string;
  /** The errors that remain after the fixes. */
  readonly errors: readonly Finding[];
}

export interface LoadableVersion extends FixedVersion {
  readonly metadata: Metadata;
}

const REENCODING = { rule: jsonInvalid.code, title: "Write the metadata as plain UTF-8" };

/** The last file in the metadata log of `file`, if it is beside it and of the same table. */
async function documentBefore(
  storage: Storage,
  file: string,
  text: string,
): Promise<IcebergDocument | undefined> {
  const { root } = readDocument(text);
  const logged = stringOf(objectsOf(root.members.get("metadata-log")).at(-1)?.members.get("metadata-file"));
  if (logged === undefined) return undefined;
  // Without that file, the spelling alone decides.
  const before = await storage
    .read(joinLocation(parentLocation(file), fileName(logged.value)))
    .then((bytes) => readDocument(decodeText(bytes)))
    .catch(() => undefined);
  const [uuid, earlierUuid] = [root, before?.root].map(
    (each) => stringOf(each?.members.get("table-uuid"))?.value,
  );
  return uuid === earlierUuid ? before : undefined;
}

/** The fixes that a repair would start with. */
export async function fixesIn(storage: Storage, file: string): Promise<RuleFix[]> {
  const text = decodeText(await storage.read(file));
  return metadataFixes(text, await documentBefore(storage, file, text));
}

export async function fixVersion(
  storage: Storage,
  file: string,
  { rules, fix }: Pick<RepairRequest, "rules" | "fix">,
): Promise<FixedVersion> {
  const bytes = await storage.read(file);
  const isWanted = (step: RepairStep): boolean => coversFix({ rules, fix }, step);
  let found: Omit<FixedVersion, "metadata"> = { file, original: "", steps: [], errors: [] };
  try {
    const original = decoding(file, () => decodeText(bytes));
    const earlier = rules?.length === 0 ? undefined : await documentBefore(storage, file, original);
    const { text, fixes } = applyFixes(original, (current) =>
      metadataFixes(current, earlier).filter(isWanted),
    );
    const errors = lintMetadata(text, fileName(file)).filter(({ severity }) => severity === "error");
    const reencoding = markedEncoding(bytes) !== undefined && isWanted(REENCODING) ? [REENCODING] : [];
    found = { file, original, steps: [...reencoding, ...fixes], errors };
    return { ...found, metadata: parseMetadata(Buffer.from(text), file) };
  } catch (error) {
    return { ...found, metadata: damageOf(error) };
  }
}

export function storedDocument({ original }: FixedVersion): JsonObject | undefined {
  return unlessMalformed(() => asObject(parseJson(original), "the document"));
}

/** The highest value under any of the keys. It searches the text, since the JSON may be broken. */
function highestUnder(keys: string, texts: readonly string[], floor: bigint, ceiling: bigint): bigint {
  return texts
    .flatMap((text) => Array.from(text.matchAll(new RegExp(`"(?:${keys})"\\s*:\\s*(\\d{1,19})\\b`, "g"))))
    .map(([, digits = "0"]) => BigInt(digits))
    .reduce((highest, value) => (value > highest && value < ceiling ? value : highest), floor);
}

/** Raises the counters past every id and sequence number in `texts`, because abandoned files may still use them. */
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

/** A counter that a fix recomputed misses expired schemas and snapshots, so the previous version is read too. */
export async function withEarlierCounters(
  storage: Storage,
  version: LoadableVersion,
  previous: string | undefined,
): Promise<LoadableVersion> {
  if (previous === undefined || !version.steps.some(({ rule }) => rule === requiredFieldMissing.code))
    return version;
  const { original } = await fixVersion(storage, previous, { rules: [] });
  return { ...version, metadata: withCountersOf(version.metadata, [original]) };
}

const PLACEHOLDER = { id: 0n, sequenceNumber: 0n, timestampMs: 0, summary: new Map(), inlineManifests: [] };

/**
 * Raises the sequence and row id counters past every manifest list in the folder that the metadata does not name.
 * Falling back to an earlier version abandons those snapshots, and their numbers must not be reused.
 */
export async function withLostCounters(source: TableSource, signal: AbortSignal): Promise<TableSource> {
  const { storage, root, metadata } = source;
  if (metadata.formatVersion === 1) return source;
  const folder = joinLocation(root, METADATA_FOLDER);
  const named = new Set(
    Array.from(metadata.snapshots.values(), ({ manifestList = "" }) => fileName(manifestList)),
  );
  let { lastSequenceNumber, nextRowId } = metadata;

  for (const { name } of await storage.list(folder)) {
    if (!/^snap-.*\.avro$/.test(name) || named.has(name)) continue;
    signal.throwIfAborted();
    const manifestList = recordedPath(source, joinLocation(folder, name));
    const manifests = await readManifestList(source, { ...PLACEHOLDER, manifestList }, signal).catch(
      unlessDamaged,
    );
    for (const { sequenceNumber, firstRowId = 0n, rows } of manifests ?? []) {
      const end = firstRowId + BigInt((rows.added ?? 0) + (rows.existing ?? 0));
      if (sequenceNumber > lastSequenceNumber) lastSequenceNumber = sequenceNumber;
      if (end > nextRowId) nextRowId = end;
    }
  }
  const document = {
    ...metadata.document,
    "last-sequence-number": lastSequenceNumber,
    ...(metadata.formatVersion >= 3 && { "next-row-id": nextRowId }),
  };
  return { ...source, metadata: metadataFrom(document) };
}

/** If the newest version loads, an earlier one is better only if it lacks one of the newest one's errors. */
function isBetter(version: FixedVersion, newest: FixedVersion): boolean {
  const rules = new Set(version.errors.map(({ rule }) => rule));
  return typeof newest.metadata === "string" || newest.errors.some(({ rule }) => !rules.has(rule));
}

async function whyRecoverable(
  storage: Storage,
  abandoned: readonly FixedVersion[],
): Promise<string | undefined> {
  for (const { file, errors, metadata } of abandoned) {
    if (isTruncated(await storage.read(file), "document")) continue;
    const fault = errors[0]?.message ?? (typeof metadata === "string" ? metadata : "");
    return `${file} is damaged but not cut short, so it may be fixed by hand, and some engines may read it. ${fault}`;
  }
  return undefined;
}

/** The newest version that loads and is better than `newest`, or else `newest` itself. `earlier` is newest first. */
export async function lastGoodVersion(
  storage: Storage,
  newest: FixedVersion,
  earlier: readonly string[],
  signal: AbortSignal,
): Promise<LoadableVersion> {
  const cause = typeof newest.metadata === "string" ? newest.metadata : (newest.errors[0]?.message ?? "");
  const abandoned = [newest];
  for (const file of earlier) {
    signal.throwIfAborted();
    const version = await fixVersion(storage, file, {});
    const { metadata } = version;
    if (typeof metadata === "string" || !isBetter(version, newest)) {
      abandoned.push({ ...version, metadata: typeof metadata === "string" ? metadata : "" });
      continue;
    }
    const texts = abandoned.map(({ original }) => original);
    const [, uuid = metadata.uuid] = /"table-uuid"\s*:\s*"([\da-f-]{36})"/i.exec(newest.original) ?? [];
    const format = highestUnder("format-version", texts, 0n, 5n);
    // Neither another table's version nor one from before an upgrade can stand in for this one.
    if (uuid !== (metadata.uuid ?? uuid) || format > metadata.formatVersion) break;
    const names = namesText(abandoned.map((lost) => fileName(lost.file)));
    const schemaId = highestUnder("current-schema-id", texts, 0n, BigInt(MAX_FIELD_ID));
    const step = {
      rule: newest.errors[0]?.rule ?? "json-invalid",
      title: `Return to ${fileName(file)}, the last good version`,
      details: [cause],
      warning: `What ${countText(abandoned.length, "later version")} (${names}) changed is lost to the table, rows included.${schemaId > metadata.schema.id ? " The schema goes back too." : ""} Their files stay on disk.`,
      whyRecoverable: await whyRecoverable(storage, abandoned),
    };
    const good = { ...version, metadata: withCountersOf(metadata, texts), steps: [step, ...version.steps] };
    return withEarlierCounters(storage, good, earlier[abandoned.length]);
  }
  if (typeof newest.metadata !== "string")
    return withEarlierCounters(storage, { ...newest, metadata: newest.metadata }, earlier[0]);
  throw new TableError({
    code: "corrupt",
    message: `There is no good version to return to. ${cause}`,
    remedy: `Restore ${newest.file} from a backup.`,
  });
}
