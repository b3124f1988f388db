// What a script's settings do to a change. Most depend on its table's format, so the parser cannot apply them.
import { type TableError, invalid, unsupported } from "../../format/base/errors";
import type { Operation, OperationOf, VersionSelector } from "../../format/model/operation";
import type { Table } from "../../format/model/table";
import type { QueryTable } from "../../format/model/work";
import {
  AUTO_MERGE,
  DEFAULT_FORMAT,
  DELTA_DEFAULTS,
  OVERWRITE_MODE,
  WAP_BRANCH,
} from "../../format/sql/statements/settings";
import type { ScriptState } from "../../format/sql/statements/state";
import { takesBranch } from "../../format/sql/statements/changes";
import type { Statement } from "../../format/sql/statements/statements";
import { viewIn } from "../../format/sql/statements/views";
import { isName, tokenize } from "../../format/sql/tokens";

const WAP_ENABLED = "write.wap.enabled";

type Properties = readonly (readonly [string, string])[];

function hasWap(properties: Properties = []): boolean {
  return new Map(properties).get(WAP_ENABLED)?.toLowerCase() === "true";
}

/** The branch that a query reads when it names no version. */
export function wapVersion(
  { settings }: ScriptState,
  source: QueryTable | Table,
): VersionSelector | undefined {
  const name = settings?.get(WAP_BRANCH);
  if (name === undefined || !("refs" in source) || !source.refs().some((ref) => ref.name === name))
    return undefined;
  return hasWap(source.choices().properties) ? { kind: "ref", name } : undefined;
}

function onWapBranch(operation: Operation, branch: string, table: Table): Operation {
  if (definesTable(operation)) ensureNoFirstRows(operation, table);
  if (!takesBranch(operation) || operation.branch !== undefined) return operation;
  if (hasWap(table.choices().properties)) return { ...operation, branch };
  // Spark would write to main, which is what the script's author set out to avoid.
  throw invalid(
    `${WAP_BRANCH} is ${branch}, but the table does not have ${WAP_ENABLED}, so Spark would write to main.`,
    `Set that property to true with ALTER TABLE … SET TBLPROPERTIES, or put RESET ${WAP_BRANCH} before the statement.`,
  );
}

export function withAutoMerge(operation: Operation, { settings }: ScriptState): Operation {
  if (settings?.get(AUTO_MERGE) !== "true") return operation;
  if (operation.kind === "merge") return { ...operation, mergeSchema: true };
  const isPlainInsert = operation.kind === "insert" && operation.mergeSchema === undefined;
  return isPlainInsert ? { ...operation, schemaEvolution: true } : operation;
}

type Defining = OperationOf<"create-table" | "replace-table">;

function definesTable(operation: Operation): operation is Defining {
  return operation.kind === "create-table" || operation.kind === "replace-table";
}

function withDeltaDefaults(operation: Defining, settings: ReadonlyMap<string, string>): Operation {
  const { properties = [], like, clone, onlyRepartitions } = operation;
  const own = new Set(properties.map(([key]) => key.toLowerCase()));
  const defaults = [...settings]
    .filter(([key]) => key.startsWith(DELTA_DEFAULTS))
    .map(([key, value]): [string, string] => [`delta.${key.slice(DELTA_DEFAULTS.length)}`, value])
    .filter(([key]) => !own.has(key.toLowerCase()));
  if (defaults.length === 0) return operation;
  if (like === undefined && clone === undefined && onlyRepartitions !== true)
    return { ...operation, properties: [...defaults, ...properties] };
  throw unsupported(
    `${DELTA_DEFAULTS}… is not supported for a table that takes its properties from a table.`,
    "RESET it before this statement, and then set the property with ALTER TABLE.",
  );
}

/** For an operation that creates a table. It is applied first, since the format decides where the table may go. */
export function withTableDefaults(operation: Operation, { settings }: ScriptState): Operation {
  if (operation.kind !== "create-table" || settings === undefined) return operation;
  const isCopy = operation.like !== undefined || operation.clone !== undefined;
  const format = operation.format ?? (isCopy ? undefined : settings.get(DEFAULT_FORMAT));
  if (format === "delta" || (isCopy && format === undefined))
    return withDeltaDefaults({ ...operation, format }, settings);
  if (settings.has(WAP_BRANCH)) ensureNoFirstRows(operation);
  return operation;
}

function ensureNoFirstRows({ source, properties }: Defining, table?: Table): void {
  if (source === undefined || !hasWap([...(table?.choices().properties ?? []), ...(properties ?? [])]))
    return;
  throw unsupported(
    `The rows of a new or replaced table cannot go to ${WAP_BRANCH}.`,
    "Define the table and create the branch, then insert the rows.",
  );
}

/** For an operation on a table that exists. */
export function withSettings(
  operation: Operation,
  { settings }: ScriptState,
  table: Table | undefined,
): Operation {
  if (settings === undefined || table === undefined) return operation;
  const branch = settings.get(WAP_BRANCH);
  if (table.format === "iceberg")
    return branch === undefined ? operation : onWapBranch(operation, branch, table);
  if (definesTable(operation)) return withDeltaDefaults(operation, settings);
  // Delta empties a table with no partitions even if no rows come, and Iceberg does not.
  if (
    operation.kind === "overwrite" &&
    settings.get(OVERWRITE_MODE) === "dynamic" &&
    table.choices().partitioning.length === 0
  )
    return { ...operation, dynamic: undefined };
  return withAutoMerge(operation, { settings });
}

/** A statement goes to Spark alone, so what the script has set is lost. Undefined if it depends on none of that. */
export function lostOnSpark({ text, state }: Statement): TableError | undefined {
  const { dialect, settings } = state;
  const names = state.views === undefined ? [] : tokenize(text, dialect).filter(isName);
  const lost = [
    ...(names.some(({ value }) => viewIn(state, [value])) ? ["temporary views"] : []),
    ...(settings?.has(WAP_BRANCH) === true ? [WAP_BRANCH] : []),
  ];
  if (lost.length === 0) return undefined;
  return unsupported(`A statement for Spark does not carry ${lost.join(" or ")}.`, "Run it without Spark.");
}

export function ensureSparkCanRun(statement: Statement): void {
  if (statement.kind === "explain")
    throw unsupported("EXPLAIN shows what Lakescope itself would do.", "Run it without Spark.");
  if (statement.kind === "query" && statement.state.dialect === "duckdb")
    throw invalid(
      "Spark runs queries in Spark SQL, and the dialect is duckdb.",
      "Put SET dialect = 'spark' before the query.",
    );
  const lost = lostOnSpark(statement);
  if (lost !== undefined) throw lost;
}

/** A column's default is read in UTC, so in another zone a time that gives none would be a guess. */
export function ensureZonedDefaults(operation: Operation, { timeZone = "UTC" }: Statement["state"]): void {
  if (timeZone === "UTC") return;
  const { kind } = operation;
  const isDefining = kind === "add-columns" || kind === "create-table" || kind === "replace-table";
  const defined = isDefining ? operation.columns.filter(({ type }) => !/ntz|date|string/i.test(type)) : [];
  const zoneless = [...defined, ...(kind === "alter-column" ? [operation] : [])]
    .map((column) => column.default ?? "")
    .find((text) => /^(TIMESTAMP(_LTZ)?\s*)?['"]\d+-\d+-\d+([T ][\d:.]+)?['"]$/i.test(text));
  if (zoneless === undefined) return;
  throw invalid(
    `The default ${zoneless} gives no time zone, and a default is not read in ${timeZone}.`,
    "Give its offset, or set it after SET TIME ZONE 'UTC'.",
  );
}
