import { invalid } from "../../format/base/errors";
import { type Session, openSession, prepareQuery } from "../../format/engine";
import { exportQuery, exportTarget } from "../../format/features/export/file";
import { parquetSql, scanSql, sectionSql } from "../../format/features/export/sources";
import { sectionOf } from "../../format/features/files/open";
import type { Work } from "../../format/model/work";
import { parseStatements } from "../../format/sql/statements/statements";
import { absoluteLocation } from "../../format/storage/location";
import type { ExportParams, Exported } from "../protocol";
import { scopeOf, withConnections } from "./scope";
import type { TableOpener } from "./opener";

async function rowsSql(opener: TableOpener, session: Session, { file, rows }: ExportParams): Promise<string> {
  if ("statement" in rows) {
    const [statement, second] = parseStatements(rows.statement);
    if (statement?.kind !== "query" || second !== undefined)
      throw invalid("Only the rows of one query can be exported.", "Give one query, and nothing else.");
    return (await prepareQuery(session, undefined, statement.query, { taken: Infinity })).sql;
  }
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
  const { rows } = params;
  const names = "statement" in rows && (await withConnections(opener, rows, parseStatements(rows.statement)));
  await using session = await openSession(work.signal, names ? scopeOf(opener, names) : {});
  work.report({ message: "Reading the rows" });
  const sql = await rowsSql(opener, session, params);
  work.report({ message: "Writing the file" });
  return await exportQuery(session, sql, target);
}
