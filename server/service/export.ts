import { invalid } from "../../format/base/errors";
import { type Session, openSession, prepareQuery } from "../../format/engine";
import { exportQuery, exportTarget } from "../../format/features/export/file";
import { parquetSql, scanSql, sectionSql } from "../../format/features/export/sources";
import { sectionOf } from "../../format/features/files/open";
import type { Scope, Work } from "../../format/model/work";
import { soleStatement } from "../../format/sql/statements/script";
import { parseStatements } from "../../format/sql/statements/statements";
import { absoluteLocation } from "../../format/storage/location";
import type { ExportParams, Exported, StatementParams } from "../protocol";
import { withConnections } from "./scope";
import { statementScope } from "./script-scope";
import { withEvaluatedTimes } from "./times";
import type { TableOpener } from "./opener";
import { shownSql } from "./show";

/** Where the rows come from, and the scope in which their SQL is built. */
interface Source {
  readonly scope: Scope;
  readonly sql: (session: Session) => Promise<string>;
}

async function querySource(opener: TableOpener, params: StatementParams): Promise<Source> {
  const statements = parseStatements(params.statement, params);
  const statement = soleStatement(statements);
  if (statement?.kind !== "query" && statement?.kind !== "show")
    throw invalid(
      "Only the rows of one query can be exported.",
      "Give one query, after any SET, USE or temporary view.",
    );
  const connected = await withConnections(opener, params, statements);
  const scope = statementScope(opener, connected, statement.state);
  return {
    scope,
    async sql(session) {
      if (statement.kind === "show") return shownSql(opener, connected, statement, session);
      const { query } = await withEvaluatedTimes(statement, scope, session.signal);
      return (await prepareQuery(session, undefined, query, { taken: Infinity })).sql;
    },
  };
}

async function gridSql(
  opener: TableOpener,
  session: Session,
  file: string,
  rows: Exclude<ExportParams["rows"], StatementParams>,
): Promise<string> {
  if ("table" in rows)
    return scanSql(session, await (await opener.open(rows.table)).stateAt(rows.at, session.signal), rows);

  const source = await opener.openFile(rows.location);
  if (source.location === absoluteLocation(file))
    throw invalid(`${file} is the file that the rows come from.`, "Choose another name.");
  return source.kind === "parquet" && rows.section === "rows"
    ? parquetSql(session, (await opener.route(source.location)).storage, source.location, rows)
    : sectionSql(session, sectionOf(source, rows.section), rows);
}

export async function exportRows(opener: TableOpener, params: ExportParams, work: Work): Promise<Exported> {
  const target = await exportTarget(params.file);
  const { file, rows } = params;
  const source: Source =
    "statement" in rows
      ? await querySource(opener, rows)
      : { scope: { dialect: rows.dialect }, sql: (session) => gridSql(opener, session, file, rows) };
  await using session = await openSession(work.signal, source.scope);
  work.report({ message: "Reading the rows" });
  const sql = await source.sql(session);
  work.report({ message: "Writing the file" });
  return await exportQuery(session, sql, target);
}
