// What changed, who changed it, why a query is slow, and who can read the table.
import type { Blame, Diff, GraphPage, TrendPoint } from "../../format/common/diff/types";
import type { Compatibility } from "../../format/features/engines/engines";
import type { ExplainRequest, Explanation } from "../../format/features/explain/types";
import type { WhatIf } from "../../format/features/what-if/types";
import type { ProposalText } from "../../format/model/layout-proposal";
import type { VersionSelector } from "../../format/model/operation";
import type { PageRequest } from "../../format/model/outline";
import type { Cell } from "../../format/model/value";
import type { VersionRange } from "../../format/model/version";
import { type ProgressParams, type TableParams, request } from "./request";

/** A page of every commit, newest first. Pages of different revisions do not fit together. */
export const graphRequest = request<TableParams & PageRequest, GraphPage & { readonly revision: string }>(
  "graph",
);

/** The totals after each commit that leads to the current version, thinned to a few hundred. Oldest first. */
export const trendRequest = request<TableParams & ProgressParams, readonly TrendPoint[]>("trend");

interface ChangedRowsParams extends TableParams, ProgressParams {
  /** The columns that pair removed and added rows as updates. By default, the identifier fields; empty for none. */
  readonly key?: readonly string[];
  readonly where?: string;
}

/** `limit` bounds the rows that are returned. The counts include every changed row. */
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
