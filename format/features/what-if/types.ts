// The result of a what-if estimate. This file has only types, so that views can import it.
import type { Operation } from "../../model/operation";
import type { FileTotals } from "../explain/types";

export interface Forecast {
  /** Exact. */
  readonly now: FileTotals;
  /** Estimated. */
  readonly after: FileTotals;
}

export interface FilterForecast extends Forecast {
  readonly filter: string;
  readonly verdict: "better" | "same" | "worse";
}

/** A remembered filter that no longer fits the table's columns. */
export interface LeftOutFilter {
  readonly filter: string;
  readonly reason: string;
}

export interface WhatIf {
  readonly versionId?: string;
  readonly targetFileBytes: number;
  /** The whole table. */
  readonly table: Forecast;
  readonly filters: readonly FilterForecast[];
  readonly sample: { readonly rows: number; readonly files: number; readonly isWhole: boolean };
  readonly warnings: readonly string[];
  /** The changes that would apply the layout, in order. `sql` calls the table `t`. */
  readonly changes: readonly { readonly operation: Operation; readonly sql: string }[];
}
