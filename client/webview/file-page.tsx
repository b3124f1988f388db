import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { FileSummary, SectionHeading } from "../../server/protocol";
import { countText } from "../../server/protocol/plain-text";
import type { FileScreen, FileView } from "../views/messages";
import { ExportButton, FailureNotice, Icon } from "./shared/controls";
import { call, recall, remember, send } from "./shared/extension";
import { useFilterBox } from "./shared/filter-box";
import { Sheet } from "./grid/sheet";
import type { SortKey } from "./grid/sort";
import { Tabs } from "./shared/tabs";
import { useRequest } from "./shared/use-request";
import { useRows } from "./grid/use-rows";

export function FilePage({ screen }: { readonly screen: FileScreen }): JSX.Element {
  const [attempt, setAttempt] = useState(0);
  const [view, setView] = useState<FileView>(() => recall() ?? { filters: {} });
  useEffect(() => remember(view), [view]);

  const sorts = useRef(new Map<string, readonly SortKey[]>());

  // What was shown stays while the file is opened again.
  const answer = useRequest((signal) => call("file", null, signal), [screen.changes, attempt]);
  const shown = useRef<FileSummary | undefined>(undefined);
  if (answer !== undefined) shown.current = answer.value;
  const file = shown.current;
  const section = file?.sections.find(({ name }) => name === view.section) ?? file?.sections[0];

  if (file === undefined || section === undefined) {
    return (
      <main class="page unopened">
        {answer?.failure === undefined ? (
          <p class="waiting" role="status">
            Opening the file…
          </p>
        ) : (
          <FailureNotice failure={answer.failure} onRetry={() => setAttempt(attempt + 1)} />
        )}
      </main>
    );
  }
  return (
    <main class="page">
      <header class="file-header">
        <Tabs
          tabs={file.sections}
          chosen={section.name}
          onChoose={(name) => setView({ ...view, section: name })}
        />
        <span class="file-description" title={file.location}>
          {file.description}
        </span>
      </header>
      <SectionPanel
        key={section.name}
        section={section}
        revision={JSON.stringify([file.revision, screen.dialectChoice])}
        sorts={sorts.current}
        filter={view.filters[section.name] ?? ""}
        onFilter={(filter) => setView({ ...view, filters: { ...view.filters, [section.name]: filter } })}
      />
    </main>
  );
}

interface SectionPanelProps {
  readonly section: SectionHeading;
  readonly revision: string;
  /** The sort of each section. It outlives the panel, so that switching tabs keeps it. */
  readonly sorts: Map<string, readonly SortKey[]>;
  readonly filter: string;
  readonly onFilter: (filter: string) => void;
}

function SectionPanel({ section, revision, sorts, filter, onFilter }: SectionPanelProps): JSX.Element {
  const { name, title, noun, note } = section;
  const query = { section: name, filter };
  const { count, failure, retry, ...sheet } = useRows({
    source: name,
    filter,
    revision,
    initialSort: sorts.get(name),
    load: (page, signal) => call("fileRows", { ...query, ...page }, signal),
    count: (signal) => call("fileCount", query, signal),
  });
  useEffect(() => void sorts.set(name, sheet.sort), [sheet.sort]);
  const { box, enter } = useFilterBox({ filter, failure, onApply: onFilter });
  const status =
    count === undefined ? "Counting…" : countText(count.rows, filter === "" ? noun : `matching ${noun}`);
  const whenEmpty = filter === "" ? `There are no ${noun}s.` : `No ${noun}s match the filter.`;

  return (
    <section role="tabpanel" aria-label={title} class={`panel ${name === "rows" ? "" : "facts"}`}>
      <div class="toolbar">
        {box}
        {note !== undefined && (
          <span class="section-note">
            <Icon name="info" /> {note}
          </span>
        )}
        <ExportButton
          onClick={() => send("exportSection", { section: name, filter: enter(), sort: sheet.sort })}
        />
      </div>
      {failure !== undefined && <FailureNotice failure={failure} onRetry={retry} />}
      <Sheet {...sheet} status={failure ? "" : status} whenEmpty={failure ? "" : whenEmpty} />
    </section>
  );
}
