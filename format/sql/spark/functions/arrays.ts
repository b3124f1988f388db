// Functions of arrays, and the constructors of arrays and structs.
import { arrayAndElement, ensureTyped, hasNull } from "../values/collections";
import { notSpark, untranslated } from "../values/errors";
import { structOf } from "../values/nested";
import { type Typed, converted, typed } from "../values/typed";
import { BOOLEAN, INT, VOID, arrayOf } from "../values/types";
import { applied, lambda } from "../values/variables";
import type { Functions } from "./definition";

function sizeOf({ sql, type }: Typed): Typed {
  return converted(`${type.kind === "map" ? "cardinality" : "len"}(${sql})`, INT, "same");
}

export const ARRAYS: Functions = {
  array: {
    takes: "common...",
    translate: (_, ...items) =>
      converted(`[${items.map(({ sql }) => sql).join(", ")}]`, arrayOf(items[0]?.type ?? VOID), "same"),
  },
  struct: {
    takes: "any...",
    translate: (_, ...values) =>
      structOf(values.map((value, at) => ({ ...value, name: value.name ?? `col${at + 1}` }))),
  },
  named_struct: {
    takes: "any...",
    translate(_, ...args) {
      if (args.length % 2 === 1) throw notSpark("named_struct takes names and values in pairs.");
      const members = args.flatMap((value, at) => {
        const name = args[at - 1];
        if (at % 2 === 0 || name === undefined) return [];
        if (name.type.kind !== "string" || name.isConstant !== true || name.literal === null)
          throw notSpark("Each name in named_struct must be a constant text, such as 'id'.");
        if (name.literal === undefined) throw untranslated("named_struct with a name that is computed");
        return { ...value, name: name.literal };
      });
      return { ...structOf(members), inDuckDb: "same" };
    },
  },
  "size, cardinality": { takes: "=array|map", translate: (_, value) => sizeOf(value) },
  array_size: { takes: "=array", translate: (_, value) => sizeOf(value) },
  array_contains: {
    takes: "=array, any",
    coerce(call, array, value) {
      ensureTyped(call.name, array, value);
      return arrayAndElement(call, array, value);
    },
    translate: (_, array, value) =>
      typed(`list_contains(${array.sql}, ${value.sql}) OR (${hasNull(array.sql)} AND NULL)`, BOOLEAN),
  },
  transform: {
    takes: "=array, lambda",
    variables: ({ type }) => [type.kind === "array" ? type.element : VOID, { kind: "int" }],
    translate: (_, array, body) =>
      typed(
        `list_transform(${array.sql}, ${lambda((item, place) => applied(body, item, `CAST(${place} - 1 AS INTEGER)`).sql)})`,
        arrayOf(body.type),
      ),
  },
};
