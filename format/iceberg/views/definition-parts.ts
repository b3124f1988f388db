// An Iceberg table's definition, for a preview to compare.
import { durationText } from "../../base/display";
import { columnsPart, pairsPart, propertiesPart } from "../../common/preview/parts";
import type { DefinitionPart, DefinitionParts } from "../../model/definition-parts";
import type { Field } from "../../model/schema";
import { isComposite, scalarText } from "../../model/value";
import type { Metadata } from "../metadata/metadata";
import { activeFields, sourceTermText } from "../metadata/partitioning";
import { transformText } from "../metadata/transforms";
import { declaredFeatures } from "../scan/features";

function defaultText({ type, writeDefault = null }: Field): string | undefined {
  if (writeDefault === null) return undefined;
  return isComposite(writeDefault) ? `a ${type.kind}` : scalarText(type, writeDefault);
}

function refsPart({ refs }: Metadata): DefinitionPart {
  const ageText = (ms: bigint | undefined): string | null => {
    if (ms === undefined) return null;
    return ms >= Number.MAX_SAFE_INTEGER ? "for ever" : durationText(Number(ms));
  };
  return {
    title: "Branches and tags",
    columns: {
      name: "string",
      type: "string",
      snapshot: "string",
      "kept for": "string",
      "keeps snapshots for": "string",
      "keeps at least": "int",
    },
    entries: Array.from(refs, ([name, ref]) => ({
      key: name,
      cells: [
        name,
        ref.type,
        String(ref.snapshotId),
        ageText(ref.maxRefAgeMs),
        ageText(ref.maxSnapshotAgeMs),
        ref.minSnapshotsToKeep ?? null,
      ],
    })),
  };
}

export function definitionPartsOf(metadata: Metadata): DefinitionParts {
  const { schema, spec, sortOrder } = metadata;
  return {
    columns: columnsPart(schema.fields, (field) => ({
      default: defaultText(field),
      isIdentifier: schema.identifierIds.includes(field.id),
    })),
    partitioning: {
      title: "Partition fields",
      columns: { name: "string", "partitions by": "string" },
      entries: activeFields(spec).map((field, index) => ({
        key: `${field.sourceId} ${transformText(field.transform)}`,
        position: index + 1,
        cells: [field.name, sourceTermText(metadata, field)],
      })),
    },
    sortOrder: {
      title: "Sort order",
      columns: { "sorts by": "string", direction: "string", nulls: "string" },
      entries: sortOrder.fields.map((field, index) => ({
        key: `${field.sourceId} ${transformText(field.transform)}`,
        position: index + 1,
        cells: [
          sourceTermText(metadata, field),
          field.descending ? "descending" : "ascending",
          field.nullsFirst ? "first" : "last",
        ],
      })),
    },
    properties: propertiesPart(metadata.properties),
    protocol: pairsPart("Format", ["setting", "value"], [["format version", String(metadata.formatVersion)]]),
    refs: refsPart(metadata),
    features: declaredFeatures(metadata),
  };
}
