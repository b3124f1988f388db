// A type that was corrected by its spelling is only what someone wrote. The data files say whether it is right.
import { invalid } from "../../base/errors";
import { readParquetFooter } from "../../codec/parquet/footer";
import { ANY_ROW } from "../../model/predicate";
import type { Scan } from "../../model/scan";
import { type DataType, type Field, fieldById, nameOf, typeText } from "../../model/schema";
import { retypedFields } from "../diff/definition";
import { unlessDamaged } from "./repair";

const FILES_CHECKED = 100;

/** Writers store text, UUIDs and geometries as bare bytes, and often do not say whether a timestamp has a zone. */
function isVague(stored: DataType, wanted: DataType): boolean {
  const areTimestamps = [stored, wanted].every(({ kind }) => kind.startsWith("timestamp"));
  return areTimestamps || ["binary", "fixed", "struct"].includes(stored.kind);
}

function ensureHeld(location: string, stored: readonly Field[], fields: readonly Field[]): void {
  for (const column of retypedFields(stored, fields)) {
    const wanted = fieldById(fields, column.field.id);
    if (wanted === undefined || isVague(column.field.type, wanted.field.type)) continue;
    throw invalid(
      `Going by its spelling, ${nameOf(wanted)} would get the type ${typeText(wanted.field.type)}, but ${location} stores it as ${typeText(column.field.type)}.`,
      "Write that type in the damaged metadata by hand, or restore the metadata from a backup. Nothing was changed.",
    );
  }
}

async function checkFirstFiles(scan: Scan, signal: AbortSignal): Promise<void> {
  let checked = 0;
  for await (const file of scan.files(ANY_ROW, signal)) {
    if (checked++ === FILES_CHECKED) return;
    if (file.format !== "parquet") continue;
    const footer = await readParquetFooter(scan.storage, file.location).catch(unlessDamaged);
    if (footer !== undefined) ensureHeld(file.location, scan.identify(footer.fields, file), scan.fields);
  }
}

/** `scan` is of the table as corrected. Missing and damaged files are left to the repair's other steps. */
export function ensureTypesFitFiles(scan: Scan, signal: AbortSignal): Promise<void> {
  return checkFirstFiles(scan, signal).catch(unlessDamaged);
}
