// Why a table may not be changed.
import type { Refusal } from "../../base/errors";
import { isArray } from "../../base/json";
import { versionedFile } from "../../common/table-folder";
import { storageRefusal } from "../../model/storable";
import { type Field, fieldById, nameOf } from "../../model/schema";
import { fileName, joinLocation, relativeLocation } from "../../storage/location";
import type { PartitionField } from "../metadata/metadata";
import { activeFields } from "../metadata/partitioning";
import type { TableSource } from "../metadata/source";
import { canTransform, transformText } from "../metadata/transforms";

export const NEWEST_WRITABLE_VERSION = 3;

/** Applies to every change. */
export function writeRefusal(source: TableSource): Refusal | undefined {
  return source.readOnly ?? featureRefusal(source);
}

/** Refuses table features that Lakescope cannot write, whoever owns the table. */
export function featureRefusal({ metadata, root }: TableSource): Refusal | undefined {
  if (metadata.formatVersion > NEWEST_WRITABLE_VERSION) {
    return {
      message: `${root} is an Iceberg v${metadata.formatVersion} table, and Lakescope changes only v1 to v${NEWEST_WRITABLE_VERSION}.`,
      remedy: "Make the change with an engine that writes this version, such as Spark.",
      isLimit: true,
    };
  }
  const keys = metadata.document["encryption-keys"];
  if (metadata.properties.has("encryption.key-id") || (isArray(keys) && keys.length > 0)) {
    return {
      message: `${root} is encrypted.`,
      remedy: "Make the change with an engine that has its keys.",
      isLimit: true,
    };
  }
  return undefined;
}

/** Undefined when `write.data.path` is outside the table's folder, where untrusted metadata may not send writes. */
export function dataFolder({ metadata, resolve, root }: TableSource): string | undefined {
  const configured = metadata.properties.get("write.data.path");
  if (configured === undefined) return joinLocation(root, "data");
  return relativeLocation(root, resolve(configured)) === undefined ? undefined : resolve(configured);
}

/** Iceberg's Java library misreads a `fixed` partition value: it takes the first byte for a length. */
export function fixedPartitionRefusal(
  fields: readonly Field[],
  partitioning: readonly PartitionField[],
): Refusal | undefined {
  const [column] = partitioning
    .filter(({ transform }) => transform.kind === "identity")
    .flatMap(({ sourceId }) => fieldById(fields, sourceId) ?? [])
    .filter(({ field }) => field.type.kind === "fixed")
    .map(nameOf);
  if (column === undefined) return undefined;
  return {
    message: `${column} is of a fixed type, and Spark would read wrong values from files that are partitioned by it.`,
    remedy: `Partition by bucket(16, ${column}) instead.`,
  };
}

/** Applies to changes that write data files. */
export function dataRefusal(source: TableSource): Refusal | undefined {
  const { metadata, root } = source;
  const unusable = activeFields(metadata.spec).find(({ sourceId, transform }) => {
    const type = fieldById(metadata.schema.fields, sourceId)?.field.type;
    return type === undefined || type.kind === "unknown" || !canTransform(transform, type);
  });
  if (unusable !== undefined) {
    return {
      message: `Lakescope cannot work out the partition field ${unusable.name} (${transformText(unusable.transform)}).`,
      remedy: "Write with the engine that defined it, or drop the partition field.",
      isLimit: true,
    };
  }
  if (dataFolder(source) === undefined) {
    return {
      message: `write.data.path points outside ${root}, and Lakescope writes only inside a table's folder.`,
      remedy: "Write with another engine, or unset that property.",
      isLimit: true,
    };
  }
  const { fields } = metadata.schema;
  return fixedPartitionRefusal(fields, metadata.spec.fields) ?? storageRefusal(fields);
}

/** An interrupted adoption leaves a catalog's files beside a `vN` file, so that case is left to planning. */
export function adoptionRefusal(source: TableSource): Refusal | undefined {
  const { isMoved, isPinned, readOnly, metadataFile } = source;
  if (isPinned === true) return readOnly;
  const mayBeUnfinished =
    readOnly !== undefined && versionedFile(fileName(metadataFile))?.naming === "folder";
  return isMoved || mayBeUnfinished ? featureRefusal(source) : notACopy(source);
}

export function notACopy({ root }: TableSource): Refusal {
  return {
    message: `${root} is where its metadata says it is, so it is not a copy.`,
    remedy: "To get a table of its own, copy the folder elsewhere and adopt the copy.",
  };
}
