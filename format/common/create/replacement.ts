// REPLACE TABLE: the checks and the preview that both formats share.
import { countText, listText } from "../../base/display";
import { invalid, unsupported } from "../../base/errors";
import type { OperationOf, TableDefinition } from "../../model/operation";
import { type Field, byName, typeText } from "../../model/schema";
import type { Table } from "../../model/table";
import type { Scope, Work } from "../../model/work";
import { isRelative, absoluteLocation, joinLocation } from "../../storage/location";
import { columnsText } from "../import/column-types";
import { type Description, countsResult } from "../plans";

/** A relative location starts from the statement's folder, as a file's name does. */
export function locationIn({ folder }: Pick<Scope, "folder">, location: string): string {
  return absoluteLocation(
    folder !== undefined && isRelative(location) ? joinLocation(folder, location) : location,
  );
}

/** A table's name stands for its folder, so LOCATION cannot choose another. */
export function ensureLocatedAt(root: string, { location }: TableDefinition, { scope = {} }: Work): void {
  if (location === undefined || locationIn(scope, location) === absoluteLocation(root)) return;
  throw invalid(
    `The table's name stands for ${root}, and LOCATION is ${location}.`,
    "Leave out LOCATION, or give the table there another name.",
  );
}

export function ensureReplaceable(table: Table, change: OperationOf<"replace-table">, work: Work): void {
  if ((change.format ?? table.format) !== table.format)
    throw unsupported(
      `${table.root} is ${table.description}, and replacing it cannot make it ${change.format ?? ""}.`,
      "Leave out USING, or create a table under another name.",
    );
  ensureLocatedAt(table.root, change, work);
}

/** The keys that were set before and are not now. */
export function lostKeys(before: ReadonlyMap<string, string>, after: ReadonlyMap<string, string>): string[] {
  return [...before.keys()].filter((key) => !after.has(key));
}

interface Replacement {
  readonly before: readonly Field[];
  readonly after: readonly Field[];
  /** What the table holds now, such as `3 rows`. Undefined if it is empty. */
  readonly lost: string | undefined;
  /** Undefined without a query. */
  readonly rowCount: number | undefined;
}

export function replacementText({
  before,
  after,
  lost,
  rowCount,
}: Replacement): Required<Description> & { readonly done: string } {
  const dropped = before.filter(({ name }) => byName(after, name) === undefined).map(({ name }) => name);
  const retyped = before.flatMap(({ name, type }) => {
    const [from, to] = [typeText(type), typeText(byName(after, name)?.type ?? type)];
    return from === to ? [] : [`${name} from ${from} to ${to}`];
  });
  const relaxed = before.filter(({ name, required }) => required && byName(after, name)?.required === false);
  const uncommented = before.filter(
    ({ name, doc }) => doc && byName(after, name) && !byName(after, name)?.doc,
  );
  const names = (fields: readonly Field[]): string => listText(fields.map(({ name }) => name));
  const what = `the table with one of ${countText(after.length, "column")}${rowCount === undefined ? "" : ` and ${countText(rowCount, "row")}`}`;
  return {
    summary: `Replace ${what}.`,
    done: `Replaced ${what}`,
    details: [`Columns: ${columnsText(after)}.`, "The history is kept, and no file is deleted."],
    warnings: [
      lost !== undefined && `Removes every row that the table has now: ${lost}.`,
      dropped.length > 0 && `Drops the ${dropped.length === 1 ? "column" : "columns"} ${listText(dropped)}.`,
      retyped.length > 0 && `Changes ${listText(retyped)}.`,
      relaxed.length > 0 && `Drops NOT NULL from ${names(relaxed)}.`,
      uncommented.length > 0 && `Drops the comment of ${names(uncommented)}.`,
    ].filter((warning) => warning !== false),
    result:
      rowCount === undefined ? { columns: [], rows: [] } : countsResult({ num_inserted_rows: rowCount }),
  };
}
