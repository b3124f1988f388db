// The columns of a statement's source, found before the statement is planned, so that the schema can follow them.
import { type Field, optionalField } from "../../model/schema";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { prepareQuery } from "../query/query";
import { openSession } from "../session/session";
import { tableType } from "../session/table-types";
import { sourceAlias } from "./merge-source";

/** `fields` are the table's, and `isInferred` says that the types are guessed from a CSV or JSON file's text. */
export async function sourceColumns(
  table: Table,
  fields: readonly Field[],
  query: string,
  { signal, scope }: Work,
): Promise<{ alias: string; columns: Field[]; isInferred: boolean }> {
  await using session = await openSession(signal, scope);
  session.destinationColumns = fields;
  session.isChange = true;
  const prepared = await prepareQuery(session, table, query);
  const { sql, readsText } = prepared;
  const { names, types } = await session.stream(`SELECT * FROM (${sql}) LIMIT 0`);
  const columns = types.map((type, index) => optionalField(names[index] ?? "", tableType(type)));
  return {
    alias: await sourceAlias(session, prepared),
    columns,
    isInferred: readsText,
  };
}
