// Snapshots, columns, schemas, specs and sort orders in words: a line for hints and lists, and Markdown for hovers.
import { type JsonNode, itemsOf, objectsOf } from "../../codec/json/node";
import { bytesText, countText, numberText } from "../../base/display";
import { bullets, code, grid, paragraphs } from "../../common/language/markdown";
import {
  codeAt,
  integerAt,
  longTime,
  memberOf,
  scalarOf,
  shortTime,
  textAt,
} from "../../common/language/descriptors";
import { typeText } from "../../model/schema";
import { joinDescription } from "../../model/outline";
import { parseTransform, termText } from "../metadata/transforms";
import { type FieldEntry, type SchemaEntry, fieldAndAncestors } from "../rules/document/schemas";
import type { Facts } from "./facts";

export function columnPath(field: FieldEntry): string {
  return fieldAndAncestors(field)
    .map(({ name = "?" }) => name)
    .reverse()
    .join(".");
}

/** A struct's fields are columns of their own, and are not repeated in its type. */
export function columnType({ type, typeNode }: FieldEntry): string {
  if (type === undefined) return scalarOf(typeNode) ?? "?";
  return type.kind === "struct" ? type.kind : typeText(type);
}

export function columnLine(field: FieldEntry): string {
  return `${columnPath(field)}: ${columnType(field)}`;
}

export function columnHover(field: FieldEntry, { schemas, currentSchema }: Facts): string {
  const id = field.id?.value ?? NaN;
  const forms = [...schemas.values()].flatMap(({ fields }) => fields.byId.get(id) ?? []).map(columnLine);
  const doc = field.role === "field" ? textAt(field.node, "doc") : undefined;
  return paragraphs(
    `**Field ${id}** ${code(columnLine(field))}, ${field.required === true ? "required" : "optional"}`,
    doc && code(doc),
    bullets({
      "In other schemas": [...new Set(forms)]
        .filter((form) => form !== columnLine(field))
        .slice(-5)
        .map((form) => code(form))
        .join(", "),
    }),
    currentSchema?.fields.byId.has(id) === false ? "It is not in the current schema." : undefined,
  );
}

export function schemaLine({ fields }: SchemaEntry): string {
  return countText(fields.items.filter(({ parent }) => parent === undefined).length, "column");
}

export function schemaGrid({ fields }: SchemaEntry): string {
  return grid(
    ["Id", "Column", "Type", "Required"],
    fields.items.map((field) => [
      field.id?.value.toString(),
      code(columnPath(field), 60),
      code(columnType(field), 60),
      field.required === true ? "yes" : undefined,
    ]),
  );
}

/** A partition or sort field, as `day(placed_at)` or `id desc nulls-last`. */
export function termLine(term: JsonNode, { fields }: Facts): string {
  const sources = [memberOf(term, "source-id"), ...itemsOf(memberOf(term, "source-ids"))]
    .flatMap((node) => scalarOf(node) ?? [])
    .map((id) => {
      const field = fields.get(id);
      return field === undefined ? `field ${id}` : columnPath(field);
    });
  const applied = termText(parseTransform(textAt(term, "transform") ?? "?"), sources.join(", "));
  return [applied, textAt(term, "direction"), textAt(term, "null-order")].filter(Boolean).join(" ");
}

/** A partition spec or a sort order. */
export function layoutLine(layout: JsonNode, facts: Facts, whenEmpty: string): string {
  const terms = objectsOf(memberOf(layout, "fields"));
  return terms.length === 0 ? whenEmpty : terms.map((term) => termLine(term, facts)).join(", ");
}

export function snapshotLine(snapshot: JsonNode): string {
  const when = shortTime(integerAt(snapshot, "timestamp-ms"));
  return joinDescription(textAt(snapshot, "summary", "operation"), when);
}

/** `current`, and the branches and tags that point at the snapshot. */
export function snapshotNames(id: string, { root, refs }: Facts): string[] {
  const names = refs.get(id)?.map(({ name }) => name) ?? [];
  return textAt(root, "current-snapshot-id") === id ? ["current", ...names] : names;
}

export function snapshotHover(snapshot: JsonNode, id: string, facts: Facts): string {
  const figures = (label: string, keys: readonly string[], show = numberText): (string | undefined)[][] => {
    const values = keys.map((key) => integerAt(snapshot, "summary", key));
    return values.some(Boolean)
      ? [[label, ...values.map((value) => (value === undefined ? value : code(show(value))))]]
      : [];
  };
  const keysOf = (noun: string, gone = "removed"): string[] =>
    ["added", gone, "total"].map((verb) => `${verb}-${noun}`);
  const quoted = (...keys: string[]): string | undefined =>
    textAt(snapshot, ...keys) && codeAt(snapshot, keys);
  const ms = integerAt(snapshot, "timestamp-ms");
  const sequence = integerAt(snapshot, "sequence-number");
  const isCurrent = textAt(facts.root, "current-snapshot-id") === id;
  return paragraphs(
    joinDescription(
      `**Snapshot** ${code(id)}`,
      quoted("summary", "operation"),
      sequence !== undefined && `sequence ${sequence}`,
      isCurrent && "current in this metadata",
    ),
    bullets({
      Committed: ms === undefined ? ms : longTime(ms).replaceAll("**", ""),
      "Branches and tags": facts.refs
        .get(id)
        ?.slice(0, 12)
        .map(({ name }) => code(name))
        .join(", "),
      Parent: quoted("parent-snapshot-id"),
      Engine: [quoted("summary", "engine-name"), quoted("summary", "engine-version")].join(" ").trim(),
    }),
    grid(
      ["", "Added", "Removed", "Total"],
      [
        ...figures("Rows", keysOf("records", "deleted")),
        ...figures("Data files", keysOf("data-files", "deleted")),
        ...figures("Delete files", keysOf("delete-files")),
        ...figures("Position deletes", keysOf("position-deletes")),
        ...figures("Equality deletes", keysOf("equality-deletes")),
        ...figures("Size", keysOf("files-size"), bytesText),
      ],
    ),
  );
}
