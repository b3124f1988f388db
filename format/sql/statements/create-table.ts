// CREATE TABLE, REPLACE TABLE and CONVERT TO DELTA. Each reader starts after the table's name.
import { invalid, unsupported } from "../../base/errors";
import type { Operation, OperationOf } from "../../model/operation";
import type { Cursor } from "../cursor";
import { readColumn, readPartitionField, readProperties } from "./definitions";

export function readCreateTable(cursor: Cursor, ifNotExists: boolean): Operation {
  const columns = cursor.sees("(") ? cursor.enclosedList(() => readColumn(cursor)) : [];
  let create: OperationOf<"create-table"> = { kind: "create-table", columns, ifNotExists };
  const withProperties = (added: [string, string][]): typeof create => ({
    ...create,
    properties: [...(create.properties ?? []), ...added],
  });
  while (cursor.peek() !== undefined) {
    if (cursor.accept("USING")) create = { ...create, format: cursor.name("a format").toLowerCase() };
    else if (cursor.accept("PARTITIONED BY"))
      create = { ...create, partitioning: cursor.enclosedList(() => readPartitionField(cursor)) };
    else if (cursor.accept("TBLPROPERTIES")) create = withProperties(readProperties(cursor));
    else if (cursor.accept("COMMENT")) create = withProperties([["comment", cursor.string()]]);
    else if (cursor.accept("AS")) create = { ...create, source: cursor.expression() };
    else if (cursor.sees("LOCATION"))
      throw invalid(
        "The table is created in the folder that was given, or where its catalog puts it.",
        "Leave out LOCATION.",
      );
    else throw cursor.unexpected("USING, PARTITIONED BY, TBLPROPERTIES, COMMENT or AS");
  }
  return create;
}

export function readConvertToDelta(cursor: Cursor): Operation {
  const columns = cursor.accept("PARTITIONED BY") ? cursor.enclosedList(() => readColumn(cursor)) : undefined;
  return { kind: "convert-to-delta", partitionColumns: columns };
}

/** Supports only the form of Spark's REPLACE TABLE that repartitions the table's own rows. */
export function readReplaceTable(cursor: Cursor, table: readonly string[]): Operation {
  cursor.accept("USING DELTA");
  const fields = cursor.accept("PARTITIONED BY") ? cursor.enclosedList(() => readPartitionField(cursor)) : [];
  const from = cursor.accept("AS SELECT * FROM") ? cursor.path("a table") : [];
  if (from.join(".").toLowerCase() !== table.join(".").toLowerCase() || cursor.peek() !== undefined) {
    throw unsupported(
      "Lakescope replaces a table only with its own rows.",
      "Write REPLACE TABLE t PARTITIONED BY (…) AS SELECT * FROM t.",
    );
  }
  return { kind: "repartition", fields };
}
