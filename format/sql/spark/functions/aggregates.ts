// Aggregate functions.
import { typed } from "../values/typed";
import { LONG } from "../values/types";
import type { Functions } from "./definition";

export const AGGREGATES: Functions = {
  count: {
    kind: "aggregate",
    takes: "any?",
    translate: (call, ...args) =>
      typed(call.aggregate("count", args.length === 0 ? ["*"] : args.map(({ sql }) => sql)), LONG, "same"),
  },
  "min, max": {
    kind: "aggregate",
    takes: "any",
    translate: (call, value) => typed(call.aggregate(call.name, [value.sql]), value.type, "same"),
  },
};
