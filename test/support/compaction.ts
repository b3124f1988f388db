// Calls of the rewriting procedures, and what they must leave as it was.
import { folderOperations } from "../../format/iceberg/folder/table-operations";
import { readSnapshotEntries } from "../../format/iceberg/manifests/read";
import { localStorage } from "../../format/storage/local/local";
import { signal } from "./tables";

export const ALL = { "rewrite-all": true };
export const MERGE_ON_READ = "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read'";
export const REWRITE_MANIFESTS = "CALL system.rewrite_manifests(table => 't')";

function call(procedure, options, rest) {
  const pairs = Object.entries(options).map(([key, value]) => `'${key}', '${value}'`);
  const given = ["table => 't'", pairs.length > 0 && `options => map(${pairs})`, rest];
  return `CALL system.${procedure}(${given.filter(Boolean).join(", ")})`;
}

export const rewriteData = (options = {}, rest = "") => call("rewrite_data_files", options, rest);
export const rewriteDeletes = (options = {}, rest = "") =>
  call("rewrite_position_delete_files", options, rest);
export const sortData = (order, options = ALL) =>
  rewriteData(options, `strategy => 'sort'${order === undefined ? "" : `, sort_order => '${order}'`}`);

export async function liveEntries(table) {
  const source = await folderOperations(localStorage, table.location).load();
  return readSnapshotEntries(source, source.metadata.currentSnapshot, signal);
}

export const lineageOf = (table) =>
  table.rows("SELECT id, _row_id, _last_updated_sequence_number FROM t ORDER BY id");
