import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Cell, ColumnProfile, ProfileFigure } from "../../../server/protocol";
import { countText, figureParts, numberText, profileValueText } from "../../../server/protocol/plain-text";
import { Icon } from "../shared/controls";
import { SmallDistribution, WholeDistribution, percentText } from "./distribution";

function meaningOf({ exact, estimate }: ProfileFigure<unknown> = {}): string {
  return exact !== undefined ? "Exact" : estimate !== undefined ? "An estimate" : "A bound";
}

function Marked<Value>({
  figure,
  textOf,
}: {
  figure: ProfileFigure<Value> | undefined;
  textOf: (value: Value) => string;
}): JSX.Element {
  const [mark, text] = figureParts(figure, textOf);
  return (
    <span
      class={`figure ${figure?.exact === null ? "muted" : ""}`}
      title={figure === undefined ? "Not known" : `${meaningOf(figure)}: ${mark}${text}`}
    >
      <span class="muted">{mark}</span>
      {text}
    </span>
  );
}

/** `rows` is the number of rows, if that is known exactly. */
export function ColumnRow({
  column,
  rows,
}: {
  column: ColumnProfile;
  rows: number | undefined;
}): JSX.Element {
  const { name, type, elements, nulls, nans, distinct, min, max, histogram } = column;
  const [isOpen, setIsOpen] = useState(false);
  const valueText = (value: Cell): string => profileValueText(value, type);
  const [nullCount = 0, total] = [nulls?.exact, elements ?? rows];
  return (
    <div role="rowgroup" class="profile-column">
      <div role="row">
        <div role="rowheader" class="profile-name">
          {histogram === undefined ? (
            <span class="twistie" />
          ) : (
            <button
              class="icon twistie"
              aria-expanded={isOpen}
              aria-label={`Histogram of ${name}`}
              title="Show the Histogram's Figures"
              onClick={() => setIsOpen(!isOpen)}
            >
              <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
            </button>
          )}
          {/* A long path breaks after a dot. */}
          <strong title={name}>{name.split(/(?<=\.)/).flatMap((part) => [part, <wbr />])}</strong>
          <small>{elements === undefined ? type : `${type} · ${countText(elements, "element")}`}</small>
        </div>
        <div role="cell" class="profile-count" data-label="Nulls">
          <Marked figure={nulls} textOf={numberText} />
          {nullCount > 0 && total !== undefined && (
            <small>
              <span class="null-track">
                <span style={{ width: `${(100 * nullCount) / total}%` }} />
              </span>
              {percentText(nullCount, total)}
            </small>
          )}
        </div>
        <div role="cell" class="profile-count" data-label="Distinct">
          <Marked figure={distinct} textOf={numberText} />
        </div>
        <div role="cell" class="profile-value" data-label="Min">
          <Marked figure={min} textOf={valueText} />
        </div>
        <div role="cell" class="profile-value" data-label="Max">
          <Marked figure={max} textOf={valueText} />
          {nans !== undefined && nans.exact !== 0 && <small>NaN: {figureParts(nans, numberText)}</small>}
        </div>
        <div role="cell" class="profile-shape">
          {histogram !== undefined && <SmallDistribution histogram={histogram} type={type} />}
        </div>
      </div>
      {isOpen && histogram !== undefined && (
        <div role="row" class="profile-details">
          <div role="cell" aria-colspan={6}>
            <WholeDistribution histogram={histogram} type={type} />
          </div>
        </div>
      )}
    </div>
  );
}
