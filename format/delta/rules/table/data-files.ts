// Checks the live files in storage: their lengths, their footers and their deletion vectors.
import { mapConcurrently } from "../../../base/concurrency";
import { type TableError, asTableError, unlessMalformed, unsupported } from "../../../base/errors";
import { readParquetFooter } from "../../../codec/parquet/footer";
import { fileFormatOf } from "../../log/actions";
import { vectorLocation, verifyVector } from "../../scan/vectors";
import type { CurrentTable } from "./current";
import type { FileEntry } from "./state";

export interface DataFile {
  readonly entry: FileEntry;
  /** Undefined when it could not be checked. */
  readonly size?: number | "missing";
  /** From the footer, if that can be read. */
  readonly rowCount?: number;
  readonly footerFault?: TableError;
  /** Undefined for a vector that is inline, or whose descriptor names no file. */
  readonly vectorFile?: string;
  /** Any code but `not-found` and `corrupt` means that it could not be checked. */
  readonly vectorFault?: TableError;
}

export interface InspectedTable extends CurrentTable {
  readonly dataFiles: readonly DataFile[];
}

const REPORT_EVERY = 256;

async function inspectData(table: CurrentTable, entry: FileEntry): Promise<Partial<DataFile>> {
  const { storage } = table.log;
  const { location } = entry.file;
  const provider = fileFormatOf(table.metadataEntry.body);
  let fault: TableError;
  try {
    if (provider !== "parquet")
      throw unsupported(`The table's files are ${provider}.`, "Lakescope checks only Parquet files.");
    // Reading the footer also gives the file's length, which saves a request.
    const footer = await readParquetFooter(storage, location);
    return { size: footer.sizeBytes, rowCount: footer.rowCount };
  } catch (error) {
    fault = asTableError(error);
  }
  if (fault.code === "not-found") return { size: "missing" };
  const size = await storage.stat(location).then(
    (info) => info?.size ?? ("missing" as const),
    (error: unknown) => void (fault = asTableError(error)),
  );
  if (fault.code === "corrupt") return { size, footerFault: fault };
  table.unchecked.add("data file", location, fault, table.sites.of(entry, "path").at);
  return { size };
}

async function inspectVector(
  { log, sites, unchecked }: CurrentTable,
  entry: FileEntry,
): Promise<Partial<DataFile>> {
  const vectorFile = unlessMalformed(() => vectorLocation(log.root, entry.file));
  const vectorFault = await verifyVector(log, entry.file).then(() => undefined, asTableError);
  if (vectorFault !== undefined && vectorFault.code !== "corrupt" && vectorFault.code !== "not-found") {
    const { at } = sites.of(entry, "deletionVector");
    unchecked.add("deletion vector", vectorFile ?? entry.name, vectorFault, at);
  }
  return { vectorFile, vectorFault };
}

export async function inspectFiles(table: CurrentTable): Promise<InspectedTable> {
  const { files, work } = table;
  let started = 0;
  const dataFiles = await mapConcurrently(files, work.signal, async (entry) => {
    if (started++ % REPORT_EVERY === 0)
      work.report({ message: "Checking data files", fraction: (started - 1) / files.length });
    return { entry, ...(await inspectData(table, entry)), ...(await inspectVector(table, entry)) };
  });
  return { ...table, dataFiles };
}

/** Whether the data file and its deletion vector are both there and undamaged. */
export function isIntact({ entry, size, rowCount, vectorFault }: DataFile): boolean {
  return size === entry.body.size && rowCount !== undefined && vectorFault === undefined;
}
