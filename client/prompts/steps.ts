// Back, for every command that asks questions. Going back runs the command again from its start, and answers its
// earlier questions from memory, so a command stays plain code that awaits one answer after another.
import { AsyncLocalStorage } from "node:async_hooks";
import { actionsOf, cancelled, failureOf, withAction } from "../base/failure";

export const CHANGE_ANSWER = "Change an Answer";

/** What a prompt gives when the user goes back, with anything that was typed into it. */
export class Back<Answer> {
  constructor(readonly draft?: Answer) {}
}

interface Question<Answer> {
  /** Tells it from the command's other questions. */
  readonly key: string;
  readonly isSecret?: boolean;
  /** An earlier answer as it applies now. Undefined if it can no longer be given. */
  readonly recall?: (earlier: Answer) => Answer | undefined;
  /** Starts from `earlier`, and throws a cancellation if it is dismissed. */
  readonly show: (earlier: Answer | undefined, canGoBack: boolean) => Promise<Answer | Back<Answer>>;
}

interface Step {
  /** Absent for the result of `once`. */
  readonly key?: string;
  readonly answer: unknown;
  readonly isSecret?: boolean;
}

/** One run of a command. */
interface Run {
  /** What the run before it had done, up to the question that the user went back to. */
  toReplay: Step[];
  readonly done: Step[];
  /** Answers that the user went back over. Their questions start from them. */
  kept: Step[];
  state: "asking" | "going-back" | "ended";
}

/** Several commands may be running, so a prompt finds its own through the chain of calls that led to it. */
const runs = new AsyncLocalStorage<Run>();

/** A callback may outlive the command that registered it, and its prompts are then not that command's. */
function currentRun(): Run | undefined {
  const run = runs.getStore();
  return run?.state === "ended" ? undefined : run;
}

function hasAnswers({ done }: Run): boolean {
  return done.some(({ key }) => key !== undefined);
}

/**
 * Runs a command whose prompts offer Back. If it then refuses the answers, the failure gets a button that goes back.
 * Whatever the command does before its last prompt may be repeated, unless it is inside `once`.
 */
export function withBack<Result>(command: () => Promise<Result>): Promise<Result> {
  async function start(toReplay: Step[], kept: Step[]): Promise<Result> {
    const run: Run = { toReplay, done: [], kept, state: "asking" };
    const goBack = (): Promise<Result> => {
      const last = run.done.findLastIndex(({ key }) => key !== undefined);
      return start(run.done.slice(0, last), [...run.done.slice(last, last + 1), ...run.kept]);
    };
    const [outcome] = await Promise.allSettled([runs.run(run, async () => command())]);
    const isGoingBack = run.state === "going-back";
    run.state = "ended";
    if (isGoingBack) return goBack();
    if (outcome.status === "fulfilled") return outcome.value;
    const failure = failureOf(outcome.reason);
    if (!hasAnswers(run) || !["invalid", "not-found", "unsupported"].includes(failure.code))
      throw outcome.reason;
    const others = actionsOf(outcome.reason) ?? [];
    if (others.some(({ title }) => title === CHANGE_ANSWER)) throw outcome.reason;
    throw withAction(failure, ...others, { title: CHANGE_ANSWER, run: goBack, isSecondary: true });
  }
  return start([], []);
}

/** Asks a question, unless the user has gone back to a later one. */
export async function step<Answer>(question: Question<Answer>): Promise<Answer> {
  const { key, isSecret, recall = (earlier: Answer): Answer => earlier, show } = question;
  const run = currentRun() ?? { toReplay: [], done: [], kept: [], state: "asking" };
  const recalled = (earlier: Step | undefined): Answer | undefined =>
    earlier?.key === key ? recall(earlier.answer as Answer) : undefined;

  let answer = recalled(run.toReplay[0]);
  if (answer !== undefined) run.toReplay.shift();
  else {
    // If there is more to replay, the question has changed since it was answered, and the rest must be confirmed.
    const kept = [...run.toReplay.splice(0), ...run.kept];
    const own = kept.find((each) => each.key === key);
    const earlier = recalled(own);
    const reply = await show(earlier, hasAnswers(run));
    run.kept = kept.filter((each) => each !== own);
    // A secret was typed for the answers before it, and must not follow a change of address.
    if (reply instanceof Back ? reply.draft !== undefined : reply !== earlier)
      run.kept = run.kept.filter((each) => each.isSecret !== true);
    if (reply instanceof Back) {
      const draft = reply.draft ?? earlier;
      if (draft !== undefined) run.kept.unshift({ key, isSecret, answer: draft });
      run.state = "going-back";
      throw cancelled();
    }
    answer = reply;
  }
  run.done.push({ key, isSecret, answer });
  return answer;
}

/** For work between two prompts that must not be repeated when the user goes back to a prompt after it. */
export async function once<Result>(work: () => Promise<Result>): Promise<Result> {
  const run = currentRun();
  if (run === undefined) return work();
  const [next] = run.toReplay;
  const isReplayed = next !== undefined && next.key === undefined;
  const answer = isReplayed ? run.toReplay.shift()?.answer : await runs.exit(work);
  run.done.push({ answer });
  return answer as Result;
}
