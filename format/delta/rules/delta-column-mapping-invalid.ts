import { intOf, stringOf } from "../../codec/json/node";
import { maxOf } from "../../base/collections";
import { listText } from "../../base/display";
import { quoted } from "../../model/finding";
import type { TableRule } from "../../common/lint/table-rule";
import { MAPPING_MODE, MAX_COLUMN_ID } from "../constraints/definition";
import { MAPPING_ID, PHYSICAL_NAME } from "../log/schema";
import { memberOf } from "./document/document";
import type { Column } from "./document/schema";
import { type CurrentTable, REPAIR } from "./table/current";

const RESTORE = "Restore the schema of an earlier version.";

const idOf = ({ metadata }: Column): number | undefined => intOf(memberOf(metadata, MAPPING_ID))?.value;
const physicalNameOf = ({ metadata }: Column): string | undefined =>
  stringOf(memberOf(metadata, PHYSICAL_NAME))?.value;

export const columnMappingInvalid: TableRule<CurrentTable> = {
  code: "delta-column-mapping-invalid",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "Under column mapping, data files know a column by its id or its physical name. Every field needs both, no " +
    "id may repeat, and the fields of one struct may not share a physical name. It is a warning when " +
    `\`${MAX_COLUMN_ID}\` is absent or below an id, as the next new column could then take an id that is in use.`,

  *check({ sites, protocol, configuration, metadataEntry, schema }) {
    const mode = configuration.get(MAPPING_MODE)?.toLowerCase() ?? "none";
    if (mode === "none" || !protocol.readerFeatures.includes("columnMapping") || schema === undefined) return;
    if (mode !== "name" && mode !== "id") {
      yield {
        ...sites.of(metadataEntry, "configuration", MAPPING_MODE),
        message: `The column mapping mode ${quoted(mode)} is not none, name or id. Engines refuse the table. Restore the mode.`,
      };
      return;
    }

    const site = sites.of(metadataEntry, "schemaString");
    const columns = schema.structs.flat();
    const unmapped = columns.filter(
      (column) => idOf(column) === undefined || physicalNameOf(column) === undefined,
    );
    if (unmapped.length > 0) {
      yield {
        ...site,
        message: `Column mapping is on, and there is no id or no physical name for ${listText(unmapped.map(({ name }) => quoted(name)))}. Engines refuse the table. ${RESTORE}`,
      };
    }
    const clashes = [
      ...duplicatePairs(columns, idOf).map((pair) => `${pair} have the same id`),
      ...schema.structs
        .flatMap((fields) => duplicatePairs(fields, physicalNameOf))
        .map((pair) => `${pair} have the same physical name`),
    ];
    for (const clash of clashes)
      yield {
        ...site,
        message: `The columns ${clash}. Engines refuse the table, or show one's values in the other. ${RESTORE}`,
      };

    const ids = columns.flatMap((column) => idOf(column) ?? []);
    const highest = maxOf(ids, 0);
    const recorded = configuration.get(MAX_COLUMN_ID);
    if (Number(recorded) >= highest) return;
    yield {
      ...sites.of(metadataEntry, "configuration", ...(recorded === undefined ? [] : [MAX_COLUMN_ID])),
      severity: "warning",
      message: `"${MAX_COLUMN_ID}" is ${recorded === undefined ? "absent" : quoted(recorded)}, and a column has the id ${highest}. A new column could take an id that is in use. To raise it, ${REPAIR}.`,
    };
  },
};

/** `"a" and "b"`, for each column that has the value of an earlier one. */
function duplicatePairs(
  columns: readonly Column[],
  valueOf: (column: Column) => string | number | undefined,
): string[] {
  const owners = new Map<unknown, string>();
  return columns.flatMap((column) => {
    const value = valueOf(column);
    const owner = owners.get(value);
    if (value !== undefined && owner === undefined) owners.set(value, column.name);
    return owner === undefined ? [] : [`${quoted(owner)} and ${quoted(column.name)}`];
  });
}
