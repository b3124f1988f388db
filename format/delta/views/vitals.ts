import type { Vitals } from "../../analysis/vitals";
import type { Work } from "../../plan";
import type { DeltaSource } from "../log/source";

export declare function vitalsOf(source: DeltaSource, work: Work): Promise<Vitals>;
