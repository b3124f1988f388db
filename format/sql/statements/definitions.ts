// The statements that define a table, and the pieces that they share with ALTER TABLE.
import { invalid } from "../../base/errors";
import type {
  ColumnDefinition,
  ColumnPosition,
  PartitionFieldDefinition,
  SortFieldDefinition,
  Term,
  Operation,
} from "../../model/operation";
import type { Cursor } from "../cursor";
import { readLiteral } from "../literals";
import { readType } from "../types";

const TRANSFORMS = new Map<string, Term["transform"]>([
  ...(["identity", "bucket", "truncate", "void"] as const).map((name) => [name, name] as const),
  ...(["year", "month", "day", "hour"] as const).flatMap((name) => [
    [name, name] as const,
    [`${name}s`, name] as const,
  ]),
  ["date", "day"],
  ["date_hour", "hour"],
]);

export function readPosition(cursor: Cursor): ColumnPosition | undefined {
  if (cursor.accept("FIRST")) return "first";
  return cursor.accept("AFTER") ? { after: cursor.path().at(-1) ?? "" } : undefined;
}

export function readColumn(cursor: Cursor): ColumnDefinition {
  const column: ColumnDefinition = { path: cursor.path(), type: cursor.textOf(() => readType(cursor)) };
  for (;;) {
    if (cursor.accept("NOT NULL")) column.required = true;
    else if (cursor.accept("COMMENT")) column.comment = cursor.string();
    else if (cursor.sees("FIRST") || cursor.sees("AFTER")) column.position = readPosition(cursor);
    else if (cursor.accept("DEFAULT")) column.default = cursor.textOf(() => readLiteral(cursor));
    else if (!cursor.accept("NULL")) return column;
  }
}

/** A column, or a transform such as `bucket(16, id)`. The size may come before or after the column. */
export function readTerm(cursor: Cursor): Term {
  const path = cursor.path("a column or a transform");
  if (!cursor.sees("(")) return { column: path, transform: "identity" };

  const name = path.join(".");
  const transform = TRANSFORMS.get(name.toLowerCase());
  if (transform === undefined) {
    throw invalid(
      `${name} is not a transform.`,
      "Use year, month, day, hour, bucket or truncate, or a column by itself.",
    );
  }
  const parts = cursor.enclosedList(() =>
    cursor.peek()?.kind === "number" || cursor.sees("-") ? Number(cursor.integer()) : cursor.path(),
  );
  const column = parts.find((part) => typeof part !== "number");
  const size = parts.find((part) => typeof part === "number");
  const isSized = transform === "bucket" || transform === "truncate";
  if (column === undefined || parts.length !== (isSized ? 2 : 1) || isSized !== (size !== undefined)) {
    throw invalid(
      `${name} has the wrong arguments.`,
      `Write it as ${transform}(${isSized ? "16, " : ""}column).`,
    );
  }
  return size === undefined ? { column, transform } : { column, transform, size };
}

export function readPartitionField(cursor: Cursor): PartitionFieldDefinition {
  const term = readTerm(cursor);
  return cursor.accept("AS") ? { ...term, name: cursor.name() } : term;
}

export function readSortField(cursor: Cursor): SortFieldDefinition {
  const term = readTerm(cursor);
  const descending = !cursor.accept("ASC") && cursor.accept("DESC");
  const nullsFirst = cursor.accept("NULLS FIRST") || (!cursor.accept("NULLS LAST") && !descending);
  return { ...term, descending, nullsFirst };
}

export function readPropertyKey(cursor: Cursor): string {
  return cursor.peek()?.kind === "string" ? cursor.string() : cursor.path("a property's name").join(".");
}

/** Text, a number, or true or false, as text. */
export function readPlainValue(cursor: Cursor): string {
  if (cursor.sees("TRUE") || cursor.sees("FALSE")) return cursor.name().toLowerCase();
  if (cursor.accept("-")) return `-${cursor.take("a number", "number")}`;
  return cursor.take("a value in single quotes", "string", "name", "number");
}

export function readProperties(cursor: Cursor): [string, string][] {
  return cursor.enclosedList(() => {
    const key = readPropertyKey(cursor);
    cursor.accept("=");
    return [key, readPlainValue(cursor)];
  });
}

/** Starts after the table's name. */
export function readConvertToDelta(cursor: Cursor): Operation {
  // It only spares Spark a scan. Here the statistics come from the footers, which are read anyway.
  cursor.accept("NO STATISTICS");
  const columns = cursor.accept("PARTITIONED BY") ? cursor.enclosedList(readColumn) : undefined;
  return { kind: "convert-to-delta", partitionColumns: columns };
}
