// The functions that exist only over a window.
import { converted } from "../values/typed";
import { INT } from "../values/types";
import type { Functions } from "./definition";

export const WINDOWS: Functions = {
  "row_number, rank, dense_rank": {
    kind: "window",
    takes: "",
    translate: (call) => converted(call.aggregate(call.name, []), INT, "same"),
  },
};
