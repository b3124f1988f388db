// Parses and prints the partitioning and sort order of a What If proposal, as people type them.
import { invalid } from "../base/errors";
import type { LayoutProposal, ProposalText } from "../model/layout-proposal";
import type { PartitionFieldDefinition, SortFieldDefinition, Term } from "../model/operation";
import { Cursor } from "../sql/cursor";
import { readPartitionField, readSortField } from "../sql/statements/definitions";
import { quoteIfNeeded } from "../sql/tokens";

function readList<Item>(text: string | undefined, read: (cursor: Cursor) => Item): Item[] | undefined {
  if (text === undefined) return undefined;
  const cursor = new Cursor(text);
  const items = cursor.peek() === undefined ? [] : cursor.list(() => read(cursor));
  cursor.expectEnd();
  return items;
}

function readSize(text: string): number {
  const [, amount, unit = ""] = /^(\d{1,12}(?:\.\d+)?)\s*(?:([kmg])i?)?b?$/i.exec(text.trim()) ?? [];
  const bytes = Math.round(Number(amount) * 1024 ** ["", "k", "m", "g"].indexOf(unit.toLowerCase()));
  if (bytes > 0 && Number.isSafeInteger(bytes)) return bytes;
  throw invalid(`${text} is not a file size.`, "Give one such as 128MB.");
}

export function parseProposal({ partitionBy, sortBy, zorderBy, targetSize }: ProposalText): LayoutProposal {
  return {
    partitionBy: readList(partitionBy, readPartitionField),
    sortBy: readList(sortBy, readSortField),
    zorderBy: readList(zorderBy, (cursor) => cursor.path()),
    targetFileBytes: targetSize === undefined ? undefined : readSize(targetSize),
  };
}

function pathSql(path: readonly string[]): string {
  return path.map(quoteIfNeeded).join(".");
}

function termSql({ column, transform, size }: Term): string {
  if (transform === "identity") return pathSql(column);
  return `${transform}(${size === undefined ? "" : `${size}, `}${pathSql(column)})`;
}

export function columnsSql(paths: readonly (readonly string[])[]): string {
  return paths.map(pathSql).join(", ");
}

export function partitioningSql(fields: readonly PartitionFieldDefinition[]): string {
  return fields
    .map((field) => `${termSql(field)}${field.name === undefined ? "" : ` AS ${quoteIfNeeded(field.name)}`}`)
    .join(", ");
}

export function sortOrderSql(fields: readonly SortFieldDefinition[]): string {
  const each = fields.map(({ descending = false, nullsFirst = !descending, ...term }) => {
    const nulls = nullsFirst ? " NULLS FIRST" : " NULLS LAST";
    return `${termSql(term)}${descending ? " DESC" : ""}${nullsFirst === descending ? nulls : ""}`;
  });
  return each.join(", ");
}
