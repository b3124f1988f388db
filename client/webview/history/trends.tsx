// The table's totals over time. Each chart is also a slider over its commits.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { TrendPoint } from "../../../server/protocol";
import { bytesText, numberText, shortInstantText } from "../../../server/protocol/plain-text";
import { clamp } from "../grid/selection";

const MEASURES = [
  { name: "rows", title: "Rows", text: numberText },
  { name: "files", title: "Data files", text: numberText },
  { name: "deleteFiles", title: "Delete files", text: numberText },
  { name: "bytes", title: "Size", text: bytesText },
] as const;

/** The last commit's position, in percent. The rest of the chart shows its value continuing. */
const LAST_X = 97;

interface TrendsProps {
  readonly points: readonly TrendPoint[];
  readonly pickedId: string | undefined;
  readonly onPick: (row: number) => void;
}

/** Writers' clocks can disagree, and a line must not run backwards. */
function positionsOf(points: readonly TrendPoint[]): number[] {
  let latest = -Infinity;
  const times = points.map(({ timestampMs }) => (latest = Math.max(latest, timestampMs)));
  const start = times[0] ?? 0;
  return times.map((time) => (LAST_X * (time - start)) / Math.max(1, latest - start));
}

/** A step chart, with a gap wherever the metadata has no value. */
function pathsOf(
  values: readonly (number | undefined)[],
  positions: readonly number[],
): Record<"line" | "area", string> {
  const most = Math.max(1, ...values.map((value) => value ?? 0));
  let [line, area] = ["", ""];
  for (const [index, value] of values.entries()) {
    if (value === undefined) continue;
    const [x, end, y] = [positions[index] ?? 0, positions[index + 1] ?? 100, 100 - (100 * value) / most];
    line += `${values[index - 1] === undefined ? "M" : "L"}${x} ${y}H${end}`;
    area += `M${x} 100V${y}H${end}V100Z`;
  }
  return { line, area };
}

export function Trends({ points, pickedId, onPick }: TrendsProps): JSX.Element {
  const [hovered, setHovered] = useState<number>();
  const positions = useMemo(() => positionsOf(points), [points]);
  const paths = useMemo(
    () =>
      MEASURES.map(({ name }) =>
        pathsOf(
          points.map((point) => point[name]),
          positions,
        ),
      ),
    [points],
  );
  const picked = points.findIndex(({ id }) => id === pickedId);
  const at = hovered ?? (picked < 0 ? points.length - 1 : picked);
  const point = points[at];

  const nearest = ({ clientX, currentTarget }: MouseEvent): number => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    const distances = positions.map((position) => Math.abs(position - (100 * (clientX - left)) / width));
    return distances.lastIndexOf(Math.min(...distances));
  };
  const pick = (index: number): void => {
    const row = points[clamp(index, 0, points.length - 1)]?.row;
    if (row !== undefined) onPick(row);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const targets: Partial<Record<string, number>> = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      Home: 0,
      End: Infinity,
    };
    const target = targets[event.key];
    if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    setHovered(undefined);
    pick(target);
  };

  return (
    <div class="trends">
      {MEASURES.map(({ name, title, text }, index) => {
        const value = point?.[name];
        const figure = value === undefined ? "–" : text(value);
        const when = point === undefined ? "" : shortInstantText(point.timestampMs);
        return (
          <div
            class={`trend trend-${name}`}
            role="slider"
            tabIndex={0}
            aria-label={title}
            aria-valuemin={0}
            aria-valuemax={points.length - 1}
            aria-valuenow={at}
            aria-valuetext={`${figure} at ${when}`}
            onPointerMove={(event) => setHovered(nearest(event))}
            onPointerLeave={() => setHovered(undefined)}
            onClick={(event) => pick(nearest(event))}
            onKeyDown={onKeyDown}
          >
            <span class="muted">{title}</span> <strong>{figure}</strong>
            <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
              <path class="area" d={paths[index]?.area} />
              <path class="line" d={paths[index]?.line} />
              {point && <path class="cursor" d={`M${positions[at] ?? 0} 0V100`} />}
            </svg>
          </div>
        );
      })}
      <p class="trend-span muted">
        <span>{points[0] && `Since ${shortInstantText(points[0].timestampMs)}`}</span>
        <span>{point && `Figures at ${shortInstantText(point.timestampMs)}`}</span>
      </p>
    </div>
  );
}
