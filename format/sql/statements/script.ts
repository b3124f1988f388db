// Parses a script that is being edited. Each statement is parsed alone, so that a mistake in one does not affect the
// rest.
import { type Refusal, asTableError, invalid } from "../../base/errors";
import type { Span } from "../../model/finding";
import { SqlError } from "../cursor";
import { type Token, ensureShallow, isStray, readTokens, spanOf, tokenize } from "../tokens";
import { type Statement, parseStatement, statementTokens } from "./statements";

export interface SqlProblem {
  readonly span: Span;
  readonly code: "sql-syntax" | "sql-unknown-name" | "sql-illegal";
  readonly severity: "error" | "warning";
  readonly message: string;
}

/** It has either a statement or a problem. */
export interface ScriptPart {
  readonly tokens: readonly Token[];
  readonly span: Span;
  readonly statement?: Statement;
  readonly problem?: SqlProblem;
}

/** Generic remedies, which are left out of diagnostics because they do not help someone who is still typing. */
const GENERIC_REMEDY = /^(Changes are written in|Queries and expressions use|Correct the statement and)/;

export function problemOf(code: SqlProblem["code"], error: Refusal, span: Span): SqlProblem {
  const cause = error.message.replace(/ at line \d+, column \d+/, "");
  const message = GENERIC_REMEDY.test(error.remedy) ? cause : `${cause} ${error.remedy}`;
  return { span, code, severity: "error", message };
}

export function scriptTokens(script: string): Token[] {
  try {
    return tokenize(script);
  } catch {
    return readTokens(script, true);
  }
}

function readPart(script: string, tokens: readonly Token[]): ScriptPart {
  const part = { tokens, span: spanOf(tokens) };
  const stray = tokens.find(isStray);
  if (stray !== undefined) {
    const error = invalid(`This ${stray.text === "/*" ? "comment" : "quote"} is never closed.`, "Close it.");
    return { ...part, problem: problemOf("sql-syntax", error, spanOf([stray])) };
  }
  try {
    ensureShallow(tokens);
    return { ...part, statement: parseStatement(script, tokens) };
  } catch (error) {
    const failure = asTableError(error);
    const code = failure.code === "not-found" ? "sql-unknown-name" : "sql-syntax";
    return { ...part, problem: problemOf(code, failure, error instanceof SqlError ? error.span : part.span) };
  }
}

export function readScript(script: string): ScriptPart[] {
  return statementTokens(scriptTokens(script)).map((tokens) => readPart(script, tokens));
}
