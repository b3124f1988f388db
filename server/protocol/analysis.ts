// What changed, who changed it, why a query is slow, and who can read the table.
import type { Blame, Diff, GraphPage, TrendPoint } from "../../format/common/diff/types";
import type { Compatibility } from "../../format/features/engines/engines";
import type { ExplainRequest, Explanation } from "../../format/features/explain/types";
import type { Profile, ProfileRequest } from "../../format/features/profile/types";
import type { LeftOutFilter, WhatIf } from "../../format/features/what-if/types";
import type { BlameOptions, DiffOptions } from "../../format/model/history";
import type { ProposalText } from "../../format/model/layout-proposal";
import type { PageRequest } from "../../format/model/outline";
import type { VersionSelector } from "../../format/model/operation";
import type { PinnedColumn, PinnedFilter } from "../../format/model/pinned";
import type { VersionRange } from "../../format/model/version";
import type { RevisionParams } from "./browsing";
import { type DialectParams, type ProgressParams, type TableParams, request } from "./request";

/** A page of every commit, newest first. Pages of different revisions do not fit together. */
export const graphRequest = request<
  TableParams & PageRequest & RevisionParams,
  GraphPage & { readonly revision: string }
>("graph");

/** The totals after each commit that leads to the current version, thinned to a few hundred. Oldest first. */
export const trendRequest = request<TableParams & ProgressParams, readonly TrendPoint[]>("trend");

export const diffRequest = request<
  TableParams & ProgressParams & DialectParams & VersionRange & DiffOptions,
  Diff
>("diff");

export type BlameParams = TableParams & ProgressParams & DialectParams & BlameOptions;

export const blameRequest = request<BlameParams, Blame>("blame");

export const explainRequest = request<
  TableParams & ProgressParams & DialectParams & ExplainRequest,
  Explanation
>("explain");

export const whatIfRequest = request<
  TableParams &
    ProgressParams &
    DialectParams & { readonly proposal: ProposalText; readonly filters: readonly (string | PinnedFilter)[] },
  WhatIf & { readonly leftOut: readonly LeftOutFilter[] }
>("whatIf");

/** Each column's nulls, distinct values, range and histogram. */
export const profileRequest = request<TableParams & ProgressParams & ProfileRequest, Profile>("profile");

/** The key and the filters that a user has for a table. */
export interface Pins {
  readonly key?: readonly PinnedColumn[];
  readonly filters: readonly PinnedFilter[];
}

/** The same columns, under the names that they have at a version. What has no id yet gets it from that version. */
export const followColumnsRequest = request<
  TableParams & DialectParams & Pins & { readonly at?: VersionSelector },
  Pins
>("followColumns");

/** Which engines can read the table, and write to it. */
export const enginesRequest = request<TableParams & ProgressParams, Compatibility>("engines");
