import type { Inventory } from "../../cleanup/inventory";
import type { Work } from "../../plan";
import type { DeltaSource } from "../log/source";

export declare function inventoryOf(source: DeltaSource, work: Work): Promise<Inventory>;
