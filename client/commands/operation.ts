// Plans an operation and sends it to review. When planning is refused, it adds a button for the workaround.
import {
  DIALECT_TITLES,
  type Dialect,
  planRequest,
  type Engine,
  type ErrorData,
  type OfferSettings,
  type Operation,
  type PlannedChange,
} from "../../server/protocol";
import { failureOf, withAction } from "../base/failure";
import { pick } from "../prompts/ask";
import type { ReviewArguments, Services } from "./command";
import { isDone, review, type ChangeResult, type Proposal } from "./review";

type Reviewer = Pick<Services, "server" | "previews" | "tables" | "connections" | "preferences">;

/** The server's remedies name a settings file to edit. In the editor a button does that, so these replace them. */
const UNLOCKS = {
  writable: { title: "Mark Writable", remedy: "Mark it writable to go on to this change's preview." },
  conditionalPuts: {
    title: "Every Writer Uses Conditional Puts",
    remedy: "Go on only if you know that every writer of these tables uses conditional puts.",
  },
};

/** A change that was tried, and how to try it again after a refusal. */
export interface Attempt {
  /** Absent for a statement, whose table only the server knows. */
  readonly table?: Proposal["table"];
  readonly engine?: Engine;
  /** Absent for a statement too, whose refusal gives them. */
  readonly settings?: OfferSettings;
  /** Starts the change again. The preview is then always shown, even if the command had `confirm: false`. */
  readonly again: (args: Pick<ReviewArguments, "engine">) => Promise<unknown>;
  /** As `again`, with other SQL for the statement or its source. */
  readonly againWith?: (sql: string) => Promise<unknown>;
  /** As `again`, in this dialect. */
  readonly againIn?: (dialect: Dialect) => Promise<unknown>;
}

export async function runOperation(
  services: Reviewer,
  table: Proposal["table"],
  operation: Operation,
  args: ReviewArguments,
  step?: string,
  choice: OfferSettings = services.server.dialectChoice,
): Promise<ChangeResult> {
  const filters = services.preferences.filtersOf(table.location);
  const hasSql = ["source", "where", "assignments"].some((key) => key in operation);
  const tables = hasSql ? await services.server.namedTables() : undefined;
  const params = { ...choice, table: table.location, tables, operation, dryRun: args.dryRun, filters };
  const again: Attempt["again"] = (changed) =>
    runOperation(services, table, operation, changed, step, choice);
  const againIn: Attempt["againIn"] = (dialect) =>
    runOperation(services, table, operation, { dryRun: args.dryRun }, step, { ...choice, dialect });
  const againWith: Attempt["againWith"] =
    "source" in operation
      ? (source) => runOperation(services, table, { ...operation, source }, {}, step, choice)
      : undefined;
  const replan = (engine?: Engine): Promise<PlannedChange> =>
    services.server
      .requestWithProgress(`Planning a change to ${table.name}`, planRequest, { ...params, engine })
      .catch((error: unknown) =>
        throwWithAction(services, { table, engine, settings: choice, again, againWith, againIn }, error),
      );
  const takeOffer = (operations: readonly Operation[]): Promise<boolean> =>
    runInTurn(services, table, operations, choice);
  return review(services, { table, planned: await replan(args.engine), replan, takeOffer, step }, args);
}

/** Throws the failure, with a button for its workaround if it has one. */
export async function throwWithAction(services: Reviewer, attempt: Attempt, error: unknown): Promise<never> {
  const { tables, connections } = services;
  const { data } = error as { data?: ErrorData };
  const { engine, again, againWith, againIn, table = data?.table, settings = data?.settings } = attempt;
  const failure = failureOf(error);
  const { offer, unlock, isLimit, question } = failure;
  if (againIn !== undefined && data?.dialects !== undefined && data.dialects.length > 0) {
    const actions = data.dialects.map((dialect) => ({
      title: `Use ${DIALECT_TITLES[dialect]}'s Meaning`,
      run: () => againIn(dialect),
    }));
    const remedy = "Nothing was changed. Choose a meaning for this run, or a dialect in the status bar.";
    throw withAction({ ...failure, remedy }, ...actions);
  }
  if (question !== undefined && againWith !== undefined) {
    const { title } = question;
    const choices = question.choices.map(({ label, sample, sql = "" }) => ({
      value: sql,
      label,
      description: sample,
    }));
    const asked = { title: title.replace("…", ""), prompt: "Choose the one that reads correctly", choices };
    throw withAction(failure, { title, run: async () => againWith(await pick(asked)) });
  }
  if (offer !== undefined && table !== undefined) {
    const actions = [offer, ...(failure.alternative ? [failure.alternative] : [])].map(
      ({ title, operations }) => ({
        title,
        run: () => runInTurn(services, table, operations as readonly Operation[], settings),
      }),
    );
    throw withAction(failure, ...actions);
  }
  if (unlock !== undefined) {
    const run = async (): Promise<unknown> => {
      await connections.amend(unlock.connection, { [unlock.setting]: true });
      return again({ engine });
    };
    const { title, remedy } = UNLOCKS[unlock.setting];
    throw withAction({ ...failure, remedy }, { title, run });
  }
  if (isLimit !== true || engine === "spark") throw error;
  const hasSpark =
    (table && tables.status(table.location)?.summary?.hasSpark) ?? (await connections.hasSpark());
  throw hasSpark
    ? withAction(failure, { title: "Run on Spark", run: () => again({ engine: "spark" }) })
    : error;
}

/** Runs offered operations in order. The user did not ask for them by name, so each always shows its preview. */
export async function runInTurn(
  services: Reviewer,
  table: Proposal["table"],
  operations: readonly Operation[],
  settings?: OfferSettings,
): Promise<boolean> {
  for (const [index, operation] of operations.entries()) {
    const step = operations.length > 1 ? `Step ${index + 1} of ${operations.length}` : undefined;
    if (!isDone(await runOperation(services, table, operation, {}, step, settings))) return false;
  }
  return true;
}
