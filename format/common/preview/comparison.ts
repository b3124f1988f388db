// One part of a table before and after a change, row by row.
import { groupBy } from "../../base/collections";
import { numberText } from "../../base/display";
import type { DefinitionEntry, DefinitionPart } from "../../model/definition-parts";
import type { Comparison } from "../../model/preview";
import type { Cell } from "../../model/value";

type Row = Comparison["rows"][number];

/** Every cell is a scalar, so `===` compares them. */
export function comparedRow(before: readonly Cell[] | undefined, after: readonly Cell[] | undefined): Row {
  if (after === undefined) return { change: "deleted", cells: before ?? [] };
  if (before === undefined) return { change: "inserted", cells: after };
  const changed = after.flatMap((cell, index) => (cell === before[index] ? [] : [index]));
  return changed.length === 0 ? { cells: after } : { change: "updated", cells: after, before, changed };
}

const MOST_ROWS = 1000;

/** `columns` gives each one's type by its name. A row has no `before` if it is new, and no `after` if it goes. */
export function comparisonOfRows(
  title: string,
  columns: Readonly<Record<string, string>>,
  rows: readonly Partial<Record<"before" | "after", readonly Cell[]>>[],
): Comparison {
  return {
    title,
    columns: Object.entries(columns).map(([name, type]) => ({ name, type })),
    rows: rows.slice(0, MOST_ROWS).map(({ before, after }) => comparedRow(before, after)),
    note:
      rows.length > MOST_ROWS
        ? `These are the first ${numberText(MOST_ROWS)} of ${numberText(rows.length)}.`
        : undefined,
  };
}

export function hasChanges({ rows }: Comparison): boolean {
  return rows.some(({ change }) => change !== undefined);
}

/** The keys in their new order. One that is removed stays after the entry that it followed. */
function mergedKeys(was: readonly string[], is: readonly string[]): string[] {
  const kept = new Set(is);
  let anchor: string | undefined;
  const following = groupBy(was, (key) => (kept.has(key) ? (anchor = key) : anchor));
  return [...(following.get(undefined) ?? []), ...is.flatMap((key) => following.get(key) ?? [key])];
}

/** `before` is undefined for a new table. A column that is empty throughout is left out. */
export function comparisonOf(before: DefinitionPart | undefined, after: DefinitionPart): Comparison {
  const byKey = (entries: readonly DefinitionEntry[] = []): Map<string, DefinitionEntry> =>
    new Map(entries.map((entry) => [entry.key, entry]));
  const [was, is] = [byKey(before?.entries), byKey(after.entries)];
  const newOrder = [...is.keys()].filter((key) => was.has(key));
  // Positions show only when entries swap places. Adding or removing one shifts the rest, which is no change to them.
  const isMoved = [...was.keys()].filter((key) => is.has(key)).some((key, at) => key !== newOrder[at]);
  const cellsOf = ({ cells, position }: DefinitionEntry): Cell[] => [
    ...cells,
    isMoved ? (position ?? null) : null,
  ];
  const all = [...was.values(), ...is.values()].map(cellsOf);
  const shown = Object.entries({ ...after.columns, position: "int" })
    .map(([name, type], index) => ({ name, type, index }))
    .filter(({ index }) => all.some((cells) => cells[index] !== null));
  const shownCells = (entry: DefinitionEntry | undefined): Cell[] | undefined =>
    entry && cellsOf(entry).filter((_, at) => shown.some(({ index }) => index === at));
  return {
    title: after.title,
    columns: shown.map(({ name, type }) => ({ name, type })),
    rows: mergedKeys([...was.keys()], [...is.keys()]).map((key) =>
      comparedRow(shownCells(was.get(key)), shownCells(is.get(key))),
    ),
  };
}
