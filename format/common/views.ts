// The parts of a table's tree, and of its inspection tables, that look the same in every format.
import { countText, numberText } from "../base/display";
import { invalid, notFound, present } from "../base/errors";
import { type LazyNode, type LazyChildren, joinDescription, factsOf, lazyChildren } from "../model/outline";
import {
  type DataType,
  type Field,
  type LeafType,
  type ResolvedField,
  type Value,
  childrenOf,
  isNested,
  pathOf,
  typeText,
} from "../model/schema";
import { isComposite, scalarText } from "../model/value";
import type { MetadataTable } from "../model/version";
import type { InspectionRequest } from "../model/work";
import { fileName } from "../storage/location";

export const BINARY: LeafType = { kind: "binary" };
export const BOOLEAN: LeafType = { kind: "boolean" };
export const INT: LeafType = { kind: "int" };
export const LONG: LeafType = { kind: "long" };
export const STRING: LeafType = { kind: "string" };
export const INSTANT: LeafType = { kind: "timestamptz" };

function member(name: string, type: DataType): Field {
  return { id: 0, name, type, required: false };
}

export function listOf(element: DataType): DataType {
  return { kind: "list", element: member("element", element) };
}

export function mapOf(key: DataType, value: DataType): DataType {
  return { kind: "map", key: member("key", key), value: member("value", value) };
}

export function structOf(members: readonly (readonly [string, DataType])[]): DataType {
  return { kind: "struct", fields: members.map(([name, type]) => member(name, type)) };
}

export function instant(timestampMs: number | undefined): bigint | undefined {
  return timestampMs === undefined ? undefined : BigInt(timestampMs) * 1000n;
}

export type InspectionColumn<Item> = readonly [
  name: string,
  type: DataType,
  valueOf: (item: Item) => Value | undefined,
];

export function valueOfColumn<Item>([, type, valueOf]: InspectionColumn<Item>, item: Item): Value {
  const value = valueOf(item) ?? null;
  return type.kind === "long" && typeof value === "number" ? BigInt(value) : value;
}

export function inspection<Item>(
  items: readonly Item[],
  columns: readonly InspectionColumn<Item>[],
): MetadataTable {
  return {
    fields: columns.map(([name, type]) => member(name, type)),
    rows: items.map((item) => columns.map((column) => valueOfColumn(column, item))),
  };
}

/** Like `inspection`, for items that take reading to find. `SELECT *` leaves out the `hidden` columns. */
export function deferredInspection<Item>(
  readItems: (signal: AbortSignal) => Promise<readonly Item[]>,
  columns: readonly InspectionColumn<Item>[],
  hidden: readonly string[] = [],
): MetadataTable {
  const byField = new Map(columns.map((column) => [member(column[0], column[1]), column]));
  const fields = [...byField.keys()];
  return {
    fields: fields.filter(({ name }) => !hidden.includes(name)),
    hiddenFields: fields.filter(({ name }) => hidden.includes(name)),
    rows: {
      kind: "listed",
      async read(wanted, signal) {
        const chosen = wanted.map((field) => present(byField.get(field), "a column"));
        return (await readItems(signal)).map((item) => chosen.map((column) => valueOfColumn(column, item)));
      },
    },
  };
}

/** Several columns as the members of one struct. */
export function nested<Item>(
  name: string,
  columns: readonly InspectionColumn<Item>[],
): InspectionColumn<Item> {
  const type = structOf(columns.map((column) => [column[0], column[1]]));
  return [name, type, (item) => columns.map((column) => valueOfColumn(column, item))];
}

export function inspectColumns(fields: readonly Field[]): MetadataTable {
  return inspection(fields, [
    ["col_name", STRING, (field) => field.name],
    ["data_type", STRING, (field) => typeText(field.type)],
    ["nullable", BOOLEAN, (field) => !field.required],
    ["comment", STRING, (field) => field.doc],
  ]);
}

function sorted(properties: ReadonlyMap<string, string>): [string, string][] {
  return [...properties].sort(([left], [right]) => (left < right ? -1 : 1));
}

export function inspectProperties(properties: ReadonlyMap<string, string>): MetadataTable {
  return inspection(sorted(properties), [
    ["key", STRING, ([key]) => key],
    ["value", STRING, ([, value]) => value],
  ]);
}

function iconOf({ kind }: DataType): string {
  if (kind === "struct" || kind === "map" || kind === "variant") return "symbol-object";
  if (kind === "list") return "symbol-array";
  if (kind === "boolean") return "symbol-boolean";
  if (kind === "date" || kind.startsWith("time")) return "calendar";
  if (kind === "binary" || kind === "fixed") return "file-binary";
  return ["byte", "short", "int", "long", "float", "double", "decimal"].includes(kind)
    ? "symbol-numeric"
    : "symbol-key";
}

/** Undefined for a field whose id Lakescope made up. */
type IdReader = (field: Field) => number | undefined;

function fieldListing(
  fields: readonly Field[],
  ancestors: ResolvedField["ancestors"],
  storedIdOf: IdReader,
): LazyChildren {
  return lazyChildren(
    fields,
    ({ id }) => String(id),
    (field) => {
      const { name, type, required, doc, initialDefault = null } = field;
      const path = pathOf({ field, ancestors });
      const shownDefault =
        initialDefault === null || isComposite(initialDefault) ? undefined : scalarText(type, initialDefault);
      return {
        label: name,
        description: joinDescription(
          isNested(type) ? type.kind : typeText(type),
          required && "required",
          doc,
        ),
        facts: factsOf({
          Type: typeText(type),
          "Field id": storedIdOf(field),
          Required: required,
          Default: shownDefault,
          Comment: doc,
        }),
        copyText: path.join("."),
        icon: iconOf(type),
        subject: { kind: "column", path },
        children: isNested(type)
          ? () => fieldListing(childrenOf(type), [...ancestors, field], storedIdOf)
          : undefined,
      };
    },
  );
}

export function schemaNode(fields: readonly Field[], storedIdOf: IdReader = ({ id }) => id): LazyNode {
  return {
    label: "Schema",
    description: countText(fields.length, "column"),
    icon: "symbol-structure",
    subject: { kind: "schema" },
    children: () => fieldListing(fields, [], storedIdOf),
  };
}

/** A node that lists items, and cannot be opened when there are none. By default its description is their count. */
export function listNode<Item>(
  node: LazyNode,
  items: readonly Item[],
  keyOf: (item: Item, index: number) => string,
  build: (item: Item) => LazyNode,
): LazyNode {
  return {
    description: numberText(items.length),
    ...node,
    children: items.length === 0 ? undefined : () => lazyChildren(items, keyOf, build),
  };
}

export function propertiesNode(properties: ReadonlyMap<string, string>): LazyNode {
  const nodeOf = ([key, value]: [string, string]): LazyNode => ({
    label: key,
    description: value,
    facts: [["Value", value]],
    copyText: `${key}=${value}`,
    icon: "symbol-property",
    subject: { kind: "property", key, value },
  });
  return {
    label: "Properties",
    description: String(properties.size),
    icon: "settings",
    subject: { kind: "properties" },
    children:
      properties.size === 0 ? undefined : () => lazyChildren(sorted(properties), ([key]) => key, nodeOf),
  };
}

/** File names are mostly a UUID, which pushes everything useful out of a narrow view. */
export function shortName(path: string): string {
  return fileName(path).replace(/([0-9a-f]{8})(-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi, "$1");
}

export type Inspector<Source> = (
  source: Source,
  signal: AbortSignal,
  request: InspectionRequest,
) => MetadataTable | Promise<MetadataTable>;

/** Implements `Table.inspect` from a format's inspection tables, by name. Only the `versioned` ones take AS OF. */
export function inspectorOf<Source>(
  current: Readonly<Record<string, Inspector<Source>>>,
  versioned: Readonly<Record<string, Inspector<Source>>> = {},
) {
  const tables = new Map(Object.entries({ ...versioned, ...current }));
  return async function inspect(
    source: Source,
    name: string,
    signal: AbortSignal,
    request: InspectionRequest = {},
  ): Promise<MetadataTable> {
    const described = /^(.+)\.columns$/.exec(name)?.[1];
    if (described !== undefined)
      return inspectColumns((await inspect(source, described, signal, request)).fields);
    const inspector = tables.get(name);
    if (inspector === undefined)
      throw notFound(
        `There is no inspection table t.${name}.`,
        `There are ${[...tables.keys()].join(", ")}.`,
      );
    if (request.at !== undefined && !(name in versioned))
      throw invalid(`t.${name} cannot be read as of a version.`, "Leave out AS OF.");
    return inspector(source, signal, request);
  };
}
