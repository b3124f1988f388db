// Schema changes. Those that need a table feature refuse until it is on, and offer to turn it on.
import { maxOf } from "../../../base/collections";
import { offerOf } from "../../../model/offer";
import { listText } from "../../../base/display";
import { type Refusal, TableError, invalid, present } from "../../../base/errors";
import { type Json, isArray, printJson } from "../../../base/json";
import {
  addField,
  dropField,
  ensureOutsideMapKey,
  parentFor,
  redescribeField,
  renameField,
  replaceField,
  withFreshIds,
} from "../../../common/schema/edits";
import type { Operation, OperationOf } from "../../../model/operation";
import {
  type DataType,
  type Field,
  type PlacedField,
  allFields,
  fieldById,
  fieldByPath,
  findField,
  isNested,
  nameOf,
  pathOf,
  typeText,
} from "../../../model/schema";
import { parseType, sizedTextOf } from "../../../sql/types";
import { type Edit, metadataWith } from "../../commit/plans";
import {
  MAPPING_MODE,
  awkwardName,
  deltaField,
  ensureNoDefault,
  ensureNoFeedNames,
  hasZonelessTimestamp,
  withMapping,
} from "../../constraints/definition";
import { generatedColumns, ruleUsing } from "../../constraints/row-rules";
import { ensureDeclaredShapes, withLongerText } from "../../constraints/text-lengths";
import { type TableMetadata, isEnabled } from "../../log/actions";
import { supports, upgradeWarnings } from "../../log/protocol";
import type { Snapshot } from "../../log/replay";
import {
  columnMetadata,
  deltaTypeName,
  fieldToJson,
  printSchema,
  withColumnMetadata,
} from "../../log/schema";
import { CHANGE_FEED } from "../../scan/changes";
import { TYPE_WIDENING, withProperties } from "./properties";

const UPGRADES = {
  mapping: ["column mapping", MAPPING_MODE, "name"],
  widening: ["type widening", TYPE_WIDENING, "true"],
  zoneless: ["the timestampNtz feature", "delta.feature.timestampNtz", "supported"],
} as const;

function needsUpgrade(
  { protocol, metadata }: Snapshot,
  upgrade: keyof typeof UPGRADES,
  what: string,
  change: Operation,
): TableError {
  const [name, key, value] = UPGRADES[upgrade];
  const after = withProperties({ protocol, ...metadata }, [[key, value]], false).protocol;
  return new TableError({
    code: "invalid",
    message: [
      `${what} needs ${name}, which this table has not turned on.`,
      ...upgradeWarnings(protocol, after).slice(0, 2),
    ].join(" "),
    remedy: `To turn it on, run ALTER TABLE t SET TBLPROPERTIES ('${key}' = '${value}').`,
    offer: offerOf("Upgrade the Table…", { kind: "set-properties", properties: [[key, value]] }, change),
  });
}

function schemaEdit(
  snapshot: Snapshot,
  change: Operation,
  fields: readonly Field[],
  description: Edit,
): Edit | string {
  const { metadata, protocol } = snapshot;
  if (printSchema(fields) === printSchema(metadata.fields)) return "The schema is already as asked.";
  ensureDeclaredShapes(metadata.fields, fields);
  if (isEnabled(metadata, CHANGE_FEED)) ensureNoFeedNames(fields);
  if (hasZonelessTimestamp(fields) && !supports(protocol, "timestampNtz"))
    throw needsUpgrade(snapshot, "zoneless", "TIMESTAMP_NTZ", change);
  const awkward = awkwardName(fields);
  if (metadata.mapping === "none" && awkward !== undefined && awkwardName(metadata.fields) === undefined) {
    throw needsUpgrade(snapshot, "mapping", `The name "${awkward}"`, change);
  }
  const changed =
    metadata.mapping === "none" ? { fields } : withMapping(fields, metadata.configuration, "new");
  return {
    ...description,
    metadata: metadataWith(metadata, changed),
    details: [...(description.details ?? []), "No data files change."],
  };
}

export function addColumns(snapshot: Snapshot, change: OperationOf<"add-columns">): Edit | string {
  let { fields } = snapshot.metadata;
  let lastId = maxOf(
    allFields(fields).map(({ field }) => field.id),
    0,
  );
  const added = change.columns.map((column) => {
    const name = column.path.join(".");
    const field = present(withFreshIds([deltaField(column)], () => ++lastId)[0], name);
    if (field.required)
      throw invalid(
        `${name} cannot be NOT NULL, because rows that already exist would have no value for it.`,
        "Add it as optional.",
      );
    fields = addField(fields, parentFor(fields, column.path)?.field, field, column.position);
    return { ...field, name };
  });
  return schemaEdit(snapshot, change, fields, {
    operation: "ADD COLUMNS",
    parameters: { columns: printJson(added.map((field) => ({ column: fieldToJson(field) }))) },
    summary: `Add the ${added.length === 1 ? "column" : "columns"} ${listText(added.map(({ name, type }) => `${name} (${typeText(type)})`))}.`,
    details: ["Existing rows read it as null."],
  });
}

function usageRefusal(metadata: TableMetadata, target: PlacedField): Refusal | undefined {
  const rule = ruleUsing(metadata, target);
  return rule && { message: `${rule.owner} uses ${nameOf(target)}.`, remedy: "Drop or change that first." };
}

export function dropRefusal(metadata: TableMetadata, target: PlacedField): Refusal | undefined {
  if (metadata.partitionFields.some(({ id }) => id === target.field.id)) {
    return {
      message: `The table is partitioned by ${nameOf(target)}.`,
      remedy: "Rewrite it under other partition columns first.",
    };
  }
  if (target.ancestors.length === 0 && metadata.fields.length - metadata.partitionFields.length === 1) {
    return {
      message: `${nameOf(target)} is the only column that data files hold.`,
      remedy: "Add another column first.",
    };
  }
  return usageRefusal(metadata, target);
}

function ensureNone(refusal: Refusal | undefined): void {
  if (refusal !== undefined) throw new TableError({ code: "invalid", ...refusal });
}

export function renameColumn(snapshot: Snapshot, change: OperationOf<"rename-column">): Edit | string {
  const { metadata } = snapshot;
  const target = findField(metadata.fields, change.column);
  const fields = renameField(metadata.fields, target, change.name);
  ensureNone(usageRefusal(metadata, target));
  if (metadata.mapping === "none" && change.name !== target.field.name)
    throw needsUpgrade(snapshot, "mapping", "Renaming a column", change);
  return schemaEdit(snapshot, change, fields, {
    operation: "RENAME COLUMN",
    parameters: {
      oldColumnPath: nameOf(target),
      newColumnPath: [...pathOf(target).slice(0, -1), change.name].join("."),
    },
    summary: `Rename the column ${nameOf(target)} to ${change.name}.`,
    warnings: [`Queries that use the name ${nameOf(target)} will stop working.`],
  });
}

export function dropColumns(snapshot: Snapshot, change: OperationOf<"drop-columns">): Edit | string {
  const { metadata } = snapshot;
  let { fields } = metadata;
  const names: string[] = [];
  for (const path of change.columns) {
    if (change.ifExists === true && fieldByPath(fields, path) === undefined) continue;
    const target = findField(fields, path);
    ensureNone(dropRefusal({ ...metadata, fields }, target));
    fields = dropField(fields, target);
    names.push(nameOf(target));
  }
  if (metadata.mapping === "none" && names.length > 0)
    throw needsUpgrade(snapshot, "mapping", "Dropping a column", change);
  return schemaEdit(snapshot, change, fields, {
    operation: "DROP COLUMNS",
    parameters: { columns: printJson(names) },
    summary: `Drop the ${names.length === 1 ? "column" : "columns"} ${listText(names)}.`,
    warnings: [
      "The values stay in existing files, where earlier versions can read them, until those files are rewritten.",
    ],
  });
}

const INTEGERS = ["byte", "short", "int", "long"];

export function isWidening(from: DataType, to: DataType): boolean {
  const rank = INTEGERS.indexOf(from.kind);
  if (to.kind === "decimal") {
    const { precision, scale } =
      from.kind === "decimal" ? from : { precision: from.kind === "long" ? 20 : 10, scale: 0 };
    return (
      (rank >= 0 || from.kind === "decimal") &&
      to.scale >= scale &&
      to.precision - to.scale >= precision - scale &&
      typeText(from) !== typeText(to)
    );
  }
  if (to.kind === "double") return from.kind === "float" || (rank >= 0 && from.kind !== "long");
  return to.kind === "timestamp" ? from.kind === "date" : rank >= 0 && INTEGERS.indexOf(to.kind) > rank;
}

/** The change is recorded on the nearest named field, with the way from there to an element, key or value. */
function widen(fields: readonly Field[], target: PlacedField, type: DataType): Field[] {
  const line = [...target.ancestors, target.field];
  const holder = line.findLastIndex(({ native }) => native !== undefined);
  const [fromType, toType] = [target.field.type, type].map((each) =>
    isNested(each) ? undefined : deltaTypeName(each),
  );
  const record: Json = {
    fromType,
    toType,
    fieldPath:
      line
        .slice(holder + 1)
        .map(({ name }) => name)
        .join(".") || undefined,
  };
  return replaceField(
    replaceField(fields, target.field.id, (field) => ({ ...field, type })),
    line[holder]?.id ?? NaN,
    (field) => {
      const earlier = columnMetadata(field)["delta.typeChanges"];
      return withColumnMetadata(field, {
        "delta.typeChanges": [...(isArray(earlier) ? earlier : []), record],
      });
    },
  );
}

export function alterColumn(snapshot: Snapshot, change: OperationOf<"alter-column">): Edit | string {
  const { metadata } = snapshot;
  const target = findField(metadata.fields, change.column);
  const { field } = target;
  const name = nameOf(target);
  const steps: string[] = [];
  let { fields } = metadata;
  ensureOutsideMapKey(target);
  ensureNoDefault(change.column, change.default);

  const type = change.type === undefined ? field.type : parseType(change.type);
  if (typeText(type) !== typeText(field.type)) {
    if (!isWidening(field.type, type)) {
      throw invalid(
        `${name} cannot change from ${typeText(field.type)} to ${typeText(type)}.`,
        "A type can only widen: to a larger integer, a double, a decimal that holds every value, or from a date to TIMESTAMP_NTZ.",
      );
    }
    ensureNone(usageRefusal(metadata, target));
    if (generatedColumns(metadata).some(({ column }) => column === field))
      throw invalid(
        `${name} is generated, and must keep the type of its expression.`,
        "Add a new column instead.",
      );
    if (!isEnabled(metadata, TYPE_WIDENING) || !supports(snapshot.protocol, "typeWidening"))
      throw needsUpgrade(snapshot, "widening", "Changing a column's type", change);
    steps.push(`Widen ${name} from ${typeText(field.type)} to ${typeText(type)}.`);
    fields = widen(fields, target, type);
  } else if (change.type !== undefined && type.kind === "string") {
    const longer = withLongerText(target, type);
    if (longer !== undefined) {
      steps.push(`Widen ${name} to ${sizedTextOf(type) ?? "string"}.`);
      fields = replaceField(fields, field.id, () => longer);
    }
  }
  if (change.required === true && !field.required) {
    throw invalid(
      `${name} cannot become NOT NULL, because existing rows may hold nulls.`,
      `Add a constraint instead: CHECK (${name} IS NOT NULL).`,
    );
  }
  if (change.required === false && field.required) {
    steps.push(`Make ${name} optional.`);
    fields = replaceField(fields, field.id, (current) => ({ ...current, required: false }));
  }
  const described = redescribeField(fields, target, change);
  steps.push(...described.steps);
  ({ fields } = described);
  const position =
    change.position && (change.position === "first" ? "FIRST" : `AFTER ${change.position.after}`);
  const column = printJson(fieldToJson(fieldById(fields, field.id)?.field ?? field));
  return schemaEdit(snapshot, change, fields, {
    operation: "CHANGE COLUMN",
    parameters: { column, position },
    summary: steps.join(" "),
    warnings:
      field.type.kind === "float" && type.kind === "double"
        ? [
            "In files that Spark wrote before, its filters on this column may miss the least and greatest values.",
          ]
        : [],
  });
}
