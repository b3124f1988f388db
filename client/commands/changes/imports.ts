// Changes that bring in rows from files.
import { fileQuery, sourcePath } from "../../prompts/source";
import type { ChangeCommand } from "../command";

export const importFile: ChangeCommand<{ readonly location?: string; readonly mergeSchema?: boolean }> = {
  title: "Import File",
  kind: "insert",
  offeredOn: ["table"],
  build: async ({ title }, args) => ({
    kind: "insert",
    source: fileQuery(await sourcePath(title, "file", args, args.location)),
    mergeSchema: args.mergeSchema,
  }),
};

export const addFiles: ChangeCommand<{ readonly location?: string }> = {
  title: "Add Parquet Files",
  kind: "add-files",
  offeredOn: ["table"],
  build: async ({ title }, args) => ({
    kind: "add-files",
    source: await sourcePath(title, "folder", args, args.location),
  }),
};
