// Parses a script that is being edited. Each statement is parsed alone, so that a mistake in one does not affect the
// rest.
import { type Refusal, asTableError, invalid } from "../../base/errors";
import type { Span } from "../../model/finding";
import type { SqlSettings } from "../../model/work";
import { SqlError } from "../cursor";
import type { Respellings } from "../spark/values/errors";
import { type Token, isStray, joinTokens, openQuoteRemedy, positionText, spanOf } from "../tokens";
import { lexStatement } from "./split";
import { type ScriptState, initialState } from "./state";
import { type Statement, changesState, parseStatement, statementsFrom } from "./statements";

export interface SqlProblem {
  readonly span: Span;
  readonly code: "sql-syntax" | "sql-unknown-name" | "sql-illegal" | "sql-two-meanings";
  readonly severity: "error" | "warning";
  readonly message: string;
  /** As for a `Refusal`: only Lakescope cannot run it. */
  readonly isLimit?: boolean;
  /** For two meanings: the message without its remedy, and what could replace the span to choose one. */
  readonly cause?: string;
  readonly respellings?: Respellings;
}

/** It has either a statement or a problem. */
export interface ScriptPart {
  readonly tokens: readonly Token[];
  readonly span: Span;
  readonly state: ScriptState;
  readonly statement?: Statement;
  readonly problem?: SqlProblem;
}

/** Generic remedies, which are left out of diagnostics because they do not help someone who is still typing. */
const GENERIC_REMEDY = /^(Changes are written in|Queries and expressions use|Correct the statement and)/;

export function problemOf(code: SqlProblem["code"], error: Refusal, span: Span): SqlProblem {
  const cause = error.message.replace(/ at line \d+, column \d+/, "");
  const message = GENERIC_REMEDY.test(error.remedy) ? cause : `${cause} ${error.remedy}`;
  return { span, code, severity: "error", message, ...(error.isLimit === true && { isLimit: true }) };
}

function readPart(script: string, tokens: readonly Token[], state: ScriptState): ScriptPart {
  const part = { tokens, span: spanOf(tokens), state };
  const stray = tokens.find(isStray);
  if (stray !== undefined) {
    const isEscaped = stray.text !== "/*" && /\\['"]/.test(joinTokens(tokens));
    const remedy = isEscaped ? openQuoteRemedy(script, state.dialect) : "Close it.";
    const error = invalid(`This ${stray.text === "/*" ? "comment" : "quote"} is never closed.`, remedy);
    return { ...part, problem: problemOf("sql-syntax", error, spanOf([stray])) };
  }
  try {
    return { ...part, statement: parseStatement(script, tokens, state) };
  } catch (error) {
    const failure = asTableError(error);
    const code = failure.code === "not-found" ? "sql-unknown-name" : "sql-syntax";
    return { ...part, problem: problemOf(code, failure, error instanceof SqlError ? error.span : part.span) };
  }
}

interface ReadScript {
  readonly parts: ScriptPart[];
  /** With the semicolons. */
  readonly tokens: Token[];
  /** After the last statement. */
  readonly state: ScriptState;
}

function read(script: string, settings: SqlSettings | undefined, isDamaged = false): ReadScript {
  const [parts, lexed]: [ScriptPart[], (readonly Token[])[]] = [[], []];
  let state = initialState(settings);
  try {
    for (let at = 0; at < script.length;) {
      const { tokens, semicolon, end } = lexStatement(script, at, state.dialect, isDamaged);
      at = end;
      lexed.push(tokens, semicolon === undefined ? [] : [semicolon]);
      if (tokens.length === 0) continue;
      const part = readPart(script, tokens, state);
      if (part.statement?.kind === "session") state = part.statement.next;
      parts.push(part);
    }
  } catch (error) {
    if (isDamaged) throw error;
    // An open quote pairs with the next statement's, so the mistake may be anywhere before the failure.
    return read(script, settings, true);
  }
  return { parts, tokens: lexed.flat(), state };
}

export function scriptTokens(script: string, settings?: SqlSettings): Token[] {
  return read(script, settings).tokens;
}

export function readScript(script: string, settings?: SqlSettings): ScriptPart[] {
  return read(script, settings).parts;
}

/**
 * The statements from an offset on, each as a script that can run alone: it starts with the earlier statements that
 * changed the state. Other statements before the offset are ignored, and may have mistakes.
 */
export function standaloneStatements(script: string, from = 0, settings?: SqlSettings): string[] {
  const { parts, state } = read(script.slice(0, from), settings);
  const broken = parts.find(({ tokens, problem }) => problem !== undefined && changesState(tokens));
  if (broken?.problem !== undefined) {
    throw invalid(
      `This depends on the statement at ${positionText(script, broken.span.start)}, which cannot run.`,
      broken.problem.message,
    );
  }
  const setsState = (statement: Statement): boolean =>
    statement.kind === "session" && statement.next !== statement.state;
  const prelude = parts.flatMap(({ statement }) =>
    statement && setsState(statement) ? [statement.text] : [],
  );
  return statementsFrom(script, from, state).map((statement) => {
    const standalone = [...prelude, statement.text].join(";\n");
    if (setsState(statement)) prelude.push(statement.text);
    return standalone;
  });
}

/** The statement that one of `standaloneStatements` runs. Undefined if anything but the state comes before it. */
export function soleStatement<Each extends { readonly kind: string }>(
  statements: readonly Each[],
): Each | undefined {
  return statements.slice(0, -1).every(({ kind }) => kind === "session") ? statements.at(-1) : undefined;
}
