import type { Vitals } from "../../analysis/vitals";
import type { Work } from "../../plan";
import type { TableSource } from "../source";

export declare function vitalsOf(source: TableSource, work: Work): Promise<Vitals>;
