// Pieces of metadata text for the rules' cases. A case holds only what its rule reads.

/** A number, or text that carries a «mark». */
type Raw = number | string;

const joined = (...parts: readonly string[]): string => parts.filter((part) => part !== "").join(", ");

/** A whole document, from its top-level members. */
export function table(version: number, ...members: readonly string[]): string {
  return `{\n  ${[`"format-version": ${version}`, ...members].join(",\n  ")}\n}`;
}

/** `type` is JSON, so a type's name needs its quotes. */
export function field(id: Raw, name: string, type: string, more = '"required": true'): string {
  return `{${joined(`"id": ${id}`, `"name": "${name}"`, `"type": ${type}`, more)}}`;
}

export function struct(...fields: readonly string[]): string {
  return `{"type": "struct", "fields": [${joined(...fields)}]}`;
}

export function list(elementId: Raw, element: string): string {
  return `{"type": "list", "element-id": ${elementId}, "element": ${element}, "element-required": true}`;
}

export function map(keyId: Raw, valueId: Raw, value: string): string {
  const key = `"key-id": ${keyId}, "key": "string"`;
  return `{"type": "map", ${key}, "value-id": ${valueId}, "value": ${value}, "value-required": true}`;
}

function entries(key: string, items: readonly string[]): string {
  return `"${key}": [\n    ${items.join(",\n    ")}\n  ]`;
}

/** Entries numbered from 0, each given as the text of its fields. The last is the current one. */
function versioned(listKey: string, idKey: string, currentKey: string) {
  return (...fieldLists: readonly string[]): string => {
    const items = fieldLists.map((fields, id) => `{"${idKey}": ${id}, "fields": [${fields}]}`);
    return `"${currentKey}": ${items.length - 1},\n  ${entries(listKey, items)}`;
  };
}

export const schemas = versioned("schemas", "schema-id", "current-schema-id");
export const specs = versioned("partition-specs", "spec-id", "default-spec-id");
export const orders = versioned("sort-orders", "order-id", "default-sort-order-id");

/** A document whose only schema has these fields. */
export function columns(version: number, ...fields: readonly string[]): string {
  return table(version, schemas(joined(...fields)));
}

/** `transform` is JSON. */
export function partition(sourceId: Raw, transform: string, fieldId: Raw = 1000, name = '"p"'): string {
  return `{"source-id": ${sourceId}, "transform": ${transform}, "field-id": ${fieldId}, "name": ${name}}`;
}

export function snapshot(id: Raw, ...members: readonly string[]): string {
  return `{${joined(`"snapshot-id": ${id}`, ...members)}}`;
}

export function snapshots(...items: readonly string[]): string {
  return entries("snapshots", items);
}
