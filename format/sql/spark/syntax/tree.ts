// The syntax tree of Spark's queries and expressions.
import type { IntervalUnit, SparkType } from "../values/types";

/** The tokens that a node was read from: `from` is the index of its first, and `to` is past its last. */
export interface Located {
  readonly from: number;
  readonly to: number;
}

export interface Literal extends Located {
  readonly kind: "literal";
  /** `null`, `boolean`, `number`, `string`, or the word before a typed literal, such as `date` or `x`. */
  readonly form: string;
  readonly text: string;
  /** What follows a number's digits without a space, such as `L`. */
  readonly suffix?: string;
}

export interface IntervalLiteral extends Located {
  readonly kind: "interval";
  /** `unit` is absent where the text holds the units, and `upTo` is for `'1-2' YEAR TO MONTH`. */
  readonly parts: readonly { readonly text: string; readonly unit?: string; readonly upTo?: IntervalUnit }[];
}

export interface Name extends Located {
  readonly kind: "name";
  readonly path: readonly string[];
}

export interface Star extends Located {
  readonly kind: "star";
  readonly path: readonly string[];
  readonly except: readonly (readonly string[])[];
}

export interface SortItem extends Located {
  readonly key: Expression;
  readonly isDescending: boolean;
  /** Undefined unless it was written. */
  readonly nullsFirst?: boolean;
}

export interface FrameBound {
  /** Such as `CURRENT ROW`, `UNBOUNDED PRECEDING`, or `FOLLOWING` after an offset. */
  readonly words: string;
  readonly offset?: Expression;
}

export interface Window {
  readonly partitions: readonly Expression[];
  readonly order: readonly SortItem[];
  readonly frame?: { readonly unit: "ROWS" | "RANGE"; readonly start: FrameBound; readonly end: FrameBound };
}

/** A function, an operator or a form such as CASE. Its tokens end before FILTER and OVER. */
export interface Call extends Located {
  readonly kind: "call";
  /** Its key among the functions, in lower case. Empty for syntax that only DuckDB has. */
  readonly name: string;
  readonly args: readonly Expression[];
  /** For a cast. */
  readonly type?: SparkType;
  /** As in NOT IN and IS NOT NULL. */
  readonly isNegated?: boolean;
  /** DuckDB would take this syntax for something else, such as an alias. */
  readonly isSparkOnly?: boolean;
  /** DuckDB would group its operators in another order. */
  readonly isRegrouped?: boolean;
  readonly isDistinct?: boolean;
  readonly ignoresNulls?: boolean;
  readonly withinGroup?: readonly SortItem[];
  readonly filter?: Expression;
  /** A window, or the name of one. */
  readonly over?: Window | string;
}

export interface Lambda extends Located {
  readonly kind: "lambda";
  readonly parameters: readonly string[];
  readonly body: Expression;
}

export interface Subquery extends Located {
  readonly kind: "subquery";
  readonly form: "scalar" | "exists" | "in" | "not in";
  readonly query: Query;
  /** What IN looks for. */
  readonly operands: readonly Expression[];
}

export type Expression = (Literal | IntervalLiteral | Name | Star | Call | Lambda | Subquery) & {
  /** What follows AS in a select list, a row or `struct`. Only a generator may have several. */
  readonly aliases?: readonly string[];
};

export interface Alias {
  readonly name?: string;
  readonly columns?: readonly string[];
}

export interface Join extends Located {
  readonly kind: "join";
  readonly type: "CROSS" | "INNER" | "LEFT" | "RIGHT" | "FULL" | "SEMI" | "ANTI";
  readonly left: Relation;
  readonly right: Relation;
  readonly on?: Expression;
  readonly using?: readonly string[] | "natural";
}

/** `PIVOT (aggregates FOR key IN (values))`. */
export interface Pivot {
  readonly kind: "pivot";
  readonly input: Relation;
  readonly aggregates: readonly Expression[];
  readonly key: Expression;
  readonly values: readonly Expression[];
  readonly alias: Alias;
}

/** `UNPIVOT (valueName FOR keyName IN (columns))`. */
export interface Unpivot extends Located {
  readonly kind: "unpivot";
  readonly input: Relation;
  readonly valueName: string;
  readonly keyName: string;
  readonly columns: readonly Expression[];
  readonly keepsNulls: boolean;
  readonly alias: Alias;
}

export type Relation =
  | Join
  | Pivot
  | Unpivot
  | { readonly kind: "table"; readonly path: readonly string[]; readonly alias: Alias }
  | { readonly kind: "derived"; readonly query: Query; readonly alias: Alias; readonly isLateral: boolean }
  /** `call` is absent for one of DuckDB's table functions, whose arguments are left to it. */
  | ({
      readonly kind: "function";
      readonly call?: Call;
      readonly alias: Alias;
      readonly isOuter?: boolean;
    } & Located);

/** `ROLLUP`, `CUBE` and `GROUPING SETS` hold groupings. A bracketed list has no `words`. */
export type Grouping =
  Expression | { readonly kind: "sets"; readonly words: string; readonly items: readonly Grouping[] };

export interface Select {
  readonly kind: "select";
  readonly isDistinct: boolean;
  readonly items: readonly Expression[];
  readonly from?: Relation;
  readonly where?: Expression;
  readonly groupBy?: readonly Grouping[] | "all";
  readonly having?: Expression;
  readonly qualify?: Expression;
  readonly windows: ReadonlyMap<string, Window>;
}

export interface SetOperation extends Located {
  readonly kind: "set";
  /** Such as `UNION ALL`. */
  readonly operator: string;
  readonly parts: readonly QueryBody[];
}

export interface Values extends Located {
  readonly kind: "values";
  readonly rows: readonly (readonly Expression[])[];
}

export type QueryBody = Select | SetOperation | Values | Query;

export interface Query {
  readonly kind: "query";
  readonly isRecursive: boolean;
  readonly definitions: readonly {
    readonly name: string;
    readonly columns?: readonly string[];
    readonly query: Query;
  }[];
  readonly body: QueryBody;
  readonly order: readonly SortItem[];
  /** Whether it has SORT BY, CLUSTER BY or DISTRIBUTE BY, which DuckDB lacks. */
  readonly isLaidOut?: boolean;
  readonly limit?: Expression;
  readonly offset?: Expression;
}
