// Every message between the extension and its webviews. Both sides import this file.
import type {
  Blame,
  BlameParams,
  Compatibility,
  DialectParams,
  Diff,
  Engine,
  ExplainRequest,
  Explanation,
  FileQuery,
  FileRowsParams,
  FileSummary,
  FormatName,
  GraphPage,
  LeftOutFilter,
  StorageUsage,
  Operation,
  PageRequest,
  PinnedColumn,
  PinnedFilter,
  Preview,
  PreviewPage,
  PreviewPageParams,
  Profile,
  ProfileRequest,
  Progress,
  ProposalText,
  Refusal,
  RemedyAction,
  ResultSet,
  RevisionParams,
  RowCount,
  RowsPage,
  RowsParams,
  RowsQuery,
  SectionName,
  TableSummary,
  TrendPoint,
  VersionRange,
  VersionSelector,
  VersionsPage,
  WhatIf,
} from "../../server/protocol";
import type { Failure } from "../base/failure";

/** What a tab about a table is looking at. The editor keeps it across a reload. */
export interface SavedView {
  readonly table: string;
  /** The tab's filter with its columns' ids, by which it follows a rename or a change of version. */
  readonly pinned?: PinnedFilter;
}

export interface TableView extends SavedView {
  readonly at?: VersionSelector;
  readonly filter?: string;
  readonly panel?: "rows" | "profile" | "history" | "storage";
}

export interface StorageContext {
  readonly format: FormatName;
  readonly refusals: TableSummary["refusals"];
}

export type BlameQuestion = Pick<BlameParams, "at" | "where" | "row">;

/** A command about the table that a page starts, with its arguments. */
export type TableCommand =
  | { readonly name: "maintainTable" | "removeOrphanFiles" | "runSql" }
  | { readonly name: "expireSnapshots"; readonly olderThan: string }
  | { readonly name: "vacuum"; readonly retainHours?: number }
  | { readonly name: "dropTag" | "dropBranch"; readonly ref: string }
  | { readonly name: "restoreQuarantine" | "purgeQuarantine"; readonly batch: string }
  | ({ readonly name: "exportRows" } & Pick<RowsParams, "at" | "filter" | "sort">)
  | { readonly name: "viewRows" | "showChanges" | "createTag"; readonly at: VersionSelector }
  | { readonly name: "revertCommit"; readonly at: VersionSelector; readonly through?: VersionSelector }
  | ({ readonly name: "compareVersions"; readonly where?: string } & VersionRange)
  | ({ readonly name: "blameRows" } & BlameQuestion)
  | ({ readonly name: "explainFilter" } & ExplainRequest);

/** What a page that shows commits needs to know of their table. */
export interface HistoryContext {
  readonly versionNoun: string;
  /** The columns that the user has chosen to pair rows by. */
  readonly rowKey?: readonly PinnedColumn[];
  readonly canRevert: boolean;
  readonly canBringBack: boolean;
}

export type Question =
  | { readonly kind: "diff"; readonly range: VersionRange; readonly where?: string }
  | ({ readonly kind: "blame" } & BlameQuestion)
  | ({
      readonly kind: "explain";
      readonly layout: Pick<ProposalText, "partitionBy" | "sortBy">;
    } & ExplainRequest)
  | { readonly kind: "engines" };

export type QuestionScreen<Kind = Question["kind"]> = Extract<Question, { kind: Kind }> &
  HistoryContext & {
    readonly tableName: string;
    /**
     * Counts the times that the user asked. Commits do not restart the request, or a busy table would never get an
     * answer.
     */
    readonly requestCount: number;
    /** The table's recent filters, the latest first. */
    readonly filters: readonly PinnedFilter[];
  };

export interface TableScreen extends TableView, HistoryContext {
  readonly kind: "table";
  /** Differs whenever the rows must be read again. */
  readonly revision: string;
  /** Differs whenever the filter must be read again. */
  readonly dialectChoice: DialectParams;
  /** What the format calls going back to a version. Absent when the table refuses that. */
  readonly rollBackTitle?: string;
  readonly canTag: boolean;
  /** Differs whenever the folder must be listed again. */
  readonly filesRevision: string;
  /** Absent for a table that cannot be read. */
  readonly storage?: StorageContext;
}

/** What a file's editor is looking at. The editor keeps it across a reload. */
export interface FileView {
  readonly section?: SectionName;
  readonly filters: Readonly<Partial<Record<SectionName, string>>>;
}

export interface FileScreen {
  readonly kind: "file";
  /** Grows whenever the file must be opened again. */
  readonly changes: number;
  readonly dialectChoice: DialectParams;
}

/** In place of any page about a table that has been dropped. */
export interface GoneScreen {
  readonly kind: "gone";
  readonly tableName: string;
}

export interface ResultScreen extends ResultSet {
  readonly kind: "result";
  readonly statement: string;
  readonly truncated: boolean;
  readonly engine?: Engine;
}

/** What a run of several steps did. */
export interface ReportScreen {
  readonly kind: "report";
  readonly title: string;
  readonly summary: string;
  readonly result: ResultSet;
  readonly unfinished?: Refusal;
}

/** True applies a change and false discards it. The others take the preview's offer or alternative, or plan it for Spark. */
export type Decision = boolean | "offer" | "alternative" | "spark";

export interface PreviewScreen extends Omit<Preview, "diff"> {
  readonly kind: "preview";
  readonly tableName: string;
  readonly hasDiff: boolean;
  /** Its place among several changes that follow one another: `Step 1 of 2`. */
  readonly step?: string;
  /** Why the change is being shown a second time. */
  readonly staleReason?: string;
}

export type Screen =
  TableScreen | FileScreen | ResultScreen | ReportScreen | PreviewScreen | QuestionScreen | GoneScreen;

/** What a webview may ask of the extension, as `[parameters, result]`. */
export interface Calls {
  rows: [Omit<RowsParams, "table">, RowsPage];
  count: [Omit<RowsQuery, "table">, RowCount];
  version: [{ readonly id: string }, VersionsPage["items"][number] | undefined];
  file: [null, FileSummary];
  fileRows: [Omit<FileRowsParams, "location">, RowsPage];
  fileCount: [Omit<FileQuery, "location">, Pick<RowCount, "rows">];
  setFilter: [{ readonly filter: string }, unknown];
  setPanel: [Pick<TableView, "panel">, unknown];
  profile: [ProfileRequest, Profile];
  storageUsage: [null, StorageUsage];
  graph: [PageRequest & RevisionParams, GraphPage & { readonly revision: string }];
  trend: [null, readonly TrendPoint[]];
  diff: [VersionRange & { readonly where?: string; readonly limit: number }, Diff];
  blame: [BlameQuestion, Blame];
  explain: [ExplainRequest, Explanation];
  whatIf: [
    { readonly proposal: ProposalText; readonly filters: readonly PinnedFilter[] },
    WhatIf & { readonly leftOut: readonly LeftOutFilter[] },
  ];
  engines: [null, Compatibility];
  runCommand: [TableCommand, unknown];
  bringBack: [
    { readonly at: VersionSelector; readonly where?: string; readonly namedAt?: VersionSelector },
    unknown,
  ];
  pickKey: [null, unknown];
  forgetFilter: [{ readonly filter: string }, unknown];
  previewChanges: [{ readonly operations: readonly Operation[] }, unknown];
  previewPage: [Omit<PreviewPageParams, "planId">, PreviewPage];
  showMetadataDiff: [null, unknown];
  showLosses: [null, unknown];
  pickVersion: [null, unknown];
  showCurrent: [null, unknown];
  rollBack: [{ readonly id: string }, unknown];
  exportSection: [Omit<FileRowsParams, "location" | "offset" | "limit">, unknown];
  exportResult: [null, unknown];
  openManual: [string, unknown];
  runAction: [RemedyAction, unknown];
  copy: [{ readonly text: string }, unknown];
  decide: [{ readonly decision: Decision }, unknown];
}

export type WebviewMessage =
  | { readonly type: "ready" }
  | { readonly type: "call"; readonly id: number; readonly name: keyof Calls; readonly params: unknown }
  | { readonly type: "cancel"; readonly id: number };

export type ExtensionMessage =
  | { readonly type: "show"; readonly screen: Screen; readonly saved?: SavedView }
  | { readonly type: "progress"; readonly id: number; readonly progress: Progress }
  | { readonly type: "reply"; readonly id: number; readonly result?: unknown; readonly failure?: Failure };
