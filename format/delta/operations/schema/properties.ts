// Table properties. Some switch a feature on, which is the one way that a table's protocol is upgraded.
import { printJson } from "../../../base/json";
import { listText } from "../../../base/display";
import { invalid, unsupported } from "../../../base/errors";
import { inEditor } from "../../../base/remedy-actions";
import { PROPERTIES_UNCHANGED, ensurePropertyOf, keysToUnset, setSummary } from "../../../common/properties";
import type { OperationOf } from "../../../model/operation";
import type { Field } from "../../../model/schema";
import { byteSize } from "../../log/table-properties";
import { SYMLINK_MANIFESTS } from "../../commit/symlink-manifests";
import { type Protocol, protocolToJson, withFeature, withVersions } from "../../log/protocol";
import type { Snapshot } from "../../log/replay";
import { CHANGE_FEED } from "../../scan/changes";
import { MAPPING_MODE, MAX_COLUMN_ID, ensureNoFeedNames, withMapping } from "../../constraints/definition";
import { type Edit, metadataWith } from "../../commit/plans";
import { CONSTRAINT_PREFIX } from "../../constraints/row-rules";
import { type FeatureName, TABLE_FEATURES, canWrite, featureOf } from "../../log/table-features";

interface Domain {
  readonly expected: string;
  readonly accepts: (text: string) => boolean;
}

interface KnownProperty {
  readonly key: string;
  readonly domain: Domain;
  readonly description: string;
  /** The feature that it needs, unless its value is `false`, `none` or `classic`. */
  readonly feature?: FeatureName;
}

const oneOf = (...values: string[]): Domain => ({
  expected: values.join(" or "),
  accepts: (text) => values.includes(text),
});
const FLAG = oneOf("true", "false");
const POSITIVE: Domain = {
  expected: "a whole number above 0",
  accepts: (text) => /^[1-9]\d{0,8}$/.test(text),
};
/** delta-rs ignores any other spelling, and would vacuum after its default week instead. */
const INTERVAL: Domain = {
  expected: "the word interval, a number and one unit, as in interval 30 days",
  accepts: (text) => /^interval \d{1,9} (week|day|hour|minute|second|millisecond)s?$/.test(text),
};

const ROWS: readonly (readonly [key: string, domain: Domain, description: string])[] = [
  [TABLE_FEATURES.appendOnly.property, FLAG, "Forbids changing or removing rows"],
  [CHANGE_FEED, FLAG, "Records each changed row, for table_changes"],
  [MAPPING_MODE, oneOf("none", "name", "id"), "Lets columns be renamed and dropped"],
  [TABLE_FEATURES.typeWidening.property, FLAG, "Lets a column's type be widened"],
  [TABLE_FEATURES.deletionVectors.property, FLAG, "Deletes and updates rows without rewriting their files"],
  [TABLE_FEATURES.inCommitTimestamp.property, FLAG, "Stores each commit's time inside it"],
  [
    TABLE_FEATURES.v2Checkpoint.property,
    oneOf("classic", "v2"),
    "The kind of checkpoint that other engines write",
  ],
  ["delta.checkpointInterval", POSITIVE, "Commits between checkpoints"],
  ["delta.checkpoint.writeStatsAsJson", FLAG, "Whether checkpoints hold statistics as JSON"],
  ["delta.checkpoint.writeStatsAsStruct", FLAG, "Whether checkpoints hold statistics as columns"],
  [
    "delta.dataSkippingNumIndexedCols",
    { expected: "a whole number, or -1", accepts: (text) => /^(-1|\d{1,9})$/.test(text) },
    "How many columns get statistics",
  ],
  [
    "delta.targetFileSize",
    { expected: "a size such as 128mb", accepts: (text) => byteSize(text) !== undefined },
    "The size that data files aim at",
  ],
  ["delta.deletedFileRetentionDuration", INTERVAL, "How long VACUUM keeps a removed file"],
  ["delta.logRetentionDuration", INTERVAL, "How long commits are kept"],
  ["delta.setTransactionRetentionDuration", INTERVAL, "How long a streaming writer's progress is kept"],
  ["delta.enableExpiredLogCleanup", FLAG, "Whether other engines delete old commits"],
  [SYMLINK_MANIFESTS, FLAG, "Keeps symlink manifests current, for Presto, Athena and Redshift"],
  ["delta.isolationLevel", oneOf("Serializable"), "How strictly commits are checked against each other"],
];

export const KNOWN_PROPERTIES: readonly KnownProperty[] = ROWS.map(([key, domain, description]) => ({
  key,
  domain,
  description,
  feature: featureOf("property", key),
}));

interface Definition {
  readonly protocol: Protocol;
  readonly fields: readonly Field[];
  readonly configuration: ReadonlyMap<string, string>;
}

function ensureUserProperty(key: string): void {
  if (key.startsWith(CONSTRAINT_PREFIX))
    throw invalid(
      `${key} is a constraint.`,
      "Use ADD CONSTRAINT or DROP CONSTRAINT.",
      inEditor("addConstraint", "Add or drop it as a constraint."),
    );
  if (key === MAX_COLUMN_ID || key.startsWith("delta.inCommitTimestampEnablement"))
    throw invalid(`${key} is maintained automatically.`, "Leave it as it is.");
}

/** The new protocol, for a key that changes the protocol and is not stored. Undefined for any other key. */
function protocolChange(protocol: Protocol, key: string, value: string): Protocol | undefined {
  if (key === "delta.minReaderVersion" && /^[1-3]$/.test(value))
    return withVersions(protocol, Number(value), 1);
  if (key === "delta.minWriterVersion" && /^[1-7]$/.test(value))
    return withVersions(protocol, 1, Number(value));
  if (!key.startsWith("delta.feature.")) return undefined;
  const feature = key.slice("delta.feature.".length);
  if (!canWrite(feature))
    throw unsupported(
      `Lakescope does not support the table feature ${feature}.`,
      "Add it with an engine that does.",
    );
  if (value !== "supported") throw invalid(`${key} cannot be ${value}.`, "Set it to supported.");
  return withFeature(protocol, feature);
}

function withProperty(definition: Definition, key: string, value: string, isNewTable: boolean): Definition {
  const { protocol, fields } = definition;
  const upgraded = protocolChange(protocol, key, value);
  if (upgraded !== undefined) return { ...definition, protocol: upgraded };
  if (definition.configuration.get(key) === value) return definition;
  ensureUserProperty(key);
  ensurePropertyOf("delta", key);
  const configuration = new Map(definition.configuration).set(key, value);
  if (!/^delta\./i.test(key)) return { ...definition, configuration };

  const known = KNOWN_PROPERTIES.find((property) => property.key === key);
  if (known === undefined) {
    const keys = KNOWN_PROPERTIES.map((property) => property.key);
    throw unsupported(
      `The property ${key} is not supported.`,
      `Lakescope can set ${listText(keys, 6)}: see docs/delta.md#upgrades.`,
    );
  }
  if (!known.domain.accepts(value))
    throw invalid(`${key} cannot be ${value}.`, `Give ${known.domain.expected}.`);
  const isOn = !["false", "none", "classic"].includes(value);
  const next = {
    fields,
    configuration,
    protocol: isOn && known.feature !== undefined ? withFeature(protocol, known.feature) : protocol,
  };
  if (key === CHANGE_FEED && isOn) ensureNoFeedNames(fields);
  if (key !== MAPPING_MODE) return next;

  if ((definition.configuration.get(key) ?? "none") !== "none" || (value === "id" && !isNewTable)) {
    throw invalid(
      `The column mapping of an existing table cannot become ${value}.`,
      "It can only go from none to name.",
    );
  }
  return isOn ? { ...next, ...withMapping(fields, configuration, isNewTable ? "new" : "existing") } : next;
}

export function withProperties(
  definition: Definition,
  properties: readonly (readonly [string, string])[],
  isNewTable: boolean,
): Definition {
  return properties.reduce((next, [key, value]) => withProperty(next, key, value, isNewTable), definition);
}

export function setProperties(
  { protocol, metadata }: Snapshot,
  { properties }: OperationOf<"set-properties">,
): Edit | string {
  // As in Spark, the comment is the table's description, and is not stored as a property.
  const description = new Map(properties).get("comment") ?? metadata.native.description;
  const next = withProperties(
    { protocol, ...metadata },
    properties.filter(([key]) => key !== "comment"),
    false,
  );
  const isUpgrade = printJson(protocolToJson(next.protocol)) !== printJson(protocolToJson(protocol));
  if (
    !isUpgrade &&
    next.configuration === metadata.configuration &&
    description === metadata.native.description
  )
    return PROPERTIES_UNCHANGED;
  return {
    operation: "SET TBLPROPERTIES",
    parameters: { properties: printJson(Object.fromEntries(properties)) },
    protocol: isUpgrade ? next.protocol : undefined,
    metadata: {
      ...metadataWith(metadata, {
        fields: next.fields === metadata.fields ? undefined : next.fields,
        configuration: next.configuration,
      }),
      description,
    },
    summary: setSummary(properties),
  };
}

export function unsetProperties(
  { metadata }: Snapshot,
  change: OperationOf<"unset-properties">,
): Edit | string {
  const isSet = (key: string): boolean =>
    metadata.configuration.has(key) || (key === "comment" && typeof metadata.native.description === "string");
  const removals = keysToUnset(change, isSet);
  if (removals.length === 0) return PROPERTIES_UNCHANGED;
  removals.forEach(ensureUserProperty);
  if (removals.includes(MAPPING_MODE) && metadata.mapping !== "none") {
    throw invalid(
      "Column mapping cannot be turned off, because the data files use its names.",
      "Leave it as it is.",
    );
  }
  return {
    operation: "UNSET TBLPROPERTIES",
    parameters: { properties: printJson(removals), ifExists: String(change.ifExists ?? false) },
    metadata: {
      ...metadataWith(metadata, {
        configuration: new Map([...metadata.configuration].filter(([key]) => !removals.includes(key))),
      }),
      description: removals.includes("comment") ? undefined : metadata.native.description,
    },
    summary: `Unset ${listText(removals)}.`,
  };
}
