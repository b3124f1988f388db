import type { QueryTable } from "../../model/work";
import type { TableSource } from "./source";

/** The metadata behind each open Iceberg table. */
export const openedSources = new WeakMap<QueryTable, TableSource>();
