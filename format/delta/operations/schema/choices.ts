import { COMMON_TYPES, columnChoices } from "../../../common/schema/choices";
import type { DataType } from "../../../model/schema";
import type { TableChoices } from "../../../model/table-choices";
import { parseType } from "../../../sql/types";
import { canPartitionBy } from "../../constraints/definition";
import { CONSTRAINT_PREFIX, constraintsOf, ruleUsing } from "../../constraints/row-rules";
import type { TableMetadata } from "../../log/actions";
import { KNOWN_PROPERTIES } from "./properties";
import { dropRefusal, isWidening } from "./schema";

function widerTypes(type: DataType): string[] {
  const scale = type.kind === "decimal" ? type.scale : 0;
  const decimals = [18, 28, 38]
    .filter((precision) => precision >= scale)
    .map((precision) => `DECIMAL(${precision}, ${scale})`);
  return ["SMALLINT", "INT", "BIGINT", "DOUBLE", ...decimals, "TIMESTAMP_NTZ"].filter((name) =>
    isWidening(type, parseType(name)),
  );
}

export function choicesOf(metadata: TableMetadata): TableChoices {
  return {
    columns: columnChoices(metadata.fields, (placed) => ({
      canDrop: dropRefusal(metadata, placed) === undefined,
      canMakeOptional: true,
      widerTypes: ruleUsing(metadata, placed) === undefined ? widerTypes(placed.field.type) : [],
      transforms: placed.ancestors.length === 0 && canPartitionBy(placed.field) ? ["identity"] : [],
    })),
    columnTypes: [...COMMON_TYPES, "SMALLINT", "TINYINT"],
    partitioning: metadata.partitionFields.map(({ name }) => ({
      name,
      text: name,
      term: { column: [name], transform: "identity" },
    })),
    sortOrder: "",
    constraints: constraintsOf(metadata),
    properties: [...metadata.configuration].filter(([key]) => !key.startsWith(CONSTRAINT_PREFIX)),
    knownProperties: KNOWN_PROPERTIES.map(({ key, description }) => ({ key, description })),
  };
}
