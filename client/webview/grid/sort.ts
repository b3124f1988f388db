export interface SortKey {
  readonly column: number;
  readonly name: string;
  /** For a table's column, the id that it keeps through moves and renames. */
  readonly id?: string;
  readonly descending: boolean;
}

/** A column goes from unsorted to ascending, to descending, and back. */
export function nextSort(
  sort: readonly SortKey[],
  clicked: Omit<SortKey, "descending">,
  keepOthers: boolean,
): readonly SortKey[] {
  const kept = sort.filter(({ column }) => keepOthers || column === clicked.column);
  if (!kept.some(({ column }) => column === clicked.column))
    return [...kept, { ...clicked, descending: false }];
  return kept.flatMap((key) => {
    if (key.column !== clicked.column) return [key];
    return key.descending ? [] : [{ ...key, descending: true }];
  });
}
