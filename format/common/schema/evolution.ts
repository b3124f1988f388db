// Schema evolution, as both formats do it: find the column, check the change, edit the fields, and describe the result.
// A format supplies its `SchemaRules`, and turns the `SchemaChange` into its own commit.
import { listText } from "../../base/display";
import { type Refusal, invalid, present } from "../../base/errors";
import type { ColumnDefinition, OperationOf } from "../../model/operation";
import {
  type DataType,
  type Field,
  type ResolvedField,
  fieldByPath,
  findField,
  nameOf,
  typeText,
} from "../../model/schema";
import { sizedTextOf } from "../../sql/types";
import {
  addField,
  dropField,
  ensureNamed,
  ensureOutsideMapKey,
  moveField,
  parentFor,
  renameField,
  replaceField,
  withFreshIds,
} from "./edits";
import { type Description, ensureNoRefusal } from "../plans";

export const SCHEMA_UNCHANGED = "The schema is already as asked.";
export const NO_FILES_CHANGE = "No data files change.";

/** What one table allows. A member that returns a new value throws if the table does not allow it. */
export interface SchemaRules {
  readonly fields: readonly Field[];
  readonly lastFieldId: number;
  /** Whether going back to an earlier version brings back its schema too. */
  readonly restoresSchema: boolean;
  /** The field has no ids yet. */
  newField(column: ColumnDefinition): Field;
  parseType(column: ColumnDefinition): DataType;
  isWidening(from: DataType, to: DataType): boolean;
  /** Returns all the table's fields. */
  widen(target: ResolvedField, type: DataType): { fields: readonly Field[]; warnings: readonly string[] };
  /** For a format that stores a text's length. Undefined if the length stays. */
  lengthenText?(target: ResolvedField, type: DataType): Field | undefined;
  /** For a format in which defaults can be set. Null drops the default. */
  withDefault?(field: Field, sql: string | null): Field;
  /** `fields` are those that are left when several columns are dropped. */
  dropRefusal(target: ResolvedField, fields: readonly Field[]): Refusal | undefined;
  optionalRefusal?(target: ResolvedField): Refusal | undefined;
  /** What to do in place of the changes that no format allows. */
  readonly remedies: {
    readonly addRequired: string;
    readonly makeRequired: (name: string) => string;
    readonly retype: string;
  };
}

/** The table's new fields, and the preview of the change. */
export type SchemaChange = Omit<Description, "result"> & { readonly fields: readonly Field[] };

function columnsText(names: readonly string[]): string {
  return `the ${names.length === 1 ? "column" : "columns"} ${listText(names)}`;
}

/** Each of `added` has its dotted path as its name. */
export function withColumnsAdded(
  rules: SchemaRules,
  { columns }: OperationOf<"add-columns">,
): SchemaChange & { added: Field[] } {
  let { fields, lastFieldId } = rules;
  const details: string[] = [];
  const added = columns.map((column) => {
    const name = column.path.join(".");
    if (column.required === true && column.default === undefined) {
      throw invalid(
        `${name} cannot be NOT NULL, because rows that already exist would have no value for it.`,
        rules.remedies.addRequired,
      );
    }
    const field = present(withFreshIds([rules.newField(column)], () => ++lastFieldId)[0], name);
    fields = addField(fields, parentFor(fields, column.path)?.field, field, column.position);
    details.push(
      field.initialDefault === undefined
        ? `Existing rows read ${name} as null.`
        : `Existing rows read ${name} as ${column.default ?? ""}, as do new rows that leave it out.`,
    );
    return { ...field, name };
  });
  const summary = `Add ${columnsText(added.map(({ name, type }) => `${name} (${typeText(type)})`))}.`;
  return { fields, added, summary, details };
}

export function withColumnRenamed(
  fields: readonly Field[],
  { column, name }: OperationOf<"rename-column">,
): SchemaChange & { target: ResolvedField } {
  const target = findField(fields, column);
  return {
    fields: renameField(fields, target, name),
    target,
    summary: `Rename the column ${nameOf(target)} to ${name}.`,
    warnings: [`Queries that use the name ${nameOf(target)} will stop working.`],
  };
}

export function withColumnsDropped(
  rules: SchemaRules,
  { columns, ifExists }: OperationOf<"drop-columns">,
): SchemaChange & { dropped: ResolvedField[] } {
  let { fields } = rules;
  const dropped: ResolvedField[] = [];
  for (const path of columns) {
    if (ifExists === true && fieldByPath(fields, path) === undefined) continue;
    const target = findField(fields, path);
    ensureNoRefusal("invalid", rules.dropRefusal(target, fields));
    fields = dropField(fields, target);
    dropped.push(target);
  }
  const warning =
    "The values stay in existing files, where earlier versions can read them, until those files are rewritten.";
  return { fields, dropped, summary: `Drop ${columnsText(dropped.map(nameOf))}.`, warnings: [warning] };
}

/** Undefined if the column has that type already. */
function withType(rules: SchemaRules, target: ResolvedField, type: DataType): SchemaChange | undefined {
  const { field } = target;
  const [name, from, to] = [nameOf(target), typeText(field.type), typeText(type)];
  if (from !== to) {
    if (!rules.isWidening(field.type, type))
      throw invalid(`${name} cannot change from ${from} to ${to}.`, rules.remedies.retype);
    return { ...rules.widen(target, type), summary: `Widen ${name} from ${from} to ${to}.` };
  }
  const longer = type.kind === "string" ? rules.lengthenText?.(target, type) : undefined;
  if (longer === undefined) return undefined;
  const fields = replaceField(rules.fields, field.id, () => longer);
  return { fields, summary: `Widen ${name} to ${sizedTextOf(type) ?? "string"}.` };
}

export function withColumnAltered(
  rules: SchemaRules,
  { column, type, required, default: defaultSql, comment, position }: OperationOf<"alter-column">,
): SchemaChange & { target: ResolvedField } {
  const target = findField(rules.fields, column);
  const name = nameOf(target);
  ensureOutsideMapKey(target);

  const retyped =
    type === undefined ? undefined : withType(rules, target, rules.parseType({ path: column, type }));
  let { fields } = retyped ?? rules;
  const sentences = retyped === undefined ? [] : [retyped.summary];
  if (required === true && !target.field.required) {
    throw invalid(
      `${name} cannot become NOT NULL, because existing rows may hold nulls.`,
      rules.remedies.makeRequired(name),
    );
  }
  if (required === false && target.field.required) {
    ensureNoRefusal("invalid", rules.optionalRefusal?.(target));
    fields = replaceField(fields, target.field.id, (field) => ({ ...field, required }));
    sentences.push(`Make ${name} optional${rules.restoresSchema ? "" : ", which cannot be undone"}.`);
  }
  if (defaultSql !== undefined) {
    ensureNamed(target, "have a default", "Choose a column or a struct's field.");
    const withDefault = (field: Field): Field => present(rules.withDefault?.(field, defaultSql), "a default");
    fields = replaceField(fields, target.field.id, withDefault);
    sentences.push(
      findField(fields, column).field.writeDefault === undefined
        ? `Drop the default of ${name}, for new rows only.`
        : `Set the default of ${name} to ${defaultSql ?? ""}, for new rows only.`,
    );
  }
  if (comment !== undefined) {
    ensureNamed(target, "be given a comment");
    fields = replaceField(fields, target.field.id, (field) => ({ ...field, doc: comment || undefined }));
    sentences.push(comment === "" ? `Remove the comment on ${name}.` : `Set the comment on ${name}.`);
  }
  if (position !== undefined) {
    fields = moveField(fields, target, position);
    sentences.push(`Move ${name} ${position === "first" ? "to the front" : `after ${position.after}`}.`);
  }
  return { fields, target, summary: sentences.join(" "), warnings: retyped?.warnings };
}
