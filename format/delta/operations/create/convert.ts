// Makes a folder of Parquet files a Delta table, by writing a log beside them.
import { sumOf } from "../../../base/collections";
import { bytesText, countText } from "../../../base/display";
import { present, unsupported } from "../../../base/errors";
import { columnsText, definitionsOf } from "../../../common/import/column-types";
import { folderSchema } from "../../../common/import/folder-schema";
import { ensureAgrees, trustedStatistics } from "../../../common/import/foreign-file";
import {
  type FolderFile,
  changedReason,
  folderValue,
  listParquetFolder,
  readFooters,
} from "../../../common/import/parquet-folder";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import { type Field, byName, isNested, leafFields, nameOf, typeText } from "../../../model/schema";
import type { Work } from "../../../model/work";
import type { Storage } from "../../../storage/storage";
import { statisticsText } from "../../commit/data-files";
import type { Action } from "../../log/actions";
import { listLog } from "../../log/listing";
import { deltaTypeName } from "../../log/schema";
import { partitionValueText } from "../../log/values";
import { firstCommit, planFirstCommit, withNeededMapping } from "./create";

function ensureDeltaTypes({ location, fields }: FolderFile): void {
  const foreign = leafFields(fields).find(
    ({ field }) => !isNested(field.type) && deltaTypeName(field.type) === undefined,
  );
  if (foreign === undefined) return;
  throw unsupported(
    `${location} stores ${nameOf(foreign)} as ${typeText(foreign.field.type)}, which Delta has no type for.`,
    "Create a table from the files instead, which converts their values.",
  );
}

function addAction(file: FolderFile, partitioning: readonly Field[], zone?: string): Action {
  const values = partitioning.map((field, index) => {
    const value = folderValue(file, field, file.partition[index]?.text || null, zone);
    const own = byName(file.fields, field.name);
    const column = own && file.columns.get(own);
    if (own !== undefined)
      ensureAgrees(file.location, field.name, value, column && trustedStatistics(column, field.type));
    return [field.name, partitionValueText(field, value)] as const;
  });
  const dataFields = file.fields.filter(({ name }) => byName(partitioning, name) === undefined);
  return {
    add: {
      path: file.path.map((name) => encodeURIComponent(name).replaceAll("%3D", "=")).join("/"),
      partitionValues: Object.fromEntries(values),
      size: file.size,
      modificationTime: Math.floor(file.modifiedMs),
      dataChange: true,
      stats: statisticsText(dataFields, file.footer.rowCount, (field) => {
        const column = isNested(field.type) ? undefined : file.columns.get(field);
        return column && trustedStatistics(column, field.type);
      }),
    },
  };
}

export async function planConversion(
  storage: Storage,
  root: string,
  change: OperationOf<"convert-to-delta">,
  work: Work,
): Promise<Plan> {
  const files = await readFooters(storage, await listParquetFolder(storage, root, work.signal), work);
  files.forEach(ensureDeltaTypes);
  const { fields, partitioning } = folderSchema(files, change.partitionColumns);
  const { create, warnings } = withNeededMapping(
    {
      kind: "create-table",
      columns: definitionsOf(fields),
      partitioning: partitioning.map(({ name }) => ({ column: [name], transform: "identity" })),
    },
    fields,
  );
  const first = firstCommit(root, create, "existing");
  const added = files.map((file) => addAction(file, partitioning, work.scope?.timeZone));
  const rowCount = sumOf(files, ({ footer }) => footer.rowCount);
  const edit = {
    ...first,
    operation: "CONVERT",
    parameters: {
      numFiles: String(files.length),
      partitionedBy: present(first.parameters.partitionBy, "the partitioning"),
      collectStats: "true",
      sourceFormat: "parquet",
    },
    metrics: { numConvertedFiles: files.length },
    summary: `Make ${root} a Delta table, of ${countText(files.length, "file")} with ${countText(rowCount, "row")} (${bytesText(sumOf(files, ({ size }) => size))}).`,
    details: [`Columns: ${columnsText(fields)}.`, ...(first.details ?? []), "No file is moved or rewritten."],
    warnings: [
      "From now on, write to the folder only as a Delta table. A file that is put there in another way is not read, and VACUUM deletes it.",
      ...warnings,
    ],
  };
  return planFirstCommit(storage, root, edit, async (_files, { signal }) => {
    const reason = await changedReason(storage, files, signal);
    if (reason !== undefined) return reason;
    if ((await listLog(storage, root)).latest >= 0) return `Another writer has created a table in ${root}.`;
    const now = await listParquetFolder(storage, root, signal);
    return now.length === files.length ? { added } : `Files have been added to ${root} since the preview.`;
  });
}
