// The statement runner of every front end. A query gives its rows. A change gives a preview, and its plan waits in
// `service.plans` for the front end to apply or discard.
import { TableError, invalid, refusalOf } from "../../format/base/errors";
import type { Operation } from "../../format/model/operation";
import { canQuarantine, traitsOf } from "../../format/model/operation-traits";
import type { Work } from "../../format/model/work";
import {
  type ChangeStatement,
  type QueryStatement,
  type Statement,
  parseStatements,
} from "../../format/sql/statements/statements";
import { isDefaultTableName } from "../../format/sql/table-names";
import { ensurePathFormat, tablePathOf } from "../../format/sql/table-paths";
import {
  type OfferSettings,
  type PlanParams,
  type StatementResult,
  type TableEntry,
  pathOfAddress,
} from "../protocol";
import { tableName } from "../../format/tables/discovery";
import { DryRunService } from "./dry-run";
import { type PlanOptions, onlyListsFiles, resolveTarget } from "./planning";
import { withTableName } from "./remedies";
import { type NamingScope, catalogIn, scopeIn, withConnections } from "./scope";
import { targetLocation } from "./targets";
import type { TableService } from "./service";
import { statementScope } from "./script-scope";
import {
  ensureSparkCanRun,
  ensureZonedDefaults,
  lostOnSpark,
  withSettings,
  withTableDefaults,
} from "./settings";
import { queryWithTimes, timesOnSpark, withEvaluatedTimes } from "./times";

interface StatementOptions extends PlanParams, Pick<PlanOptions, "isUnseen"> {
  /** The most rows that a query returns. */
  readonly limit?: number;
  /** Moves orphans and vacuumed files to the quarantine, and refuses statements that can only delete files. */
  readonly quarantine?: boolean;
}

export interface PreparedStatement {
  readonly kind: Statement["kind"];
  readonly text: string;
  /** Whether applying its plan removes files, which a person should confirm first. */
  readonly removesFiles: boolean;
  /** Reads the tables as they are now. It writes to none of them. */
  run(work: Work): Promise<StatementResult>;
}

/** A refusal that offers an operation or a command, on the table that the statement named. */
export class RefusalWithTable extends TableError {
  constructor(
    failure: TableError,
    readonly table: TableEntry,
    readonly settings: OfferSettings,
  ) {
    super({ ...refusalOf(failure), code: failure.code });
  }
}

function displayName(location: string, written: readonly string[]): string {
  const path = pathOfAddress(location);
  if (path !== undefined) return path.join(".");
  return isDefaultTableName(written) || tablePathOf(written) ? tableName(location) : written.join(".");
}

function withQuarantine({ operation, text }: ChangeStatement): Operation {
  if (traitsOf(operation.kind).deletesFiles === "always") {
    throw invalid(
      `${text} cannot use the quarantine, which is for orphan removal and VACUUM.`,
      "Run it without --quarantine. Nothing was changed.",
    );
  }
  return canQuarantine(operation) ? { ...operation, quarantine: true } : operation;
}

/** Parses the whole script and resolves every change's table, so that a mistake in it is found before any of it runs. */
export async function prepareScript(
  stored: TableService,
  scope: NamingScope,
  script: string,
  options: StatementOptions = {},
): Promise<PreparedStatement[]> {
  const statements = parseStatements(script, scope);
  const dryRun =
    options.dryRun === true && statements.length > 1 && options.engine !== "spark"
      ? new DryRunService(stored)
      : undefined;
  const service = dryRun ?? stored;
  const connected = await withConnections(
    service,
    scope,
    statements.map((each) => (each.kind === "explain" ? each.explained : each)),
  );

  async function runQuery(
    names: NamingScope,
    statement: QueryStatement,
    work: Work,
  ): Promise<StatementResult> {
    const { engine, limit } = options;
    const { text, state, times = [] } = statement;
    if (engine === "spark") {
      // Spark evaluates a query's times itself.
      const query = times.length === 0 ? statement.query : text;
      const catalog = catalogIn(names, text);
      return { kind: "rows", ...(await service.queryOnSpark({ ...names, catalog }, query, work, limit)) };
    }
    const tables = statementScope(service, connected, state);
    const { query } = await withEvaluatedTimes(statement, tables, work.signal);
    const result = await service.query(undefined, query, work.signal, limit, tables);
    return { kind: "rows", ...result, caveat: dryRun?.caveat };
  }

  function prepareChange(
    names: NamingScope,
    statement: ChangeStatement,
    planning: PlanOptions = options,
  ): PreparedStatement {
    const { kind, text, state, table: name } = statement;
    const location = targetLocation(names, statement);
    const operationOf = (each: ChangeStatement): Operation =>
      withTableDefaults(options.quarantine === true ? withQuarantine(each) : each.operation, state);
    const parsed = operationOf(statement);
    const removesFiles = traitsOf(parsed.kind).deletesFiles !== false && !onlyListsFiles(parsed);
    async function run(work: Work): Promise<StatementResult> {
      const tables = statementScope(service, connected, state);
      const onSpark = options.engine === "spark" ? timesOnSpark(service, names, location, work) : undefined;
      const timed = operationOf(await withEvaluatedTimes(statement, tables, work.signal, onSpark));
      const target = await resolveTarget(service, location, timed);
      ensureZonedDefaults(timed, state);
      const operation = withSettings(timed, state, target.table);
      if (target.table !== undefined || operation.kind === "repair") ensurePathFormat(name, target.format);
      const table = { location, name: displayName(location, name), format: target.format };
      const settings = { dialect: state.dialect, isDialectChosen: true, timeZone: state.timeZone };
      const planned = await service
        .preview(
          target,
          operation,
          { ...work, scope: tables },
          { ...planning, name, notForSpark: lostOnSpark(statement) },
        )
        .catch((error: unknown) => {
          if (!(error instanceof TableError)) throw error;
          const failure = withTableName(error, name);
          const hasButton = failure.offer !== undefined || failure.action !== undefined;
          throw hasButton ? new RefusalWithTable(failure, table, settings) : failure;
        });
      return { kind, ...planned, table, ...((planned.offer ?? planned.alternative) && { settings }) };
    }
    return { kind, text, removesFiles, run };
  }

  function prepareExplain(
    names: NamingScope,
    explained: ChangeStatement | QueryStatement,
  ): PreparedStatement["run"] {
    const planning = { ...options, dryRun: true, isHypothetical: true, isUnseen: false };
    const change = explained.kind === "change" ? prepareChange(names, explained, planning) : undefined;
    return async (work) => {
      const { planRows, previewLines, queryLines } = await import("./explain");
      const planned = await change?.run(work);
      if (planned?.kind === "change") await service.plans.discard(planned.planId);
      if (planned?.kind === "change") return planRows(previewLines(planned));
      const tables = statementScope(service, connected, explained.state);
      return planRows(
        await queryLines(
          await queryWithTimes(explained.text, explained.state, tables, work.signal),
          tables,
          work,
        ),
      );
    };
  }

  function prepare(statement: Statement): PreparedStatement {
    const { kind, text, state } = statement;
    const names = scopeIn(connected, state);
    if (options.engine === "spark" && kind !== "session" && kind !== "show") ensureSparkCanRun(statement);
    if (kind === "explain")
      return { kind, text, removesFiles: false, run: prepareExplain(names, statement.explained) };
    if (kind === "change") return prepareChange(names, statement);
    if (kind === "query")
      return { kind, text, removesFiles: false, run: (work) => runQuery(names, statement, work) };
    if (kind === "show") {
      const run = async ({ signal }: Work): Promise<StatementResult> => {
        const { runShow } = await import("./show");
        const shown = await runShow(service, connected, statement, signal, options.limit);
        return { kind: "rows", ...shown, caveat: dryRun?.listingCaveat };
      };
      return { kind, text, removesFiles: false, run };
    }
    const { summary, result, next } = statement;
    const shown: StatementResult =
      result === undefined ? { kind, summary } : { kind: "rows", ...result, truncated: false };
    async function run({ signal }: Work): Promise<StatementResult> {
      // A dry run has not made the namespaces that its earlier statements create.
      if (next.uses !== state.uses && options.dryRun !== true)
        await (await import("./show-names")).ensureCurrentExists(service, scopeIn(connected, next), signal);
      return shown;
    }
    return { kind, text, removesFiles: false, run };
  }

  return statements.map(prepare).map((prepared) => ({
    ...prepared,
    run: (work) =>
      prepared.run(work).catch((error: unknown) => {
        throw dryRun === undefined ? error : dryRun.withCaveat(error);
      }),
  }));
}
