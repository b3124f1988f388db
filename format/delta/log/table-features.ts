// One record for each table feature: what Delta's PROTOCOL.md says of it, and what Lakescope can do with it.
// Reading, writing, protocol upgrades, lint rules and hovers all derive from these records.
import type { OperationKind } from "../../model/operation";
import type { OperationTraits } from "../../model/operation-traits";

export interface TableFeature<Name extends string = FeatureName> {
  readonly description: string;
  /** Readers must support it too. Otherwise it binds only writers. */
  readonly isReaderWriter?: true;
  /** The lowest protocol versions that imply it without listing it. */
  readonly legacy?: { readonly reader: number; readonly writer: number };
  /** The features that the protocol must have along with it. */
  readonly requires?: readonly Name[];
  /** Tables from before it was final list it as `<name>-preview`. */
  readonly hasPreviewName?: true;
  /** The table property that turns it on. Here and below, a key that ends in a dot is a prefix. */
  readonly property?: string;
  /** A column uses it by having this key in its metadata, or by having this type. */
  readonly columnKey?: string;
  readonly columnType?: string;
  /** The first release of Delta Lake for Spark that reads a table with it. */
  readonly firstSparkReader?: string;
  /** What Lakescope can do with a table whose protocol has it. */
  readonly support: "none" | "read" | "write";
  /** The changes that are refused while a column uses it, even if `support` is `write`. */
  readonly refuses?: (change: OperationTraits & { readonly kind: OperationKind }) => boolean;
}

export const TABLE_FEATURES = {
  columnMapping: {
    description: "Files know columns by physical names or ids, so that columns can be renamed and dropped.",
    isReaderWriter: true,
    legacy: { reader: 2, writer: 5 },
    property: "delta.columnMapping.mode",
    firstSparkReader: "1.2",
    support: "write",
  },
  deletionVectors: {
    description: "Rows can be marked as deleted without rewriting their file.",
    isReaderWriter: true,
    property: "delta.enableDeletionVectors",
    firstSparkReader: "2.3",
    support: "write",
  },
  timestampNtz: {
    description: "Columns may be timestamps with no zone.",
    isReaderWriter: true,
    columnType: "timestamp_ntz",
    firstSparkReader: "2.4",
    support: "write",
  },
  typeWidening: {
    description: "A column's type can be widened without rewriting files.",
    isReaderWriter: true,
    hasPreviewName: true,
    property: "delta.enableTypeWidening",
    columnKey: "delta.typeChanges",
    firstSparkReader: "4.0",
    support: "write",
  },
  variantType: {
    description: "Columns may be variants.",
    isReaderWriter: true,
    hasPreviewName: true,
    columnType: "variant",
    support: "write",
    refuses: ({ writesFiles }) => writesFiles,
  },
  variantShredding: {
    description: "Parts of a variant may be stored as typed Parquet columns.",
    isReaderWriter: true,
    requires: ["variantType"],
    hasPreviewName: true,
    property: "delta.enableVariantShredding",
    support: "write",
  },
  v2Checkpoint: {
    description: "Checkpoints may have a UUID in their name, and keep their files in sidecars.",
    isReaderWriter: true,
    property: "delta.checkpointPolicy",
    firstSparkReader: "3.0",
    support: "write",
  },
  vacuumProtocolCheck: {
    description: "VACUUM must check the writer protocol as well as the reader's.",
    isReaderWriter: true,
    support: "write",
  },
  catalogManaged: {
    description: "A catalog decides which commit wins, and may hold commits that the folder lacks.",
    isReaderWriter: true,
    requires: ["inCommitTimestamp"],
    support: "none",
  },
  appendOnly: {
    description: "Writers honour `delta.appendOnly`, which forbids changing or removing rows.",
    legacy: { reader: 1, writer: 2 },
    property: "delta.appendOnly",
    support: "write",
  },
  invariants: {
    description: "Writers enforce the conditions that are stored on columns.",
    legacy: { reader: 1, writer: 2 },
    columnKey: "delta.invariants",
    support: "write",
  },
  checkConstraints: {
    description: "Writers enforce the table's CHECK constraints.",
    legacy: { reader: 1, writer: 3 },
    property: "delta.constraints.",
    support: "write",
  },
  changeDataFeed: {
    description: "Writers record each changed row while `delta.enableChangeDataFeed` is on.",
    legacy: { reader: 1, writer: 4 },
    property: "delta.enableChangeDataFeed",
    support: "write",
  },
  generatedColumns: {
    description: "Writers keep generated columns equal to their expressions.",
    legacy: { reader: 1, writer: 4 },
    columnKey: "delta.generationExpression",
    support: "write",
  },
  identityColumns: {
    description: "Writers generate the values of identity columns.",
    legacy: { reader: 1, writer: 6 },
    columnKey: "delta.identity.",
    support: "write",
    // RESTORE would lower the column's high-water mark, so that values could be generated twice.
    refuses: ({ writesValues, kind }) => writesValues || kind === "roll-back",
  },
  allowColumnDefaults: {
    description: "Writers fill in the default values of columns.",
    columnKey: "CURRENT_DEFAULT",
    support: "write",
    refuses: ({ writesValues }) => writesValues,
  },
  rowTracking: {
    description: "Each row has an id, and the version that last changed it.",
    requires: ["domainMetadata"],
    property: "delta.enableRowTracking",
    support: "read",
  },
  domainMetadata: {
    description: "Writers keep the `domainMetadata` actions of other features and applications.",
    support: "write",
  },
  clustering: {
    description: "Files are laid out by clustering columns.",
    requires: ["domainMetadata"],
    support: "read",
  },
  inCommitTimestamp: {
    description: "Each commit stores its own time, in place of its file's.",
    property: "delta.enableInCommitTimestamps",
    support: "write",
  },
  icebergCompatV1: {
    description: "Writers keep the table convertible to Iceberg, which rules out arrays and maps.",
    requires: ["columnMapping"],
    property: "delta.enableIcebergCompatV1",
    support: "read",
  },
  icebergCompatV2: {
    description: "Writers keep the table convertible to Iceberg, arrays and maps included.",
    requires: ["columnMapping"],
    property: "delta.enableIcebergCompatV2",
    support: "read",
  },
  icebergCompatV3: {
    description: "Writers keep the table convertible to version 3 of Iceberg's format.",
    requires: ["columnMapping", "rowTracking"],
    property: "delta.enableIcebergCompatV3",
    support: "read",
  },
} as const satisfies Record<string, TableFeature<string>>;

export type FeatureName = keyof typeof TABLE_FEATURES;
export type FeatureWithProperty = {
  [Name in FeatureName]: (typeof TABLE_FEATURES)[Name] extends { property: string } ? Name : never;
}[FeatureName];
/** A feature as a protocol may list it. */
export type ListedFeature = FeatureName | `${FeatureName}-preview`;

export const FEATURES = (Object.keys(TABLE_FEATURES) as FeatureName[]).map(
  (name): TableFeature & { readonly name: FeatureName } => ({ name, ...TABLE_FEATURES[name] }),
);

/** Undefined for a name that has no record. Lakescope treats that as a feature that it does not support. */
export function featureNamed(listed: string): TableFeature | undefined {
  return FEATURES.find(
    ({ name, hasPreviewName }) => listed === name || (hasPreviewName && listed === `${name}-preview`),
  );
}

export function matchesKey(keyOrPrefix: string | undefined, key: string): boolean {
  return keyOrPrefix?.endsWith(".") ? key.startsWith(keyOrPrefix) : key === keyOrPrefix;
}

/** The feature that is turned on by a table property, a key of a column's metadata, or a column's type. */
export function featureOf(
  trait: "property" | "columnKey" | "columnType",
  key: string,
): FeatureName | undefined {
  return FEATURES.find((feature) => matchesKey(feature[trait], key))?.name;
}

/** For a name in `readerFeatures`, where a writer-only feature does not belong. */
export function canRead(listed: string): boolean {
  const feature = featureNamed(listed);
  return feature?.isReaderWriter === true && feature.support !== "none";
}

export function canWrite(listed: string): listed is ListedFeature {
  return featureNamed(listed)?.support === "write";
}
