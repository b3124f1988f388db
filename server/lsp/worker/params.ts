// The parts that the schemas of several requests share.
import { z } from "zod";
import { versionSelectorSchema } from "../../../format/model/operation";
import { DIALECTS } from "../../../format/model/work";

export const MAX_ROWS = 100_000;

export const text = z.string().optional();
export const version = versionSelectorSchema.optional();
export const pinnedColumn = z.object({ name: z.string(), id: text });
const offset = z.number().int().min(0);
export const pinnedFilter = z.object({
  text: z.string(),
  columns: z.array(pinnedColumn.extend({ start: offset, end: offset })).optional(),
});
export const filters = z.array(z.union([z.string(), pinnedFilter])).max(50);
export const sort = z
  .array(
    z.object({
      column: z.number().int().min(0),
      descending: z.boolean(),
      id: text,
    }),
  )
  .optional();

export const progress = { progressId: text };
export const table = { table: z.string().min(1), ...progress };
export const page = { offset: z.number().int().min(0), limit: z.number().int().min(1).max(MAX_ROWS) };
export const dialect = { dialect: z.enum(DIALECTS).optional(), isDialectChosen: z.boolean().optional() };
export const rowsQuery = { ...table, ...dialect, at: version, filter: text, revision: text };
export const file = { location: z.string().min(1) };
export const fileQuery = {
  ...file,
  ...dialect,
  section: z.enum(["rows", "schema", "rowGroups", "blobs", "metadata"]),
  filter: text,
};
