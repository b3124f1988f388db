// Completes a failure's remedy with what only the service knows: which table it is about.
import { UNCANCELLABLE } from "../../format/base/concurrency";
import { TableError, amended } from "../../format/base/errors";
import { MARKERS, formatOfFolder } from "../../format/common/table-folder";
import { ANY_ROW } from "../../format/model/predicate";
import { localStorage } from "../../format/storage/local/local";
import { fileName, parentLocation, remoteScheme } from "../../format/storage/location";
import { isDefaultTableName } from "../../format/sql/table-names";
import { quoteIfNeeded } from "../../format/sql/tokens";

const IN_STATEMENT = /(?<=\b(?:TABLE|INTO|FROM|OPTIMIZE|VACUUM|HISTORY|DETAIL|TBLPROPERTIES) )t\b/g;
const IN_CALL = /(?<=[a-z]\(|table => )'t'/g;

/** The formats' remedies call their table t. This calls it as the statement did, which may have changed another. */
export function withTableName(failure: TableError, name: readonly string[]): TableError {
  if (isDefaultTableName(name)) return failure;
  const written = name.map(quoteIfNeeded).join(".");
  const remedy = failure.remedy
    .replace(IN_STATEMENT, () => written)
    .replace(IN_CALL, () => `'${written.replaceAll("'", "''")}'`);
  return remedy === failure.remedy ? failure : amended(failure, { remedy });
}

async function tableHolding(file: string): Promise<string | undefined> {
  const folder = parentLocation(file);
  if (folder === file) return undefined;
  const format = await formatOfFolder(localStorage, folder, MARKERS).catch(() => undefined);
  return format === undefined ? tableHolding(folder) : folder;
}

/** A repair mends only the current version. One that cannot be opened or listed needs it too. */
async function currentVersionNeeds(table: string, file: string): Promise<boolean> {
  try {
    const { openTable } = await import("../../format/tables/formats");
    const state = await (await openTable(localStorage, table)).stateAt(undefined, UNCANCELLABLE);
    for await (const each of state.files(ANY_ROW, UNCANCELLABLE)) {
      const needed = [each, ...each.positionDeletes, ...each.equalityDeletes];
      // The failed request may have reached the folder by another path.
      if (needed.some(({ location }) => fileName(location) === fileName(file))) return true;
      // A vector does not say where it is stored, but fails to load if that is the damaged file.
      if (!/\.(parquet|avro|json)$/.test(file)) await each.deletionVector?.();
    }
    return false;
  } catch {
    return true;
  }
}

/**
 * Offers Repair Table if the error is about a missing or corrupt file of a table, and not, say, of an import or of
 * an earlier version. A table that is not in a local folder is taken to need the file.
 * `readTable` is the only table that was being read, if there is one, as it was named.
 */
export async function withRepairAction(error: unknown, readTable?: string): Promise<unknown> {
  if (!(error instanceof TableError) || error.damagedFile === undefined || error.action !== undefined)
    return error;
  const file = error.damagedFile;
  const table = readTable ?? (remoteScheme(file) === undefined ? await tableHolding(file) : undefined);
  if (table === undefined || (remoteScheme(table) === undefined && !(await currentVersionNeeds(table, file))))
    return error;
  return amended(error, { action: { command: "repairTable", args: { table } } });
}
