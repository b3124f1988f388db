// A Delta table's definition, for a preview to compare.
import { columnsPart, pairsPart, propertiesPart } from "../../common/preview/parts";
import type { DefinitionParts } from "../../model/definition-parts";
import { isNested } from "../../model/schema";
import { CONSTRAINT_PREFIX, constraintsOf } from "../constraints/row-rules";
import { alignedFields } from "../history/difference";
import type { TableMetadata } from "../log/actions";
import { allFeatures } from "../log/protocol";
import type { Snapshot } from "../log/replay";
import { columnMetadata, physicalName } from "../log/schema";
import { textOf } from "../log/values";
import { featuresOf } from "../scan/features";

/** The columns get the ids that they have in `view`, since Delta's own last only under column mapping. */
export function definitionPartsOf(snapshot: Snapshot, view: TableMetadata): DefinitionParts {
  const { metadata, protocol } = snapshot;
  const description = textOf(metadata.native.description);
  return {
    columns: columnsPart(alignedFields(metadata, view), (field) => {
      const { __CHAR_VARCHAR_TYPE_STRING: declared, CURRENT_DEFAULT: byDefault } = columnMetadata(field);
      return { type: isNested(field.type) ? undefined : textOf(declared), default: textOf(byDefault) };
    }),
    partitioning: {
      title: "Partition columns",
      columns: { name: "string" },
      entries: metadata.partitionFields.map((field, index) => ({
        key: physicalName(field, metadata.mapping),
        position: index + 1,
        cells: [field.name],
      })),
    },
    constraints: pairsPart("Constraints", ["name", "condition"], constraintsOf(metadata)),
    properties: propertiesPart([
      ...[...metadata.configuration].filter(([key]) => !key.startsWith(CONSTRAINT_PREFIX)),
      ...(description === undefined ? [] : [["comment", description] as const]),
    ]),
    protocol: pairsPart(
      "Protocol",
      ["setting", "value"],
      [
        ["reader version", String(protocol.readerVersion)],
        ["writer version", String(protocol.writerVersion)],
        ...allFeatures(protocol).map((name): [string, string] => [
          name,
          protocol.readerFeatures.includes(name) ? "needed to read and write" : "needed to write",
        ]),
      ],
    ),
    features: featuresOf(snapshot),
  };
}
