import type { JSX } from "preact";
import { selectorText } from "../shared/selector-text";
import type { QuestionScreen } from "../../views/messages";
import { IconButton } from "../shared/controls";
import { call, runCommand } from "../shared/extension";
import { useFilterBox } from "../shared/filter-box";
import { useLongRequest } from "../shared/use-long-request";
import { Funnel } from "./funnel";
import { WhatIfForm } from "./what-if";

export function ExplainPage({ screen }: { readonly screen: QuestionScreen<"explain"> }): JSX.Element {
  const { filter, at, layout, filters } = screen;
  const { value, failure, status } = useLongRequest(
    "Checking which files the filter reads",
    (signal, report) => call("explain", { filter, at }, signal, report),
    [screen.requestCount, filter],
  );
  const ask = (text: string): void => runCommand({ name: "explainFilter", filter: text, at });
  const { box, enter } = useFilterBox({ filter, failure, onApply: ask });
  return (
    <main class="page">
      <header class="toolbar">
        <h1 class="question">Explain{at && ` at ${selectorText(at, screen.versionNoun)}`}</h1>
        {box}
        <IconButton icon="refresh" label="Explain Again" onClick={() => enter() === filter && ask(filter)} />
      </header>
      <div class="document answer">
        {status}
        {value && <Funnel explanation={value} />}
        <WhatIfForm
          key={JSON.stringify(layout)}
          layout={layout}
          filters={filters}
          onChanged={() => ask(filter)}
        />
      </div>
    </main>
  );
}
