// A column's histogram: small in its row, and with every figure when the row is opened.
import type { JSX } from "preact";
import type { Bin, Cell, ColumnProfile, Histogram } from "../../../server/protocol";
import { numberText, profileValueText } from "../../../server/protocol/plain-text";

const VALUES_IN_ROW = 3;

interface Bar {
  readonly label: string;
  readonly count: number;
}

interface DistributionProps {
  readonly histogram: Histogram;
  readonly type: ColumnProfile["type"];
}

/** A share that is not none or all never reads as if it were. */
export function percentText(part: number, whole: number): string {
  const percent = (100 * part) / Math.max(1, whole);
  if (part > 0 && percent < 1) return "<1%";
  return part < whole && percent > 99 ? ">99%" : `${Math.round(percent)}%`;
}

function barsOf({ histogram, type }: DistributionProps): Bar[] {
  if (histogram.kind === "values")
    return histogram.values.map(({ value, isCut, count }) => ({
      label: profileValueText(value, type) + (isCut ? "…" : ""),
      count,
    }));
  const text = (value: Cell): string => profileValueText(value, type);
  const isOneValue = ({ from, to }: Bin, isLast: boolean): boolean =>
    from === to ||
    (!isLast && /^(byte|short|int|long)$/.test(type) && BigInt(text(to)) - BigInt(text(from)) === 1n);
  return histogram.bins.map((bin, at, bins) => {
    const { from, to, count } = bin;
    const isLast = at === bins.length - 1;
    return {
      label: text(from) + (isOneValue(bin, isLast) ? "" : ` to ${isLast ? "" : "under "}${text(to)}`),
      count,
    };
  });
}

const mostOf = (bars: readonly Bar[]): number => Math.max(1, ...bars.map(({ count }) => count));

function BarList({ bars, isEstimate }: { bars: readonly Bar[]; isEstimate: boolean }): JSX.Element {
  const most = mostOf(bars);
  return (
    <ol class={`bar-list ${isEstimate ? "estimate" : ""}`}>
      {bars.map(({ label, count }) => (
        <li>
          <span class="bar-label" title={label}>
            {label}
          </span>
          <span class="bar-track">
            {count > 0 && <span class="profile-bar" style={{ width: `${(100 * count) / most}%` }} />}
          </span>
          <span class="bar-count">{`${isEstimate ? "≈ " : ""}${numberText(count)}`}</span>
        </li>
      ))}
    </ol>
  );
}

export function SmallDistribution(props: DistributionProps): JSX.Element {
  const { kind, isEstimate } = props.histogram;
  const bars = barsOf(props);
  if (kind === "values") return <BarList bars={bars.slice(0, VALUES_IN_ROW)} isEstimate={isEstimate} />;
  const [most, mark] = [mostOf(bars), isEstimate ? "≈ " : ""];
  return (
    <div
      class={`bins ${isEstimate ? "estimate" : ""}`}
      role="img"
      aria-label={isEstimate ? "Estimated histogram" : "Histogram"}
    >
      {bars.map(({ label, count }) => (
        <span title={`${label}: ${mark}${numberText(count)}`}>
          {count > 0 && <span class="profile-bar" style={{ height: `${(100 * count) / most}%` }} />}
        </span>
      ))}
      {isEstimate && <i title="Estimated from each file's range">≈</i>}
    </div>
  );
}

export function WholeDistribution(props: DistributionProps): JSX.Element {
  return <BarList bars={barsOf(props)} isEstimate={props.histogram.isEstimate} />;
}
