import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { RowCount } from "../../server/protocol";
import type { Failure } from "../failure";
import type { TableScreen } from "../views/messages";
import { call } from "./extension";
import { PagedRows } from "./grid/paged-rows";
import { fixedRows, type Rows } from "./grid/rows";
import { nextSort, type SortKey } from "./grid/sort";
import { useAnswer } from "./use-answer";

export interface TableRows {
  readonly rows: Rows;
  readonly count: RowCount | undefined;
  readonly failure: Failure | undefined;
  /** Whether `rows` still answer an earlier question. */
  readonly isLoading: boolean;
  readonly versionId: string | undefined;
  /** Differs when other rows are asked for, but not when the same ones are read again after a commit. */
  readonly subject: string;
  readonly sort: readonly SortKey[];
  readonly sortBy: (column: number, keepOthers: boolean) => void;
  readonly retry: () => void;
}

const UNSORTED: readonly SortKey[] = [];

/** The rows that a table's tab shows, read again whenever the question or the table changes. */
export function useTableRows({ at, filter = "", revision }: TableScreen): TableRows {
  const [, setLoads] = useState(0);
  const [attempt, setAttempt] = useState(0);
  const version = JSON.stringify(at);
  // Sorting goes by position, and another version may have other columns there.
  const [chosen, setChosen] = useState({ version, sort: UNSORTED });
  const sort = chosen.version === version ? chosen.sort : UNSORTED;
  const query = { at, filter: filter === "" ? undefined : filter };

  const pages = useMemo(
    () =>
      new PagedRows({
        load: (page, signal) => call("rows", { ...query, ...page, sort }, signal),
        onChange: () => setLoads((loads) => loads + 1),
        onNewRevision: () => setAttempt((attempts) => attempts + 1),
      }),
    [version, filter, sort, revision, attempt],
  );
  useEffect(() => {
    pages.want(0, 0);
    return () => pages.dispose();
  }, [pages]);

  const counted = useAnswer((signal) => call("count", query, signal), [version, filter, revision, attempt]);
  if (counted?.value !== undefined) pages.setTotal(counted.value.rows);

  const { first } = pages;
  useEffect(() => {
    const hasMoved = ({ column, name }: SortKey): boolean => first?.columns[column]?.name !== name;
    if (first !== undefined && sort.some(hasMoved)) setChosen({ version, sort: UNSORTED });
  }, [first]);

  // The old rows stay until the new ones and their count are here, which keeps the scroll position too.
  const subject = JSON.stringify([version, filter, sort]);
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
    sortBy(column, keepOthers) {
      const name = shown.current.rows.columns[column]?.name ?? "";
      setChosen({ version, sort: nextSort(sort, { column, name }, keepOthers) });
    },
    retry() {
      setChosen({ version, sort: UNSORTED });
      setAttempt(attempt + 1);
    },
  };
}
