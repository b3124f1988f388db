// The tables that a statement names, found from its tokens alone, since it may be half written.
import { type Token, closingIndex, isName, isToken, nesting, pathAt, splitDottedName } from "./tokens";

export interface TableReference {
  readonly path: readonly string[];
  readonly alias: string;
}

const BEFORE_TABLE = "FROM JOIN INTO TABLE USING OVERWRITE".split(" ");
const STARTS_WITH_TABLE = "UPDATE OPTIMIZE RESTORE VACUUM DESCRIBE DESC SUMMARIZE".split(" ");
const SECOND_WORDS = "HISTORY DETAIL EXTENDED TBLPROPERTIES PARTITIONS".split(" ");
const CLAUSES = "SELECT FROM WHERE GROUP ORDER HAVING SET VALUES LIMIT QUALIFY WHEN".split(" ");
const JOINS = "ON USING JOIN LEFT RIGHT FULL INNER CROSS NATURAL SEMI ANTI ASOF".split(" ");
const NO_ALIAS = [...CLAUSES, ...JOINS, ..."UNION EXCEPT INTERSECT ADD DROP RENAME ALTER WRITE".split(" ")];

/** The keyword of the clause in which a token stands, within its own brackets. */
function clauseAt(tokens: readonly Token[], at: number): Token | undefined {
  let depth = 0;
  for (const token of tokens.slice(0, at).reverse()) {
    depth -= nesting(token);
    if (depth < 0) return undefined;
    if (depth === 0 && isToken(token, ...CLAUSES)) return token;
  }
  return undefined;
}

/** Whether a table's name belongs at this index. */
export function expectsTableName(tokens: readonly Token[], at: number): boolean {
  const before = tokens[at - 1];
  if (isToken(before, ",")) return isToken(clauseAt(tokens, at), "FROM");
  // These are IS DISTINCT FROM and EXTRACT(part FROM …).
  const isOperand = isToken(tokens[at - 2], "DISTINCT") || isToken(tokens[at - 4], "EXTRACT");
  if (isToken(before, "LIKE", "CLONE"))
    return isToken(tokens[0], "CREATE", "REPLACE") && !clauseAt(tokens, at);
  if (isToken(before, ...BEFORE_TABLE)) return !isOperand;
  return at <= 2 && isToken(before, ...(at === 1 ? STARTS_WITH_TABLE : SECOND_WORDS));
}

function tableReferenceAt(tokens: readonly Token[], at: number): TableReference[] {
  let path = pathAt(tokens, at);
  let next = at + path.length * 2 - 1;
  if (isToken(tokens[at], "TABLE_CHANGES", "TABLE_CHANGES_BY_PATH") && isToken(tokens[next], "(")) {
    path = splitDottedName(tokens[next + 1]?.value ?? "");
    next = closingIndex(tokens, next) + 1;
  }
  if (isToken(tokens[next], "FOR")) next++;
  if (isToken(tokens[next + 1], "AS") && isToken(tokens[next + 2], "OF"))
    next += isToken(tokens[next + 3], "-", "TIMESTAMP", "TIMESTAMPTZ", "DATE") ? 5 : 4;
  const alias = tokens[isToken(tokens[next], "AS") ? next + 1 : next];
  const name = isName(alias) && !isToken(alias, ...NO_ALIAS) ? alias.value : path.at(-1);
  return path.length === 0 || name === undefined ? [] : [{ path, alias: name }];
}

export function tableReferencesIn(tokens: readonly Token[]): TableReference[] {
  return tokens.flatMap((token, at) =>
    isName(token) && expectsTableName(tokens, at) ? tableReferenceAt(tokens, at) : [],
  );
}
