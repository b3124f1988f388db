// Statements and scripts, and exports of their rows.
import type { Fix, Span } from "../../format/model/finding";
import type { PageRequest } from "../../format/model/outline";
import type { ResultSet } from "../../format/model/result";
import type { Dialect } from "../../format/model/work";
import type { SqlProblem } from "../../format/sql/statements/script";
import type { Statement } from "../../format/sql/statements/statements";
import type { RowsParams } from "./browsing";
import type { PlanParams, PlannedChange } from "./changes";
import type { FileRowsParams } from "./files";
import {
  type OfferSettings,
  type DialectParams,
  type ProgressParams,
  request,
  type TableEntry,
} from "./request";

/**
 * Checks the syntax of a script and splits it into statements, from the offset `from` on. Each comes after the earlier
 * ones that it depends on, such as SET, so the server keeps no state between statements.
 */
export const splitRequest = request<ScriptParams & { readonly from?: number }, readonly string[]>("split");

export type StatementResult =
  /** `truncated` says that there were more than `limit` rows. `caveat` says what a dry run's query could not see. */
  | (ResultSet & { readonly kind: "rows"; readonly truncated: boolean; readonly caveat?: string })
  /** A statement such as SET, which changes only how later ones are read. */
  | { readonly kind: "session"; readonly summary: string }
  /** `table` is the one that would change, or be made. */
  | (PlannedChange & {
      readonly kind: "change";
      readonly table: TableEntry;
      readonly settings?: OfferSettings;
    });

/** What a statement may name, and how it is read. */
export interface StatementScope extends DialectParams {
  /** The table that it calls `t`. */
  readonly table?: string;
  /** The tables that it may call by their names. */
  readonly tables?: readonly Pick<TableEntry, "name" | "location">[];
  /** Where a relative path starts. */
  readonly folder?: string;
}

export interface StatementParams extends StatementScope {
  readonly statement: string;
}

/** The editor language of `*.lake.sql`. */
export const SQL_LANGUAGE = "lake-sql";

export interface ScriptParams extends StatementScope {
  readonly script: string;
}

export interface StatementSpan extends Span {
  /** Absent if it cannot be parsed. */
  readonly kind?: Statement["kind"];
}

/** Where a script's statements are, as offsets. Those that cannot be parsed are included. */
export const statementSpansRequest = request<ScriptParams, readonly StatementSpan[]>("statementSpans");

/** Server to table process: what is wrong with a script. It reads no rows, and writes nothing. */
export const checkScriptRequest = request<ScriptParams, readonly SqlProblem[]>("checkScript");

export type SqlFix = Pick<Fix, "title" | "changes">;

/** Server to table process: a fix for each reading of the statement at `offset`, which has two meanings. */
export const dialectFixesRequest = request<ScriptParams & { readonly offset: number }, readonly SqlFix[]>(
  "dialectFixes",
);

export interface DialectInForce {
  readonly dialect?: Dialect;
  /** Whether a SET in the script makes it differ from what the editor or the settings choose. */
  readonly isSetInScript: boolean;
  /** What lakescope.json chooses. */
  readonly configured?: Dialect;
}

/** The dialect at an offset of a script, which may be empty. */
export const dialectRequest = request<ScriptParams & { readonly offset: number }, DialectInForce>("dialect");

export interface SqlSuggestion {
  readonly kind: "table" | "column" | "ref" | "version" | "procedure" | "function" | "argument" | "keyword";
  readonly label: string;
  /** What to insert, with any quotes that it needs. */
  readonly text: string;
  readonly detail?: string;
}

export interface SqlCompletion {
  /** What each item replaces. */
  readonly span: Span;
  readonly items: readonly SqlSuggestion[];
}

/** Server to table process. */
export const completeScriptRequest = request<ScriptParams & { readonly offset: number }, SqlCompletion>(
  "completeScript",
);

export interface ExportParams extends ProgressParams {
  /** An absolute path, whose extension gives the format. An existing file is replaced. */
  readonly file: string;
  /** A query, what a table's grid shows, or a section of a single file. */
  readonly rows:
    StatementParams | Omit<RowsParams, keyof PageRequest> | Omit<FileRowsParams, keyof PageRequest>;
}

export interface Exported {
  readonly rowCount: number;
  readonly sizeBytes: number;
  readonly warnings: readonly string[];
}

/** Writes every row, however few a grid has shown, as CSV, JSON or Parquet. */
export const exportRequest = request<ExportParams, Exported>("export");

/** Runs one query, or plans one change. */
export const statementRequest = request<
  StatementParams & ProgressParams & PlanParams & { readonly limit: number },
  StatementResult
>("statement");
