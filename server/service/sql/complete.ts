// What may be typed at a position in a script.
import { type Field, fieldByPath } from "../../../format/model/schema";
import {
  type TableReference,
  expectsTableName,
  tableReferencesIn,
} from "../../../format/sql/table-references";
import { PROCEDURE_PARAMETERS } from "../../../format/sql/statements/procedures";
import { readScript, scriptTokens } from "../../../format/sql/statements/script";
import { initialState } from "../../../format/sql/statements/state";
import { viewIn } from "../../../format/sql/statements/views";
import { resolveTableName } from "../../../format/sql/table-names";
import {
  type Token,
  isName,
  isStray,
  isToken,
  splitDottedName,
  spanOf,
  splitTokens,
} from "../../../format/sql/tokens";
import type { ScriptParams, SqlCompletion, SqlSuggestion } from "../../protocol";
import { withConnections } from "../scope";
import type { TableOpener } from "../opener";
import { inSetting, viewFields, viewsIn } from "./complete-script";
import { type Draft, Drafts } from "./drafts";
import { functionsOf } from "./functions";
import * as suggest from "./suggestions";

interface Position {
  readonly drafts: Drafts;
  readonly signal: AbortSignal;
  /** The whole statement. */
  readonly tokens: readonly Token[];
  /** The tokens before the dotted name that is being typed. */
  readonly before: readonly Token[];
  /** That name's finished parts. */
  readonly qualifier: readonly string[];
}

/** The dotted name with which some tokens end. */
function lastPath(tokens: readonly Token[]): string[] {
  const last = tokens.at(-1);
  if (!isName(last)) return [];
  return [...(isToken(tokens.at(-2), ".") ? lastPath(tokens.slice(0, -2)) : []), last.value];
}

function endsWith(tokens: readonly Token[], ...phrases: readonly string[]): boolean {
  return phrases.some((phrase) =>
    phrase.split(" ").every((word, at, all) => isToken(tokens.at(at - all.length), word)),
  );
}

function draftOf({ drafts }: Position, path: readonly string[] = []): Promise<Draft | undefined> {
  return drafts.named(path).catch(() => undefined);
}

/** Whether the name of a column to write comes next: in the list after SET, or in the brackets after INSERT. */
function expectsTarget(before: readonly Token[]): boolean {
  const list = before.findLastIndex((token) =>
    isToken(token, "SET", "INSERT", "WHERE", "WHEN", "SELECT", "VALUES"),
  );
  if (isToken(before[list], "INSERT")) return endsWith(before, "(", ",");
  return isToken(before[list], "SET") && splitTokens(before.slice(list + 1), ",").at(-1)?.length === 0;
}

async function fieldsOf(
  { drafts, before, signal }: Position,
  { path }: TableReference,
): Promise<readonly Field[]> {
  try {
    if (viewIn(drafts.state, path) !== undefined) return await viewFields(drafts.scope, path.join(), signal);
    const rows = await resolveTableName(drafts, undefined, { table: path });
    const state = await (rows?.inspection === undefined
      ? rows?.source.stateAt(rows.at, signal)
      : rows.source.inspect(rows.inspection, signal));
    // A metadata column can be read, but not set.
    return [...(state?.fields ?? []), ...(expectsTarget(before) ? [] : (state?.hiddenFields ?? []))];
  } catch {
    return (await drafts.named(path).catch(() => undefined))?.fields ?? [];
  }
}

async function inCall(position: Position): Promise<SqlSuggestion[]> {
  const { tokens, before, qualifier, signal } = position;
  const open = before.findIndex((token) => isToken(token, "("));
  if (open < 0) return suggest.procedures(qualifier.length === 0 ? "system." : "");
  const parameters = PROCEDURE_PARAMETERS.get(before[open - 1]?.value.toLowerCase() ?? "") ?? [];
  const parameterOf = ([name, arrow]: readonly Token[], index: number): string | undefined =>
    isToken(arrow, "=>") ? name?.value.toLowerCase() : parameters[index];
  const typed = splitTokens(before.slice(open + 1), ",");
  const current = typed.at(-1) ?? [];
  const given = splitTokens(tokens.slice(open + 1, isToken(tokens.at(-1), ")") ? -1 : undefined), ",");
  const table = given.find((argument, index) => parameterOf(argument, index) === "table")?.at(-1);
  const draft = await draftOf(position, splitDottedName(table?.value ?? ""));

  const isAfterNamed = current.length === 0 && typed.some(([, arrow]) => isToken(arrow, "=>"));
  const parameter = isAfterNamed ? "" : (parameterOf(current, typed.length - 1) ?? "");
  let values: SqlSuggestion[] = [];
  if (parameter === "table") values = suggest.tables(position.drafts).map(suggest.asText);
  if (parameter === "snapshot_id") values = await suggest.versions(draft, "id", signal);
  if (parameter === "timestamp") values = await suggest.versions(draft, "time", signal);
  if (["ref", "branch", "to"].includes(parameter)) values = suggest.refs(draft).map(suggest.asText);
  const taken = given.map((argument, index) =>
    index === typed.length - 1 ? "" : parameterOf(argument, index),
  );
  const names = current.length > 0 ? [] : parameters.filter((name) => !taken.includes(name));
  return [...names.map((label) => ({ kind: "argument", label, text: `${label} => ` }) as const), ...values];
}

/** Undefined where no version or ref belongs. */
async function inVersion(position: Position): Promise<SqlSuggestion[] | undefined> {
  const { before, tokens, signal } = position;
  const isById = endsWith(before, "VERSION AS OF", "SYSTEM_VERSION AS OF");
  if (isById || endsWith(before, "TIMESTAMP AS OF", "SYSTEM_TIME AS OF")) {
    const draft = await draftOf(
      position,
      lastPath(before.slice(0, isToken(before.at(-4), "FOR", "TO") ? -4 : -3)),
    );
    const versions = await suggest.versions(draft, isById ? "id" : "time", signal);
    return [...(isById ? suggest.refs(draft).map(suggest.asText) : []), ...versions];
  }
  const target = (): Promise<Draft | undefined> => draftOf(position, tableReferencesIn(tokens)[0]?.path);
  if (endsWith(before, "AS OF VERSION")) return suggest.versions(await target(), "id", signal);
  if (endsWith(before, "DROP BRANCH", "REPLACE BRANCH", "DROP TAG", "REPLACE TAG"))
    return suggest.refs(await target(), before.at(-1)?.value.toLowerCase());
  return undefined;
}

async function inExpression(position: Position): Promise<SqlSuggestion[]> {
  const { drafts, tokens, before, qualifier } = position;
  const mentions = tableReferencesIn(tokens);
  const owner = mentions.find(({ alias }) => alias.toLowerCase() === qualifier[0]?.toLowerCase());
  const path = owner === undefined ? qualifier : qualifier.slice(1);
  const found: SqlSuggestion[] = [];
  for (const mention of owner === undefined ? mentions : [owner]) {
    const fields = await fieldsOf(position, mention);
    const type =
      path.length === 0 ? ({ kind: "struct", fields } as const) : fieldByPath(fields, path)?.field.type;
    if (type?.kind === "struct") found.push(...suggest.columns(type.fields, mention.path.join(".")));
  }
  if (qualifier.length > 0) return found;
  const aliases = mentions.map(({ alias, path: table }) => suggest.named("table", alias, table.join(".")));
  const isValue = !expectsTarget(before) && !isToken(before[0], "ALTER", "DROP", "SHOW", "DESCRIBE", "USE");
  const functions = isValue ? await functionsOf(drafts.state.dialect) : [];
  return [...found, ...aliases, ...suggest.keywords(suggest.CLAUSES), ...functions];
}

async function suggestionsAt(position: Position): Promise<SqlSuggestion[]> {
  const { drafts, tokens, before, qualifier, signal } = position;
  if (before.length === 0) return suggest.keywords(suggest.STATEMENTS);
  if (isToken(before[0], "EXPLAIN"))
    return suggestionsAt({ ...position, tokens: tokens.slice(1), before: before.slice(1) });
  if (isToken(before[0], "SET", "RESET")) return inSetting(before, qualifier);
  if (endsWith(before, "DROP VIEW")) return viewsIn(drafts.state);
  if (isToken(before[0], "CALL")) return inCall(position);
  if (endsWith(before, "TABLE_CHANGES (")) return suggest.tables(drafts).map(suggest.asText);
  if (expectsTableName(tokens, before.length)) {
    if (isToken(before[0], "CREATE") && endsWith(before, "USING")) return suggest.keywords("iceberg,delta");
    return [
      ...(qualifier.length === 0 ? viewsIn(drafts.state) : []),
      ...suggest.tables(drafts, qualifier),
      ...(await suggest.members(await draftOf(position, qualifier), signal)),
    ];
  }
  if (isToken(before[0], "ALTER") && before.length === lastPath(before).length * 2 + 1)
    return suggest.keywords(suggest.ALTERATIONS);
  return (await inVersion(position)) ?? inExpression(position);
}

/** Whether the text between two tokens leaves a comment open. */
function endsInComment(gap: string): boolean {
  return /--[^\n]*$/.test(gap) || gap.lastIndexOf("/*") > gap.lastIndexOf("*/");
}

export async function completeScript(
  opener: TableOpener,
  params: ScriptParams & { readonly offset: number },
  signal: AbortSignal,
): Promise<SqlCompletion> {
  const { script, offset } = params;
  const all = scriptTokens(script, params);
  const first = all.findLastIndex((token) => isToken(token, ";") && token.start < offset) + 1;
  const end = all.findIndex((token) => isToken(token, ";") && token.start >= offset);
  const tokens = all.slice(first, end < 0 ? undefined : end);

  const begun = tokens.filter(({ start }) => start < offset);
  const last = begun.at(-1);
  const isInside =
    last !== undefined && offset <= spanOf([last]).end && (last.kind !== "symbol" || isStray(last));
  // What follows a quote that is still open has been read as a word.
  const length = !isInside ? 0 : begun.slice(-2, -1).some(isStray) && !last.isSpaced ? 2 : 1;
  const typed = begun.slice(begun.length - length);
  const span = length === 0 ? { start: offset, end: offset } : spanOf(typed);
  if (endsInComment(script.slice(spanOf(all.slice(0, first + begun.length)).end, offset)))
    return { span, items: [] };

  const names = await withConnections(opener, params).catch(() => params);
  const drafts = new Drafts(opener, names, signal);
  drafts.enter(initialState(params));
  for (const { statement } of readScript(script.slice(0, spanOf(all.slice(0, first)).end), params)) {
    if (statement?.kind === "session") drafts.enter(statement.next);
    if (statement?.kind === "change") await drafts.record(statement);
  }
  const lead = begun.slice(0, begun.length - length);
  const qualifier = isToken(lead.at(-1), ".") ? lastPath(lead.slice(0, -1)) : [];
  const before = lead.slice(0, lead.length - qualifier.length * 2);
  const found = await suggestionsAt({ drafts, signal, tokens, before, qualifier });
  // A ref or a table is named by a literal, never by an expression, so its backslashes depend on the dialect.
  const items = found.map((item) =>
    drafts.state.dialect === "spark" && item.text.startsWith("'")
      ? { ...item, text: item.text.replaceAll("\\", "\\\\") }
      : item,
  );
  const isText = script[span.start] === "'" && length > 0;
  return { span, items: isText ? items.filter(({ text }) => text.startsWith("'")) : items };
}
