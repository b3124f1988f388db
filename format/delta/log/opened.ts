import type { QueryTable } from "../../model/work";
import type { DeltaSource } from "./source";

/** The log behind each open Delta table. */
export const openedSources = new WeakMap<QueryTable, DeltaSource>();
