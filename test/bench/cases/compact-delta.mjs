import { compactors } from "../rows/compaction.mjs";

export { large, targets } from "../rows/compaction.mjs";

export const title = "Compact 1,000 files of a Delta table: 10M rows, 10 columns";

export const contenders = (scale) => compactors("delta", scale);
