// What a replaced table's new protocol and metadata must take from the log that they continue.
import { invalid } from "../../../base/errors";
import { printJson } from "../../../base/json";
import { type Field, allFields, fieldByPath, mapFields, pathOf, typeText } from "../../../model/schema";
import { metadataWith } from "../../commit/plans";
import { MAX_COLUMN_ID, withMapping } from "../../constraints/definition";
import { type TableMetadata, isActive, isEnabled, metadataFrom } from "../../log/actions";
import { type Protocol, allFeatures, withFeature, withVersions } from "../../log/protocol";
import type { Snapshot } from "../../log/replay";
import {
  MAPPING_ID,
  PHYSICAL_NAME,
  highestMappingId,
  mappingIdOf,
  physicalName,
  withColumnMetadata,
} from "../../log/schema";
import { canWrite } from "../../log/table-features";
import { CHANGE_FEED } from "../../scan/changes";
import { type FirstCommit, TIMESTAMP_ENABLEMENT } from "./create";

/** A protocol is never lowered, since the earlier versions still need it. */
export function mergedProtocol(current: Protocol, wanted: Protocol): Protocol {
  const withFeatures = allFeatures(wanted).filter(canWrite).reduce(withFeature, current);
  return withVersions(withFeatures, wanted.readerVersion, wanted.writerVersion);
}

/** As in Spark, a field that keeps its name and its type keeps its id and its physical name. Others get new ones. */
function withEarlierMapping(before: TableMetadata, after: TableMetadata): readonly Field[] {
  const earlier = new Map(
    allFields(after.fields).map((placed) => {
      const old = before.mapping === "none" ? undefined : fieldByPath(before.fields, pathOf(placed))?.field;
      return [placed.field.id, old && typeText(old.type) === typeText(placed.field.type) ? old : undefined];
    }),
  );
  return mapFields(after.fields, (field) => {
    const old = earlier.get(field.id);
    const mapping = {
      [MAPPING_ID]: old && mappingIdOf(old),
      [PHYSICAL_NAME]: old && physicalName(old, "name"),
    };
    return field.native === undefined ? field : withColumnMetadata(field, mapping);
  });
}

function lastMappingId({ fields, configuration }: TableMetadata): number {
  return Math.max(highestMappingId(fields), Number(configuration.get(MAX_COLUMN_ID)) || 0);
}

/** A new table's first metadata, made to follow the existing log. A clone's columns must stay as its files have them. */
export function followingMetadata(snapshot: Snapshot, first: FirstCommit, isClone: boolean): TableMetadata {
  const before = snapshot.metadata;
  const metadata = metadataFrom(first.metadata, first.protocol);
  const keepsTimestamps = isActive({ protocol: first.protocol, metadata }, "inCommitTimestamp");
  const configuration = new Map([
    ...metadata.configuration,
    ...[...before.configuration].filter(([key]) => keepsTimestamps && TIMESTAMP_ENABLEMENT.test(key)),
  ]);
  if (metadata.mapping !== "none")
    configuration.set(
      MAX_COLUMN_ID,
      String(Math.max(lastMappingId(before), isClone ? lastMappingId(metadata) : 0)),
    );
  const changed =
    metadata.mapping === "none" || isClone
      ? { configuration }
      : withMapping(withEarlierMapping(before, metadata), configuration, "new");
  const { id, name, description } = before.native;
  const kept = isClone && { id, name, description: metadata.native.description ?? description };
  return metadataFrom({ ...metadataWith(metadata, changed), ...kept }, first.protocol);
}

export function partitioningOf({ partitionFields }: TableMetadata): string {
  return partitionFields.map(({ name }) => name).join(", ");
}

/** Spark refuses this too: it reads a mapped table's changes with one schema, which the removed files would not fit. */
export function ensureFeedReadable(
  { metadata: before, files }: Snapshot,
  after: TableMetadata,
  addsFiles: boolean,
): void {
  if (!isEnabled(after, CHANGE_FEED) || before.mapping === "none" || after.mapping === "none") return;
  const namesOf = ({ fields }: TableMetadata): string[] =>
    allFields(fields).map(({ field, ancestors }) =>
      printJson([...ancestors, field].map((part) => physicalName(part, "name"))),
    );
  const kept = new Set(namesOf(after));
  const keepsColumns = namesOf(before).every((name) => kept.has(name));
  if ((keepsColumns && partitioningOf(before) === partitioningOf(after)) || (files.size === 0 && !addsFiles))
    return;
  throw invalid(
    "With column mapping, the change data feed cannot follow a replacement that drops or retypes a column, or repartitions.",
    `Set ${CHANGE_FEED} to false in this statement, and turn it on afterwards with ALTER TABLE.`,
  );
}
