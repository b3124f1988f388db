import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { PageRequest, RowsPage } from "../../../server/protocol";
import type { Failure } from "../../base/failure";
import { PagedRows } from "./paged-rows";
import { fixedRows, type Rows } from "./rows";
import { nextSort, type SortKey } from "./sort";
import { useAnswer } from "../shared/use-request";

export interface RowsQuestion<Count> {
  /** What the rows are of, such as a version. Another source may have other columns. */
  readonly source: string;
  readonly filter: string;
  /** Differs whenever the same rows must be read again. */
  readonly revision: string;
  readonly initialSort?: readonly SortKey[];
  readonly load: (page: PageRequest & { sort: readonly SortKey[] }, signal: AbortSignal) => Promise<RowsPage>;
  readonly count: (signal: AbortSignal) => Promise<Count>;
}

export interface ShownRows<Count> {
  readonly rows: Rows;
  readonly count: Count | undefined;
  readonly failure: Failure | undefined;
  /** Whether `rows` still answer an earlier question. */
  readonly isLoading: boolean;
  readonly versionId: string | undefined;
  /** Differs when other rows are asked for, but not when the same ones are read again after a commit. */
  readonly subject: string;
  readonly sort: readonly SortKey[];
  readonly onSort: (column: number, keepOthers: boolean) => void;
  readonly retry: () => void;
}

const UNSORTED: readonly SortKey[] = [];

/** The rows that a grid shows, read again whenever the question or what it is about changes. */
export function useRows<Count extends { readonly rows: number }>(
  question: RowsQuestion<Count>,
): ShownRows<Count> {
  const { source, filter, revision, initialSort = UNSORTED, load, count } = question;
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

  const counted = useAnswer(count, [source, filter, revision, attempt]);
  if (counted?.value !== undefined) pages.setTotal(counted.value.rows);

  const { first } = pages;
  useEffect(() => {
    const hasMoved = ({ column, name }: SortKey): boolean => first?.columns[column]?.name !== name;
    if (first !== undefined && sort.some(hasMoved)) setChosen({ source, sort: UNSORTED });
  }, [first]);

  // The old rows stay until the new ones and their count are here, which keeps the scroll position too.
  const subject = JSON.stringify([source, filter, sort]);
  const shown = useRef<{ rows: Rows; subject: string; versionId?: string }>({
    rows: fixedRows({ columns: [], rows: [] }),
    subject: "",
  });
  const isReady =
    first !== undefined &&
    (counted !== undefined || shown.current.subject !== subject || shown.current.rows === pages);
  if (isReady) {
    shown.current = { rows: pages, subject, versionId: first.versionId };
  } else if (pages.failure !== undefined && shown.current.subject !== "") {
    // The headers help to mend a filter, but the old rows would pass for its answer.
    shown.current = { rows: fixedRows({ columns: shown.current.rows.columns, rows: [] }), subject: "" };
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
