// What a preview's largest area can show. The first part is the one that the user asked to change.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { ChangedRows, Comparison, Listing } from "../../../server/protocol";
import { numberText, pairingText } from "../../../server/protocol/plain-text";
import type { PreviewScreen } from "../../views/messages";
import { changedRows } from "../grid/rows";
import { Sheet } from "../grid/sheet";
import { totalOf } from "../history/changes";
import { FailureNotice, Icon } from "../shared/controls";
import { send } from "../shared/extension";
import { readable } from "./readable";
import { usePreviewRows } from "./use-preview-rows";

interface Part {
  readonly name: string;
  readonly title: string;
  readonly content: JSX.Element;
  /** A list is about the table, so its columns have no types worth showing. */
  readonly kind: "rows" | "list" | "sql";
}

/** In a longer comparison, the rows that stay would push those that change out of sight. */
const SHORT_COMPARISON = 16;

export function partsOf(screen: PreviewScreen): Part[] {
  const { rows, comparisons = [], sparkSql, sparkRefusal } = screen;
  const counted = (name: string, count: number, content: JSX.Element): Part => ({
    name,
    title: `${name} (${numberText(count)})`,
    content,
    kind: "list",
  });
  const parts: Part[] = [];
  if (rows !== undefined)
    parts.push({ ...counted("Changed rows", totalOf(rows), <RowsPart changes={rows} />), kind: "rows" });
  for (const [index, comparison] of comparisons.entries()) {
    const { title } = comparison;
    parts.push({
      name: String(index),
      title,
      content: <ComparisonPart comparison={comparison} />,
      kind: "list",
    });
  }
  for (const list of ["listing", "versionsLost"] as const) {
    const listing = screen[list];
    if (listing !== undefined)
      parts.push(counted(listing.title, listing.total ?? 0, <ListingPart list={list} listing={listing} />));
  }
  if (sparkSql !== undefined || sparkRefusal !== undefined)
    parts.push({ name: "sql", title: "Spark SQL", content: <SqlPart screen={screen} />, kind: "sql" });
  return parts;
}

function RowsPart({ changes }: { readonly changes: ChangedRows }): JSX.Element {
  const { rows, isLoading, failure, retry } = usePreviewRows("rows", changes.columns);
  const counts = (["updated", "deleted", "inserted"] as const)
    .filter((change) => changes[change] > 0)
    .map((change) => {
      const pairing = change === "updated" ? pairingText(changes) : undefined;
      return `${numberText(changes[change])} to be ${change}${pairing ? `, paired ${pairing}` : ""}`;
    });
  return (
    <>
      {failure && <FailureNotice failure={failure} onRetry={retry} />}
      <Sheet
        rows={rows}
        resetKey={changes}
        isLoading={isLoading}
        status={counts.join(" · ")}
        whenEmpty={failure ? "" : "No row changes."}
      />
    </>
  );
}

function ComparisonPart({ comparison }: { readonly comparison: Comparison }): JSX.Element {
  const { columns, rows: all, note } = comparison;
  const changed = useMemo(() => all.filter(({ change }) => change !== undefined), [all]);
  const canHide = all.length > SHORT_COMPARISON && changed.length > 0 && changed.length < all.length;
  const [showsAll, setShowsAll] = useState(!canHide);
  const rows = useMemo(() => readable(changedRows({ columns, rows: showsAll ? all : changed })), [showsAll]);
  return (
    <>
      {(canHide || note !== undefined) && (
        <header class="toolbar muted">
          <span class="spacer">{note}</span>
          {canHide && (
            <button onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? "Hide" : "Show"} {numberText(all.length - changed.length)} Unchanged
            </button>
          )}
        </header>
      )}
      <Sheet
        rows={rows}
        resetKey={showsAll}
        status={`${numberText(changed.length)} of ${numberText(all.length)} changed`}
        whenEmpty="There are none."
      />
    </>
  );
}

function ListingPart({ list, listing }: { list: "listing" | "versionsLost"; listing: Listing }): JSX.Element {
  const { title, columns, total = 0 } = listing;
  const [filter, setFilter] = useState("");
  const { rows, isLoading, failure, retry } = usePreviewRows(list, columns, filter);
  return (
    <>
      <header class="toolbar">
        <label class="filter">
          <Icon name="filter" />
          <input
            type="search"
            aria-label={`Filter: ${title}`}
            placeholder="Filter by any text"
            spellcheck={false}
            onInput={({ currentTarget }) => setFilter(currentTarget.value.trim())}
          />
        </label>
      </header>
      {failure && <FailureNotice failure={failure} onRetry={retry} />}
      <Sheet
        rows={useMemo(() => readable(rows), [rows])}
        resetKey={filter}
        isLoading={isLoading}
        status={
          filter === "" || isLoading
            ? `${numberText(total)} in all`
            : `${numberText(rows.length)} of ${numberText(total)} shown. The change still covers them all.`
        }
        whenEmpty={filter === "" ? "There are none." : "None matches the filter."}
      />
    </>
  );
}

function SqlPart({ screen: { sparkSql, sparkRefusal } }: { readonly screen: PreviewScreen }): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  if (sparkSql === undefined) return <p class="preview-sql muted">{sparkRefusal}</p>;
  const copy = (): void => {
    send("copy", { text: sparkSql });
    setCopied(true);
  };
  return (
    <div class="preview-sql">
      <pre tabIndex={0}>{sparkSql}</pre>
      <button onClick={copy}>
        <Icon name={isCopied ? "check" : "copy"} /> Copy as Spark SQL
      </button>
    </div>
  );
}
