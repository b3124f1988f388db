// Prepares a change as running it would, and stops before any row is read. Checks as you type so agree with the run.
import type { OperationOf } from "../../model/operation";
import { evolvesSchema } from "../../model/operation-traits";
import type { Scan } from "../../model/scan";
import { type Field, byName } from "../../model/schema";
import { literal, positionalNames, quoteName, withSqlNames } from "../../sql/duckdb/sql-text";
import { ensureBoolean } from "../query/filter";
import { describeQuery } from "../query/translation-host";
import type { Session } from "../session/session";
import { withDialectConversions } from "./conversions";
import { namedMetadataFields } from "./named-metadata";
import { type RowStatement, ensureOneValueEach, prepareStatement } from "./row-clauses";
import { prepareNewRows } from "./values-list";

/** `query` has a column for each target. */
async function ensureStorable(session: Session, query: string, targets: readonly Field[]): Promise<void> {
  if (targets.length === 0) return;
  const rows = `(${query}) AS source(${positionalNames(targets.length, "s").join(", ")})`;
  await withDialectConversions(session, rows, targets, []);
}

export async function bindRowStatement(session: Session, scan: Scan, statement: RowStatement): Promise<void> {
  const { fields, hiddenFields = [] } = scan;
  const nameable = [...fields, ...namedMetadataFields(hiddenFields, statement)];
  const { alias, clauses, merge } = await prepareStatement(session, undefined, nameable, statement);
  const sourceColumns = merge && (await describeQuery(session, merge.source)).map(({ name }) => name);
  const nulls = withSqlNames([...fields, ...namedMetadataFields(hiddenFields, statement, sourceColumns)]).map(
    ({ name, type }) => `${literal(type, null)} AS ${quoteName(name)}`,
  );
  const target = `(SELECT ${nulls.join(", ")}) AS ${quoteName(alias)}`;
  const source = merge ? `(${merge.source}) AS ${quoteName(merge.alias)}` : target;
  const joined = merge ? `${target} JOIN ${source} ON ${merge.on}` : target;
  const from = { matched: joined, "not-matched": source, "not-matched-by-source": target };
  if (merge !== undefined) await session.run(`DESCRIBE SELECT 1 FROM ${joined}`);
  for (const { when, condition = "true", assignments = [] } of clauses) {
    const given = assignments.filter(({ value }) => !/^default$/i.test(value));
    const select = (some: typeof given): string =>
      `SELECT ${[...some.map(({ value }) => value), "1"].join(", ")} FROM ${from[when]} WHERE ${condition}`;
    await session.run(`DESCRIBE ${select(given)}`);
    await ensureBoolean(session, `SELECT ${condition} FROM ${from[when]}`, "The condition");
    if (given.length > 0)
      await ensureOneValueEach(
        session,
        given.map(({ value }) => value),
        from[when],
      );
    if (evolvesSchema(statement)) continue;
    const whole = given.flatMap((each) => {
      const field = each.column.length === 1 ? byName(fields, each.column.join()) : undefined;
      return field === undefined ? [] : [{ ...each, field }];
    });
    await ensureStorable(
      session,
      select(whole),
      whole.map(({ field }) => field),
    );
  }
}

/** `targets` are the columns that the source fills by position. A VALUES list must be as wide as they are. */
export async function bindNewRows(
  session: Session,
  insert: OperationOf<"insert" | "overwrite" | "upsert">,
  targets: readonly Field[],
): Promise<void> {
  await session.begin();
  const { sql } = await prepareNewRows(session, undefined, insert.source, targets);
  const { length } = await describeQuery(session, sql);
  if (length === targets.length && insert.byName !== true && !evolvesSchema(insert))
    await ensureStorable(session, sql, targets);
}
