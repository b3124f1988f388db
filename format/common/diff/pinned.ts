// Pins the columns of a key or a filter to their ids, and spells them as another version of the schema does.
import type { Mention, PinnedColumn, PinnedFilter } from "../../model/pinned";
import {
  type Field,
  type ResolvedField,
  allFields,
  byName,
  childrenOf,
  fieldById,
  fieldByPath,
  nameOf,
} from "../../model/schema";
import type { Table } from "../../model/table";
import type { Dialect } from "../../model/work";
import { withSqlNames } from "../../sql/duckdb/sql-text";
import { TABLE_NAME } from "../../sql/table-names";
import {
  type Token,
  closingIndex,
  isName,
  isToken,
  nesting,
  quoteIfNeeded,
  readTokens,
} from "../../sql/tokens";

type Ids = Pick<Table, "columnId">;

/** A lambda's parameter that has a column's name is renamed too, as its uses are, which keeps its meaning. */
const BEFORE_OPERAND =
  `AND OR NOT WHERE CASE WHEN THEN ELSE BETWEEN LIKE ILIKE RLIKE REGEXP GLOB IN FROM FOR TO DIV ZONE
  SELECT BOTH LEADING TRAILING PLACING ESCAPE LAMBDA`.split(/\s+/);
const KEYWORDS = ["NOT", "CASE", "WHEN", "IN", "LIKE", "BETWEEN", "NULL", "TRUE", "FALSE"];

/** The innermost bracket that is open at a token, or the LAMBDA whose parameters it is among. */
function openerOf(tokens: readonly Token[], at: number): Token | undefined {
  let [depth, isInBody] = [0, false];
  return tokens.slice(0, at).findLast((token) => {
    depth += nesting(token);
    isInBody ||= depth === 0 && isToken(token, ":");
    return depth > 0 || (depth === 0 && !isInBody && isToken(token, "LAMBDA"));
  });
}

/** Whether a name is a step into a variant, as in `v:a`, or labels a value, as in `{a: 1}` and `f(a := 1)`. */
function isLabel(tokens: readonly Token[], at: number): boolean {
  if (isToken(tokens[at - 1], ":")) return !isToken(openerOf(tokens, at - 1), "[", "{", "LAMBDA");
  if (!isToken(tokens[at + 1], ":")) return false;
  return (
    isToken(tokens[at + 2], "=") || (isToken(tokens[at - 1], "{", ",") && isToken(openerOf(tokens, at), "{"))
  );
}

/** A column may share its name with a function, a type, a keyword or a unit, as `date` and `day` often do. */
function startsColumn(tokens: readonly Token[], at: number): boolean {
  const [before, token, after] = [tokens[at - 1], tokens[at], tokens[at + 1]];
  const isOperand =
    before === undefined ||
    (before.kind === "symbol" ? !isToken(before, ".", "::", ")", "]") : isToken(before, ...BEFORE_OPERAND));
  if (!isOperand || !isName(token) || isToken(token, ...KEYWORDS) || isToken(tokens[at - 2], "EXTRACT"))
    return false;
  return (
    after?.kind !== "string" && after?.kind !== "number" && !isToken(after, "(", "=>") && !isLabel(tokens, at)
  );
}

/** The fields that a dot can reach in a column, through any subscripts. */
function membersOf({ type }: Field): readonly Field[] {
  if (type.kind === "list") return membersOf(type.element);
  return type.kind === "map" ? membersOf(type.value) : childrenOf(type);
}

function mentionsIn(table: Ids, fields: readonly Field[], text: string, dialect?: Dialect): Mention[] {
  const tokens = readTokens(text, true, dialect);
  function pathFrom(at: number, candidates: readonly Field[]): Mention[] {
    const token = tokens[at];
    const field = isName(token) ? byName(candidates, token.value) : undefined;
    const column = field && fieldById(fields, field.id);
    if (token === undefined || column === undefined) return [];
    let next = at + 1;
    while (isToken(tokens[next], "[") && closingIndex(tokens, next) > 0)
      next = closingIndex(tokens, next) + 1;
    const { start } = token;
    return [
      { name: column.field.name, id: table.columnId(column), start, end: start + token.text.length },
      ...(isToken(tokens[next], ".") ? pathFrom(next + 1, membersOf(column.field)) : []),
    ];
  }
  const mentions = tokens.flatMap(({ value }, at) => {
    if (!startsColumn(tokens, at)) return [];
    const isQualified = value.toLowerCase() === TABLE_NAME && isToken(tokens[at + 1], ".");
    const qualified = isQualified ? pathFrom(at + 2, fields) : [];
    return qualified.length > 0 ? qualified : pathFrom(at, fields);
  });
  return mentions.sort((left, right) => left.start - right.start);
}

export function findPinned(
  table: Ids,
  fields: readonly Field[],
  { name, id }: PinnedColumn,
): ResolvedField | undefined {
  if (id === undefined) return fieldByPath(fields, [name]);
  return allFields(fields).find((column) => table.columnId(column) === id);
}

export function followColumn(table: Ids, fields: readonly Field[], pinned: PinnedColumn): PinnedColumn {
  const column = findPinned(table, fields, pinned);
  if (column === undefined) return { ...pinned, isMissing: true };
  return { name: nameOf(column), id: table.columnId(column) };
}

/** A missing column keeps its name and its id, since another version may have it. */
export function followFilter(
  table: Ids,
  schema: readonly Field[],
  filter: PinnedFilter,
  dialect?: Dialect,
): PinnedFilter {
  const fields = withSqlNames(schema);
  const columns: Mention[] = [];
  let { text } = filter;
  for (const mention of filter.columns ?? []) {
    const found = findPinned(table, fields, mention)?.field.name;
    const name = found ?? mention.name;
    const spelling =
      name === mention.name ? filter.text.slice(mention.start, mention.end) : quoteIfNeeded(name);
    const start = mention.start + text.length - filter.text.length;
    text = text.slice(0, start) + spelling + filter.text.slice(mention.end);
    columns.push({
      name,
      id: mention.id,
      start,
      end: start + spelling.length,
      isMissing: found === undefined,
    });
  }
  return {
    text,
    columns: columns.some(({ isMissing }) => isMissing) ? columns : mentionsIn(table, fields, text, dialect),
  };
}
