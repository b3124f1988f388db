// Functions of arrays, and the constructors of arrays and structs.
import { structOf } from "../values/nested";
import { converted, typed } from "../values/typed";
import { VOID, arrayOf } from "../values/types";
import { applied, lambda } from "../values/variables";
import type { Functions } from "./definition";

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
