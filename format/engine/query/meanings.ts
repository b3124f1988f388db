// What a part of a change means with no dialect chosen, found from types alone, for a change that Spark is to make.
import { TableError } from "../../base/errors";
import type { DataType, Field } from "../../model/schema";
import type { Table } from "../../model/table";
import { expressionTokens } from "../../sql/dialect";
import {
  type Mode,
  type OuterTable,
  type Translation,
  translateExpression,
  translateQuery,
} from "../../sql/spark";
import { TwoMeaningsError } from "../../sql/spark/values/errors";
import { columnType, typeName } from "../../sql/spark/values/types";
import { withTableViews } from "../../sql/table-views";
import { readTokens } from "../../sql/tokens";
import type { Session } from "../session/session";
import { queryNames } from "./query";
import { hostColumns, translationHost } from "./translation-host";

export interface ChangePart {
  readonly text: string;
  readonly role: "condition" | "value" | "query";
  /** The types of the columns that store its values, where they are known. */
  readonly types: readonly (DataType | undefined)[];
  /** What an expression can read: the table's row, and what follows a merge's USING. */
  readonly row?: { readonly alias: string; readonly fields: readonly Field[] };
  readonly source?: string;
}

/** `spark` is Spark SQL with one meaning. `doubtful` is Spark SQL too, but only its rows show whether the dialects agree. */
export type Meaning = "spark" | "doubtful" | "duckdb";

function isLexedAlike(text: string): boolean {
  const [spark, duckdb] = (["spark", "duckdb"] as const).map((dialect) =>
    JSON.stringify(readTokens(text, true, dialect).map(({ kind, value }) => [kind, value])),
  );
  return spark === duckdb;
}

/** Throws if the part has two meanings. */
export async function meaningOf(
  session: Session,
  table: Table | undefined,
  { text, role, types, row, source }: ChangePart,
): Promise<Meaning> {
  const names = queryNames(session, table);
  const host = translationHost(session, names);
  function read(
    sql: string,
    as: ChangePart["role"],
    mode: Mode,
    tables: readonly OuterTable[] = [],
  ): Promise<Translation> {
    const given = { text: sql, tokens: withTableViews(expressionTokens(sql), names.versions) };
    return as === "query"
      ? translateQuery(host, given, mode)
      : translateExpression(host, given, mode, tables, as);
  }
  let isStoring = false;
  try {
    const tables: OuterTable[] = row ? [{ alias: row.alias, columns: hostColumns(row.fields) }] : [];
    if (source !== undefined) {
      const { alias = "source", outputs = [] } = await read(`SELECT * FROM ${source}`, "query", "mixed");
      tables.push({ alias, columns: outputs });
    }
    const agreed = await read(text, role, "agreed", tables);
    if (!isLexedAlike(text)) return "duckdb";
    // Storing a value converts it, and the dialects must do that alike too.
    isStoring = true;
    const { outputs } = await read(text, role, "spark", tables);
    const readings = [agreed];
    for (const [at, type] of types.entries()) {
      const [column, wanted] = [outputs?.[at], type && typeName(columnType(type))];
      if (wanted === undefined) continue;
      const from = column ? [{ alias: "given", columns: [{ ...column, name: "stored" }] }] : tables;
      readings.push(await read(`CAST((${column ? "stored" : text}) AS ${wanted})`, "value", "agreed", from));
    }
    return readings.some(({ sql }) => sql.includes(" has two meanings here")) ? "doubtful" : "spark";
  } catch (error) {
    if (error instanceof TwoMeaningsError && isStoring) return "doubtful";
    if (error instanceof TwoMeaningsError || !(error instanceof TableError) || error.code === "cancelled")
      throw error;
    return "duckdb";
  }
}
