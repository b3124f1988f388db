// The columns of a schema, with their positions in the text.
import { type JsonNode, objectsOf } from "../../codec/json/node";
import type { Span } from "../../model/finding";
import { code, grid } from "../../common/language/markdown";
import type { Source } from "../../common/language/language";
import { memberOf, scalarOf, textAt } from "../../common/language/descriptors";
import { embeddedTree } from "../../common/language/trees";
import { PHYSICAL_NAME } from "../log/schema";

export interface Column {
  /** The dotted name that people know it by. */
  readonly name: string;
  /** The names that statistics and partition values know it by, from the top down. */
  readonly physicalPath: readonly string[];
  readonly type: string;
  readonly isRequired: boolean;
  readonly comment: string | undefined;
  /** Where its name is written. */
  readonly span: Span;
}

export interface Schema {
  /** At every depth, parents first. */
  readonly columns: readonly Column[];
  /** By `pathKey` of the physical path. */
  readonly byPath: ReadonlyMap<string, Column>;
  /** By where the name starts. */
  readonly byOffset: ReadonlyMap<number, Column>;
  /** The file that it is written in, when that is not the document itself. */
  readonly source?: Source;
}

export function pathKey(path: readonly string[]): string {
  return JSON.stringify(path);
}

/** The object itself in a decoded view, and the JSON inside the string in a stored file. */
export function expanded(text: string, node: JsonNode | undefined): JsonNode | undefined {
  return node?.kind === "string" ? embeddedTree(text, node) : node;
}

function typeLine(type: JsonNode | undefined): string {
  const kind = scalarOf(type) ?? textAt(type, "type") ?? "?";
  const inner = (key: string): string => typeLine(memberOf(type, key));
  if (type?.kind !== "object") return kind;
  if (kind === "array") return `array<${inner("elementType")}>`;
  return kind === "map" ? `map<${inner("keyType")}, ${inner("valueType")}>` : kind;
}

function columnsIn(
  type: JsonNode | undefined,
  path: readonly string[],
  physical: readonly string[],
  isMapped: boolean,
): Column[] {
  if (type?.kind !== "object") return [];
  const inCollections = ["element", "key", "value"].flatMap((role) =>
    columnsIn(memberOf(type, `${role}Type`), [...path, role], [...physical, role], isMapped),
  );
  const own = objectsOf(memberOf(type, "fields")).flatMap((field) => {
    const name = memberOf(field, "name");
    if (name?.kind !== "string") return [];
    const names = [...path, name.text];
    const stored = isMapped ? textAt(field, "metadata", PHYSICAL_NAME) : undefined;
    const column = {
      name: names.join("."),
      physicalPath: [...physical, stored ?? name.text],
      type: typeLine(memberOf(field, "type")),
      isRequired: textAt(field, "nullable") === "false",
      comment: textAt(field, "metadata", "comment"),
      span: name,
    };
    return [column, ...columnsIn(memberOf(field, "type"), names, column.physicalPath, isMapped)];
  });
  return [...own, ...inCollections];
}

/** `metaData` is the body of such an action. */
export function schemaIn(text: string, metaData: JsonNode | undefined): Schema {
  const mode = textAt(metaData, "configuration", "delta.columnMapping.mode")?.toLowerCase();
  const struct = expanded(text, memberOf(metaData, "schemaString"));
  const columns = columnsIn(struct, [], [], mode === "name" || mode === "id");
  return {
    columns,
    byPath: new Map(columns.map((column) => [pathKey(column.physicalPath), column])),
    byOffset: new Map(columns.map((column) => [column.span.start, column])),
  };
}

export function topColumns(schema: Schema | undefined): Column[] {
  return schema?.columns.filter(({ physicalPath }) => physicalPath.length === 1) ?? [];
}

export function isRenamed({ name, physicalPath }: Column): boolean {
  return physicalPath.join(".") !== name;
}

export function schemaGrid({ columns }: Schema): string {
  return grid(
    ["Column", "Type", "Required", "Stored as", "Comment"],
    columns.map((column) => [
      code(column.name, 60),
      code(column.type, 60),
      column.isRequired ? "yes" : undefined,
      isRenamed(column) ? code(column.physicalPath.at(-1) ?? "", 60) : undefined,
      column.comment && code(column.comment, 60),
    ]),
  );
}
