// `SELECT * FROM 'file'`, the one query whose columns go into a table by name without its saying so.
import type { Scope } from "../plan";
import { rowsNamed } from "../sql/table-names";
import { type Token, isToken, tokenize } from "../sql/tokens";

export interface StarredFile {
  readonly name: string;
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
  const [file, ...rest] = start === undefined ? [] : tokens.slice(start.length);
  if (file === undefined || !["string", "name"].includes(file.kind) || !file.value.includes("."))
    return undefined;
  const next = rest[isToken(rest[0], "AS") ? 2 : startsClause(rest[0]) ? 0 : 1];
  if (next !== undefined && !startsClause(next)) return undefined;
  const isTable = (await rowsNamed(scope, undefined, { table: [file.value] })) !== undefined;
  return isTable ? undefined : { name: file.value, isWhole: next === undefined };
}
