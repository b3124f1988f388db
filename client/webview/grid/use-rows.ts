import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { PageRequest, RowsPage } from "../../../server/protocol";
import type { Failure } from "../../base/failure";
import { PagedRows } from "./paged-rows";
import { fixedRows, type Rows } from "./rows";
import { nextSort, type SortKey } from "./sort";
import { useRequest } from "../shared/use-request";

interface RowsRequest<Count> {
  /** What the rows are of, such as a version. Another source may have other columns. */
  readonly source: string;
  readonly filter: string;
  /** Differs whenever the same rows must be read again. */
  readonly revision: string;
  readonly initialSort?: readonly SortKey[];
  readonly load: (page: PageRequest & { sort: readonly SortKey[] }, signal: AbortSignal) => Promise<RowsPage>;
  readonly count: (signal: AbortSignal) => Promise<Count>;
}

interface ShownRows<Count> {
  readonly rows: Rows;
  readonly count: Count | undefined;
  readonly failure: Failure | undefined;
  /** Whether `rows` still answer an earlier request. */
  readonly isLoading: boolean;
  readonly versionId: string | undefined;
  /** Differs when other rows are asked for, but not when the same ones are read again after a commit. */
  readonly resetKey: string;
  readonly sort: readonly SortKey[];
  readonly onSort: (column: number, keepOthers: boolean) => void;
  readonly retry: () => void;
}

const UNSORTED: readonly SortKey[] = [];

/** The rows that a grid shows, read again whenever the request or what it is about changes. */
export function useRows<Count extends { readonly rows: number }>(
  request: RowsRequest<Count>,
): ShownRows<Count> {
  const { source, filter, revision, initialSort = UNSORTED, load, count } = request;
  const [, setLoads] = useState(0);
  const [attempt, setAttempt] = useState(0);
  // Sorting goes by position, and another source may have other columns there.
  const [chosen, setChosen] = useState({ source, sort: initialSort });
  const sort = chosen.source === source ? chosen.sort : UNSORTED;

  const pages = useMemo(
    () =>
      new PagedRows({
        load: (page, signal) => load({ ...page, sort }, signal),
        onChange: () => setLoads((loads) => loads + 1),
        onNewRevision: () => setAttempt((attempts) => attempts + 1),
      }),
    [source, filter, sort, revision, attempt],
  );
  useEffect(() => {
    pages.want(0, 0);
    return () => pages.dispose();
  }, [pages]);

  const counted = useRequest(count, [source, filter, revision, attempt]);
  if (counted?.value !== undefined) pages.setTotal(counted.value.rows);

  const { first } = pages;
  useEffect(() => {
    const hasMoved = ({ column, name }: SortKey): boolean => first?.columns[column]?.name !== name;
    if (first !== undefined && sort.some(hasMoved)) setChosen({ source, sort: UNSORTED });
  }, [first]);

  // The old rows stay until the new ones and their count are here, which keeps the scroll position too.
  const resetKey = JSON.stringify([source, filter, sort]);
  const shown = useRef<{ rows: Rows; resetKey: string; versionId?: string }>({
    rows: fixedRows({ columns: [], rows: [] }),
    resetKey: "",
  });
  const isReady =
    first !== undefined &&
    (counted !== undefined || shown.current.resetKey !== resetKey || shown.current.rows === pages);
  if (isReady) {
    shown.current = { rows: pages, resetKey, versionId: first.versionId };
  } else if (pages.failure !== undefined && shown.current.resetKey !== "") {
    // The headers stay, since they help to fix the filter. The old rows go, or they would look like its result.
    shown.current = { rows: fixedRows({ columns: shown.current.rows.columns, rows: [] }), resetKey: "" };
  }

  return {
    ...shown.current,
    versionId: shown.current.versionId,
    count: counted?.value,
    failure: pages.failure ?? counted?.failure,
    isLoading: !isReady && pages.failure === undefined,
    sort,
    onSort(column, keepOthers) {
      const name = shown.current.rows.columns[column]?.name ?? "";
      setChosen({ source, sort: nextSort(sort, { column, name }, keepOthers) });
    },
    retry() {
      setChosen({ source, sort: UNSORTED });
      setAttempt(attempt + 1);
    },
  };
}
