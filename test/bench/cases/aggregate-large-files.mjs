import { aggregators } from "../rows/aggregation.mjs";

export { targets } from "../rows/aggregation.mjs";

export const title = "A filtered aggregate on 10M rows in 10 files, clean and with 10% deleted";

export const contenders = () => aggregators(10);
