// The keys that rows are sorted by, in a query or in a window.
import type { SortItem } from "../syntax/tree";
import { TwoMeaningsError, placed } from "../values/errors";
import { orderKey } from "../values/nested";
import { isNested } from "../values/types";
import { type Context, type Reading, writtenText } from "./context";

/** Whether nulls come first. Spark sorts null below every value, and DuckDB puts it last in either direction. */
function putsNullsFirst({ mode }: Context, { isDescending, nullsFirst }: SortItem): boolean {
  return nullsFirst ?? (mode === "spark" && !isDescending);
}

/** `decidesRows` is false for an order that only arranges the rows, and changes none of them. */
export function sortSql(
  context: Context,
  item: SortItem,
  key: Reading,
  decidesRows: boolean,
  ordinal?: number,
): string {
  const { value, isRequired } = key;
  if (context.mode === "agreed" && decidesRows) {
    const [text, { tokens }] = [writtenText(context, item), context.source];
    if (isNested(value.type))
      throw placed(
        new TwoMeaningsError(text, { spark: "puts a null inside a value first", duckdb: "last" }),
        tokens,
        item,
      );
    if (
      item.nullsFirst === undefined &&
      !item.isDescending &&
      isRequired !== true &&
      value.isConstant !== true
    )
      throw placed(
        new TwoMeaningsError(
          text,
          { spark: "sorts nulls first", duckdb: "last" },
          "Add NULLS FIRST or NULLS LAST.",
          {
            spark: { title: "Sort nulls first", text: `${text} NULLS FIRST` },
            duckdb: { title: "Sort nulls last", text: `${text} NULLS LAST` },
          },
        ),
        tokens,
        item,
      );
  }
  const own = context.mode === "spark" ? orderKey(value) : value.sql;
  const sql =
    own === value.sql && ordinal !== undefined
      ? String(ordinal)
      : keySql({ ...key, value: { ...value, sql: own } });
  return `${sql} ${item.isDescending ? "DESC" : "ASC"} NULLS ${putsNullsFirst(context, item) ? "FIRST" : "LAST"}`;
}

/** DuckDB would take a bare number for a position, and refuses any other bare literal. */
export function keySql({ value }: Reading): string {
  return value.literal === undefined ? value.sql : `coalesce(${value.sql})`;
}
