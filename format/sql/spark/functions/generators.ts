// Functions that turn one row into several. A name that ends in `_outer` also keeps a row that gives none.
import { eachElement, entryType, structOf } from "../values/nested";
import { typed } from "../values/typed";
import { VOID, arrayOf } from "../values/types";
import type { Functions } from "./definition";

export const GENERATORS: Functions = {
  "explode, explode_outer": {
    kind: "generator",
    takes: "=array|map",
    translate: (_, { sql, type }) =>
      type.kind === "map"
        ? typed(`map_entries(${sql})`, arrayOf(entryType(type.key, type.value)))
        : eachElement(sql, type.kind === "array" ? type.element : VOID, (element) =>
            structOf([{ ...element, name: "col" }]),
          ),
  },
};
