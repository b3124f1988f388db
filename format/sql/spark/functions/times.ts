// Functions of dates and timestamps.
import { TIMESTAMP } from "../values/types";
import { type Functions, sqlFunction } from "./definition";

export const TIMES: Functions = {
  "now, current_timestamp": sqlFunction("", TIMESTAMP, () => "now()", "same"),
};
