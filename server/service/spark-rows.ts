// The rows of a table whose files only Spark reads.
import { type TableError, unsupported } from "../../format/base/errors";
import type { ResultSet } from "../../format/model/result";
import { typeText } from "../../format/model/schema";
import type { Table } from "../../format/model/table";
import type { TableState } from "../../format/model/version";
import { sparkName, sparkText } from "../../format/spark/print/text";
import { Translator } from "../../format/spark/print/translator";
import { TABLE_NAME } from "../../format/sql/table-names";
import type { RowsParams, RowsQuery } from "../protocol";
import type { TableOpener } from "./opener";
import { endpointFor, sparkTableOf } from "./spark";

interface SparkRead {
  readonly opener: TableOpener;
  readonly table: Table;
  readonly state: TableState;
  /** Why the rows could not be read here. */
  readonly cause: TableError;
  readonly signal: AbortSignal;
}

async function select(read: SparkRead, query: RowsQuery, columns: string, rest = ""): Promise<ResultSet> {
  const { opener, table, state, cause, signal } = read;
  const route = await opener.route(query.table);
  const endpoint = endpointFor(opener, route);
  if (endpoint === undefined)
    throw unsupported(
      cause.message,
      "Give the table's connection a Spark Connect endpoint, to read them there.",
    );
  const target = { format: table.format, location: table.location, name: [TABLE_NAME], table };
  // A filter changes nothing, so with no dialect chosen it has DuckDB's meaning.
  const scope = { dialect: query.dialect ?? "duckdb" } as const;
  const translator = new Translator(target, state.fields, TABLE_NAME, scope, signal);
  const where = query.filter?.trim() ? ` WHERE ${await translator.expression(query.filter)}` : "";
  // The bare name t lacks the columns _file and _pos. Naming a version or branch makes Spark resolve the table itself.
  const { at } = query;
  const named = at?.kind === "ref" ? sparkText(at.name) : (state.versionId ?? "");
  const version = at === undefined ? ".branch_main" : ` VERSION AS OF ${named}`;
  const sql = `SELECT ${columns} FROM ${TABLE_NAME}${version}${where}${rest}`;
  const { querySpark } = await import("../../format/spark");
  return querySpark(endpoint, sparkTableOf(route, table), sql, { signal, report: () => undefined });
}

export async function pageOnSpark(read: SparkRead, params: RowsParams): Promise<ResultSet> {
  const { fields } = read.state;
  const { sort = [], limit, offset } = params;
  const chosen = sort.map(
    ({ column, descending }) => `${column + 1} ${descending ? "DESC" : "ASC"} NULLS LAST`,
  );
  // Without a total order, pages could overlap.
  const rest = ` ORDER BY ${[...chosen, "_file", "_pos"].join(", ")} LIMIT ${limit} OFFSET ${offset}`;
  const { rows } = await select(read, params, fields.map(({ name }) => sparkName(name)).join(", "), rest);
  return { columns: fields.map(({ name, type }) => ({ name, type: typeText(type) })), rows };
}

export async function countOnSpark(read: SparkRead, query: RowsQuery): Promise<number> {
  return Number((await select(read, query, "count(*)")).rows[0]?.[0]);
}
