// A CSV, JSON Lines or Parquet file that a statement names in place of a table.
import path from "node:path";
import type { Session } from "./session";
import { quoteText } from "./sql-text";

export function isFileName(name: string): boolean {
  return /\.\w+$/.test(name);
}

/** A query for the file's rows. */
export function sourceFileSql(session: Session, name: string): Promise<string> {
  const reader = /\.parquet$/i.test(name)
    ? "read_parquet"
    : /json/i.test(path.extname(name))
      ? "read_json"
      : "read_csv";
  return Promise.resolve(`FROM ${reader}(${quoteText(path.resolve(session.scope.folder ?? "", name))})`);
}
