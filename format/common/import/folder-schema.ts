// The columns of a table that takes over a folder of Parquet files.
import { listText } from "../../base/display";
import { invalid } from "../../base/errors";
import type { ColumnDefinition } from "../../model/operation";
import { type Field, type LeafType, byName, optionalField, typeText } from "../../model/schema";
import { parseScalar, scalarText } from "../../model/value";
import { fieldFromDefinition } from "../schema/edits";
import { columnsText } from "./column-types";
import type { FolderFile } from "./parquet-folder";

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

/** Every column that any file has, and then the partition columns: those `declared`, or else the folders' names. */
export function folderSchema(
  files: readonly FolderFile[],
  declared?: readonly ColumnDefinition[],
): Record<"fields" | "partitioning", Field[]> {
  const stored = files.reduce<Field[]>((known, file) => mergedFields(known, file.fields, file.location), []);
  const partitioning = partitionFields(files, stored, declared);
  const fields = [...stored.filter(({ name }) => byName(partitioning, name) === undefined), ...partitioning];
  return { fields, partitioning };
}
