// EXPLAIN: the files that a query reads, or the preview of a change. Neither is run.
import { explainPredicate } from "../../format/features/explain/explain";
import { explanationLines } from "../../format/features/explain/lines";
import { openSession, prepareQuery } from "../../format/engine";
import type { VersionSelector } from "../../format/model/operation";
import type { Preview } from "../../format/model/preview";
import type { Predicate } from "../../format/model/predicate";
import type { Table } from "../../format/model/table";
import type { QueryTable, Scope, Work } from "../../format/model/work";
import type { StatementResult } from "../protocol";

interface TableScan {
  readonly name: string;
  readonly table: Table;
  readonly at?: VersionSelector;
  readonly predicate: Predicate;
}

/** The same table, which notes each request for its files and gives none. */
function noting(table: Table, name: string, scans: TableScan[]): QueryTable {
  return {
    ...table,
    stateAt: async (at, signal) => ({
      ...(await table.stateAt(at, signal)),
      files(predicate) {
        scans.push({ name, table, at, predicate });
        return (async function* () {})();
      },
    }),
  };
}

function notingScope(scope: Scope, scans: TableScan[]): Scope {
  return {
    ...scope,
    async tableNamed(path) {
      const source: QueryTable | Table | undefined = await scope.tableNamed?.(path);
      return source !== undefined && isTable(source) ? noting(source, path.join("."), scans) : source;
    },
    async viewNamed(name, signal) {
      const view = await scope.viewNamed?.(name, signal);
      return view && { ...view, scope: notingScope(view.scope, scans) };
    },
  };
}

function isTable(source: QueryTable): source is Table {
  return "pruningReport" in source;
}

export async function queryLines(query: string, scope: Scope, work: Work): Promise<string[]> {
  const scans: TableScan[] = [];
  await using session = await openSession(work.signal, notingScope(scope, scans));
  await session.run(`DESCRIBE ${(await prepareQuery(session, undefined, query)).sql}`);
  const lines: string[] = [];
  for (const { name, table, at, predicate } of scans)
    lines.push(
      ...explanationLines(await explainPredicate(table, at, predicate, `The scan of ${name}`, work)),
    );
  return scans.length === 0
    ? ["The query is valid, and scans no table's current or past version."]
    : lines.filter(Boolean);
}

/** One column, which is named as Spark's is. */
export function planRows(lines: readonly string[]): StatementResult {
  return {
    kind: "rows",
    columns: [{ name: "plan", type: "string" }],
    rows: lines.map((line) => [line]),
    truncated: false,
  };
}

export function previewLines({ summary, details, warnings }: Preview): string[] {
  return [summary, ...details, ...warnings.map((warning) => `Warning: ${warning}`), "Nothing was changed."];
}
