// The sample rows in the preview of a row change.
import type { RowChanges, Session } from "../../engine";
import type { Field } from "../../model/schema";

const SAMPLE_ROWS = 3;
const SAMPLE_COLUMNS = 5;
const LONGEST_CELL = 40;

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
