// What is wrong with a script, found before any of it runs.
import { asTableError } from "../../../format/base/errors";
import { openSession } from "../../../format/engine";
import type { Work } from "../../../format/model/work";
import {
  type ScriptPart,
  type SqlProblem,
  problemOf,
  readScript,
} from "../../../format/sql/statements/script";
import { type Statement, statementsFrom } from "../../../format/sql/statements/statements";
import { viewIn } from "../../../format/sql/statements/views";
import { inBackticks } from "../../../format/sql/tokens";
import type { ScriptParams } from "../../protocol";
import { withConnections } from "../scope";
import type { TableOpener } from "../opener";
import { withEvaluatedTimes } from "../times";
import { checkChange } from "./check-change";
import { checkExpressions } from "./check-expressions";
import { checkQuery } from "./check-query";
import { Drafts } from "./drafts";
import { learnDuckDbFunctions } from "./functions";

/** Undefined if a time comes from a table's rows, which a check does not read. */
async function evaluated(
  statement: Statement,
  { scope }: Drafts,
  { signal }: Work,
): Promise<Statement | undefined> {
  const readsRows = statement.times?.some(({ text }) => /\bfrom\b/i.test(text));
  return readsRows === true ? undefined : withEvaluatedTimes(statement, scope, signal);
}

async function checkStatement(
  opener: TableOpener,
  drafts: Drafts,
  part: ScriptPart,
  written: Statement,
  work: Work,
): Promise<SqlProblem[]> {
  if (written.kind === "explain") return checkStatement(opener, drafts, part, written.explained, work);
  if (written.kind === "session") {
    const view = written.view === undefined ? undefined : viewIn(written.next, [written.view]);
    const [query] = view === undefined ? [] : statementsFrom(view.query, 0, written.state);
    return query === undefined ? [] : checkStatement(opener, drafts, part, query, work);
  }
  if (written.kind === "show" && "table" in written.shown) {
    const query = `SELECT * FROM ${written.shown.table.map(inBackticks).join(".")}`;
    return checkStatement(opener, drafts, part, { ...written, kind: "query", query }, work);
  }
  const statement = await evaluated(written, drafts, work);
  if (statement?.kind !== "query" && statement?.kind !== "change") return [];
  // The dialect and the time zone are the session's, so each statement has its own.
  await using session = await openSession(work.signal, drafts.scope);
  if (statement.kind === "query") return await checkQuery(session, part, statement.query);
  const change = await drafts.withSettings(statement);
  const own = await checkChange(opener, drafts, part, change, work);
  return [...(own === undefined ? [] : [own]), ...(await checkExpressions(session, part, change))];
}

/** With `only`, an offset, just the statement there is checked. */
export async function checkScript(
  opener: TableOpener,
  params: ScriptParams,
  work: Work,
  only?: number,
): Promise<SqlProblem[]> {
  const names = await withConnections(opener, params).catch(() => params);
  const drafts = new Drafts(opener, names, work.signal);
  const problems: SqlProblem[] = [];
  await learnDuckDbFunctions(() => openSession(work.signal));
  for (const part of readScript(params.script, params)) {
    const { statement, problem } = part;
    if (only !== undefined && part.span.start > only) break;
    const isWanted = only === undefined || only <= part.span.end;
    drafts.enter(part.state);
    const found = problem !== undefined && isWanted ? [problem] : [];
    try {
      if (statement !== undefined && isWanted)
        found.push(...(await checkStatement(opener, drafts, part, statement, work)));
    } catch (error) {
      found.push(problemOf("sql-illegal", asTableError(error), part.span));
    }
    if (statement?.kind === "change")
      await drafts.record(await drafts.withSettings(statement).catch(() => statement));
    work.signal.throwIfAborted();
    // The parts of a change may each report the same problem.
    problems.push(
      ...found.filter((each, at) => found.findIndex(({ message }) => message === each.message) === at),
    );
  }
  return problems;
}
