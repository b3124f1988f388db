// A change is planned, shown, and then applied or discarded.
import type { Operation } from "../../format/model/operation";
import type { Page, PageRequest } from "../../format/model/outline";
import type { Outcome } from "../../format/model/plan";
import type { PinnedFilter } from "../../format/model/pinned";
import type { Preview, PreviewRow } from "../../format/model/preview";
import type { TableChoices } from "../../format/model/table-choices";
import {
  type OfferSettings,
  type DialectParams,
  type ProgressParams,
  type TableEntry,
  type TableParams,
  request,
} from "./request";

export type Engine = "local" | "spark";

export interface PlanParams extends DialectParams {
  readonly engine?: Engine;
  /** The plan will not be applied, so a read-only connection allows it too. */
  readonly dryRun?: boolean;
  /** Conditions that people query by. A preview of a new layout estimates what they would read. */
  readonly filters?: readonly (string | PinnedFilter)[];
}

/** What pickers may offer for a change to this table. */
export const choicesRequest = request<TableParams, TableChoices>("choices");

export interface PlannedChange extends Preview {
  /** Pass it to `lakescope/apply` or `lakescope/discard`, once. */
  readonly planId: string;
  /** For a rename, the table's address afterwards. */
  readonly renamedTo?: string;
}

/** Plans a change and writes nothing. For `create-table`, `table` is the folder to create it in. */
export const planRequest = request<
  TableParams &
    ProgressParams &
    PlanParams &
    OfferSettings & {
      readonly operation: Operation;
      /** The tables that its SQL may call by their names. */
      readonly tables?: readonly Pick<TableEntry, "name" | "location">[];
    },
  PlannedChange
>("plan");

export const PREVIEW_LISTS = ["rows", "listing", "versionsLost"] as const;

export type PreviewList = (typeof PREVIEW_LISTS)[number];

export interface PreviewPageParams extends PageRequest {
  readonly planId: string;
  readonly list: PreviewList;
  /** Words that a listing's rows must have. Changed rows cannot be filtered. */
  readonly filter?: string;
}

export type PreviewPage = Page<PreviewRow>;

/** A page of one of the long lists of a plan that is waiting. */
export const previewPageRequest = request<PreviewPageParams, PreviewPage>("previewPage");

/** Carries out a plan. After cancelling, still await the reply: a commit that has begun is not abandoned. */
export const applyRequest = request<ProgressParams & { readonly planId: string }, Outcome>("apply");

export const discardRequest = request<{ readonly planId: string }, null>("discard");
