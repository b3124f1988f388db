// Functions of maps.
import { commonType } from "../values/coercion";
import { mapType, storedKey } from "../values/collections";
import { notSpark } from "../values/errors";
import { converted } from "../values/typed";
import { VOID } from "../values/types";
import type { Functions } from "./definition";

export const MAPS: Functions = {
  map: {
    takes: "any...",
    coerce: (_, ...args) =>
      args.map((_arg, at) =>
        commonType(
          "map",
          args.filter((_other, index) => index % 2 === at % 2).map(({ type }) => type),
        ),
      ),
    translate(_, ...args) {
      if (args.length % 2 === 1) throw notSpark("map takes keys and values in pairs.");
      const keys = args.filter((_arg, at) => at % 2 === 0).map(storedKey);
      const values = args.filter((_arg, at) => at % 2 === 1).map(({ sql }) => sql);
      const isTwoLists = args.length === 2 && args.every(({ type }) => type.kind === "array");
      return converted(
        `map([${keys.join(", ")}], [${values.join(", ")}])`,
        mapType(args[0]?.type ?? VOID, args[1]?.type ?? VOID),
        isTwoLists ? { spark: "makes one entry of two arrays", duckdb: "pairs their elements" } : "same",
      );
    },
  },
};
