// The ways out of a change that has two meanings. Each is checked before it is offered, so none leads to another refusal.
import { shortened } from "../../../format/base/display";
import { openSession } from "../../../format/engine";
import type { Operation } from "../../../format/model/operation";
import { DIALECTS, type Dialect, type Work } from "../../../format/model/work";
import {
  type ScriptPart,
  type SqlProblem,
  readScript,
  scriptTokens,
} from "../../../format/sql/statements/script";
import { TABLE_NAME } from "../../../format/sql/table-names";
import { DIALECT_TITLES, type ScriptParams, type SqlFix } from "../../protocol";
import type { TableOpener } from "../opener";
import { checkScript } from "./check";
import { checkExpressions } from "./check-expressions";
import { Drafts } from "./drafts";

/** The menu of quick fixes clips a long title, which would hide whose reading it is. */
const LONGEST_TITLE = 40;

function edited(script: string, { changes }: SqlFix): string {
  return changes.reduceRight(
    (text, { span, text: own }) => text.slice(0, span.start) + own + text.slice(span.end),
    script,
  );
}

function respelling({ span, respellings }: SqlProblem, dialect: Dialect): SqlFix | undefined {
  if (respellings === undefined) return undefined;
  const { title, text } = respellings[dialect];
  return {
    title: `${shortened(title, LONGEST_TITLE)}, as ${DIALECT_TITLES[dialect]} does`,
    changes: [{ span, text }],
  };
}

/** Puts SET before the statement and RESET after it, so that the other statements keep their meaning. */
function enclosing(params: ScriptParams, { span, state }: ScriptPart, dialect: Dialect): SqlFix {
  const { script } = params;
  const lead = script.slice(script.lastIndexOf("\n", span.start) + 1, span.start);
  const gap = lead.trim() === "" ? `${script.includes("\r\n") ? "\r\n" : "\n"}${lead}` : " ";
  const semicolon = scriptTokens(script, params).find(({ start }) => start >= span.end);
  const after = semicolon === undefined ? span.end : semicolon.start + 1;
  // A comment at the end of the line stays with its statement.
  const comment = semicolon && gap !== " " ? /^[ \t]*--[^\r\n]*/.exec(script.slice(after))?.[0] : undefined;
  const restore =
    state.dialect === params.dialect ? "RESET dialect" : `SET dialect = '${String(state.dialect)}'`;
  const end = after + (comment?.length ?? 0);
  return {
    title: `Use ${DIALECT_TITLES[dialect]}'s meaning in this statement`,
    changes: [
      { span: { start: span.start, end: span.start }, text: `SET dialect = '${dialect}';${gap}` },
      { span: { start: end, end }, text: `${semicolon ? "" : ";"}${gap}${restore};` },
    ],
  };
}

/** A fix for each reading of the statement at `offset`. A reading in which the statement cannot run has none. */
export async function dialectFixes(
  opener: TableOpener,
  params: ScriptParams & { readonly offset: number },
  work: Work,
): Promise<SqlFix[]> {
  const { script, offset } = params;
  const parts = readScript(script, params);
  const part = parts.findLast(({ span }) => span.start <= offset);
  const before = await checkScript(opener, params, work, offset);
  const problem = before.find(({ code }) => code === "sql-two-meanings");
  if (part === undefined || problem === undefined) return [];

  /** The text of what a fix leaves marked. `added` is the number of statements that it puts on each side. */
  const leftBy = async (fix: SqlFix, added: number): Promise<string[]> => {
    const fixed = { ...params, script: edited(script, fix) };
    const fixedParts = readScript(fixed.script, fixed);
    // A quote may end elsewhere in the other dialect.
    if (fixedParts.length !== parts.length + 2 * added) return [fixed.script];
    const after = await checkScript(opener, fixed, work, fixedParts[parts.indexOf(part) + added]?.span.start);
    // A respelling settles one construct, and the statement may have another that the user must decide.
    const end = problem.span.end + fixed.script.length - script.length;
    const isExpected = ({ code, message, span }: SqlProblem): boolean =>
      code === "sql-two-meanings"
        ? added === 0 && (span.start >= end || span.start < problem.span.start)
        : before.some((known) => known.message === message);
    return after
      .filter((each) => !isExpected(each))
      .map(({ code, span }) =>
        code === "sql-two-meanings" ? fixed.script : fixed.script.slice(span.start, span.end),
      );
  };
  const tried: { fix: SqlFix; left: string[] }[] = [];
  for (const dialect of DIALECTS) {
    const [local, whole] = [respelling(problem, dialect), enclosing(params, part, dialect)];
    const isEnough = local !== undefined && (await leftBy(local, 0)).length === 0;
    tried.push(isEnough ? { fix: local, left: [] } : { fix: whole, left: await leftBy(whole, 1) });
  }
  // A mistake in both readings, such as a misspelled name, was hidden by this mark, and says nothing against either.
  const isInBoth = (text: string): boolean => tried.every(({ left }) => left.includes(text));
  return tried.filter(({ left }) => left.every(isInBoth)).map(({ fix }) => fix);
}

/** The dialects in which a statement, or an operation on `table`, that was refused for two meanings passes the checks. */
export async function runnableDialects(
  opener: TableOpener,
  params: Omit<ScriptParams, "script">,
  change: string | Operation,
  work: Work,
): Promise<Dialect[]> {
  async function problemsIn(dialect: Dialect): Promise<SqlProblem[]> {
    if (typeof change === "string") return checkScript(opener, { ...params, dialect, script: change }, work);
    const drafts = new Drafts(opener, params, work.signal);
    drafts.enter({ dialect });
    await using session = await openSession(work.signal, drafts.scope);
    const part = { tokens: [], span: { start: 0, end: 0 }, state: drafts.state };
    return await checkExpressions(session, part, { table: [TABLE_NAME], operation: change });
  }
  const runnable: Dialect[] = [];
  for (const dialect of DIALECTS)
    if ((await problemsIn(dialect)).every(({ severity }) => severity !== "error")) runnable.push(dialect);
  return runnable;
}
