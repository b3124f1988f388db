import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { LeftOutFilter, PinnedFilter, ProposalText, WhatIf } from "../../../server/protocol";
import { bytesText, countText } from "../../../server/protocol/plain-text";
import { IconButton, Warnings } from "../shared/controls";
import { call, send } from "../shared/extension";
import { useLongRequest } from "../shared/use-long-request";
import { loadText } from "./funnel";

const FIELDS = [
  { name: "partitionBy", title: "Partition by", whenEmpty: "none" },
  { name: "sortBy", title: "Sort by", whenEmpty: "none" },
  { name: "zorderBy", title: "Or Z-order by", whenEmpty: "none" },
  { name: "targetSize", title: "File size, such as 128MB", whenEmpty: "the table's" },
] as const;

interface WhatIfProps {
  /** The table's current layout. */
  readonly layout: ProposalText;
  readonly filters: readonly PinnedFilter[];
  readonly onChanged: () => void;
}

interface ForecastsProps {
  readonly filters: readonly PinnedFilter[];
  readonly estimate?: WhatIf & { readonly leftOut: readonly LeftOutFilter[] };
}

function Forecasts({ filters, estimate }: ForecastsProps): JSX.Element {
  return (
    <table aria-label="Your filters">
      <thead>
        <tr>
          <th scope="col">Your recent filters</th>
          <th scope="col" class="number">
            {estimate && "Reads now"}
          </th>
          <th scope="col" class="number">
            {estimate && "Would read about"}
          </th>
          <td colSpan={2} />
        </tr>
      </thead>
      <tbody>
        {filters.map(({ text: filter }) => {
          const forecast = estimate?.filters.find((each) => each.filter === filter);
          const leftOut = estimate?.leftOut.find((each) => each.filter === filter);
          return (
            <tr key={filter}>
              <th scope="row">
                <code>{filter}</code>
              </th>
              {leftOut ? (
                <td colSpan={3} class="muted">
                  Left out. {leftOut.reason}
                </td>
              ) : (
                <>
                  <td class="number">{forecast && loadText(forecast.now)}</td>
                  <td class="number">{forecast && loadText(forecast.after)}</td>
                  <td class="number">
                    {forecast && <span class={`chip ${forecast.verdict}`}>{forecast.verdict}</span>}
                  </td>
                </>
              )}
              <td class="forget">
                <IconButton
                  icon="close"
                  label="Forget This Filter"
                  onClick={() => send("forgetFilter", { filter })}
                />
              </td>
            </tr>
          );
        })}
        {estimate && (
          <tr class="muted">
            <th scope="row">The whole table</th>
            <td class="number">{loadText(estimate.table.now)}</td>
            <td class="number">{loadText(estimate.table.after)}</td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

function Estimate(props: Omit<WhatIfProps, "layout"> & { readonly proposal: ProposalText }): JSX.Element {
  const { proposal, filters, onChanged } = props;
  const { value, status } = useLongRequest(
    "Estimating",
    (signal, report) => call("whatIf", { proposal, filters }, signal, report),
    [proposal, JSON.stringify(filters.map(({ text }) => text).sort())],
  );
  const preview = async ({ changes }: WhatIf): Promise<void> => {
    const isDone = await call("previewChanges", { operations: changes.map(({ operation }) => operation) });
    if (isDone === true) onChanged();
  };
  return (
    <>
      <Forecasts filters={filters} estimate={value} />
      {status}
      {value && (
        <>
          <Warnings warnings={value.warnings} />
          <div class="handover">
            <pre>{value.changes.map(({ sql }) => `${sql};`).join("\n")}</pre>
            {value.changes.length > 0 && (
              <button class="primary" onClick={() => void preview(value)}>
                Preview the Change…
              </button>
            )}
          </div>
          <p class="muted">
            Estimated from {countText(value.sample.rows, "row")} of {countText(value.sample.files, "file")},
            for files of up to {bytesText(value.targetFileBytes)}.
          </p>
        </>
      )}
    </>
  );
}

export function WhatIfForm({ layout, filters, onChanged }: WhatIfProps): JSX.Element {
  const [draft, setDraft] = useState(layout);
  const [proposal, setProposal] = useState<ProposalText>();
  // Unchanged fields are omitted, so that the table's current values apply.
  const estimate = (): void =>
    setProposal(
      Object.fromEntries(
        FIELDS.map(({ name }) => [name, (draft[name] ?? "").trim()] as const).filter(
          ([name, text]) => text !== (layout[name] ?? ""),
        ),
      ),
    );
  return (
    <section class="what-if" aria-label="What if">
      <h1>What if the table were laid out differently?</h1>
      <div class="proposal">
        {FIELDS.map(({ name, title, whenEmpty }) => (
          <label>
            <span class="muted">{title}</span>
            <span class="filter">
              <input
                placeholder={whenEmpty}
                spellcheck={false}
                autocomplete="off"
                value={draft[name] ?? ""}
                onInput={({ currentTarget: { value } }) => {
                  setDraft({ ...draft, [name]: value });
                  // Drops the old estimate, so that it never offers a change that differs from the fields.
                  setProposal(undefined);
                }}
                onKeyDown={({ key, isComposing }) => key === "Enter" && !isComposing && estimate()}
              />
            </span>
          </label>
        ))}
        <button onClick={estimate}>Estimate</button>
      </div>
      {proposal === undefined ? (
        filters.length > 0 && <Forecasts filters={filters} />
      ) : (
        <Estimate
          proposal={proposal}
          filters={filters}
          onChanged={() => {
            setProposal(undefined);
            onChanged();
          }}
        />
      )}
      {filters.length === 0 && (
        <p class="muted">
          The filters that you use here or in the grid are remembered, and each gets an estimate.
        </p>
      )}
    </section>
  );
}
