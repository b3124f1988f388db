// How two versions' schemas, layouts and properties differ, and which columns a replaced table can no longer read.
import type { TableDefinition } from "../../model/history";
import {
  type DataType,
  type Field,
  type ResolvedField,
  allFields,
  childrenOf,
  fieldById,
  isNested,
  nameOf,
  typeText,
} from "../../model/schema";
import type { DefinitionChange } from "./types";

/** Without `whole`, a nested type is only its kind, since its members are compared by themselves. */
function columnText({ field: { name, type, required, doc } }: ResolvedField, whole: boolean): string {
  const spelled = isNested(type) && !whole ? type.kind : typeText(type);
  return [name, spelled, required && "not null", doc && `comment ${JSON.stringify(doc)}`]
    .filter(Boolean)
    .join(" ");
}

/** The columns of `was` that `is` lacks, without their members. */
export function droppedColumns(was: readonly Field[], is: readonly Field[]): ResolvedField[] {
  const isKept = ({ id }: Field): boolean => fieldById(is, id) !== undefined;
  return allFields(was).filter(({ field, ancestors }) => !isKept(field) && ancestors.every(isKept));
}

function columnChanges(
  { fields: was }: TableDefinition,
  { fields: is }: TableDefinition,
): DefinitionChange[] {
  const subject = "column";
  const isOutermost = ({ ancestors }: ResolvedField, other: typeof was): boolean =>
    ancestors.every(({ id }) => fieldById(other, id) !== undefined);
  const orderOf = (own: typeof was, other: typeof was): ResolvedField[] =>
    allFields(own).filter(({ field }) => fieldById(other, field.id) !== undefined);
  const [oldOrder, newOrder] = [orderOf(was, is), orderOf(is, was)];
  const isMoved = oldOrder.some(({ field }, at) => field.id !== newOrder[at]?.field.id);
  const orderText = (order: readonly ResolvedField[]): string =>
    order
      .filter(({ field }) => childrenOf(field.type).length === 0)
      .map(nameOf)
      .join(", ");
  const [oldText, newText] = [orderText(oldOrder), orderText(newOrder)];
  return [
    ...allFields(is).flatMap((placed): DefinitionChange[] => {
      const [name, old] = [nameOf(placed), fieldById(was, placed.field.id)];
      if (old === undefined)
        return isOutermost(placed, was) ? [{ subject, name, after: columnText(placed, true) }] : [];
      const [before, after] = [columnText(old, false), columnText(placed, false)];
      return before === after ? [] : [{ subject, name, before, after }];
    }),
    ...droppedColumns(was, is).map(
      (placed) => ({ subject, name: nameOf(placed), before: columnText(placed, true) }) as const,
    ),
    ...(isMoved
      ? [{ subject: "setting", name: "column order", before: oldText, after: newText } as const]
      : []),
  ];
}

function entryChanges(
  subject: DefinitionChange["subject"],
  names: readonly string[],
  was: ReadonlyMap<string, string>,
  is: ReadonlyMap<string, string>,
): DefinitionChange[] {
  return [...new Set(names)]
    .map((name) => ({ subject, name, before: was.get(name), after: is.get(name) }))
    .filter(({ before, after }) => before !== after);
}

/** Settings and properties are compared only if both versions have a record of them. */
export function definitionChanges(was: TableDefinition, is: TableDefinition): DefinitionChange[] {
  const settings = [...is.settings.keys()].filter((name) => was.settings.has(name));
  const changes = [
    ...columnChanges(was, is),
    ...entryChanges("setting", settings, was.settings, is.settings),
  ];
  if (was.properties === undefined || is.properties === undefined) return changes;
  const keys = [...was.properties.keys(), ...is.properties.keys()].sort();
  return [...changes, ...entryChanges("property", keys, was.properties, is.properties)];
}

/** Each kind's values can be read as any kind after it in its row. */
const WIDENINGS: readonly (readonly DataType["kind"][])[] = [
  ["byte", "short", "int", "long", "decimal"],
  ["byte", "short", "int", "double"],
  ["float", "double"],
  ["date", "timestamp"],
  ["date", "timestamp_ns"],
];

const DIGITS: Partial<Record<DataType["kind"], number>> = { byte: 3, short: 5, int: 10, long: 19 };

/** Whether `wanted` can hold every value of `own`. */
export function canHold(wanted: DataType, own: DataType): boolean {
  if (wanted.kind === "decimal") {
    const [whole, scale] =
      own.kind === "decimal" ? [own.precision - own.scale, own.scale] : [DIGITS[own.kind], 0];
    if (whole !== undefined) return whole <= wanted.precision - wanted.scale && scale <= wanted.scale;
  }
  return (
    own.kind === wanted.kind ||
    own.kind === "unknown" ||
    WIDENINGS.some((row) => row.includes(own.kind) && row.indexOf(own.kind) < row.indexOf(wanted.kind))
  );
}

/** The fields of `own` whose values the field of the same id in `wanted` cannot hold. */
export function retypedFields(own: readonly Field[], wanted: readonly Field[]): ResolvedField[] {
  if (own === wanted) return [];
  return allFields(own).filter(({ field }) => {
    const other = fieldById(wanted, field.id)?.field;
    return other !== undefined && !canHold(other.type, field.type);
  });
}
