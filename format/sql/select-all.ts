// Recognizes `SELECT * FROM 'file'`, the only query whose columns are inserted by name without BY NAME.
import type { Scope } from "../model/work";
import { type FileOptions, fileAt } from "./file-options";
import { resolveTableName } from "./table-names";
import { type Token, isToken, tokenize } from "./tokens";

interface SelectedFile {
  readonly name: string;
  readonly options: FileOptions;
  /** Whether no WHERE, ORDER BY or LIMIT follows it. */
  readonly isWhole: boolean;
}

function startsClause(token: Token | undefined): boolean {
  return isToken(token, "WHERE", "ORDER", "LIMIT", "OFFSET");
}

/** The name may be in any quotes, and have an alias. This does not check that the file exists. */
export async function selectAllFromFile(scope: Scope, source: string): Promise<SelectedFile | undefined> {
  const tokens = tokenize(source);
  const start = [["SELECT", "*", "FROM"], ["FROM"]].find((words) =>
    words.every((word, index) => isToken(tokens[index], word)),
  );
  const file = start && fileAt(tokens, start.length);
  if (start === undefined || file === undefined) return undefined;
  const rest = tokens.slice(start.length + file.length);
  const next = rest[isToken(rest[0], "AS") ? 2 : startsClause(rest[0]) ? 0 : 1];
  if (next !== undefined && !startsClause(next)) return undefined;
  const isTable = (await resolveTableName(scope, undefined, { table: [file.name] })) !== undefined;
  return isTable ? undefined : { name: file.name, options: file.options, isWhole: next === undefined };
}
