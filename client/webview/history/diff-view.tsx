import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Diff, FileTally, VersionRange } from "../../../server/protocol";
import { bytesText, countText, numberText, pairingText } from "../../../server/protocol/plain-text";
import type { HistoryContext, QuestionScreen } from "../../views/messages";
import { call, runCommand, send } from "../shared/extension";
import { Warnings, Icon } from "../shared/controls";
import { changedRows, type Rows } from "../grid/rows";
import { Sheet } from "../grid/sheet";
import { FilterBox } from "../shared/filter-box";
import { selectorText } from "../shared/selector-text";
import { Tabs } from "../shared/tabs";
import { useLongRequest } from "../shared/use-long-request";
import { KeyButton, Tally, totalOf } from "./changes";

/** Holding an arrow key passes commits faster than this, and so reads none of them. */
const DEBOUNCE_MS = 120;

type Part = "rows" | "files" | "definition";

interface DiffViewProps {
  readonly context: HistoryContext;
  readonly range: VersionRange;
  readonly where?: string;
  readonly limit: number;
  /** When this changes, the same diff is read again. */
  readonly requestCount?: number;
  /** Further buttons. */
  readonly children?: ComponentChildren;
}

interface Contents {
  readonly title: string;
  readonly total: number;
  readonly rows: Rows;
  readonly note: string;
  readonly whenEmpty: string;
}

function filesText({ dataFiles, deleteFiles, bytes }: FileTally): string {
  const deletes = deleteFiles === 0 ? "" : ` and ${countText(deleteFiles, "delete file")}`;
  return `${countText(dataFiles, "data file")}${deletes} (${bytesText(bytes)})`;
}

function contentsOf(diff: Diff): Record<Part, Contents> {
  const { added, removed, read, list } = diff.files;
  const texts = (...names: string[]): Diff["columns"] => names.map((name) => ({ name, type: "string" }));
  const pairing = pairingText(diff);
  const isUnpaired = pairing === undefined && diff.inserted > 0 && diff.deleted > 0;
  const notes = [
    `${countText(read, "file")} read`,
    diff.updated > 0 && `Updates are paired ${pairing ?? ""}`,
    isUnpaired && "Choose a key to see updates as updates",
  ];
  return {
    rows: {
      title: "Changed Rows",
      total: totalOf(diff),
      rows: changedRows(diff),
      note: notes.filter(Boolean).join(" · "),
      whenEmpty: "No rows differ.",
    },
    files: {
      title: "Files",
      total: added.dataFiles + added.deleteFiles + removed.dataFiles + removed.deleteFiles,
      rows: changedRows({
        columns: [
          ...texts("content"),
          ...["records", "bytes"].map((name) => ({ name, type: "long" })),
          ...texts("file"),
        ],
        rows: list.map(({ change, content, recordCount = null, sizeBytes, location }) => ({
          change: change === "added" ? "inserted" : "deleted",
          cells: [content, recordCount, sizeBytes, location],
        })),
      }),
      note: `Added ${filesText(added)} · Removed ${filesText(removed)}`,
      whenEmpty: "No files differ.",
    },
    definition: {
      title: "Definition",
      total: diff.definition.length,
      rows: changedRows({
        columns: texts("subject", "name", "value"),
        rows: diff.definition.map(({ subject, name, before, after }) =>
          before !== undefined && after !== undefined
            ? {
                change: "updated",
                cells: [subject, name, after],
                before: [subject, name, before],
                changed: [2],
              }
            : {
                change: after === undefined ? "deleted" : "inserted",
                cells: [subject, name, after ?? before ?? ""],
              },
        ),
      }),
      note: "Schema, partitioning and properties",
      whenEmpty: "The definition is the same.",
    },
  };
}

export function DiffView(props: DiffViewProps): JSX.Element {
  const { context, range, where, limit, requestCount, children } = props;
  const question = JSON.stringify([range, where, context.rowKey, requestCount]);
  const { value: diff, status } = useLongRequest(
    "Comparing",
    async (signal, report) => {
      await new Promise((resolve) => setTimeout(resolve, DEBOUNCE_MS));
      return call("diff", { ...range, where, limit }, signal, report);
    },
    [question],
  );
  const contents = useMemo(() => diff && contentsOf(diff), [diff]);
  const [chosen, setChosen] = useState<Part>();
  const part =
    chosen ?? (contents?.rows.total === 0 && contents.definition.total > 0 ? "definition" : "rows");
  const shown = contents?.[part];
  const from = diff?.from;

  return (
    <section class="panel diff" aria-label="Diff">
      <header class="diff-header">
        {contents && (
          <Tabs
            tabs={(["rows", "files", "definition"] as const).map((name) => ({
              name,
              title: `${contents[name].title} (${numberText(contents[name].total)})`,
            }))}
            chosen={part}
            onChoose={setChosen}
          />
        )}
        {diff && <Tally counts={diff} />}
        <span class="spacer" />
        {context.canBringBack && from !== undefined && diff !== undefined && diff.deleted > 0 && (
          <button
            title="Insert deleted rows again"
            onClick={() => send("bringBack", { at: { kind: "version", id: from }, where, namedAt: range.to })}
          >
            Bring Back…
          </button>
        )}
        <KeyButton chosen={context.rowKey} pairing={diff} />
        {children}
      </header>
      {status}
      <Warnings warnings={diff?.warnings} />
      {shown && (
        <Sheet
          key={part}
          rows={shown.rows}
          resetKey={shown}
          status={`${shown.rows.length < shown.total ? `The first ${numberText(shown.rows.length)} of ${numberText(shown.total)} · ` : ""}${shown.note}`}
          whenEmpty={shown.whenEmpty}
        />
      )}
    </section>
  );
}

/** The rows of a diff are all held in memory, so they are limited. The counts still cover every row. */
const DIFF_ROWS = 10_000;

export function DiffPage({ screen }: { readonly screen: QuestionScreen<"diff"> }): JSX.Element {
  const { range, where, versionNoun, requestCount } = screen;
  const [from, to] = [selectorText(range.from, versionNoun), selectorText(range.to, versionNoun)];
  const isOneCommit = range.includesFrom === true && from === to;
  return (
    <main class="page history-page">
      <header class="toolbar">
        <h1 class="question">
          <Icon name={isOneCommit ? "git-commit" : "git-compare"} />
          {isOneCommit
            ? from
            : range.includesFrom === true
              ? `${from} to ${to}, both included`
              : `${from} → ${to}`}
        </h1>
        <FilterBox
          filter={where ?? ""}
          failure={undefined}
          onApply={(text) => runCommand({ name: "compareVersions", ...range, where: text || undefined })}
        />
        {isOneCommit && screen.canRevert && (
          <button
            title="Undo all of this commit's rows, and keep later commits"
            onClick={() => runCommand({ name: "revertCommit", at: range.from })}
          >
            Revert Commit…
          </button>
        )}
      </header>
      <DiffView context={screen} range={range} where={where} limit={DIFF_ROWS} requestCount={requestCount} />
    </main>
  );
}
