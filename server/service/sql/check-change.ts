// Checks a change against its table's definition. It reads no rows, and writes nothing.
import { type Refusal, asTableError, invalid, notFound, throwIfRefused } from "../../../format/base/errors";
import { nearest } from "../../../format/base/spelling";
import type { Span } from "../../../format/model/finding";
import type { Assignment, Operation } from "../../../format/model/operation";
import { type Change, evolvesSchema, isChange, traitsOf } from "../../../format/model/operation-traits";
import { type Field, fieldByPath, findField } from "../../../format/model/schema";
import type { Work } from "../../../format/model/work";
import { valuesRows } from "../../../format/sql/dialect";
import { ensurePathFormat } from "../../../format/sql/table-paths";
import { spanOfMention, spanOfName } from "../../../format/sql/error-span";
import { type ScriptPart, type SqlProblem, problemOf } from "../../../format/sql/statements/script";
import type { ChangeStatement } from "../../../format/sql/statements/statements";
import { noSuchTable } from "../../../format/sql/table-names";
import { planLocally } from "../planning";
import { targetLocation } from "../targets";
import type { TableOpener } from "../opener";
import { type Draft, type Drafts, refsOf } from "./drafts";

/** The columns that must exist already. */
function namedColumns(operation: Operation, fields: readonly Field[]): (readonly string[])[] {
  const unqualified = ({ column }: Assignment): readonly string[] =>
    column.length > 1 && fieldByPath(fields, column.slice(0, 1)) === undefined ? column.slice(1) : column;
  switch (operation.kind) {
    case "insert":
    case "overwrite":
    case "upsert":
      if (evolvesSchema(operation)) return [];
      return [...(operation.columns ?? []), ...(operation.partition ?? []).map(({ column }) => column)].map(
        (name) => [name],
      );
    case "update":
      return operation.assignments.map(unqualified);
    case "merge":
      if (evolvesSchema(operation)) return [];
      return operation.clauses.flatMap(({ assignments = [] }) => assignments.map(unqualified));
    case "rename-column":
    case "alter-column":
      return [operation.column];
    case "drop-columns":
      return operation.ifExists === true ? [] : [...operation.columns];
    case "rewrite-columns":
      return namedColumns(operation.change, fields);
    case "add-partition-field":
      return [operation.field.column];
    case "set-sort-order":
    case "set-partitioning":
    case "repartition":
      return operation.fields.map(({ column }) => column);
    default:
      return [];
  }
}

/** Every name and value in an operation. */
function wordsOf(value: unknown): string[] {
  if (typeof value === "string") return [value.toLowerCase()];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    key === "kind" || key === "type" ? [] : wordsOf(inner),
  );
}

/** Whether planning against the stored table gives the same answer as it would after the script's earlier changes. */
function isUnaffected({ changes }: Draft, operation: Operation): boolean {
  const words = wordsOf(operation);
  return changes.every((earlier) => {
    const changed = traitsOf(earlier.kind).changes;
    if (changed === "data") return traitsOf(operation.kind).changes !== "refs" && !evolvesSchema(earlier);
    if (changed !== "columns" && changed !== "refs") return false;
    if (earlier.kind === "add-columns" && operation.kind === "drop-columns") return false;
    return !wordsOf(earlier).some((word) => words.includes(word));
  });
}

function refusalOf({ stored, changes }: Draft, { kind }: Change): Refusal | undefined {
  const keepsRefusals = ({ kind: earlier }: Operation): boolean =>
    ["data", "refs", "columns"].includes(traitsOf(earlier).changes) && earlier !== "drop-columns";
  return changes.every(keepsRefusals) ? stored?.refusal(kind) : undefined;
}

function ensureBranch(draft: Draft, branch: string): void {
  const names = refsOf(draft).flatMap(({ name, type }) => (type === "branch" ? [name] : []));
  if (branch === "main" || names.includes(branch)) return;
  const guess = nearest(branch, names);
  throw notFound(
    `The table has no branch named ${branch}.`,
    guess === undefined ? "Make it first, with ALTER TABLE … CREATE BRANCH." : `Did you mean ${guess}?`,
  );
}

export function ensureWidths(operation: Operation, fields: readonly Field[]): void {
  if (operation.kind !== "insert" && operation.kind !== "overwrite" && operation.kind !== "upsert") return;
  if (operation.byName || evolvesSchema(operation) || operation.partition) return;
  const width = (operation.columns ?? fields).length;
  const rows = valuesRows(operation.source) ?? [];
  const wrong = rows.findIndex((cells) => cells.length !== width);
  if (wrong >= 0)
    throw invalid(
      `Row ${wrong + 1} must have ${width} values, and has ${rows[wrong]?.length ?? 0}.`,
      "Give one for each column.",
    );
}

/** The first thing that is wrong with a change, apart from its expressions. */
export async function checkChange(
  opener: TableOpener,
  drafts: Drafts,
  { tokens, span }: ScriptPart,
  statement: ChangeStatement,
  work: Work,
): Promise<SqlProblem | undefined> {
  const { table, operation } = statement;
  const name = spanOfName(tokens.slice(1), table) ?? span;
  const rest = tokens.filter(({ start }) => start >= name.end);
  // How an error of the check that is running will be reported. Each check sets it before it starts.
  let reportAs: { code: SqlProblem["code"]; span?: Span } = { code: "sql-unknown-name", span: name };
  const tryPlan = async (location: string, draft?: Draft): Promise<void> => {
    reportAs = { code: "sql-illegal" };
    const route = await opener.route(location);
    await (
      await planLocally({ route, table: draft?.stored }, operation, { ...work, scope: drafts.scope })
    )[Symbol.asyncDispose]();
  };
  try {
    const location = targetLocation(drafts.names, statement);
    const copied =
      "like" in operation ? operation.like : "clone" in operation ? operation.clone?.table : undefined;
    if (copied !== undefined) {
      reportAs = { code: "sql-unknown-name", span: spanOfName(rest, copied) };
      if ((await drafts.named(copied)) === undefined) throw noSuchTable(copied, drafts.tableNames);
    }
    if (operation.kind === "create-table") {
      if (!(await drafts.exists(table))) {
        // LOCATION may hold the table that an earlier run made, and a source may be yet to change.
        const standsAlone =
          (operation.source ?? operation.location ?? copied) === undefined && !("snapshotOf" in operation);
        if (standsAlone && !drafts.hasChangedCatalog) await tryPlan(location);
      } else if (operation.ifNotExists !== true && operation.orReplace !== true) {
        // Only a warning, because most often an earlier run of this statement created it.
        const error = invalid(`The table ${table.join(".")} exists already.`, "Add IF NOT EXISTS.");
        return { ...problemOf("sql-illegal", error, name), severity: "warning" };
      }
    }
    if (!isChange(operation)) return undefined;
    const draft = await drafts.at(location);
    if (draft.stored !== undefined) ensurePathFormat(table, draft.stored.format);

    reportAs = { code: "sql-illegal", span: { start: span.start, end: name.end } };
    throwIfRefused(refusalOf(draft, operation));
    if ("branch" in operation && operation.kind !== "fast-forward" && operation.branch !== undefined) {
      reportAs = { code: "sql-unknown-name", span: spanOfName(rest, [`branch_${operation.branch}`]) };
      ensureBranch(draft, operation.branch);
    }
    if (draft.fields !== undefined) {
      for (const path of namedColumns(operation, draft.fields)) {
        reportAs = { code: "sql-unknown-name", span: spanOfName(rest, path) };
        findField(draft.fields, path);
      }
      reportAs = { code: "sql-illegal", span };
      ensureWidths(operation, draft.fields);
    }
    if (operation.kind === "roll-back" && draft.changes.length === 0) {
      reportAs = { code: "sql-unknown-name" };
      await draft.stored?.stateAt(operation.to, work.signal);
    }
    // Making a column required looks for nulls in it.
    const readsRows = operation.kind === "alter-column" && operation.required === true;
    if (traitsOf(operation.kind).planReads === "definition" && !readsRows && isUnaffected(draft, operation))
      await tryPlan(location, draft);
    return undefined;
  } catch (error) {
    const failure = asTableError(error);
    const code = failure.code === "not-found" ? "sql-unknown-name" : reportAs.code;
    const found = reportAs.span ?? spanOfMention(rest, wordsOf(operation), failure.message);
    return problemOf(code, failure, found ?? span);
  }
}
