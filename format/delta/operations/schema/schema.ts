// Delta's part of schema evolution. A change that needs a table feature is refused, with an offer to turn it on.
import { maxOf } from "../../../base/collections";
import { type Refusal, invalid } from "../../../base/errors";
import { type Json, isArray, printJson } from "../../../base/json";
import { replaceField } from "../../../common/schema/edits";
import {
  NO_FILES_CHANGE,
  SCHEMA_UNCHANGED,
  type SchemaChange,
  type SchemaRules,
  withColumnAltered,
  withColumnRenamed,
  withColumnsAdded,
  withColumnsDropped,
} from "../../../common/schema/evolution";
import { ensureNoRefusal } from "../../../common/plans";
import type { Operation, OperationOf } from "../../../model/operation";
import {
  type DataType,
  type Field,
  type ResolvedField,
  allFields,
  fieldById,
  isNested,
  nameOf,
  pathOf,
  typeText,
} from "../../../model/schema";
import { parseType } from "../../../sql/types";
import { type Edit, metadataWith } from "../../commit/plans";
import {
  nameNeedingMapping,
  deltaField,
  ensureNoDefault,
  ensureNoFeedNames,
  hasTimestampNtz,
  withMapping,
} from "../../constraints/definition";
import { generatedColumns, ruleUsing } from "../../constraints/row-rules";
import { ensureDeclaredShapes, withLongerText } from "../../constraints/text-lengths";
import { type TableMetadata, isEnabled, isActive } from "../../log/actions";
import { supports } from "../../log/protocol";
import type { Snapshot } from "../../log/replay";
import {
  columnMetadata,
  deltaTypeName,
  fieldToJson,
  printSchema,
  withColumnMetadata,
} from "../../log/schema";
import { CHANGE_FEED } from "../../scan/changes";
import { needsUpgrade } from "./upgrades";

const FLOAT_WARNING =
  "In files that Spark has already written, its filters on this column may miss the least and greatest values.";

/** Throws if the table, with the features that it has, cannot have these fields. */
export function ensureStorable(snapshot: Snapshot, change: Operation, fields: readonly Field[]): void {
  const { metadata, protocol } = snapshot;
  ensureDeclaredShapes(metadata.fields, fields);
  if (isEnabled(metadata, CHANGE_FEED)) ensureNoFeedNames(fields);
  if (hasTimestampNtz(fields) && !supports(protocol, "timestampNtz"))
    throw needsUpgrade(snapshot, "zoneless", "TIMESTAMP_NTZ", change);
  const awkward = nameNeedingMapping(fields);
  if (
    metadata.mapping === "none" &&
    awkward !== undefined &&
    nameNeedingMapping(metadata.fields) === undefined
  ) {
    throw needsUpgrade(snapshot, "mapping", `The name "${awkward}"`, change);
  }
}

function schemaEdit(
  snapshot: Snapshot,
  change: Operation,
  { fields, summary, details = [], warnings }: SchemaChange,
  commitInfo: Pick<Edit, "operation" | "parameters">,
): Edit | string {
  const { metadata } = snapshot;
  if (printSchema(fields) === printSchema(metadata.fields)) return SCHEMA_UNCHANGED;
  ensureStorable(snapshot, change, fields);
  const changed =
    metadata.mapping === "none" ? { fields } : withMapping(fields, metadata.configuration, "new");
  const preview = { summary, details: [...details, NO_FILES_CHANGE], warnings };
  return { ...commitInfo, ...preview, metadata: metadataWith(metadata, changed) };
}

export function usageRefusal(metadata: TableMetadata, target: ResolvedField): Refusal | undefined {
  const rule = ruleUsing(metadata, target);
  return rule && { message: `${rule.owner} uses ${nameOf(target)}.`, remedy: "Drop or change that first." };
}

export function dropRefusal(metadata: TableMetadata, target: ResolvedField): Refusal | undefined {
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

/** Delta records the change on the nearest struct field, with the path from there to an element, key or value. */
function withTypeChange(fields: readonly Field[], target: ResolvedField, type: DataType): Field[] {
  const chain = [...target.ancestors, target.field];
  const recordedAt = chain.findLastIndex(({ native }) => native !== undefined);
  const [fromType, toType] = [target.field.type, type].map((each) =>
    isNested(each) ? undefined : deltaTypeName(each),
  );
  const record: Json = {
    fromType,
    toType,
    fieldPath:
      chain
        .slice(recordedAt + 1)
        .map(({ name }) => name)
        .join(".") || undefined,
  };
  return replaceField(
    replaceField(fields, target.field.id, (field) => ({ ...field, type })),
    chain[recordedAt]?.id ?? NaN,
    (field) => {
      const earlier = columnMetadata(field)["delta.typeChanges"];
      return withColumnMetadata(field, {
        "delta.typeChanges": [...(isArray(earlier) ? earlier : []), record],
      });
    },
  );
}

export function rulesOf(snapshot: Snapshot, change: Operation): SchemaRules {
  const { metadata } = snapshot;
  const ids = allFields(metadata.fields).map(({ field }) => field.id);
  return {
    fields: metadata.fields,
    lastFieldId: maxOf(ids, 0),
    restoresSchema: true,
    newField: deltaField,
    parseType: ({ type }) => parseType(type),
    isWidening,
    widen(target, type) {
      ensureNoRefusal("invalid", usageRefusal(metadata, target));
      if (generatedColumns(metadata).some(({ column }) => column === target.field))
        throw invalid(
          `${nameOf(target)} is generated, and must keep the type of its expression.`,
          "Add a new column instead.",
        );
      if (change.kind !== "rewrite-columns" && !isActive(snapshot, "typeWidening"))
        throw needsUpgrade(snapshot, "widening", "Changing a column's type", change);
      const warnings = target.field.type.kind === "float" ? [FLOAT_WARNING] : [];
      return { fields: withTypeChange(metadata.fields, target, type), warnings };
    },
    lengthenText: withLongerText,
    dropRefusal: (target, fields) => dropRefusal({ ...metadata, fields }, target),
    remedies: {
      addRequired: "Add it as optional.",
      makeRequired: (name) => `Add a constraint instead: CHECK (${name} IS NOT NULL).`,
      retype:
        "A type can only widen: to a larger integer, a double, a decimal that holds every value, or from a date to TIMESTAMP_NTZ.",
    },
  };
}

export function addColumns(snapshot: Snapshot, change: OperationOf<"add-columns">): Edit | string {
  const changed = withColumnsAdded(rulesOf(snapshot, change), change);
  const columns = printJson(changed.added.map((field) => ({ column: fieldToJson(field) })));
  return schemaEdit(snapshot, change, changed, { operation: "ADD COLUMNS", parameters: { columns } });
}

export function renameColumn(snapshot: Snapshot, change: OperationOf<"rename-column">): Edit | string {
  const { metadata } = snapshot;
  const { target, ...changed } = withColumnRenamed(metadata.fields, change);
  ensureNoRefusal("invalid", usageRefusal(metadata, target));
  if (metadata.mapping === "none" && change.name !== target.field.name)
    throw needsUpgrade(snapshot, "mapping", "Renaming a column", change);
  const newColumnPath = pathOf(target).with(-1, change.name).join(".");
  const parameters = { oldColumnPath: nameOf(target), newColumnPath };
  return schemaEdit(snapshot, change, changed, { operation: "RENAME COLUMN", parameters });
}

export function dropColumns(snapshot: Snapshot, change: OperationOf<"drop-columns">): Edit | string {
  const { dropped, ...changed } = withColumnsDropped(rulesOf(snapshot, change), change);
  if (snapshot.metadata.mapping === "none" && dropped.length > 0)
    throw needsUpgrade(snapshot, "mapping", "Dropping a column", change);
  const columns = printJson(dropped.map(nameOf));
  return schemaEdit(snapshot, change, changed, { operation: "DROP COLUMNS", parameters: { columns } });
}

export function alterColumn(snapshot: Snapshot, change: OperationOf<"alter-column">): Edit | string {
  ensureNoDefault(change.column, change.default);
  const { target, ...changed } = withColumnAltered(rulesOf(snapshot, change), change);
  const position =
    change.position && (change.position === "first" ? "FIRST" : `AFTER ${change.position.after}`);
  const column = printJson(fieldToJson((fieldById(changed.fields, target.field.id) ?? target).field));
  return schemaEdit(snapshot, change, changed, {
    operation: "CHANGE COLUMN",
    parameters: { column, position },
  });
}
