// Statements that create and drop a catalog's namespaces, and drop its tables.
import { unsupported } from "../../base/errors";
import type { Operation } from "../../model/operation";
import type { Cursor } from "../cursor";

/** A statement that starts with one of these phrases, and then a name. `readRest` starts after the name. */
export type StatementReader = readonly [
  starts: readonly string[],
  readRest: (cursor: Cursor, name: readonly string[]) => Operation,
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

export const CATALOG_STATEMENTS: readonly StatementReader[] = [
  [onNamespace("CREATE", "IF NOT EXISTS"), () => ({ kind: "create-namespace", ifNotExists: true })],
  [onNamespace("CREATE"), () => ({ kind: "create-namespace" })],
  [onNamespace("DROP", "IF EXISTS"), (cursor) => readDropNamespace(cursor, true)],
  [onNamespace("DROP"), (cursor) => readDropNamespace(cursor, false)],
  [["DROP TABLE IF EXISTS"], (cursor) => readDropTable(cursor, true)],
  [["DROP TABLE"], (cursor) => readDropTable(cursor, false)],
];
