import type { Plan, Work } from "../../plan";
import type { DeltaSource } from "../log/source";

export declare function planCheckpoint(source: DeltaSource, work: Work): Promise<Plan>;
