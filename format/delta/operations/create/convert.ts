// Makes a folder of Parquet files a Delta table, by writing a log beside them.
import { sumOf } from "../../../base/collections";
import { bytesText, countText, listText } from "../../../base/display";
import { invalid, present, unsupported } from "../../../base/errors";
import { columnsText, definitionsOf } from "../../../common/import/column-types";
import { ensureAgrees, trustedStatistics } from "../../../common/import/foreign-file";
import {
  type FolderFile,
  changedReason,
  folderValue,
  listParquetFolder,
  readFooters,
} from "../../../common/import/parquet-folder";
import { fieldFromDefinition } from "../../../common/schema/edits";
import type { ColumnDefinition, OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import {
  type Field,
  type LeafType,
  byName,
  isNested,
  leafFields,
  nameOf,
  optionalField,
  typeText,
} from "../../../model/schema";
import { parseScalar, scalarText } from "../../../model/value";
import type { Work } from "../../../model/work";
import type { Storage } from "../../../storage/storage";
import { statisticsText } from "../../commit/data-files";
import type { Action } from "../../log/actions";
import { listLog } from "../../log/listing";
import { deltaTypeName } from "../../log/schema";
import { partitionValueText } from "../../log/values";
import { firstCommit, planFirstCommit, withNeededMapping } from "./create";

/** The union of the fields. A field that is in both must have the same name and type in both. */
function mergedFields(known: readonly Field[], stored: readonly Field[], location: string): Field[] {
  const merge = (field: Field, other: Field): Field => {
    const [left, right] = [field.type, other.type];
    if (field.name === other.name) {
      if (left.kind === "struct" && right.kind === "struct")
        return { ...field, type: { ...left, fields: mergedFields(left.fields, right.fields, location) } };
      if (left.kind === "list" && right.kind === "list")
        return { ...field, type: { ...left, element: merge(left.element, right.element) } };
      if (left.kind === "map" && right.kind === "map")
        return {
          ...field,
          type: { ...left, key: merge(left.key, right.key), value: merge(left.value, right.value) },
        };
      if (typeText(left) === typeText(right)) return field;
    }
    throw invalid(
      `${location} has ${columnsText([other])}, and a file before it has ${columnsText([field])}.`,
      "Move it out of the folder, convert the rest, and then import it.",
    );
  };
  const kept = known.map((field) => merge(field, byName(stored, field.name) ?? field));
  return [...kept, ...stored.filter(({ name }) => byName(known, name) === undefined)];
}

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

/** Infers a type only if every folder's text is how that type prints the value, so that `007` stays a string. */
function inferredField(name: string, texts: readonly string[]): Field {
  const fits = (type: LeafType): boolean =>
    texts.every((text) => text === scalarText(type, parseScalar(type, text) ?? 0));
  const kind = (["int", "long", "date", "boolean"] as const).find(
    (each) => texts.length > 0 && fits({ kind: each }),
  );
  return optionalField(name, { kind: kind ?? "string" });
}

function partitionFields(
  files: readonly FolderFile[],
  stored: readonly Field[],
  declared: readonly ColumnDefinition[] | undefined,
): Field[] {
  const textsAt = (index: number): string[] => files.flatMap(({ partition }) => partition[index]?.text || []);
  const fields =
    declared?.map(fieldFromDefinition) ??
    (files[0]?.partition ?? []).map(
      ({ name }, index) => byName(stored, name) ?? inferredField(name, textsAt(index)),
    );
  const namesText = (names: readonly { name: string }[]): string =>
    listText(names.map(({ name }) => name.toLowerCase())) || "nothing";
  const stray = files.find(({ partition }) => namesText(partition) !== namesText(fields));
  if (stray === undefined) return fields;
  throw invalid(
    `The folders of ${stray.location} give ${namesText(stray.partition)}, and the table would be partitioned by ${namesText(fields)}.`,
    "Every file must be under the same name=value folders, in the order of PARTITIONED BY.",
  );
}

function addAction(file: FolderFile, partitioning: readonly Field[]): Action {
  const values = partitioning.map((field, index) => {
    const value = folderValue(file, field, file.partition[index]?.text || null);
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
  const stored = files.reduce<Field[]>((known, file) => mergedFields(known, file.fields, file.location), []);
  const partitioning = partitionFields(files, stored, change.partitionColumns);
  const fields = [...stored.filter(({ name }) => byName(partitioning, name) === undefined), ...partitioning];
  const { create, warnings } = withNeededMapping(
    {
      kind: "create-table",
      columns: definitionsOf(fields),
      partitioning: partitioning.map(({ name }) => ({ column: [name], transform: "identity" })),
    },
    fields,
  );
  const first = firstCommit(root, create, "existing");
  const added = files.map((file) => addAction(file, partitioning));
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
