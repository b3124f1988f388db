// The key that pairs a removed row and an added one as an update, in a diff or a blame.
import { listText } from "../../base/display";
import { findPinned, followColumn } from "../../common/diff/pinned";
import { headingOf, keyIdsOf } from "../../common/diff/rows";
import type { Pairing } from "../../common/diff/types";
import type { ComparedColumns, DiffOptions } from "../../model/history";
import type { PinnedColumn } from "../../model/pinned";
import { fieldByPath } from "../../model/schema";
import type { Table } from "../../model/table";
import { splitDottedName } from "../../sql/tokens";

interface ChosenKey {
  readonly keyIds: readonly number[];
  readonly pairing: Pairing;
  /** True when neither the user nor the table says how to pair rows. */
  readonly isAutomatic: boolean;
  readonly warnings: readonly string[];
}

/** A name that the compared versions lack may be what the column is called now. */
async function pinName(
  table: Table,
  { fields }: ComparedColumns,
  name: string,
  signal: AbortSignal,
): Promise<string | PinnedColumn> {
  const paths = [[name], splitDottedName(name)];
  if (paths.some((path) => fieldByPath(fields, path) !== undefined)) return name;
  const { fields: current } = await table.stateAt(undefined, signal);
  const [column] = paths.flatMap((path) => fieldByPath(current, path) ?? []);
  const pinned = column && { name, id: table.columnId(column) };
  return pinned !== undefined && findPinned(table, fields, pinned) !== undefined ? pinned : name;
}

/** A mistyped name is an error. A remembered key whose column these versions lack is only set aside. */
export async function chooseKey(
  table: Table,
  columns: ComparedColumns,
  asked: DiffOptions["key"],
  signal: AbortSignal,
): Promise<ChosenKey> {
  const followed: PinnedColumn[] = [];
  for (const given of asked ?? []) {
    const column = typeof given === "string" ? await pinName(table, columns, given, signal) : given;
    followed.push(
      typeof column === "string" ? { name: column } : followColumn(table, columns.fields, column),
    );
  }
  const missing = followed.filter(({ isMissing }) => isMissing).map(({ name }) => name);
  const names = asked === undefined || missing.length > 0 ? undefined : followed.map(({ name }) => name);
  const keyIds = keyIdsOf(columns, names);
  const pairedBy = keyIds.length === 0 ? "none" : names === undefined ? "identifier-fields" : "key";
  return {
    keyIds,
    pairing: { key: headingOf(columns, keyIds).key, pairedBy },
    isAutomatic: names === undefined && keyIds.length === 0,
    warnings:
      missing.length === 0
        ? []
        : [`The chosen key is not used, because this version has no column ${listText(missing)}.`],
  };
}
