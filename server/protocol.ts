// Every message between the editor and the server, declared once. The client imports nothing else of ours.
// 64-bit values cross as decimal strings, because JSON numbers would round them.
import { NotificationType, RequestType } from "vscode-jsonrpc";
import type { Blame, Diff, GraphPage, TrendPoint } from "../format/analysis/changes/shapes";
import type { Compatibility } from "../format/analysis/engines/engines";
import type { ExplainRequest, Explanation } from "../format/analysis/explain/shapes";
import type { Health } from "../format/analysis/health";
import type { Ledger } from "../format/analysis/ledger";
import type { ProposalText, WhatIf } from "../format/analysis/what-if/shapes";
import type { JsonPath } from "../format/codec/json-node";
import type { ErrorCode, Refusal } from "../format/errors";
import type { FileKind, SectionHeading, SectionName } from "../format/files/data-file";
import type { Severity, Span } from "../format/finding";
import type { Operation, VersionSelector } from "../format/operation";
import type { VersionRange } from "../format/history";
import type { DocumentRef, OutlineNode, Page, PageRequest, TableDocument } from "../format/outline";
import type { Outcome, Preview, Progress, ResultSet } from "../format/plan";
import type { SqlProblem } from "../format/sql/script";
import type { ChangeKind, FormatName, TableChoices, TableRef, TableVersion } from "../format/table";
import type { Cell } from "../format/value";
import type { ConnectionSettings, SecretName, Secrets } from "./tables/connections/schema";

export type { ConnectionSettings, SecretName, Secrets } from "./tables/connections/schema";
export type * from "../format/analysis/changes/shapes";
export type { Compatibility, EngineVerdicts, Verdict } from "../format/analysis/engines/engines";
export type * from "../format/analysis/explain/shapes";
export type * from "../format/analysis/health";
export type * from "../format/analysis/ledger";
export type * from "../format/analysis/what-if/shapes";
export type * from "../format/cleanup/inventory";
export type { ErrorCode, Refusal } from "../format/errors";
export type { SectionHeading, SectionName } from "../format/files/data-file";
export type { CommitDetails, FileChange, VersionRange } from "../format/history";
export type * from "../format/operation";
export type * from "../format/outline";
export type { Outcome, Preview, Progress, ResultColumn, ResultSet } from "../format/plan";
export type {
  ChangeKind,
  ColumnChoices,
  FormatName,
  TableChoices,
  TableRef,
  TableVersion,
} from "../format/table";
export type { Cell } from "../format/value";

/** The `data` of every failed request. The error's own message gives the cause. */
export interface ErrorData {
  readonly code: ErrorCode;
  readonly remedy: string;
  readonly offer?: Refusal["offer"];
  readonly unlock?: Refusal["unlock"];
  readonly isLimit?: Refusal["isLimit"];
  /** For a statement, the table that the offer is about. */
  readonly table?: TableEntry;
}

export interface InitializationOptions {
  /** False in an untrusted workspace, where the server only browses and lints. Absent means trusted. */
  readonly trusted?: boolean;
  /** True only for the extension, which has the read-only views and the commands that links and lenses lead to. */
  readonly hasViews?: boolean;
}

export const SETTINGS_FILE = "lakescope.json";

const ADDRESS_START = "catalog://";

/** The address of a connection, or of a namespace or table in it: `catalog://prod/sales/orders`. */
export function addressOf(path: readonly string[]): string {
  return ADDRESS_START + path.map(encodeURIComponent).join("/");
}

/** An address that was typed may have a bare percent sign. */
function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** Undefined for a path or a URL. */
export function pathOfAddress(location: string): string[] | undefined {
  if (!location.startsWith(ADDRESS_START)) return undefined;
  return location.slice(ADDRESS_START.length).split("/").filter(Boolean).map(decoded);
}

export type Engine = "local" | "spark";

export interface PlanParams {
  readonly engine?: Engine;
  /** Says that the plan will not be applied, so that a read-only connection need not refuse to make it. */
  readonly dryRun?: boolean;
  /** Conditions that people query by. A preview of a new layout estimates what they would read. */
  readonly filters?: readonly string[];
}

export interface TableParams {
  /** A table's folder or one of its metadata files, by absolute path or `s3://` URL; or an address. */
  readonly table: string;
}

export interface ProgressParams {
  /** Any text. The server sends `lakescope/progress` under it while the request runs. */
  readonly progressId?: string;
}

function request<Params, Result>(name: string): RequestType<Params, Result, ErrorData> {
  return new RequestType(`lakescope/${name}`);
}

// Every request can be cancelled.

export interface TableEntry {
  readonly location: string;
  /** The folder's name, with as many parent folders as make it unique: `orders`, or `sales.orders`. */
  readonly name: string;
  readonly format: FormatName;
}

/** Finds the tables under some folders, by file names alone. Sorted by name. */
export const discoverRequest = request<{ readonly folders: readonly string[] }, readonly TableEntry[]>(
  "discover",
);

export interface TableSummary extends TableEntry {
  /** Differs whenever the table has changed. */
  readonly revision: string;
  readonly description: string;
  readonly facts: readonly (readonly [string, string])[];
  /** A commit by any writer makes a file appear in this folder. */
  readonly commitFolder: string;
  /** The kinds of change that are refused, each with its reason. Empty when all are allowed. */
  readonly refusals: Readonly<Partial<Record<ChangeKind, Refusal>>>;
  /** Whether a Spark endpoint is known for it. Spark can make a change whose refusal `isLimit`. */
  readonly hasSpark: boolean;
}

/** Opens a table as it stands now. Every other request about a table sees the newest commit too. */
export const describeRequest = request<TableParams, TableSummary>("describe");

/** One page of a tree node's children. `path` holds the keys from the table down, and is empty for the table. */
export const childrenRequest = request<
  TableParams & PageRequest & { readonly path: readonly string[] },
  Page<OutlineNode>
>("children");

export type ViewParams = TableParams & DocumentRef;

/** A metadata file, manifest list or manifest as formatted text. */
export const documentRequest = request<ViewParams, TableDocument>("document");

/**
 * The version before a metadata file or a commit, and that file, as two documents to compare. A file that is not on
 * this machine is reached through its `table`.
 */
export const comparisonRequest = request<
  Partial<TableParams> & { readonly location: string },
  { readonly before: ViewParams; readonly after: ViewParams; readonly title: string }
>("comparison");

/** The scheme of a table's files as read-only documents. */
export const VIEW_SCHEME = "lakescope";

/** The parts of such a document's URI, which holds its whole request so as to outlive a reload. */
export function viewAddress({
  table,
  kind,
  location,
}: ViewParams): Record<"scheme" | "path" | "query", string> {
  const names = [table, location].map((path) => path.split(/[\\/]/).at(-1));
  return {
    scheme: VIEW_SCHEME,
    path: `/${names.join("/")}`,
    query: JSON.stringify({ table, kind, location }),
  };
}

/** All four start at 1, and the end is exclusive. */
export type FileRange = Readonly<Record<"line" | "column" | "endLine" | "endColumn", number>>;

export interface FileFinding extends FileRange {
  readonly rule: string;
  readonly severity: Severity;
  readonly path: string;
  readonly message: string;
  /** For a table rule's finding, the entry that it is shown on, however the file is formatted. */
  readonly entry?: JsonPath;
  readonly related?: readonly (Partial<FileRange> & {
    readonly path: string;
    readonly message: string;
    readonly document?: DocumentRef;
  })[];
}

export interface TableFindings {
  /** The table's folder. */
  readonly root: string;
  /** What to ask for it by, when its folder is not on this machine. */
  readonly address?: string;
  readonly format: FormatName;
  readonly findings: readonly FileFinding[];
}

/**
 * Checks a table's current version, which may be too damaged to open, and publishes the findings as diagnostics.
 * `deep` adds the rules that scan rows.
 */
export const lintRequest = request<TableParams & ProgressParams & { readonly deep: boolean }, TableFindings>(
  "lint",
);

/** What maintenance the table is due, judged from its metadata. */
export const healthRequest = request<TableParams & ProgressParams, Health>("health");

/** Where every byte under the table goes. It lists the whole folder, and reads the metadata of every version. */
export const ledgerRequest = request<TableParams & ProgressParams, Ledger>("ledger");

export interface VersionsPage extends Page<TableVersion & { readonly when: string; readonly ago: string }> {
  readonly refs: readonly TableRef[];
}

/** One page of history, newest first, and all branches and tags. */
export const versionsRequest = request<TableParams & PageRequest, VersionsPage>("versions");

export interface RowsQuery extends TableParams {
  readonly at?: VersionSelector;
  /** A SQL predicate, as after WHERE. */
  readonly filter?: string;
}

export interface RowsParams extends RowsQuery, PageRequest {
  /** `column` is an index into the result's columns. */
  readonly sort?: readonly { readonly column: number; readonly descending: boolean }[];
}

export interface RowsPage extends ResultSet {
  /** Pages of different revisions do not line up: on a change, drop those already read. */
  readonly revision: string;
  /** The version that was read. Absent for a table with no commits. */
  readonly versionId?: string;
}

/** One page of rows, in a stable order. A page shorter than `limit` is the last. */
export const rowsRequest = request<RowsParams, RowsPage>("rows");

export interface RowCount {
  readonly rows: number;
  /** How many data files are left after pruning, and how many the version has, if its metadata says. */
  readonly filesRead: number;
  readonly filesTotal?: number;
}

/** Counts the matching rows. It may take much longer than a page, so ask for it separately. */
export const rowCountRequest = request<RowsQuery, RowCount>("rowCount");

/** What pickers may offer for a change to this table. */
export const choicesRequest = request<TableParams, TableChoices>("choices");

/** A page of every commit, newest first. Pages of different revisions do not fit together. */
export const graphRequest = request<TableParams & PageRequest, GraphPage & { readonly revision: string }>(
  "graph",
);

/** The totals after each commit that leads to the current version, thinned to a few hundred. Oldest first. */
export const trendRequest = request<TableParams & ProgressParams, readonly TrendPoint[]>("trend");

export interface ChangedRowsParams extends TableParams, ProgressParams {
  /** The columns that pair a row that went with one that came. By default, the identifier fields; empty for none. */
  readonly key?: readonly string[];
  readonly where?: string;
}

/** `limit` is of the rows returned. The counts are of them all. */
export const diffRequest = request<ChangedRowsParams & VersionRange & { readonly limit: number }, Diff>(
  "diff",
);

export interface BlameParams extends ChangedRowsParams {
  /** The version that the search goes back from. By default, the current one. */
  readonly at?: VersionSelector;
  /** In place of `where`: a whole row of that version, as `rowsRequest` gave it. */
  readonly row?: readonly Cell[];
  /** The most commits to find. */
  readonly limit: number;
}

export const blameRequest = request<BlameParams, Blame>("blame");

export const explainRequest = request<TableParams & ProgressParams & ExplainRequest, Explanation>("explain");

export const whatIfRequest = request<
  TableParams & ProgressParams & { readonly proposal: ProposalText; readonly filters: readonly string[] },
  WhatIf
>("whatIf");

/** Which engines can read the table, and write to it. */
export const enginesRequest = request<TableParams & ProgressParams, Compatibility>("engines");

export interface PlannedChange extends Preview {
  /** Pass it to `lakescope/apply` or `lakescope/discard`, once. */
  readonly planId: string;
}

/** Plans a change and writes nothing. For `create-table`, `table` is the folder to create it in. */
export const planRequest = request<
  TableParams & ProgressParams & PlanParams & { readonly operation: Operation },
  PlannedChange
>("plan");

/** Carries out a plan. After cancelling, still await the reply: a commit that has begun is not abandoned. */
export const applyRequest = request<ProgressParams & { readonly planId: string }, Outcome>("apply");

export const discardRequest = request<{ readonly planId: string }, null>("discard");

/** Checks the syntax of a script and splits it into statements. */
export const splitRequest = request<{ readonly script: string }, readonly string[]>("split");

export type StatementResult =
  /** `truncated` says that there were more than `limit` rows. */
  | (ResultSet & { readonly kind: "rows"; readonly truncated: boolean })
  /** `table` is the one that would change, or be made. */
  | (PlannedChange & { readonly kind: "change"; readonly table: TableEntry });

/** What a statement may name. */
export interface StatementScope {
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

/** Where a script's statements are, as offsets. One that cannot be parsed has a place too. */
export const statementSpansRequest = request<Pick<ScriptParams, "script">, readonly Span[]>("statementSpans");

/** Server to table process: what is wrong with a script. It reads no rows, and writes nothing. */
export const checkScriptRequest = request<ScriptParams, readonly SqlProblem[]>("checkScript");

export interface SqlSuggestion {
  readonly kind: "table" | "column" | "ref" | "version" | "procedure" | "argument" | "keyword";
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

/** Server to extension: the tables in its Tables view, which are those that a script may name. */
export const listedRequest = request<object, readonly TableEntry[]>("listed");

/** Extension to server: that list has changed, or a table in it has. */
export const tablesChangedNotification = new NotificationType<object>("lakescope/tablesChanged");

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

/** Writes the demo warehouse into a folder that is empty or absent. */
export const demoRequest = request<ProgressParams & { readonly folder: string }, readonly TableEntry[]>(
  "demo",
);

export interface FileParams {
  /** The path of one Parquet, Avro or Puffin file. */
  readonly location: string;
}

export interface FileSummary extends FileParams {
  readonly kind: FileKind;
  /** Differs whenever the file has changed. */
  readonly revision: string;
  readonly description: string;
  readonly sections: readonly SectionHeading[];
}

/** Opens a file by its header or footer alone. */
export const fileRequest = request<FileParams, FileSummary>("file");

export interface FileQuery extends FileParams, Pick<RowsQuery, "filter"> {
  readonly section: SectionName;
}

export type FileRowsParams = FileQuery & PageRequest & Pick<RowsParams, "sort">;

/** One page of a section, as `lakescope/rows` gives one of a table. */
export const fileRowsRequest = request<FileRowsParams, RowsPage>("fileRows");

export const fileCountRequest = request<FileQuery, Pick<RowCount, "rows">>("fileCount");

/** The requests about a single data file. They only read. */
export const FILE_REQUESTS: readonly { readonly method: string }[] = [
  fileRequest,
  fileRowsRequest,
  fileCountRequest,
];

export interface ConnectionEntry {
  readonly name: string;
  readonly address: string;
  /** `found` is a SQLite catalog in the workspace that no settings name. */
  readonly origin: "user" | "workspace" | "pyiceberg" | "found" | "url";
  /** The file that defines it, and the lakescope.json that names it. */
  readonly file?: string;
  readonly settingsFile?: string;
  readonly isWritable: boolean;
  /** Why it cannot be used. It then has none of what follows. */
  readonly problem?: Refusal;
  /** For people: `REST`, and where it leads. */
  readonly kind?: string;
  readonly target?: string;
  readonly settings?: ConnectionSettings;
  /** Where the editor keeps each secret. A key changes with the address that its secret is sent to. */
  readonly secretKeys?: Readonly<Record<SecretName, string>>;
}

/** Reads the settings afresh, and contacts nothing. An untrusted workspace has none. */
export const connectionsRequest = request<object, readonly ConnectionEntry[]>("connections");

export interface Contents {
  readonly namespaces: readonly Pick<TableEntry, "name" | "location">[];
  readonly tables: readonly TableEntry[];
}

/** What lies directly in a connection or a namespace. Names are in full, as a statement writes them. */
export const contentsRequest = request<{ readonly address: string }, Contents>("contents");

export interface TestConnectionParams extends ProgressParams {
  readonly name: string;
  /** Without them, the connection is tested as it is defined. */
  readonly settings?: object;
  /** In place of those that are stored. */
  readonly secrets?: Secrets;
}

export interface Trial {
  readonly summary: string;
  /** Set when the catalog answers, but a table's files cannot be read. */
  readonly problem?: Refusal;
}

export const testConnectionRequest = request<TestConnectionParams, Trial>("testConnection");

export interface EditConnectionParams {
  readonly name: string;
  /** Whose lakescope.json takes it, if none names it yet. By default, the user's. */
  readonly scope?: "user" | "workspace";
  /** The settings to set, or with null to remove. Without any, the connection is removed. */
  readonly changes?: Readonly<Record<string, unknown>>;
}

/** Gives the connections as they then are. */
export const editConnectionRequest = request<EditConnectionParams, readonly ConnectionEntry[]>(
  "editConnection",
);

export const awsProfilesRequest = request<object, readonly string[]>("awsProfiles");

/** Table process to server to extension: what SecretStorage holds under these keys. */
export const secretsRequest = request<{ readonly keys: readonly string[] }, readonly (string | null)[]>(
  "secrets",
);

export interface Workspace {
  readonly isTrusted: boolean;
  readonly folders: readonly string[];
}

/** Server to table process, which trusts nothing until it is told. */
export const workspaceNotification = new NotificationType<Workspace>("lakescope/workspace");

/** Server to client. */
export const progressNotification = new NotificationType<Progress & { readonly progressId: string }>(
  "lakescope/progress",
);

/** Client to server: the user has trusted the workspace. */
export const trustNotification = new NotificationType<{ readonly trusted: true }>("lakescope/trust");
