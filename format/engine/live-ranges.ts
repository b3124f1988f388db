// The least and greatest values that each data file really holds, once its deletes are applied.
import type { ScanFile } from "../scan";
import { type Field, isFloating } from "../schema";
import type { Scalar } from "../value";
import type { FileContext } from "./files";
import { readLiveRows } from "./relation";
import type { Session } from "./session";
import { fieldSql, withSqlNames } from "./sql-text";
import { scalarFromEngine } from "./values";

export interface LiveRange {
  readonly lower: Scalar;
  readonly upper: Scalar;
}

/** The schema cut down to these leaves, so that no other column is read. */
function narrowed(fields: readonly Field[], ids: ReadonlySet<number>): Field[] {
  return fields.flatMap((field): Field[] => {
    if (field.type.kind !== "struct") return ids.has(field.id) ? [field] : [];
    const members = narrowed(field.type.fields, ids);
    return members.length === 0 ? [] : [{ ...field, type: { kind: "struct", fields: members } }];
  });
}

/**
 * One query for all the files. For each, the ranges by field id, over values that are neither null nor NaN. `leaves`
 * are among `fields`, and not under a list or a map.
 */
export async function measureLiveRanges(
  session: Session,
  context: FileContext,
  files: readonly ScanFile[],
  fields: readonly Field[],
  leaves: readonly Field[],
): Promise<Map<number, LiveRange>[]> {
  const read = withSqlNames(narrowed(fields, new Set(leaves.map(({ id }) => id))));
  const aggregates = leaves.flatMap(({ id, type }) => {
    const value = fieldSql(read, id) ?? "NULL";
    const filter = isFloating(type) ? ` FILTER (NOT isnan(${value}))` : "";
    return [`min(${value})${filter}`, `max(${value})${filter}`];
  });
  const { sql } = await readLiveRows(session, context, files, read);
  const rows = await session.rows(`SELECT ${["file", ...aggregates].join(", ")} FROM (${sql}) GROUP BY file`);
  const ranges = files.map(() => new Map<number, LiveRange>());
  for (const [file, ...cells] of rows) {
    for (const [index, { id }] of leaves.entries()) {
      const [lower = null, upper = null] = cells.slice(index * 2, index * 2 + 2).map(scalarFromEngine);
      if (lower !== null && upper !== null) ranges[Number(file)]?.set(id, { lower, upper });
    }
  }
  return ranges;
}
