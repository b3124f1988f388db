// The files that differ between two versions, prepared so that both sides are read with one schema.
import type { Predicate } from "../../model/predicate";
import type { FileDiff, FileChange, VersionFiles } from "../../model/history";
import { ROW_ID } from "../../model/scan";
import { canHold, retypedFields } from "../../common/diff/definition";
import {
  type Field,
  byName,
  childrenOf,
  fieldById,
  isNested,
  mapChildren,
  mapFields,
  nameOf,
} from "../../model/schema";
import { type LogFile, type TableMetadata, bytesOf, memberOf } from "../log/actions";
import { physicalName } from "../log/schema";
import type { DeltaSource } from "../log/source";
import { recordCount } from "../log/values";
import { columnIdentifier, ensureNotVacuumed, scanFileOf } from "../scan/scan";
import { fileMightMatch } from "../scan/skipping";
import { vectorLocation } from "../scan/vectors";
import type { FileSet } from "./commit-changes";

/** Below every id that a schema or the engine gives. */
const FIRST_SPARE_ID = -1000;

/** A table that was replaced, or lost its column mapping, shares no physical name with its past. */
function sharesPhysicalNames(own: TableMetadata, view: TableMetadata): boolean {
  const names = new Set(view.fields.map((field) => physicalName(field, view.mapping)));
  return own.fields.some((field) => names.has(physicalName(field, own.mapping)));
}

/** One version's fields, with the ids that the same columns have in `view`. Ids are stable only with column mapping. */
export function alignedFields(own: TableMetadata, view: TableMetadata): Field[] {
  const isPhysical = sharesPhysicalNames(own, view);
  const stableName = (field: Field, { mapping }: TableMetadata): string =>
    isPhysical ? physicalName(field, mapping) : field.name;
  let spare = FIRST_SPARE_ID;
  function aligned(field: Field, others: readonly Field[]): Field {
    const named = others.map((other) => ({ name: stableName(other, view), other }));
    const match = byName(named, stableName(field, own))?.other;
    const inner = match?.type.kind === field.type.kind ? childrenOf(match.type) : [];
    return {
      ...field,
      id: match?.id ?? spare--,
      type: mapChildren(field.type, (child) => aligned(child, inner)),
    };
  }
  return own.fields.map((field) => aligned(field, view.fields));
}

/** `view` with the wider of each column's two types. RESTORE can narrow a type, and earlier values must still fit. */
export function widenedFor(view: TableMetadata, other: TableMetadata): TableMetadata {
  const others = alignedFields(other, view);
  const fields = mapFields(view.fields, (field) => {
    const type = fieldById(others, field.id)?.field.type;
    return type !== undefined && !isNested(type) && canHold(type, field.type) ? { ...field, type } : field;
  });
  return { ...view, fields };
}

/** The hidden column in which a row that was updated or copied keeps its id. Undefined unless rows are tracked. */
function rowIdColumn({ configuration }: TableMetadata): Field | undefined {
  const name = configuration.get("delta.rowTracking.materializedRowIdColumnName");
  const isEnabled = configuration.get("delta.enableRowTracking")?.toLowerCase() === "true";
  return isEnabled && name !== undefined ? { ...ROW_ID, name } : undefined;
}

function baseRowId(file: LogFile): bigint | undefined {
  const id = memberOf(file, "baseRowId");
  return typeof id === "bigint" || (typeof id === "number" && Number.isInteger(id)) ? BigInt(id) : undefined;
}

async function sideOf(
  source: DeltaSource,
  { version, metadata: own, files: all }: FileSet,
  view: TableMetadata,
  filter: Predicate,
  signal: AbortSignal,
): Promise<{ side: VersionFiles; kept: LogFile[]; retyped: string[] }> {
  const aligned = alignedFields(own, view);
  const retyped = retypedFields(aligned, view.fields);
  const fields = mapFields(aligned, (field) => {
    if (retyped.some((placed) => placed.field.id === field.id))
      return { ...field, id: 2 * FIRST_SPARE_ID - field.id };
    const wanted = fieldById(view.fields, field.id)?.field.type;
    return wanted === undefined || isNested(wanted) ? field : { ...field, type: wanted };
  });
  const mapping = own.mapping === "id" && !sharesPhysicalNames(own, view) ? "name" : own.mapping;
  const partitionFields = own.partitionFields.flatMap((field) => fields[own.fields.indexOf(field)] ?? []);
  const metadata = { ...own, fields, partitionFields, mapping };

  const kept = all.filter((file) => fileMightMatch(file, filter, metadata));
  await ensureNotVacuumed(source, version, kept, signal);
  const rowIds = rowIdColumn(own);
  return {
    side: {
      storage: source.storage,
      identify: columnIdentifier(rowIds === undefined ? fields : [...fields, rowIds], mapping),
      files: kept.map((file) => ({
        ...scanFileOf(source, file, metadata),
        firstRowId: rowIds && baseRowId(file),
      })),
    },
    kept,
    retyped: kept.length === 0 ? [] : retyped.map(nameOf),
  };
}

function changesOf(
  root: string,
  change: FileChange["change"],
  own: readonly LogFile[],
  other: readonly LogFile[],
): FileChange[] {
  const staying = new Set(other.map(({ location }) => location));
  return own.flatMap((file): FileChange[] => {
    const { location, sizeBytes, vector } = file;
    const data = { change, content: "data", location, recordCount: recordCount(file), sizeBytes } as const;
    const deletes = vector && {
      ...data,
      content: "deletes" as const,
      location: vectorLocation(root, file) ?? location,
      recordCount: vector.cardinality,
      sizeBytes: vector.sizeInBytes,
    };
    return [...(staying.has(location) ? [] : [data]), ...(deletes === undefined ? [] : [deletes])];
  });
}

export async function differenceOf(
  source: DeltaSource,
  [from, to]: readonly [FileSet, FileSet],
  view: TableMetadata,
  filter: Predicate,
  signal: AbortSignal,
): Promise<FileDiff> {
  const before = await sideOf(source, from, view, filter, signal);
  const after = await sideOf(source, to, view, filter, signal);
  return {
    before: before.side,
    after: after.side,
    changes: [
      ...changesOf(source.root, "added", after.kept, before.kept),
      ...changesOf(source.root, "removed", before.kept, after.kept),
    ],
    bytes: bytesOf([...before.kept, ...after.kept]),
    retyped: [...new Set([...before.retyped, ...after.retyped])],
  };
}
