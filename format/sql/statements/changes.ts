// The statements that change a table, as Operations. To add one, add its reader to ON_TABLE, or see procedures.ts.
import { invalid, unsupported } from "../../base/errors";
import type { Operation, OperationKind, OperationOf } from "../../model/operation";
import { traitsOf } from "../../model/operation-traits";
import { Cursor } from "../cursor";
import { isDefaultTableName } from "../table-names";
import { readNameOrPath, withPathFormat } from "../table-paths";
import { quoteIfNeeded, splitDottedName } from "../tokens";
import { readAlteration, readTableComment } from "./alter-table";
import { readCreateTable, readReplaceTable } from "./create-table";
import { readConvertToDelta } from "./definitions";
import { readOptimize, readReorg, readVacuum } from "./maintenance";
import { readCall } from "./procedures";
import {
  readDelete,
  readEvolvingInsert,
  refuseEvolvingOverwrite,
  readInsert,
  readMerge,
  readUpdate,
  readUpsert,
} from "./row-statements";
import type { ScriptState } from "./state";
import { viewIn } from "./views";

export interface Targeted {
  /** The name of the table that is changed, part by part. */
  readonly table: readonly string[];
  /** The catalog that a procedure was called in, which is then its table's. */
  readonly catalog?: string;
  readonly operation: Operation;
}

/** A statement that starts with one of these phrases, and then a name. `readRest` starts after the name. */
type StatementReader = readonly [
  starts: readonly string[],
  readRest: (cursor: Cursor, name: readonly string[], state: ScriptState) => Operation,
];

function onNamespace(verb: string, condition = ""): string[] {
  return ["NAMESPACE", "SCHEMA", "DATABASE"].map((noun) => `${verb} ${noun} ${condition}`.trim());
}

function readDropNamespace(cursor: Cursor, ifExists: boolean): Operation {
  if (cursor.accept("CASCADE"))
    throw unsupported("Lakescope drops only an empty namespace.", "Drop its tables first, one by one.");
  cursor.accept("RESTRICT");
  return { kind: "drop-namespace", ifExists };
}

function readDropTable(cursor: Cursor, ifExists: boolean): Operation {
  if (cursor.accept("PURGE"))
    throw unsupported("Lakescope's DROP TABLE deletes no file.", "Leave PURGE out, or run it in Spark.");
  return { kind: "drop-table", ifExists };
}

function readRestore(cursor: Cursor): Operation {
  cursor.accept("TO");
  cursor.accept("FOR");
  if (cursor.accept("VERSION AS OF", "SYSTEM_VERSION AS OF")) {
    const isQuoted = cursor.peek()?.kind === "string" && /^\d+$/.test(cursor.peek()?.value ?? "");
    const id = isQuoted ? cursor.string() : cursor.integer("a version");
    return { kind: "roll-back", to: { kind: "version", id }, anyVersion: true };
  }
  if (!cursor.accept("SYSTEM_TIME AS OF")) cursor.expect("TIMESTAMP AS OF", "VERSION AS OF");
  cursor.accept("TIMESTAMP");
  return { kind: "roll-back", to: { kind: "timestamp", timestamp: cursor.string() }, anyVersion: true };
}

const ON_TABLE: readonly StatementReader[] = [
  [
    ["CREATE TABLE IF NOT EXISTS", "CREATE EXTERNAL TABLE IF NOT EXISTS"],
    (cursor) => readCreateTable(cursor, true),
  ],
  [["CREATE TABLE", "CREATE EXTERNAL TABLE"], (cursor) => readCreateTable(cursor, false)],
  [onNamespace("CREATE", "IF NOT EXISTS"), () => ({ kind: "create-namespace", ifNotExists: true })],
  [onNamespace("CREATE"), () => ({ kind: "create-namespace" })],
  [onNamespace("DROP", "IF EXISTS"), (cursor) => readDropNamespace(cursor, true)],
  [onNamespace("DROP"), (cursor) => readDropNamespace(cursor, false)],
  [["DROP TABLE IF EXISTS"], (cursor) => readDropTable(cursor, true)],
  [["DROP TABLE"], (cursor) => readDropTable(cursor, false)],
  [["CONVERT TO DELTA"], readConvertToDelta],
  [["ALTER TABLE"], readAlteration],
  [["COMMENT ON TABLE"], readTableComment],
  [["INSERT INTO TABLE", "INSERT INTO"], (cursor, _name, state) => readInsert(cursor, "insert", state)],
  [
    ["INSERT OVERWRITE TABLE", "INSERT OVERWRITE"],
    (cursor, _name, state) => readInsert(cursor, "overwrite", state),
  ],
  [["UPSERT INTO"], readUpsert],
  [["DELETE FROM"], readDelete],
  [["TRUNCATE TABLE"], () => ({ kind: "delete" })],
  [["UPDATE"], readUpdate],
  [["MERGE INTO"], readMerge],
  [["MERGE WITH SCHEMA EVOLUTION INTO"], (cursor) => ({ ...readMerge(cursor), mergeSchema: true })],
  [
    ["INTO TABLE", "INTO"].map((into) => `INSERT WITH SCHEMA EVOLUTION ${into}`),
    (cursor, _name, state) => readEvolvingInsert(cursor, state),
  ],
  [
    ["OVERWRITE TABLE", "OVERWRITE"].map((verb) => `INSERT WITH SCHEMA EVOLUTION ${verb}`),
    refuseEvolvingOverwrite,
  ],
  [["RESTORE TABLE", "RESTORE"], readRestore],
  [["OPTIMIZE"], readOptimize],
  [["REORG TABLE"], readReorg],
  [["VACUUM"], readVacuum],
  [["GENERATE SYMLINK_FORMAT_MANIFEST FOR TABLE"], () => ({ kind: "generate-manifests" })],
  [["FSCK REPAIR TABLE"], () => ({ kind: "repair" })],
  [["REPLACE TABLE"], (cursor, name) => readReplaceTable(cursor, name, false)],
  [["CREATE OR REPLACE TABLE"], (cursor, name) => readReplaceTable(cursor, name, true)],
];

/** The kinds of operation that have this member. The compiler keeps the two tables below complete. */
type KindWith<Member> = {
  [Kind in OperationKind]: Member extends keyof OperationOf<Kind> ? Kind : never;
}[OperationKind];

const TAKES_ALIAS: Record<KindWith<"alias">, true> = { delete: true, update: true, merge: true };
/** The branch of a fast-forward is an argument, and not part of its table's name. */
const TAKES_BRANCH: Record<Exclude<KindWith<"branch">, "fast-forward">, true> = {
  ...TAKES_ALIAS,
  insert: true,
  overwrite: true,
  upsert: true,
};

function isAmong<Kind extends OperationKind>(
  kinds: Record<Kind, true>,
  operation: Operation,
): operation is OperationOf<Kind> {
  return operation.kind in kinds;
}

export function takesBranch(operation: Operation): operation is OperationOf<keyof typeof TAKES_BRANCH> {
  return isAmong(TAKES_BRANCH, operation);
}

/** `t.branch_audit` is the branch audit of `t`. */
function onBranch({ table, operation }: Targeted): Targeted {
  const branch = table.length > 1 ? /^branch_(.+)$/is.exec(table.at(-1) ?? "")?.[1] : undefined;
  if (branch === undefined) return { table, operation };
  if (!takesBranch(operation))
    throw unsupported("Only rows can be changed on a branch.", "Name the table itself.");
  return { table: table.slice(0, -1), operation: { ...operation, branch } };
}

/** Conditions and values may qualify a column by the last part of its table's name. */
function withAlias({ table, operation }: Targeted): Targeted {
  if (!isAmong(TAKES_ALIAS, operation) || isDefaultTableName(table)) return { table, operation };
  return { table, operation: { ...operation, alias: operation.alias ?? table.at(-1) } };
}

function withFormat(targeted: Targeted): Targeted {
  return { ...targeted, operation: withPathFormat(targeted.table, targeted.operation) };
}

function readTargeted(cursor: Cursor, state: ScriptState): Targeted {
  const takesPath = ["VACUUM", "OPTIMIZE", "RESTORE", "REORG", "GENERATE", "FSCK"].some((word) =>
    cursor.sees(word),
  );
  const [, readRest] = ON_TABLE.find(([starts]) => cursor.accept(...starts)) ?? [];
  if (readRest !== undefined) {
    const table = takesPath ? readNameOrPath(cursor) : cursor.path("a table");
    return withAlias(onBranch({ table, operation: readRest(cursor, table, state) }));
  }
  if (cursor.sees("DROP"))
    throw unsupported(
      "Lakescope drops only tables and namespaces.",
      "docs/sql.md lists the statements that it runs.",
    );
  if (cursor.accept("GENERATE")) throw cursor.unexpected("symlink_format_manifest FOR TABLE");
  if (!cursor.accept("CALL"))
    throw cursor.unexpected(
      "a statement such as SELECT, INSERT INTO, CREATE TABLE, ALTER TABLE, CALL or DESCRIBE",
    );
  const { table, ...call } = readCall(cursor);
  return { table: splitDottedName(table), ...call };
}

export function readChange(cursor: Cursor, state: ScriptState): Targeted {
  const change = withFormat(readTargeted(cursor, state));
  if (traitsOf(change.operation.kind).target !== "folder" && viewIn(state, change.table) !== undefined)
    throw invalid(
      `${change.table.join(".")} is a temporary view, which cannot be changed.`,
      "Name a table, or drop the view with DROP VIEW.",
    );
  const { operation } = change;
  const defines = operation.kind === "create-table" || operation.kind === "replace-table";
  const copied = defines ? viewIn(state, operation.like ?? operation.clone?.table ?? []) : undefined;
  if (copied !== undefined)
    throw unsupported(
      `${copied.name} is a temporary view, and LIKE and SHALLOW CLONE take only a table.`,
      `Write AS SELECT * FROM ${quoteIfNeeded(copied.name)}, with LIMIT 0 for only its columns.`,
    );
  return change;
}
