// What is wrong with a script, found before any of it runs.
import { openSession } from "../../../format/engine";
import type { Work } from "../../../format/model/work";
import { type SqlProblem, readScript } from "../../../format/sql/statements/script";
import type { ScriptParams } from "../../protocol";
import { withConnections } from "../scope";
import type { TableOpener } from "../opener";
import { checkChange, queriesOf } from "./check-change";
import { checkQuery } from "./check-query";
import { Drafts } from "./drafts";

export async function checkScript(
  opener: TableOpener,
  params: ScriptParams,
  work: Work,
): Promise<SqlProblem[]> {
  const names = await withConnections(opener, params).catch(() => params);
  const drafts = new Drafts(opener, names, work.signal);
  await using session = await openSession(work.signal, drafts);
  const problems: SqlProblem[] = [];
  for (const part of readScript(params.script, params)) {
    const { statement, problem } = part;
    drafts.enter(part.state);
    const found = problem === undefined ? [] : [problem];
    if (statement?.kind === "query") found.push(...(await checkQuery(session, part, statement.query)));
    if (statement?.kind === "change") {
      const own = await checkChange(opener, drafts, part, statement, work);
      if (own !== undefined) found.push(own);
      for (const { query, isBound } of queriesOf(statement))
        found.push(...(await checkQuery(session, part, query, isBound)));
      await drafts.record(statement);
    }
    work.signal.throwIfAborted();
    // A change is checked as several queries on one table, which may each report the same problem.
    problems.push(
      ...found.filter((each, at) => found.findIndex(({ message }) => message === each.message) === at),
    );
  }
  return problems;
}
