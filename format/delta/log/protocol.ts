// Protocol versions and table features: what a table demands, and what Lakescope can honour.
import { type JsonObject, asArray, asInt, asString, optional, required } from "../../base/json";
import { type Refusal, unsupported } from "../../base/errors";

export interface Protocol {
  readonly readerVersion: number;
  readonly writerVersion: number;
  /** Listed, or implied by an older version number. */
  readonly readerFeatures: readonly string[];
  readonly writerFeatures: readonly string[];
}

/** From these versions on, features are listed by name. */
export const LISTING = { reader: 3, writer: 7 };

/** The writer version that implies each older feature. */
const IMPLIED_FROM = new Map([
  ["appendOnly", 2],
  ["invariants", 2],
  ["checkConstraints", 3],
  ["changeDataFeed", 4],
  ["generatedColumns", 4],
  ["columnMapping", 5],
  ["identityColumns", 6],
]);

export const READABLE: ReadonlySet<string> = new Set([
  ...["columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck"],
  ...["typeWidening", "variantType", "variantShredding"].flatMap((name) => [name, `${name}-preview`]),
]);

/** Variant, identity and default columns are refused only by the writes that would have to produce them. */
export const WRITABLE: ReadonlySet<string> = new Set([
  ...READABLE,
  ...IMPLIED_FROM.keys(),
  "allowColumnDefaults",
  "domainMetadata",
  "inCommitTimestamp",
]);

export const FIRST_PROTOCOL = protocolFrom({ minReaderVersion: 1, minWriterVersion: 2 });

export function protocolFrom(action: JsonObject): Protocol {
  const [readerVersion, writerVersion] = [
    required(action, "minReaderVersion", asInt),
    required(action, "minWriterVersion", asInt),
  ];
  const listed = (key: string): string[] =>
    optional(action, key, asArray)?.map((name) => asString(name, "a feature")) ?? [];
  const implied = [...IMPLIED_FROM].filter(([, from]) => from <= writerVersion).map(([name]) => name);
  return {
    readerVersion,
    writerVersion,
    readerFeatures: readerVersion === 2 ? ["columnMapping"] : listed("readerFeatures"),
    writerFeatures: writerVersion < LISTING.writer ? implied : listed("writerFeatures"),
  };
}

/** A list that does not apply is left out, never empty. */
export function protocolToJson(protocol: Protocol): JsonObject {
  return {
    minReaderVersion: protocol.readerVersion,
    minWriterVersion: protocol.writerVersion,
    readerFeatures: protocol.readerVersion === LISTING.reader ? protocol.readerFeatures : undefined,
    writerFeatures: protocol.writerVersion === LISTING.writer ? protocol.writerFeatures : undefined,
  };
}

export function supports({ readerFeatures, writerFeatures }: Protocol, feature: string): boolean {
  return [...readerFeatures, ...writerFeatures].some(
    (name) => name === feature || name === `${feature}-preview`,
  );
}

export function ensureReadable(protocol: Protocol, root: string): void {
  const unknown = protocol.readerFeatures.filter((name) => !READABLE.has(name));
  if (protocol.readerVersion <= LISTING.reader && unknown.length === 0) return;
  const need =
    unknown.length > 0
      ? `the reader feature ${unknown.join(" and ")}`
      : `reader version ${protocol.readerVersion}`;
  throw unsupported(
    `${root} needs ${need}, which Lakescope does not support.`,
    "Read it with an engine that does.",
  );
}

export function protocolRefusal(protocol: Protocol, root: string): Refusal | undefined {
  const unknown = protocol.writerFeatures.filter((name) => !WRITABLE.has(name));
  if (protocol.writerVersion <= LISTING.writer && unknown.length === 0) return undefined;
  const need =
    unknown.length > 0
      ? `the writer feature ${unknown.join(" and ")}`
      : `writer version ${protocol.writerVersion}`;
  return {
    message: `Changing ${root} needs ${need}, which Lakescope does not support.`,
    remedy: "Make the change with an engine that does.",
    isLimit: true,
  };
}

/** At least these versions. Features that the old numbers implied stay, as the table may have used them. */
export function withVersions(protocol: Protocol, readerVersion: number, writerVersion: number): Protocol {
  const reader = Math.max(protocol.readerVersion, readerVersion);
  const writer = Math.max(protocol.writerVersion, writerVersion, { 2: 5, 3: LISTING.writer }[reader] ?? 0);
  const writerFeatures = [
    ...new Set([...protocol.writerFeatures, ...(reader === 2 ? ["columnMapping"] : [])]),
  ];
  const readerFeatures = writerFeatures.filter((name) => READABLE.has(name));
  const isMapped = writer >= 5 && (writer < LISTING.writer || writerFeatures.includes("columnMapping"));
  const minReaderVersion = Math.max(reader, isMapped && writer > protocol.writerVersion ? 2 : 1);
  return protocolFrom({
    minReaderVersion,
    minWriterVersion: writer,
    readerFeatures: reader === LISTING.reader ? readerFeatures : [],
    writerFeatures,
  });
}

/** The smallest step that adds the feature. */
export function withFeature(protocol: Protocol, feature: string): Protocol {
  const isForReaders = READABLE.has(feature);
  if (
    supports(protocol, feature) &&
    (!isForReaders || supports({ ...protocol, writerFeatures: [] }, feature))
  )
    return protocol;
  const reader = feature === "columnMapping" ? 2 : isForReaders ? LISTING.reader : 1;
  const writer = IMPLIED_FROM.get(feature) ?? LISTING.writer;
  return withVersions({ ...protocol, writerFeatures: [...protocol.writerFeatures, feature] }, reader, writer);
}

export function protocolText({ readerVersion, writerVersion }: Protocol): string {
  return `reader ${readerVersion}, writer ${writerVersion}`;
}

/** The first release of Delta Lake for Spark that reads a table with each feature. */
const FIRST_READER = new Map([
  ["columnMapping", "1.2"],
  ["deletionVectors", "2.3"],
  ["timestampNtz", "2.4"],
  ["v2Checkpoint", "3.0"],
  ["typeWidening", "4.0"],
]);

/** Who an upgrade shuts out. Empty when the protocol has not changed. */
export function upgradeWarnings(before: Protocol, after: Protocol): string[] {
  const readers = after.readerFeatures.filter((name) => !before.readerFeatures.includes(name));
  const writers = after.writerFeatures.filter((name) => !before.writerFeatures.includes(name));
  if (protocolText(before) === protocolText(after) && readers.length + writers.length === 0) return [];
  const shutOut = readers.map((name) => {
    const release = FIRST_READER.get(name);
    return `Readers that lack ${name} will be shut out${release === undefined ? "" : `, such as Spark with Delta Lake before ${release}`}. Check delta-rs and the tools built on it.`;
  });
  return [
    `The protocol becomes ${protocolText(after)}, which Lakescope cannot undo.`,
    ...shutOut,
    ...(writers.length === 0 ? [] : [`Writers must then support ${writers.join(", ")}.`]),
  ];
}
