// The `protocol` action: reading it, checking that Lakescope supports it, and upgrading it.
import { type JsonObject, asArray, asInt, asString, optional, required } from "../../base/json";
import { type Refusal, unsupported } from "../../base/errors";
import { FEATURES, canRead, canWrite, featureNamed, type ListedFeature } from "./table-features";

export interface Protocol {
  readonly readerVersion: number;
  readonly writerVersion: number;
  /** Listed, or implied by a legacy version. They are strings because a table may list features that we do not know. */
  readonly readerFeatures: readonly string[];
  readonly writerFeatures: readonly string[];
}

/** The versions at which a protocol lists its features by name. Lower ones are legacy versions. */
export const LISTED_FROM = { reader: 3, writer: 7 };

/** The features that a legacy version implies, in the order of the versions that introduced them. */
function impliedBy(writerVersion: number): string[] {
  return FEATURES.flatMap(({ name, legacy }) =>
    legacy && legacy.writer <= writerVersion ? [{ name, ...legacy }] : [],
  )
    .sort((left, right) => left.writer - right.writer)
    .map(({ name }) => name);
}

export const FIRST_PROTOCOL = protocolFrom({ minReaderVersion: 1, minWriterVersion: 2 });

export function protocolFrom(action: JsonObject): Protocol {
  const readerVersion = required(action, "minReaderVersion", asInt);
  const writerVersion = required(action, "minWriterVersion", asInt);
  const listed = (key: string): string[] =>
    optional(action, key, asArray)?.map((name) => asString(name, "a feature")) ?? [];
  return {
    readerVersion,
    writerVersion,
    readerFeatures: readerVersion === 2 ? ["columnMapping"] : listed("readerFeatures"),
    writerFeatures: writerVersion < LISTED_FROM.writer ? impliedBy(writerVersion) : listed("writerFeatures"),
  };
}

/** A feature list is left out, not written empty, unless the version calls for it. */
export function protocolToJson(protocol: Protocol): JsonObject {
  return {
    minReaderVersion: protocol.readerVersion,
    minWriterVersion: protocol.writerVersion,
    readerFeatures: protocol.readerVersion === LISTED_FROM.reader ? protocol.readerFeatures : undefined,
    writerFeatures: protocol.writerVersion === LISTED_FROM.writer ? protocol.writerFeatures : undefined,
  };
}

/** Of readers and of writers, each once. */
export function allFeatures({ readerFeatures, writerFeatures }: Protocol): string[] {
  return [...new Set([...readerFeatures, ...writerFeatures])];
}

/** Whether the protocol has the feature, under its final name or its preview name. */
export function supports(protocol: Protocol, feature: ListedFeature): boolean {
  return allFeatures(protocol).some((name) => name === feature || name === `${feature}-preview`);
}

/** Such as `the writer feature clustering`. Undefined if Lakescope supports all that this side must. */
function unsupportedNeed(protocol: Protocol, side: "reader" | "writer"): string | undefined {
  const missing = protocol[`${side}Features`].filter(
    (name) => !(side === "reader" ? canRead : canWrite)(name),
  );
  if (missing.length > 0) return `the ${side} feature ${missing.join(" and ")}`;
  const version = protocol[`${side}Version`];
  return version > LISTED_FROM[side] ? `${side} version ${version}` : undefined;
}

export function ensureReadable(protocol: Protocol, root: string): void {
  const need = unsupportedNeed(protocol, "reader");
  if (need === undefined) return;
  throw unsupported(
    `${root} needs ${need}, which Lakescope does not support.`,
    "Read it with an engine that does.",
  );
}

export function protocolRefusal(protocol: Protocol, root: string): Refusal | undefined {
  const need = unsupportedNeed(protocol, "writer");
  if (need === undefined) return undefined;
  return {
    message: `Changing ${root} needs ${need}, which Lakescope does not support.`,
    remedy: "Make the change with an engine that does.",
    isLimit: true,
  };
}

/** Raises the protocol to at least these versions. Implied features stay, as the table may have used them. */
export function withVersions(protocol: Protocol, readerVersion: number, writerVersion: number): Protocol {
  const reader = Math.max(protocol.readerVersion, readerVersion);
  const writer = Math.max(
    protocol.writerVersion,
    writerVersion,
    { 2: 5, 3: LISTED_FROM.writer }[reader] ?? 0,
  );
  const writerFeatures = [...new Set(protocol.writerFeatures.concat(reader === 2 ? ["columnMapping"] : []))];
  const isMapped = writer >= 5 && (writer < LISTED_FROM.writer || writerFeatures.includes("columnMapping"));
  const minReaderVersion = Math.max(reader, isMapped && writer > protocol.writerVersion ? 2 : 1);
  return protocolFrom({
    minReaderVersion,
    minWriterVersion: writer,
    readerFeatures: reader === LISTED_FROM.reader ? writerFeatures.filter(canRead) : [],
    writerFeatures,
  });
}

/** The smallest upgrade that adds the feature, and the features that it requires. */
export function withFeature(protocol: Protocol, feature: ListedFeature): Protocol {
  const { isReaderWriter = false, legacy, requires = [] } = featureNamed(feature) ?? {};
  if (supports(isReaderWriter ? { ...protocol, writerFeatures: [] } : protocol, feature)) return protocol;
  // As in Spark, a feature under its preview name requires no other.
  const base = feature.endsWith("-preview") ? protocol : requires.reduce(withFeature, protocol);
  const { reader, writer } = legacy ?? {
    ...LISTED_FROM,
    reader: isReaderWriter ? LISTED_FROM.reader : 1,
  };
  return withVersions({ ...base, writerFeatures: [...base.writerFeatures, feature] }, reader, writer);
}

export function protocolText({ readerVersion, writerVersion }: Protocol): string {
  return `reader ${readerVersion}, writer ${writerVersion}`;
}

/** Which readers and writers lose access by an upgrade. Empty when the protocol has not changed. */
export function upgradeWarnings(before: Protocol, after: Protocol): string[] {
  const readers = after.readerFeatures.filter((name) => !before.readerFeatures.includes(name));
  const writers = after.writerFeatures.filter((name) => !before.writerFeatures.includes(name));
  if (protocolText(before) === protocolText(after) && readers.length + writers.length === 0) return [];
  const shutOut = readers.map((name) => {
    const release = FEATURES.find((feature) => feature.name === name)?.firstSparkReader;
    return `Readers that lack ${name} will be shut out${release === undefined ? "" : `, such as Spark with Delta Lake before ${release}`}.`;
  });
  return [
    `The protocol becomes ${protocolText(after)}, which Lakescope cannot undo.`,
    ...shutOut,
    ...(writers.length === 0 ? [] : [`Writers must then support ${writers.join(", ")}.`]),
  ];
}
