import { objectOf, stringOf } from "../../codec/json/node";
import { quoted } from "../../model/finding";
import type { TableRule } from "../../common/lint/table-rule";
import { supports } from "../log/protocol";
import type { CurrentTable } from "./table/current";
import { protocolOf } from "./table/definition";
import type { Site } from "./table/sites";
import { fileText, isFromCheckpoint } from "./table/state";

/** A key that ends in a dot stands for all that start with it. */
const PROPERTY_FEATURES = new Map([
  ["delta.appendOnly", "appendOnly"],
  ["delta.checkpointPolicy", "v2Checkpoint"],
  ["delta.columnMapping.mode", "columnMapping"],
  ["delta.constraints.", "checkConstraints"],
  ["delta.enableChangeDataFeed", "changeDataFeed"],
  ["delta.enableDeletionVectors", "deletionVectors"],
  ["delta.enableIcebergCompatV1", "icebergCompatV1"],
  ["delta.enableIcebergCompatV2", "icebergCompatV2"],
  ["delta.enableIcebergCompatV3", "icebergCompatV3"],
  ["delta.enableInCommitTimestamps", "inCommitTimestamp"],
  ["delta.enableRowTracking", "rowTracking"],
  ["delta.enableTypeWidening", "typeWidening"],
  ["delta.enableVariantShredding", "variantShredding"],
]);

const COLUMN_FEATURES = new Map([
  ["CURRENT_DEFAULT", "allowColumnDefaults"],
  ["delta.generationExpression", "generatedColumns"],
  ["delta.identity.", "identityColumns"],
  ["delta.invariants", "invariants"],
  ["delta.typeChanges", "typeWidening"],
]);

const TYPE_FEATURES = new Map([
  ["timestamp_ntz", "timestampNtz"],
  ["variant", "variantType"],
]);

interface Use extends Site {
  readonly feature: string;
  /** The start of a sentence. */
  readonly subject: string;
  /** Whether a reader that knows nothing of it returns wrong rows or fails. */
  readonly bindsReaders?: boolean;
}

export const featureUndeclared: TableRule<CurrentTable> = {
  code: "delta-feature-undeclared",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "The protocol is how a table keeps out engines that would misread it. Deletion vectors, `timestamp_ntz` and " +
    "`variant` each need their reader feature. Any other property, column metadata or action whose feature the " +
    "protocol lacks is a warning, as is `rowTracking` or `clustering` without `domainMetadata`.",

  *check(table) {
    const reported = new Set<string>();
    const forReaders = { ...table.protocol, writerFeatures: [] };
    for (const { feature, subject, bindsReaders = false, ...site } of usesIn(table)) {
      if (reported.has(feature) || supports(bindsReaders ? forReaders : table.protocol, feature)) continue;
      reported.add(feature);
      const effect = bindsReaders
        ? "Engines refuse the table, or return wrong rows"
        : "Engines may ignore it, or refuse to write";
      yield {
        ...site,
        severity: bindsReaders ? "error" : "warning",
        message: `${subject}, and the protocol lacks the feature ${feature}. ${effect}. Add it: set the table property 'delta.feature.${feature}' to 'supported'.`,
      };
    }
  },
};

function featureOf(features: ReadonlyMap<string, string>, key: string): string | undefined {
  return features.get(key) ?? features.get(/^delta\.\w+\./.exec(key)?.[0] ?? "");
}

/** Those that bind readers come first, since a feature is reported once. */
function* usesIn(table: CurrentTable): Generator<Use> {
  const { sites, files, schema, configuration, metadataEntry, protocolEntry, protocol, state, steps } = table;
  const marked = files.find(({ file }) => file.vector !== undefined);
  if (marked !== undefined) {
    const subject = `${fileText(marked)} has a deletion vector`;
    yield { ...sites.of(marked, "deletionVector"), feature: "deletionVectors", subject, bindsReaders: true };
  }
  const inSchema = sites.of(metadataEntry, "schemaString");
  for (const { node, column } of schema?.types ?? []) {
    const type = stringOf(node)?.value ?? "";
    const feature = TYPE_FEATURES.get(type);
    if (feature !== undefined)
      yield {
        ...inSchema,
        feature,
        subject: `The column ${quoted(column)} has the type ${type}`,
        bindsReaders: true,
      };
  }
  for (const { name, metadata } of schema?.structs.flat() ?? []) {
    for (const key of objectOf(metadata)?.members.keys() ?? []) {
      const feature = featureOf(COLUMN_FEATURES, key);
      if (feature !== undefined)
        yield { ...inSchema, feature, subject: `The column ${quoted(name)} has ${quoted(key)}` };
    }
  }
  for (const [key, value] of configuration) {
    const feature = featureOf(PROPERTY_FEATURES, key);
    if (feature !== undefined && !/^(false|none|classic)$/i.test(value))
      yield { ...sites.of(metadataEntry, "configuration", key), feature, subject: `${quoted(key)} is set` };
  }
  for (const needy of ["rowTracking", "clustering"].filter((name) => supports(protocol, name))) {
    const subject = `The feature ${needy} keeps its state in a domain`;
    yield { ...sites.of(protocolEntry, "writerFeatures"), feature: "domainMetadata", subject };
  }
  for (const [name, entry] of state.domains)
    yield {
      ...sites.of(entry),
      feature: "domainMetadata",
      subject: `The table has the domain ${quoted(name)}`,
    };
  if (table.start?.kind === "V2" && isFromCheckpoint(protocolEntry))
    yield {
      ...sites.of(protocolEntry),
      feature: "v2Checkpoint",
      subject: "The newest checkpoint is a V2 one",
    };
  for (const { firstChangeFile, after } of steps) {
    // The feature may have been dropped since, so the commit is held to the protocol of its own time.
    const then = firstChangeFile && protocolOf(after.protocol?.body);
    if (firstChangeFile !== undefined && then !== undefined && !supports(then, "changeDataFeed"))
      yield {
        ...sites.of(firstChangeFile),
        feature: "changeDataFeed",
        subject: `Version ${after.version} has a change file`,
      };
  }
}
