// The statement runner of every front end. A query gives its rows. A change gives a preview, and its plan waits in
// `service.plans` for the front end to apply or discard.
import { TableError, asTableError, invalid } from "../../format/base/errors";
import type { Operation } from "../../format/model/operation";
import { canQuarantine, traitsOf } from "../../format/model/operation-traits";
import type { Work } from "../../format/model/work";
import {
  type ChangeStatement,
  type Statement,
  parseStatements,
} from "../../format/sql/statements/statements";
import { isDefaultTableName } from "../../format/sql/table-names";
import { dottedName } from "../connections/listing";
import { type PlanParams, type StatementResult, type TableEntry, pathOfAddress } from "../protocol";
import { tableName } from "../../format/tables/discovery";
import { onlyListsFiles, resolveTarget } from "./planning";
import { type NamingScope, catalogIn, scopeIn, scopeOf, targetLocation, withConnections } from "./scope";
import type { TableService } from "./service";

interface StatementOptions extends PlanParams {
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

/** A refusal that offers an operation to run first, on the table that the statement named. */
export class RefusalWithTable extends TableError {
  constructor(
    { code, message, remedy, offer }: TableError,
    readonly table: TableEntry,
  ) {
    super({ code, message, remedy, offer });
  }
}

function displayName(location: string, written: readonly string[]): string {
  const path = pathOfAddress(location);
  if (path !== undefined) return dottedName(path);
  return isDefaultTableName(written) ? tableName(location) : written.join(".");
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
  service: TableService,
  scope: NamingScope,
  script: string,
  options: StatementOptions = {},
): Promise<PreparedStatement[]> {
  const statements = parseStatements(script, scope);
  const connected = await withConnections(service, scope, statements);

  async function runQuery(
    names: NamingScope,
    query: string,
    text: string,
    work: Work,
  ): Promise<StatementResult> {
    const { engine, limit } = options;
    const result = await (engine === "spark"
      ? service.queryOnSpark({ ...names, catalog: catalogIn(names, text) }, query, work, limit)
      : service.query(undefined, query, work.signal, limit, scopeOf(service, names)));
    return { kind: "rows", ...result };
  }

  function prepareChange(names: NamingScope, statement: ChangeStatement): PreparedStatement {
    const { kind, text, table: name } = statement;
    const location = targetLocation(names, statement);
    const operation = options.quarantine === true ? withQuarantine(statement) : statement.operation;
    const removesFiles = traitsOf(operation.kind).deletesFiles !== false && !onlyListsFiles(operation);
    async function run(work: Work): Promise<StatementResult> {
      const target = await resolveTarget(service, location, operation);
      const table = { location, name: displayName(location, name), format: target.format };
      const planned = await service
        .preview(target, operation, { ...work, scope: scopeOf(service, names) }, { ...options, name })
        .catch((error: unknown) => {
          const failure = asTableError(error);
          throw failure.offer === undefined ? error : new RefusalWithTable(failure, table);
        });
      return { kind, ...planned, table };
    }
    return { kind, text, removesFiles, run };
  }

  return statements.map((statement) => {
    const { kind, text, state } = statement;
    const names = scopeIn(connected, state);
    if (kind === "change") return prepareChange(names, statement);
    if (kind === "query")
      return { kind, text, removesFiles: false, run: (work) => runQuery(names, statement.query, text, work) };
    const { summary, result } = statement;
    const shown: StatementResult =
      result === undefined ? { kind, summary } : { kind: "rows", ...result, truncated: false };
    return { kind, text, removesFiles: false, run: () => Promise.resolve(shown) };
  });
}
