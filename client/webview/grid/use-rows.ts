import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { PageRequest, RowsPage } from "../../../server/protocol";
import type { Failure } from "../../base/failure";
import { FollowedRows } from "./followed-rows";
import { fixedRows, type Rows } from "./rows";
import { nextSort, type SortKey } from "./sort";

interface RowsRequest<Count> {
  /** What the rows are of, such as a version. */
  readonly source: string;
  readonly filter: string;
  /** Differs whenever the same rows must be read again. The old ones stay in use meanwhile. */
  readonly revision: string;
  readonly initialSort?: readonly SortKey[];
  readonly load: (
    page: PageRequest & { sort: readonly SortKey[]; revision?: string },
    signal: AbortSignal,
  ) => Promise<RowsPage>;
  /** `revision` is that of the pages. */
  readonly count: (signal: AbortSignal, revision: string) => Promise<Count>;
}

interface ShownRows<Count> {
  readonly rows: Rows;
  readonly count: Count | undefined;
  readonly failure: Failure | undefined;
  /** Whether `rows` still answer an earlier request. */
  readonly isLoading: boolean;
  /** Whether the rows have been out of date for long enough to say so. */
  readonly isBehind: boolean;
  readonly versionId: string | undefined;
  /** Differs when other rows are asked for, but not when the same ones are read again after a commit. */
  readonly resetKey: string;
  readonly sort: readonly SortKey[];
  readonly onSort: (column: number, keepOthers: boolean) => void;
  readonly retry: () => void;
}

const UNSORTED: readonly SortKey[] = [];
const BEHIND_MS = 2000;

/** The rows that a grid shows, read again whenever the request or what it is about changes. */
export function useRows<Count extends { readonly rows: number }>(
  request: RowsRequest<Count>,
): ShownRows<Count> {
  const { source, filter, revision, initialSort = UNSORTED, load, count } = request;
  const [, setDraws] = useState(0);
  const redraw = (): void => setDraws((draws) => draws + 1);
  const [attempt, setAttempt] = useState(0);
  const [chosen, setChosen] = useState(initialSort);

  // A count may take long, so another sort of the same rows shares it.
  const counter = useMemo(
    (): { lifetime: AbortController; key?: string; reply?: Promise<Count>; value?: Count } => ({
      lifetime: new AbortController(),
    }),
    [source, filter, attempt],
  );
  useEffect(() => () => counter.lifetime.abort(), [counter]);
  const wanted = useRef(revision);
  wanted.current = revision;

  const followed = useMemo(
    () =>
      new FollowedRows({
        load: (page, signal) => load({ ...page, sort: chosen }, signal),
        count(ofPages) {
          const key = JSON.stringify([wanted.current, ofPages]);
          if (counter.key !== key) [counter.key, counter.reply] = [key, undefined];
          return (counter.reply ??= count(counter.lifetime.signal, ofPages));
        },
        onChange: redraw,
      }),
    [counter, chosen],
  );
  useEffect(() => () => followed.dispose(), [followed]);
  useEffect(() => {
    void followed.refresh();
    redraw();
  }, [followed, revision]);

  const { pages, failure, behindSince } = followed;
  const first = pages?.first;
  counter.value = followed.count ?? counter.value;
  const [lateSince, setLateSince] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setLateSince(behindSince), BEHIND_MS);
    return () => clearTimeout(timer);
  }, [behindSince]);

  // A table finds its sorted columns again. A file is sorted by position, and its next content may have others there.
  const sort = first?.sort ?? chosen;
  useEffect(() => {
    const hasMoved = ({ column, name }: SortKey): boolean => first?.columns[column]?.name !== name;
    if (first !== undefined && sort.some(hasMoved)) setChosen(UNSORTED);
  }, [first]);

  const shown = useRef<{ rows: Rows; resetKey: string; first?: RowsPage }>({
    rows: fixedRows({ columns: [], rows: [] }),
    resetKey: "",
  });
  if (pages !== undefined && first !== undefined) {
    shown.current = { rows: pages, resetKey: JSON.stringify([source, filter, chosen]), first };
  } else if (failure !== undefined && shown.current.resetKey !== "") {
    // The headers stay, since they help to fix the filter. The old rows go, or they would look like its result.
    const rows = fixedRows({ columns: shown.current.rows.columns, rows: [] });
    shown.current = { ...shown.current, rows, resetKey: "" };
  }

  const { rows, resetKey } = shown.current;
  return {
    rows,
    resetKey,
    versionId: resetKey === "" ? undefined : shown.current.first?.versionId,
    count: counter.value,
    failure,
    isLoading: pages === undefined,
    isBehind: behindSince !== undefined && behindSince === lateSince,
    sort,
    onSort(column, keepOthers) {
      const [name = "", id] = [rows.columns[column]?.name, shown.current.first?.columnIds?.[column]];
      setChosen(nextSort(sort, { column, name, id }, keepOthers));
    },
    retry() {
      setChosen(UNSORTED);
      setAttempt(attempt + 1);
    },
  };
}
