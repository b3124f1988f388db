import { useEffect, useMemo, useState } from "preact/hooks";
import type { PreviewList, PreviewRow, ResultColumn } from "../../../server/protocol";
import type { Failure } from "../../base/failure";
import { PagedRows } from "../grid/paged-rows";
import { type Row, type Rows, changeOf, fixedRows } from "../grid/rows";
import { call } from "../shared/extension";

interface PreviewRows {
  readonly rows: Rows;
  readonly isLoading: boolean;
  readonly failure: Failure | undefined;
  readonly retry: () => void;
}

/** One of a plan's long lists, of which only the pages near the view are read. */
export function usePreviewRows(
  list: PreviewList,
  columns: readonly ResultColumn[],
  filter = "",
): PreviewRows {
  const [, setLoads] = useState(0);
  const [attempt, setAttempt] = useState(0);
  const pages = useMemo(() => {
    // A change is forgotten together with the page that holds its cells.
    const changes = new WeakMap<Row, PreviewRow>();
    const paged: PagedRows = new PagedRows({
      async load(page, signal) {
        const { items, total } = await call("previewPage", { ...page, list, filter }, signal);
        for (const item of items) changes.set(item.cells, item);
        paged.setTotal(total);
        return { columns, rows: items.map(({ cells }) => cells), revision: "" };
      },
      onChange: () => setLoads((loads) => loads + 1),
      // A plan never changes.
      onNewRevision: () => undefined,
    });
    const changeAt: Rows["changeAt"] = (index) => changeOf(changes.get(paged.at(index) ?? []));
    return Object.assign(paged, list === "rows" && { changeAt });
  }, [list, filter, attempt]);
  useEffect(() => {
    pages.want(0, 0);
    return () => pages.dispose();
  }, [pages]);

  const none = useMemo(() => fixedRows({ columns, rows: [] }), [columns]);
  const { first, failure } = pages;
  return {
    rows: first === undefined ? none : pages,
    isLoading: first === undefined && failure === undefined,
    failure,
    retry: () => setAttempt(attempt + 1),
  };
}
