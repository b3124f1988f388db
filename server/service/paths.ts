// Opens what a statement names by its format and path. It goes by the same routes as any other location.
import { invalid, unsupported } from "../../format/base/errors";
import { MARKERS, enclosingTable, formatOfFolder } from "../../format/common/table-folder";
import { sourceLocation } from "../../format/model/source-location";
import type { QueryTable } from "../../format/model/work";
import { type TablePath, isTablePath, tablePathOf } from "../../format/sql/table-paths";
import { inBackticks } from "../../format/sql/tokens";
import { normalizeLocation, remoteScheme } from "../../format/storage/location";
import type { StatementScope } from "../protocol";
import type { TableOpener } from "./opener";

/** A relative path starts from the scope's folder, as a file's does. */
export function locationOfPath({ folder }: StatementScope, { path }: TablePath): string {
  return remoteScheme(path) === undefined ? sourceLocation({ folder }, path) : normalizeLocation(path);
}

/** Undefined unless the name is that of plain files, such as parquet.`folder`. */
export async function openFilesNamed(
  opener: TableOpener,
  scope: StatementScope,
  name: readonly string[],
): Promise<QueryTable | undefined> {
  const given = tablePathOf(name);
  if (given === undefined || isTablePath(given) || given.rest.length > 0) return undefined;
  if (given.format !== "parquet") {
    throw unsupported(
      `Reading ${given.format}.\`path\` is not supported.`,
      ["csv", "json"].includes(given.format)
        ? `Name one local file in quotes, as in FROM 'orders.${given.format}'. Lakescope then chooses the columns' names and types, and not as Spark does.`
        : "Convert the files to Parquet with Spark, and read parquet.`path`.",
    );
  }
  const { storage, location } = await opener.route(locationOfPath(scope, given));
  const root = (await storage.stat(location)) ? undefined : await enclosingTable(storage, location);
  const table = root === undefined ? undefined : await formatOfFolder(storage, root, MARKERS);
  if (root !== undefined && table !== undefined) {
    throw invalid(
      `${given.path} belongs to a table, and may hold rows that it has deleted or replaced.`,
      `Write ${table.name}.${inBackticks(root === location ? given.path : root)}.`,
    );
  }
  return (await import("../../format/common/import/parquet-table")).parquetTable(storage, location);
}
