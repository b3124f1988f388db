// Why a table does not allow a kind of change.
import { type Refusal, TableError, invalid } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import { offerOf } from "../../model/offer";
import type { OperationOf, PartitionFieldDefinition, Term } from "../../model/operation";
import { type ChangeKind, traitsOf } from "../../model/operation-traits";
import { type Field, allFields, nameOf } from "../../model/schema";
import { partitionColumnsFor } from "../constraints/definition";
import { sparkPath } from "../constraints/row-rules";
import { type TableMetadata, isEnabled } from "../log/actions";
import { protocolRefusal } from "../log/protocol";
import { columnMetadata, leafTypeNamed } from "../log/schema";
import { logRetentionMs, tombstoneRetentionMs } from "../log/table-properties";
import { type DeltaSource, checksumRefusal } from "../log/source";
import { FEATURES, TABLE_FEATURES, type TableFeature, matchesKey } from "../log/table-features";
import type { Snapshot } from "../log/replay";
import { keepsManifests, manifestRefusal } from "./symlink-manifests";

const IDENTIFIERS = {
  message: "A Delta table has no identifier fields.",
  remedy: "Use MERGE INTO, with the key in its ON condition.",
  ...inEditor("mergeRows", "Merge the rows, matching them on the key."),
};

export const REFS = {
  message: "A Delta table has no branches or tags.",
  remedy: "Note the version's number, and read it with VERSION AS OF.",
};

const VACUUM = {
  message: "In a Delta table, VACUUM removes both expired files and orphan files.",
  remedy: "Use VACUUM t.",
  ...inEditor("vacuum", "Vacuum the table."),
};

export const NOT_IN_DELTA = {
  "create-ref": REFS,
  "drop-ref": REFS,
  "fast-forward": REFS,
  "cherry-pick": REFS,
  "publish-changes": REFS,
  "rewrite-table-path": {
    message: "A Delta table needs no rewriting to be copied, since its log does not record a location.",
    remedy: "Copy its whole folder.",
  },
  upsert: IDENTIFIERS,
  "set-identifier-fields": IDENTIFIERS,
  "add-files": {
    message: "Files cannot be added to a Delta table as they are.",
    remedy: "Copy their rows with INSERT … SELECT, or make their folder a table with CONVERT TO DELTA.",
    ...inEditor("importFile", "Import their rows, or run Convert Parquet Folder to Delta on their folder."),
  },
  "adopt-copy": {
    message: "A copy of a Delta table needs no adopting, since its log does not record a location.",
    remedy: "Change the copy as you would any table.",
  },
  "expire-snapshots": VACUUM,
  "remove-orphans": VACUUM,
  "rewrite-manifests": {
    message: "A Delta table has no manifests.",
    remedy: "Use CALL system.checkpoint('t').",
    ...inEditor("writeCheckpoint", "A checkpoint makes its log quicker to read."),
  },
  "set-sort-order": {
    message: "A Delta table has no sort order.",
    remedy: "Sort the rows in the query that inserts them.",
  },
} as const satisfies Partial<Record<ChangeKind, Refusal>>;

function usesFeature(field: Field, { columnKey, columnType = "" }: TableFeature): boolean {
  const keys = Object.keys(columnMetadata(field));
  return (
    leafTypeNamed(columnType)?.kind === field.type.kind || keys.some((key) => matchesKey(columnKey, key))
  );
}

function columnRefusal({ fields }: TableMetadata, kind: ChangeKind): Refusal | undefined {
  const change = { kind, ...traitsOf(kind) };
  const refusing = FEATURES.filter(({ refuses }) => refuses?.(change));
  for (const placed of allFields(fields)) {
    const obstacle =
      change.writesFiles && placed.field.type.kind === "unknown" && placed.ancestors.length > 0
        ? "a nested void type"
        : refusing.find((feature) => usesFeature(placed.field, feature))?.name;
    if (obstacle === undefined) continue;
    return {
      message: `The column ${nameOf(placed)} uses ${obstacle}, which Lakescope cannot honour in this change.`,
      remedy: "Make the change with Spark.",
      isLimit: true,
    };
  }
  return undefined;
}

function retentionRefusal(metadata: TableMetadata, kind: ChangeKind): Refusal | undefined {
  const unreadable = (key: string): Refusal => ({
    message: `${key} is "${metadata.configuration.get(key) ?? ""}", so it is unclear how long files must be kept.`,
    remedy: "Set it to an interval such as '30 days'.",
  });
  if (kind === "vacuum" && tombstoneRetentionMs(metadata) === Infinity)
    return unreadable("delta.deletedFileRetentionDuration");
  if (kind !== "clean-log") return undefined;
  if (logRetentionMs(metadata) === Infinity) return unreadable("delta.logRetentionDuration");
  const key = "delta.enableExpiredLogCleanup";
  return metadata.configuration.has(key) && !isEnabled(metadata, key)
    ? { message: `The table has ${key} off, and so keeps its whole log.`, remedy: "Set it to true first." }
    : undefined;
}

const UNIFORM_FORMATS = "delta.universalFormat.enabledFormats";

/** Such as `iceberg,hudi`. Empty for a table without UniForm. */
export function uniFormFormats({ metadata }: Snapshot): string {
  return metadata.configuration.get(UNIFORM_FORMATS)?.trim() ?? "";
}

export function uniFormRefusal(snapshot: Snapshot): Refusal | undefined {
  const formats = uniFormFormats(snapshot);
  if (formats === "") return undefined;
  return {
    message: `The table is also read as ${formats}, through UniForm. Lakescope cannot write that metadata, so those readers would keep seeing the old rows.`,
    remedy: `Make the change with Spark, or unset ${UNIFORM_FORMATS} if nobody reads the table that way.`,
    isLimit: true,
  };
}

/** Readers that do not know Delta use UniForm or symlink manifests. A commit must not leave those stale. */
function externalReaderRefusal(snapshot: Snapshot, kind: ChangeKind): Refusal | undefined {
  const { configuration } = snapshot.metadata;
  if (kind === "generate-manifests") return manifestRefusal(configuration, snapshot.files.values());
  // Neither changes what those readers see, and properties must stay settable so that either can be turned off.
  const { changes } = traitsOf(kind);
  if (changes === "housekeeping" || changes === "properties") return undefined;
  return (
    uniFormRefusal(snapshot) ??
    (keepsManifests(configuration) ? manifestRefusal(configuration, snapshot.files.values()) : undefined)
  );
}

export function refusalOf(source: DeltaSource, kind: ChangeKind): Refusal | undefined {
  const { protocol, metadata } = source.snapshot;
  const general =
    (NOT_IN_DELTA as Partial<Record<ChangeKind, Refusal>>)[kind] ??
    checksumRefusal(source) ??
    protocolRefusal(protocol, source.root);
  if (general !== undefined) return general;
  if (traitsOf(kind).removesRows === true && isEnabled(metadata, TABLE_FEATURES.appendOnly.property)) {
    return {
      message: "The table is append-only, so its rows cannot be changed or removed.",
      remedy: "Set the property delta.appendOnly to false first.",
    };
  }
  return (
    externalReaderRefusal(source.snapshot, kind) ??
    retentionRefusal(metadata, kind) ??
    columnRefusal(metadata, kind)
  );
}

type PartitionChange = OperationOf<
  "add-partition-field" | "drop-partition-field" | "replace-partition-field" | "set-partitioning"
>;

function wantedPartitioning(
  { partitionFields }: TableMetadata,
  change: PartitionChange,
): readonly PartitionFieldDefinition[] {
  const current = partitionFields.map(({ name }): Term => ({ column: [name], transform: "identity" }));
  if (change.kind === "set-partitioning") return change.fields;
  if (change.kind === "add-partition-field") return [...current, change.field];
  const column = change.field.column.join(".");
  const index = partitionFields.findIndex(({ name }) => name.toLowerCase() === column.toLowerCase());
  if (index < 0)
    throw invalid(
      `The table is not partitioned by ${column}.`,
      "DESCRIBE DETAIL t lists its partition columns.",
    );
  return change.kind === "replace-partition-field"
    ? current.with(index, change.replacement)
    : current.toSpliced(index, 1);
}

export function noPartitionEvolution(metadata: TableMetadata, change: PartitionChange): TableError {
  const fields = wantedPartitioning(metadata, change);
  const columns = partitionColumnsFor(metadata.fields, fields).map((name) => sparkPath([name]));
  return new TableError({
    code: "unsupported",
    message: "Delta has no partition evolution: new partition columns mean rewriting every row.",
    remedy: `To do that, run REPLACE TABLE t ${columns.length === 0 ? "" : `PARTITIONED BY (${columns.join(", ")}) `}AS SELECT * FROM t.`,
    editorRemedy: "You will see a preview of the rewrite first.",
    offer: offerOf("Rewrite the Table…", { kind: "repartition", fields }),
  });
}
