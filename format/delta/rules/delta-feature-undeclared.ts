import { objectOf, stringOf } from "../../codec/json/node";
import { quoted } from "../../model/finding";
import type { TableRule } from "../../common/lint/table-rule";
import { supports } from "../log/protocol";
import { FEATURES, type FeatureName, featureOf } from "../log/table-features";
import type { CurrentTable } from "./table/current";
import { protocolOf } from "./table/definition";
import type { Site } from "./table/sites";
import { fileText, isFromCheckpoint } from "./table/state";

interface Use extends Site {
  readonly feature: FeatureName;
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

/** The uses that affect readers come first, since each feature is reported only once. */
function* usesIn(table: CurrentTable): Generator<Use> {
  const { sites, files, schema, configuration, metadataEntry, protocolEntry, protocol, state, commits } =
    table;
  const withVector = files.find(({ file }) => file.vector !== undefined);
  if (withVector !== undefined) {
    const subject = `${fileText(withVector)} has a deletion vector`;
    yield {
      ...sites.of(withVector, "deletionVector"),
      feature: "deletionVectors",
      subject,
      bindsReaders: true,
    };
  }
  const inSchema = sites.of(metadataEntry, "schemaString");
  for (const { node, column } of schema?.types ?? []) {
    const type = stringOf(node)?.value ?? "";
    const feature = featureOf("columnType", type);
    const subject = `The column ${quoted(column)} has the type ${type}`;
    if (feature !== undefined) yield { ...inSchema, feature, subject, bindsReaders: true };
  }
  for (const { name, metadata } of schema?.structs.flat() ?? []) {
    for (const key of objectOf(metadata)?.members.keys() ?? []) {
      const feature = featureOf("columnKey", key);
      if (feature !== undefined)
        yield { ...inSchema, feature, subject: `The column ${quoted(name)} has ${quoted(key)}` };
    }
  }
  for (const [key, value] of configuration) {
    const feature = featureOf("property", key);
    if (feature !== undefined && !/^(false|none|classic)$/i.test(value))
      yield { ...sites.of(metadataEntry, "configuration", key), feature, subject: `${quoted(key)} is set` };
  }
  for (const { name, requires } of FEATURES) {
    if (!requires?.includes("domainMetadata") || !supports(protocol, name)) continue;
    const subject = `The feature ${name} keeps its state in a domain`;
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
  for (const { firstChangeFile, after } of commits) {
    if (firstChangeFile === undefined) continue;
    // The feature may have been dropped since, so check against the protocol at that version.
    const protocolThen = protocolOf(after.protocol?.body);
    const subject = `Version ${after.version} has a change file`;
    if (protocolThen !== undefined && !supports(protocolThen, "changeDataFeed"))
      yield { ...sites.of(firstChangeFile), feature: "changeDataFeed", subject };
  }
}
