// What follows ALTER TABLE t.
import { invalid, unlessMalformed, unsupported } from "../../base/errors";
import type { ColumnChange, Operation, OperationOf } from "../../model/operation";
import type { Cursor } from "../cursor";
import { readLiteral } from "../literals";
import { isName, isToken } from "../tokens";
import { parseType, readType } from "../types";
import {
  readColumn,
  readPartitionField,
  readPosition,
  readProperties,
  readPropertyKey,
  readSortField,
  readTerm,
} from "./definitions";

export const DURATION_UNITS = [
  ["DAY", 86_400_000],
  ["HOUR", 3_600_000],
  ["MINUTE", 60_000],
] as const;

function readPositive(cursor: Cursor): number {
  const amount = Number(cursor.integer());
  if (amount < 1 || amount > 1e8)
    throw invalid(`A retention of ${amount} is out of range.`, "Give a number from 1 to 100000000.");
  return amount;
}

function readDuration(cursor: Cursor): number {
  const amount = readPositive(cursor);
  const unit = DURATION_UNITS.find(([name]) => cursor.accept(name, `${name}S`));
  if (unit === undefined) throw cursor.unexpected("DAYS, HOURS or MINUTES");
  return amount * unit[1];
}

function readRefType(cursor: Cursor): "branch" | "tag" {
  const type = cursor.sees("TAG") ? "tag" : "branch";
  cursor.expect("BRANCH", "TAG");
  return type;
}

function readRefName(cursor: Cursor, type: "branch" | "tag"): string {
  return cursor.take(`the ${type}'s name`, "word", "name", "string");
}

function readCreateRef(cursor: Cursor, whenExists?: OperationOf<"create-ref">["whenExists"]): Operation {
  const type = readRefType(cursor);
  const ifNotExists = whenExists === undefined && cursor.accept("IF NOT EXISTS");
  const name = readRefName(cursor, type);
  const at = cursor.accept("AS OF VERSION")
    ? ({ kind: "version", id: cursor.integer("a snapshot id") } as const)
    : undefined;
  const maxRefAgeMs = cursor.accept("RETAIN") ? readDuration(cursor) : undefined;

  let minSnapshotsToKeep: number | undefined;
  let maxSnapshotAgeMs: number | undefined;
  if (cursor.accept("WITH SNAPSHOT RETENTION")) {
    if (cursor.peek(1)?.text.toUpperCase() === "SNAPSHOTS") {
      minSnapshotsToKeep = readPositive(cursor);
      cursor.expect("SNAPSHOTS");
    }
    if (minSnapshotsToKeep === undefined || cursor.peek() !== undefined)
      maxSnapshotAgeMs = readDuration(cursor);
  }
  const retention = { maxRefAgeMs, minSnapshotsToKeep, maxSnapshotAgeMs };
  return { kind: "create-ref", type, name, at, whenExists: ifNotExists ? "keep" : whenExists, ...retention };
}

/** Hive's form gives the column's name again, and then its type. */
function readRestatedType(cursor: Cursor, column: readonly string[]): string | undefined {
  const [name, next] = [cursor.peek(), cursor.peek(1)];
  const isType =
    isToken(next, "STRUCT", "ARRAY", "MAP") ||
    unlessMalformed(() => parseType(next?.text ?? "")) !== undefined;
  if (!isName(name) || !isType || isToken(name, "AFTER")) return undefined;
  if (name.value.toLowerCase() !== column.at(-1)?.toLowerCase()) {
    if (isToken(name, "TYPE")) return undefined;
    throw unsupported(
      "Renaming a column with CHANGE COLUMN is not supported.",
      "Write RENAME COLUMN … TO ….",
    );
  }
  cursor.name();
  return cursor.textOf(() => readType(cursor));
}

/** WITH REWRITE is Lakescope's own. It may follow the changes that a Delta table otherwise needs an upgrade for. */
function orRewrite(cursor: Cursor, change: ColumnChange): Operation {
  if (!cursor.accept("WITH REWRITE")) return change;
  if (change.kind === "alter-column" && change.type === undefined)
    throw invalid(
      "Only a change of a column's type is made by rewriting its rows.",
      "Leave out WITH REWRITE.",
    );
  return { kind: "rewrite-columns", change };
}

function readAlterColumn(cursor: Cursor): ColumnChange {
  const isAtEnd = (): boolean => cursor.peek() === undefined || cursor.sees("WITH REWRITE");
  cursor.accept("COLUMN");
  let change: OperationOf<"alter-column"> = { kind: "alter-column", column: cursor.path() };
  const type = readRestatedType(cursor, change.column);
  if (type !== undefined) change = { ...change, type };
  if (type !== undefined && isAtEnd()) return change;
  do {
    if (cursor.accept("TYPE", "SET DATA TYPE"))
      change = { ...change, type: cursor.textOf(() => readType(cursor)) };
    else if (cursor.accept("COMMENT")) change = { ...change, comment: cursor.string() };
    else if (cursor.accept("DROP NOT NULL")) change = { ...change, required: false };
    else if (cursor.accept("SET NOT NULL")) change = { ...change, required: true };
    else if (cursor.accept("SET DEFAULT"))
      change = { ...change, default: cursor.textOf(() => readLiteral(cursor)) };
    else if (cursor.accept("DROP DEFAULT")) change = { ...change, default: null };
    else if (cursor.sees("FIRST") || cursor.sees("AFTER"))
      change = { ...change, position: readPosition(cursor) };
    else if (cursor.sees(","))
      throw unsupported("ALTER COLUMN of several columns is not supported.", "Write one statement for each.");
    else throw cursor.unexpected("TYPE, COMMENT, DROP NOT NULL, SET DEFAULT, DROP DEFAULT, FIRST or AFTER");
  } while (!isAtEnd());
  return change;
}

function readIdentifierDrop(cursor: Cursor): Operation {
  if (cursor.peek() === undefined) return { kind: "set-identifier-fields", columns: [] };
  return { kind: "set-identifier-fields", columns: cursor.looseList(() => cursor.path()), drop: true };
}

/** Each form sets the same distribution mode as it does in Spark. */
function readWriteOrder(cursor: Cursor): Operation {
  const isDistributed = cursor.accept("DISTRIBUTED BY PARTITION");
  const isLocal = cursor.accept("LOCALLY");
  if (cursor.accept("UNORDERED") || (isDistributed && cursor.peek() === undefined))
    return { kind: "set-sort-order", fields: [], distribution: isDistributed ? "hash" : "none" };
  cursor.expect("ORDERED BY");
  const fields = cursor.looseList(readSortField);
  const distribution = isDistributed ? "hash" : isLocal ? undefined : "range";
  return { kind: "set-sort-order", fields, distribution };
}

export function readAlteration(cursor: Cursor): Operation {
  if (cursor.accept("ADD PARTITION FIELD"))
    return { kind: "add-partition-field", field: readPartitionField(cursor) };
  if (cursor.accept("DROP PARTITION FIELD")) return { kind: "drop-partition-field", field: readTerm(cursor) };
  if (cursor.accept("REPLACE PARTITION FIELD")) {
    const field = readTerm(cursor);
    cursor.expect("WITH");
    return { kind: "replace-partition-field", field, replacement: readPartitionField(cursor) };
  }
  if (cursor.accept("SET PARTITION SPEC"))
    return { kind: "set-partitioning", fields: cursor.enclosedList(readPartitionField) };
  if (cursor.accept("WRITE")) return readWriteOrder(cursor);

  if (cursor.accept("ADD COLUMNS", "ADD COLUMN"))
    return { kind: "add-columns", columns: cursor.looseList(readColumn) };
  if (cursor.accept("DROP COLUMNS", "DROP COLUMN")) {
    const ifExists = cursor.accept("IF EXISTS");
    return orRewrite(cursor, {
      kind: "drop-columns",
      ifExists,
      columns: cursor.looseList(() => cursor.path()),
    });
  }
  if (cursor.accept("RENAME TO")) return { kind: "rename-table", to: cursor.path("the new name") };
  if (cursor.accept("RENAME COLUMN")) {
    const column = cursor.path();
    cursor.expect("TO");
    return orRewrite(cursor, { kind: "rename-column", column, name: cursor.name("the new name") });
  }
  if (cursor.accept("ALTER", "CHANGE")) return orRewrite(cursor, readAlterColumn(cursor));

  if (cursor.accept("SET IDENTIFIER FIELDS"))
    return { kind: "set-identifier-fields", columns: cursor.looseList(() => cursor.path()) };
  if (cursor.accept("DROP IDENTIFIER FIELDS")) return readIdentifierDrop(cursor);

  if (cursor.accept("ADD CONSTRAINT")) {
    const name = cursor.name("the constraint's name");
    cursor.expect("CHECK (");
    const condition = cursor.expression();
    cursor.expect(")");
    return { kind: "add-constraint", name, condition };
  }
  if (cursor.accept("DROP CONSTRAINT")) {
    const ifExists = cursor.accept("IF EXISTS");
    return { kind: "drop-constraint", ifExists, name: cursor.name("the constraint's name") };
  }

  if (cursor.accept("SET TBLPROPERTIES"))
    return { kind: "set-properties", properties: readProperties(cursor) };
  if (cursor.accept("UNSET TBLPROPERTIES")) {
    const ifExists = cursor.accept("IF EXISTS");
    return { kind: "unset-properties", ifExists, keys: cursor.enclosedList(readPropertyKey) };
  }

  if (cursor.accept("CREATE OR REPLACE")) return readCreateRef(cursor, "create-or-replace");
  if (cursor.accept("CREATE")) return readCreateRef(cursor);
  if (cursor.accept("REPLACE")) return readCreateRef(cursor, "replace");
  if (cursor.sees("DROP BRANCH") || cursor.sees("DROP TAG")) {
    cursor.expect("DROP");
    const [type, ifExists] = [readRefType(cursor), cursor.accept("IF EXISTS")];
    return { kind: "drop-ref", type, ifExists, name: readRefName(cursor, type) };
  }
  throw cursor.unexpected(
    "a change such as ADD COLUMN, RENAME COLUMN, ADD PARTITION FIELD, SET TBLPROPERTIES or CREATE TAG",
  );
}

/** What follows COMMENT ON TABLE t. */
export function readTableComment(cursor: Cursor): Operation {
  cursor.expect("IS");
  if (cursor.accept("NULL")) return { kind: "unset-properties", ifExists: true, keys: ["comment"] };
  return { kind: "set-properties", properties: [["comment", cursor.string()]] };
}
