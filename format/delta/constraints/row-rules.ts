// What every row must satisfy: constraints, invariants, lengths and generated columns, as the table stores them.
import { asObject, asString, parseJson } from "../../base/json";
import { decoding } from "../../base/errors";
import { type Field, type ResolvedField, allFields, nameOf, pathOf } from "../../model/schema";
import { tokenize } from "../../sql/tokens";
import type { TableMetadata } from "../log/actions";
import { columnMetadata } from "../log/schema";
import { TABLE_FEATURES } from "../log/table-features";
import { lengthLimits } from "./text-lengths";

export const CONSTRAINT_PREFIX = TABLE_FEATURES.checkConstraints.property;

/** A Spark SQL expression that the table stores. */
export interface RowRule {
  /** Such as `The constraint positive`. */
  readonly owner: string;
  readonly expression: string;
  /** The column that it belongs to, if any. */
  readonly column?: Field;
  /** Whether it only counts characters, and compares no text. */
  readonly isLength?: boolean;
}

export function constraintsOf({ configuration }: TableMetadata): [name: string, condition: string][] {
  return [...configuration]
    .filter(([key]) => key.startsWith(CONSTRAINT_PREFIX))
    .map(([key, text]) => [key.slice(CONSTRAINT_PREFIX.length), text]);
}

export function sparkPath(path: readonly string[]): string {
  return path
    .map((name) => (/^[a-z_]\w*$/i.test(name) ? name : `\`${name.replaceAll("`", "``")}\``))
    .join(".");
}

function invariantsOf({ fields }: TableMetadata): RowRule[] {
  return allFields(fields).flatMap((placed) => {
    const stored = columnMetadata(placed.field)[TABLE_FEATURES.invariants.columnKey];
    if (typeof stored !== "string") return [];
    const owner = `The invariant on ${nameOf(placed)}`;
    return decoding(owner, () => {
      const { expression } = asObject(asObject(parseJson(stored), "it").expression, "its expression");
      return [{ owner, expression: asString(expression, "its expression"), column: placed.field }];
    });
  });
}

function lengthRules({ fields }: TableMetadata): RowRule[] {
  return allFields(fields)
    .flatMap(lengthLimits)
    .map(({ text, length }) => {
      const name = sparkPath(pathOf(text));
      return {
        owner: `The length of ${nameOf(text)}`,
        expression: `${name} IS NULL OR length(${name}) <= ${length}`,
        isLength: true,
      };
    });
}

function constraintRules(metadata: TableMetadata): RowRule[] {
  return constraintsOf(metadata).map(([name, expression]) => ({
    owner: `The constraint ${name}`,
    expression,
  }));
}

/** Conditions that must be true, not false or null, for each new row. */
export function conditionsOf(metadata: TableMetadata): RowRule[] {
  return [...constraintRules(metadata), ...invariantsOf(metadata), ...lengthRules(metadata)];
}

export function generatedColumns({ fields }: TableMetadata): (RowRule & { readonly column: Field })[] {
  return fields.flatMap((column) => {
    const expression = columnMetadata(column)[TABLE_FEATURES.generatedColumns.columnKey];
    return typeof expression === "string"
      ? [{ owner: `The generated column ${column.name}`, expression, column }]
      : [];
  });
}

/**
 * A rule that may read the field, and so would break if it were renamed, dropped or retyped. It matches the
 * rule's tokens, so that it also works for a rule that Lakescope cannot evaluate.
 */
export function ruleUsing(metadata: TableMetadata, { field }: ResolvedField): RowRule | undefined {
  const name = field.name.toLowerCase();
  const statisticsColumns = metadata.configuration.get("delta.dataSkippingStatsColumns");
  const listed =
    statisticsColumns === undefined
      ? []
      : [{ owner: "The property delta.dataSkippingStatsColumns", expression: statisticsColumns }];
  const rules = [constraintRules, invariantsOf, generatedColumns].flatMap((rulesOf) => rulesOf(metadata));
  return [...rules, ...listed].find(({ expression }) =>
    tokenize(expression.replace(/\\./gs, "")).some(
      ({ kind, value }) => kind !== "string" && value.toLowerCase() === name,
    ),
  );
}
