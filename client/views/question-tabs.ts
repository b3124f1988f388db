import type * as vscode from "vscode";
import {
  blameRequest,
  enginesRequest,
  explainRequest,
  whatIfRequest,
  type Operation,
  type TableSummary,
} from "../../server/protocol";
import type { Server } from "../base/server";
import type { TablePreferences } from "../tables/preferences";
import type { TableList } from "../tables/list";
import type { Handlers } from "./channel";
import { FollowingTabs } from "./following-tabs";
import type { Question, QuestionScreen, SavedView } from "./messages";
import { reportingFailure } from "./notices";
import { historyHandlers, historyContext } from "./history-context";

const TITLES = { diff: "Diff", blame: "Blame", explain: "Explain", engines: "Engines" };
const BLAME_LIMIT = 100;

interface QuestionView extends SavedView {
  readonly question: Question;
  readonly requestCount: number;
}

/** The tabs that answer a question about a table. Each is reused by the next question of its kind. */
export class QuestionTabs extends FollowingTabs<QuestionView> {
  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    tables: TableList,
    private readonly preferences: TablePreferences,
    /** Previews and applies changes in turn. It is passed in because the commands depend on these tabs. */
    private readonly runChanges: (table: TableSummary, operations: readonly Operation[]) => Promise<unknown>,
  ) {
    super("lakescope.question", context, tables);
    context.subscriptions.push(
      preferences.onDidChange((location) => this.draw(location)),
      server.onDidChooseDialect(() => this.change(undefined, inNewDialect)),
    );
  }

  show({ name, location: table }: TableSummary, question: Question): { kind: "shown"; table: string } {
    this.open(name, { table, question, requestCount: 1 }, (old) =>
      askedAgain({ ...old, question, pinned: undefined }),
    );
    return { kind: "shown", table };
  }

  protected subjectOf({ question }: QuestionView): string {
    return TITLES[question.kind];
  }

  protected async followColumns(view: QuestionView): Promise<QuestionView | undefined> {
    const { table, question } = view;
    if (question.kind === "engines") return undefined;
    const at = question.kind === "diff" ? question.range.to : question.at;
    const pinned = await this.preferences.followFilter(table, at, conditionOf(question), view.pinned);
    if (pinned === undefined) return undefined;
    const name = question.kind === "explain" ? "filter" : "where";
    return { ...view, pinned, question: { ...question, [name]: pinned.text } };
  }

  protected handlers(table: string): Handlers {
    const { server, preferences } = this;
    return {
      ...historyHandlers(server, preferences, table),
      blame: (question, token, report) => {
        const params = { ...question, table, key: preferences.keyOf(table), limit: BLAME_LIMIT };
        return server.requestReporting(blameRequest, params, token, report);
      },
      explain: async (params, token, report) => {
        const result = await server.requestReporting(explainRequest, { ...params, table }, token, report);
        await preferences.addFilter(table, params.filter, params.at);
        return result;
      },
      whatIf: (params, token, report) =>
        server.requestReporting(whatIfRequest, { ...params, table }, token, report),
      engines: (_none, token, report) => server.requestReporting(enginesRequest, { table }, token, report),
      forgetFilter: ({ filter }) => preferences.forgetFilter(table, filter),
      previewChanges: ({ operations }) =>
        reportingFailure(async () => this.runChanges(await this.tables.describe(table), operations)),
    };
  }

  protected screenOf({ table, question, requestCount }: QuestionView, tableName: string): QuestionScreen {
    return {
      ...question,
      ...historyContext(this.tables.status(table)?.summary, this.preferences.keyOf(table)),
      tableName,
      requestCount,
      filters: this.preferences.filtersOf(table),
    };
  }
}

function conditionOf(question: Question): string | undefined {
  return "filter" in question ? question.filter : "where" in question ? question.where : undefined;
}

function askedAgain(view: QuestionView): QuestionView {
  return { ...view, requestCount: view.requestCount + 1 };
}

/** The answer to a condition depends on the dialect. */
function inNewDialect(view: QuestionView): QuestionView {
  return conditionOf(view.question) ? askedAgain(view) : view;
}
