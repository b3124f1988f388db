// The columns of a statement's source, found before the statement is planned, so that the schema can follow them.
import { type Field, optionalField } from "../../model/schema";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { prepareQuery } from "../query/query";
import { openSession } from "../session/session";
import { tableType } from "../session/table-types";
import { sourceAlias } from "./merge-source";

/** `fields` are the table's, whose types a CSV or JSON file's columns of the same names take. */
export async function sourceColumns(
  table: Table,
  fields: readonly Field[],
  query: string,
  { signal, scope }: Work,
): Promise<{ alias: string; columns: Field[] }> {
  await using session = await openSession(signal, scope);
  session.destinationColumns = fields;
  const { sql } = await prepareQuery(session, table, query);
  const { names, types } = await session.stream(`SELECT * FROM (${sql}) LIMIT 0`);
  const columns = types.map((type, index) => optionalField(names[index] ?? "", tableType(type)));
  return { alias: await sourceAlias(session, sql), columns };
}
