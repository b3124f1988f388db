import type { JSX } from "preact";
import { selectorText } from "../shared/selector-text";
import type { QuestionScreen } from "../../views/messages";
import { IconButton } from "../shared/controls";
import { call, send } from "../shared/extension";
import { FilterBox } from "../shared/filter-box";
import { useWork } from "../shared/use-long-request";
import { Funnel } from "./funnel";
import { WhatIfForm } from "./what-if";

export function ExplainPage({ screen }: { readonly screen: QuestionScreen<"explain"> }): JSX.Element {
  const { filter, at, layout, filters } = screen;
  const { value, failure, status } = useWork(
    "Judging the files",
    (signal, report) => call("explain", { filter, at }, signal, report),
    [screen.asking],
  );
  const ask = (text: string): void => send("inquire", { name: "explainFilter", filter: text, at });
  return (
    <main class="page">
      <header class="toolbar">
        <h1 class="question">Explain{at && ` at ${selectorText(at, screen.versionNoun)}`}</h1>
        <FilterBox filter={filter} failure={failure} onApply={ask} />
        <IconButton icon="refresh" label="Explain Again" onClick={() => ask(filter)} />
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
