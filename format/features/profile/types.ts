// A column profile as plain data. `lakescope profile --json` prints it as it is.
import type { VersionSelector } from "../../model/operation";
import type { Cell } from "../../model/value";

export interface ProfileRequest {
  readonly at?: VersionSelector;
  readonly source: "statistics" | "rows";
}

/** A figure that says how far it can be trusted. It has `exact`, or `estimate`, or one or both of its bounds. */
export interface ProfileFigure<Value> {
  readonly exact?: Value;
  readonly atLeast?: Value;
  readonly atMost?: Value;
  readonly estimate?: Value;
  /** Beside `atMost`, for text that was cut: no value starts with anything greater. */
  readonly prefix?: string;
}

/** The values from `from` up to `to`, which only the last bin includes. */
export interface Bin {
  readonly from: Cell;
  readonly to: Cell;
  readonly count: number;
}

export interface CommonValue {
  readonly value: Cell;
  /** Whether `value` is only the start of a long text. */
  readonly isCut?: true;
  readonly count: number;
}

export type Histogram =
  | { readonly kind: "bins"; readonly isEstimate: boolean; readonly bins: readonly Bin[] }
  | { readonly kind: "values"; readonly isEstimate: boolean; readonly values: readonly CommonValue[] };

/** One leaf of the schema. A figure that is not known is absent. */
export interface ColumnProfile {
  /** In full, such as `address.city` or `tags.element`. */
  readonly name: string;
  readonly type: string;
  /** Under a list or a map, how many elements or entries there are. The figures then count those, and not rows. */
  readonly elements?: number;
  /** A member of a null struct counts as null. */
  readonly nulls?: ProfileFigure<number>;
  readonly nans?: ProfileFigure<number>;
  /** Null is not a value here, and NaN is one. */
  readonly distinct?: ProfileFigure<number>;
  /** These leave out NaN. They are exactly null if there is no other value. */
  readonly min?: ProfileFigure<Cell>;
  readonly max?: ProfileFigure<Cell>;
  readonly histogram?: Histogram;
}

export interface Profile extends Pick<ProfileRequest, "source"> {
  /** Absent when nothing has been committed yet. */
  readonly versionId?: string;
  readonly files: number;
  readonly rows?: ProfileFigure<number>;
  readonly columns: readonly ColumnProfile[];
  /** Why figures are bounds, or absent. */
  readonly notes: readonly string[];
}
