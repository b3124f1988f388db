// `SELECT * FROM 'file'`, the one query whose columns go into a table by name without its saying so.
import type { Scope } from "../model/work";
import { type FileOptions, fileAt } from "./file-options";
import { rowsNamed } from "./table-names";
import { type Token, isToken, tokenize } from "./tokens";

export interface StarredFile {
  readonly name: string;
  readonly options: FileOptions;
  /** Whether no WHERE, ORDER BY or LIMIT follows it. */
  readonly isWhole: boolean;
}

function startsClause(token: Token | undefined): boolean {
  return ["WHERE", "ORDER", "LIMIT", "OFFSET"].some((word) => isToken(token, word));
}

/** The name may be in any quotes, and have an alias. Whether there is such a file is the caller's to find. */
export async function starredFile(scope: Scope, source: string): Promise<StarredFile | undefined> {
  const tokens = tokenize(source);
  const start = [["SELECT", "*", "FROM"], ["FROM"]].find((words) =>
    words.every((word, index) => isToken(tokens[index], word)),
  );
  const file = start && fileAt(tokens, start.length);
  if (start === undefined || file === undefined) return undefined;
  const rest = tokens.slice(start.length + file.length);
  const next = rest[isToken(rest[0], "AS") ? 2 : startsClause(rest[0]) ? 0 : 1];
  if (next !== undefined && !startsClause(next)) return undefined;
  const isTable = (await rowsNamed(scope, undefined, { table: [file.name] })) !== undefined;
  return isTable ? undefined : { name: file.name, options: file.options, isWhole: next === undefined };
}
