// What a change to rows will do, in words: its counts, a sample, and what each mode would write.
import { sumOf } from "../../base/collections";
import { bytesText, countText } from "../../base/display";
import {
  type RowChanges,
  type RowCommand,
  type RowCounts,
  type Session,
  type TouchedFile,
  statementKindOf,
} from "../../engine";
import type { ResultSet } from "../../model/plan";
import type { Field } from "../../model/schema";

export type RowMode = "copy-on-write" | "merge-on-read";

const SAMPLE_ROWS = 3;
const SAMPLE_COLUMNS = 5;
const LONGEST_CELL = 40;

/** A scattered position takes two bytes in a vector, and about as many in compressed Parquet. */
const BYTES_PER_POSITION = 2;

const VERBS = [
  ["updated", "Update", "Updated"],
  ["deleted", "Delete", "Deleted"],
  ["inserted", "Insert", "Inserted"],
] as const;

/** Such as `Update 2 rows and insert 1 row`. */
export function countsSentence(counts: RowCounts, tense: "planned" | "done"): string {
  const parts = VERBS.filter(([key]) => counts[key] > 0).map(([key, planned, done], index) => {
    const verb = tense === "planned" ? planned : done;
    return `${index === 0 && counts.purpose === undefined ? verb : verb.toLowerCase()} ${countText(counts[key], "row")}`;
  });
  return [counts.purpose?.[tense] ?? [], new Intl.ListFormat("en-GB").format(parts)].flat().join(": ");
}

/** Spark's columns for Delta. For Iceberg, Spark returns none. */
export function countsResultOf(command: RowCommand, { updated, deleted, inserted }: RowCounts): ResultSet {
  const detail = { num_updated_rows: updated, num_deleted_rows: deleted, num_inserted_rows: inserted };
  const counts = {
    num_affected_rows: updated + deleted + inserted,
    ...(statementKindOf(command) === "merge" ? detail : {}),
  };
  return {
    columns: Object.keys(counts).map((name) => ({ name, type: "long" })),
    rows: [Object.values(counts).map(String)],
  };
}

export function everyRowWarnings(statement: RowCommand): string[] {
  return (statement.kind === "delete" || statement.kind === "update") && statement.where === undefined
    ? ["There is no WHERE, so this is every row."]
    : [];
}

function cellSql(column: string): string {
  const text = `CAST(${column} AS VARCHAR)`;
  return `coalesce(CASE WHEN length(${text}) > ${LONGEST_CELL} THEN left(${text}, ${LONGEST_CELL}) || '…' ELSE ${text} END, 'NULL')`;
}

/** The first few rows of each kind, a line each. An update shows the values that it changes. */
export async function sampleLines(
  session: Session,
  fields: readonly Field[],
  { deleted, deletedSql, replacedSql, written }: RowChanges,
): Promise<string[]> {
  const lines: string[] = [];
  async function add(
    verb: string,
    before: string,
    after?: { sql: string; assigned: readonly Field[] },
  ): Promise<void> {
    const shown = fields.filter((field, index) => index < SAMPLE_COLUMNS || after?.assigned.includes(field));
    const cells = (side: string): string[] =>
      shown.map((field) => cellSql(`${side}.c${fields.indexOf(field)}`));
    const first = `(FROM (${after?.sql ?? before}) ORDER BY file, pos LIMIT ${SAMPLE_ROWS}) AS new`;
    const from = after === undefined ? first : `${first} JOIN (${before}) AS old USING (file, pos)`;
    const columns = [...cells("new"), ...cells(after === undefined ? "new" : "old")];
    for (const row of await session.rows(`SELECT ${columns.join(", ")} FROM ${from} ORDER BY file, pos`)) {
      const values = shown.map(({ name }, index) => {
        const [now, was] = [String(row[index]), String(row[shown.length + index])];
        return `${name}: ${now === was ? now : `${was} → ${now}`}`;
      });
      lines.push(`${verb} { ${[...values, ...(shown.length < fields.length ? ["…"] : [])].join(", ")} }`);
    }
  }
  for (const rows of written) if (rows.action === "update") await add("Updates", replacedSql, rows);
  if (deleted > 0) await add("Deletes", deletedSql);
  for (const rows of written) if (rows.action === "insert") await add("Inserts", rows.sql);
  return lines;
}

export interface ModeFacts {
  readonly mode: RowMode;
  readonly sizeOf: (touched: TouchedFile) => number;
  /** What marks deleted rows, and the bytes that one takes when it is empty. Absent for a table that cannot. */
  readonly marker?: { readonly noun: string; readonly overheadBytes: number };
  /** How to have the other mode. */
  readonly switchHint: string;
}

/** The files touched, and the bytes that each mode would write, going by the size of the rows in those files. */
export function modeLines(changes: RowChanges, { mode, sizeOf, marker, switchHint }: ModeFacts): string[] {
  const { touched, updated, inserted } = changes;
  if (touched.length === 0) return [];
  const partly = touched.filter(({ keptCount }) => keptCount > 0);
  const storedRows = sumOf(
    touched,
    ({ file, goneCount, keptCount }) => file.recordCount ?? goneCount + keptCount,
  );
  const [touchedBytes, kept] = [sumOf(touched, sizeOf), sumOf(partly, ({ keptCount }) => keptCount)];
  const rowsBytes = (count: number): number => (touchedBytes * count) / storedRows;
  const marks = sumOf(
    partly,
    ({ goneCount }) => (marker?.overheadBytes ?? 0) + goneCount * BYTES_PER_POSITION,
  );
  const about = (bytes: number): string => `about ${bytesText(Math.ceil(bytes))}`;
  const [copying, marking] = [
    about(rowsBytes(kept + updated + inserted)),
    about(rowsBytes(updated + inserted) + marks),
  ];

  const whole = touched.length - partly.length;
  const files = countText(partly.length, "file");
  const chosen =
    mode === "copy-on-write"
      ? `Copy-on-write: rewrites ${files}, copying ${countText(kept, "other row")}, and writes ${copying}.`
      : `Merge-on-read: marks the rows of ${files} in ${marker?.noun ?? ""}, and writes ${marking}.`;
  const other =
    mode === "copy-on-write"
      ? `Merge-on-read would write ${marking}`
      : `Copy-on-write would write ${copying}`;
  return [
    whole > 0 &&
      `${updated > 0 ? "Replaces" : "Drops"} ${countText(whole, "file")} in which every row matches.`,
    partly.length === 0 && updated + inserted > 0 && `Either mode writes ${copying}.`,
    partly.length > 0 && chosen,
    partly.length > 0 && `${other}: ${switchHint}.`,
    `No file is deleted: earlier versions keep the ${countText(touched.length, "file")} touched (${bytesText(touchedBytes)}).`,
  ].filter((line) => line !== false);
}
