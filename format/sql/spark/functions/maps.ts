// Functions of maps.
import { commonType } from "../values/coercion";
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
      const [keys, values] = [0, 1].map((side) =>
        args
          .filter((_arg, at) => at % 2 === side)
          .map(({ sql }) => sql)
          .join(", "),
      );
      return converted(`map([${keys}], [${values}])`, {
        kind: "map",
        key: args[0]?.type ?? VOID,
        value: args[1]?.type ?? VOID,
      });
    },
  },
};
