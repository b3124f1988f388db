import type { Inventory } from "../../cleanup/inventory";
import type { Work } from "../../plan";
import type { TableSource } from "../source";

export declare function inventoryOf(source: TableSource, work: Work): Promise<Inventory>;
