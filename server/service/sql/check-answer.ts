// What is wrong with an answer that is being typed into a prompt. It reads no rows, and writes nothing.
import { asTableError } from "../../../format/base/errors";
import { timestampMsOf } from "../../../format/base/time";
import { ensureConstraintName } from "../../../format/delta/operations/schema/constraints";
import { openSession, prepareFilter } from "../../../format/engine";
import type { Operation } from "../../../format/model/operation";
import { traitsOf } from "../../../format/model/operation-traits";
import type { Work } from "../../../format/model/work";
import { problemOf, readScript } from "../../../format/sql/statements/script";
import { TABLE_NAME, isDefaultTableName } from "../../../format/sql/table-names";
import { concealed } from "../../connections/concealing";
import type { AnswerProblem, CheckChangeParams, CheckReadParams } from "../../protocol";
import type { TableOpener } from "../opener";
import { planLocally, resolveTarget } from "../planning";
import { withConnections } from "../scope";
import { checkScript } from "./check";
import { ensureWidths } from "./check-change";
import { checkExpressions } from "./check-expressions";
import { Drafts } from "./drafts";

const NOWHERE = { start: 0, end: 0 };

function answerProblem(message: string, isWarning: boolean): AnswerProblem {
  return { message: concealed(message), isWarning };
}

/** Only a fault in the answer holds it up. Going on is how the user reaches an offer, or the remedy for an outage. */
function problemFrom(error: unknown): AnswerProblem {
  const failure = asTableError(error);
  const { code, message, editorRemedy, remedy, offer, unlock, isLimit } = failure;
  if (code === "cancelled" || code === "internal") throw error;
  if (offer !== undefined) return answerProblem(`${message} Go on, and choose ${offer.title}.`, true);
  const isFault = ["invalid", "not-found", "unsupported"].includes(code) && !unlock && isLimit !== true;
  const problem = problemOf("sql-illegal", { message, remedy: editorRemedy ?? remedy }, NOWHERE);
  return answerProblem(problem.message, !isFault);
}

export async function checkRead(
  opener: TableOpener,
  { table, at, filter }: CheckReadParams,
  { signal, scope }: Work,
): Promise<AnswerProblem | null> {
  try {
    const scan = await (await opener.open(table)).stateAt(at, signal);
    if (filter === undefined) return null;
    await using session = await openSession(signal, scope);
    await prepareFilter(session, scan, filter);
    return null;
  } catch (error) {
    return problemFrom(error);
  }
}

async function checkOperation(
  opener: TableOpener,
  params: CheckChangeParams,
  operation: Operation,
  work: Work,
): Promise<AnswerProblem | null> {
  const { table, dialect } = params;
  if ("olderThan" in operation && operation.olderThan !== undefined) {
    timestampMsOf(operation.olderThan);
    return null;
  }
  if (operation.kind === "create-table" || traitsOf(operation.kind).planReads === "definition") {
    const plan = await planLocally(await resolveTarget(opener, table, operation), operation, work);
    await plan[Symbol.asyncDispose]();
    return null;
  }
  if (operation.kind === "add-constraint") ensureConstraintName(operation.name);
  const drafts = new Drafts(opener, await withConnections(opener, params).catch(() => params), work.signal);
  drafts.enter({ dialect });
  ensureWidths(operation, (await drafts.at(table)).fields ?? []);
  await using session = await openSession(work.signal, drafts.scope);
  const part = { tokens: [], span: NOWHERE, state: drafts.state };
  const [problem] = await checkExpressions(session, part, { table: [TABLE_NAME], operation });
  if (problem?.code !== "sql-two-meanings")
    return problem ? answerProblem(problem.message, problem.isLimit === true) : null;
  return answerProblem(`${problem.cause ?? problem.message} Go on, and choose one.`, true);
}

export async function checkAnswer(
  opener: TableOpener,
  params: CheckChangeParams,
  work: Work,
): Promise<AnswerProblem | null> {
  const { change } = params;
  const parts = typeof change === "string" ? readScript(change, params) : [];
  const broken = parts.find(({ problem }) => problem !== undefined)?.problem;
  if (broken !== undefined) return answerProblem(broken.message, false);
  // Spark may do what Lakescope cannot.
  if (params.engine === "spark") return null;
  if (typeof change !== "string") return checkOperation(opener, params, change, work).catch(problemFrom);
  const only = parts.length === 1 ? parts[0]?.statement : undefined;
  const operation = only?.kind === "change" && isDefaultTableName(only.table) ? only.operation : undefined;
  // Create Table's own statement. A check of a script would take `t` for a table that exists.
  if (operation?.kind === "create-table" && operation.columns.length > 0 && operation.source === undefined)
    return checkOperation(opener, params, operation, work).catch(problemFrom);
  // As in a file, a mark does not keep a statement from being run.
  const [problem] = await checkScript(opener, { ...params, script: change }, work);
  return problem ? answerProblem(problem.cause ?? problem.message, true) : null;
}
