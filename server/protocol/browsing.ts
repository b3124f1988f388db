// One table's tree, documents, versions and rows.
import type { Refusal } from "../../format/base/errors";
import type { VersionSelector } from "../../format/model/operation";
import type { ChangeKind } from "../../format/model/operation-traits";
import type { DocumentRef, OutlineNode, Page, PageRequest, TableDocument } from "../../format/model/outline";
import type { ResultSet } from "../../format/model/result";
import type { TableRef, TableVersion } from "../../format/model/version";
import { type DialectParams, type TableEntry, type TableParams, request } from "./request";

export interface TableSummary extends TableEntry {
  /** The table's UUID, which a rename keeps, and so does a copy. */
  readonly id?: string;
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

/** Whether there is a table, even one that is too damaged to open. */
export const existsRequest = request<TableParams, boolean>("exists");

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

/** The parts of such a document's URI. It holds the whole request, so that the document survives a window reload. */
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

export interface VersionsPage extends Page<TableVersion & { readonly when: string; readonly ago: string }> {
  readonly refs: readonly TableRef[];
}

/** One page of history, newest first, and all branches and tags. */
export const versionsRequest = request<TableParams & PageRequest, VersionsPage>("versions");

export interface RevisionParams {
  /** That of an earlier page. The table is read as it stood then, if a page of that revision was read lately. */
  readonly revision?: string;
}

export interface RowsQuery extends TableParams, DialectParams, RevisionParams {
  readonly at?: VersionSelector;
  /** A SQL predicate, as after WHERE. */
  readonly filter?: string;
}

export interface SortedColumn {
  /** An index into the result's columns. */
  readonly column: number;
  readonly descending: boolean;
  /** One of a page's `columnIds`. It overrides `column`, and finds the column in whichever version is read. */
  readonly id?: string;
}

export interface RowsParams extends RowsQuery, PageRequest {
  readonly sort?: readonly SortedColumn[];
}

export interface RowsPage extends ResultSet {
  /** Pages of different revisions do not line up: on a change, drop those already read. */
  readonly revision: string;
  /** The version that was read. Absent for a table with no commits. */
  readonly versionId?: string;
  /** For a table, the id of each column, and the sort as it applies to these columns. */
  readonly columnIds?: readonly string[];
  readonly sort?: readonly (SortedColumn & { readonly name: string })[];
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
