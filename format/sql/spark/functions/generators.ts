// Functions that turn one row into several. A name that ends in `_outer` also keeps a row that gives none.
import { elementOf, ensureTyped, transformed } from "../values/collections";
import { notSpark, untranslated } from "../values/errors";
import { entryType, membersOf, structOf } from "../values/nested";
import { type Typed, converted, typed, wholeNumberOf } from "../values/typed";
import { INT, VOID, arrayOf, isSameType, typeName } from "../values/types";
import type { Functions, SparkFunction } from "./definition";

function exploding(hasPosition: boolean): SparkFunction {
  return {
    kind: "generator",
    takes: "=array|map",
    coerce({ name }, value) {
      ensureTyped(name, value);
      return [];
    },
    translate(_, value) {
      const { sql, type } = value;
      const row = (item: string, place: string): Typed =>
        structOf([
          ...(hasPosition ? [{ ...converted(`${place} - 1`, INT), name: "pos" }] : []),
          ...(type.kind === "map"
            ? membersOf(typed(item, entryType(type.key, type.value)))
            : [{ sql: item, type: elementOf(value), name: "col" }]),
        ]);
      const items = type.kind === "map" ? `map_entries(${sql})` : sql;
      return typed(
        transformed(items, (item, place) => row(item, place).sql),
        arrayOf(row("", "").type),
      );
    },
  };
}

/** A longer stack is nearly all rows of nulls, each of which would be spelled out. */
const MOST_STACKED = 10_000;

function stacked(rowCount: number, values: readonly Typed[]): Typed {
  const width = Math.ceil(values.length / rowCount);
  const types = Array.from({ length: width }, (_, column) => {
    const [type = VOID, ...others] = values.flatMap((value, at) =>
      at % width === column && value.type.kind !== "void" ? value.type : [],
    );
    const odd = others.find((other) => !isSameType(other, type));
    if (odd === undefined) return type;
    throw notSpark(`A column of stack mixes ${typeName(type)} with ${typeName(odd)}.`, "CAST one of them.");
  });
  const rows = Array.from({ length: rowCount }, (_, row) =>
    structOf(
      types.map((type, column) => ({
        ...converted(values[row * width + column]?.sql ?? "NULL", type),
        name: `col${column}`,
      })),
    ),
  );
  return typed(`[${rows.map(({ sql }) => sql).join(", ")}]`, arrayOf(rows[0]?.type ?? VOID));
}

export const GENERATORS: Functions = {
  "explode, explode_outer": exploding(false),
  "posexplode, posexplode_outer": exploding(true),
  "inline, inline_outer": {
    kind: "generator",
    takes: "=array",
    translate({ name }, array) {
      if (elementOf(array).kind === "struct") return typed(array.sql, array.type);
      throw notSpark(`${name} takes an array of structs, and not ${typeName(array.type)}.`, "Use explode.");
    },
  },
  stack: {
    kind: "generator",
    takes: "=int!, any, any...",
    translate(_, count, ...values) {
      const rowCount = wholeNumberOf(count) ?? 0;
      if (rowCount < 1) throw notSpark("The first argument of stack is its number of rows, at least 1.");
      if (rowCount > MOST_STACKED) throw untranslated(`a stack of more than ${MOST_STACKED} rows`);
      return stacked(rowCount, values);
    },
  },
};
