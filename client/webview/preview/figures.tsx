// A change in numbers: its totals, and the sizes of the files, before and after.
import type { JSX } from "preact";
import type { Figure, SizeBand } from "../../../server/protocol";
import { bytesText, numberText } from "../../../server/protocol/plain-text";

export function Figures({ figures }: { readonly figures: readonly Figure[] }): JSX.Element {
  return (
    <dl class="preview-figures">
      {figures.map(({ name, unit, before, after, isEstimate = false }) => {
        const text = unit === "bytes" ? bytesText : numberText;
        const exact = [before ?? [], after].flat().map(numberText).join(" → ");
        return (
          <div title={`${exact}${unit === undefined ? "" : ` ${unit}`}${isEstimate ? ", estimated" : ""}`}>
            <dt>{name}</dt>
            <dd>
              {before !== undefined && <span class="muted">{text(before)} → </span>}
              {isEstimate && <span class="muted about">about </span>}
              {text(after)}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

function bandText({ fromBytes }: SizeBand, next: SizeBand | undefined): string {
  if (next === undefined) return fromBytes === 0 ? "Any size" : `From ${bytesText(fromBytes)}`;
  return `${fromBytes === 0 ? "Under" : `${bytesText(fromBytes)} to`} ${bytesText(next.fromBytes)}`;
}

export function FileSizes({ bands }: { readonly bands: readonly SizeBand[] }): JSX.Element {
  const most = Math.max(1, ...bands.flatMap(({ before, after }) => [before, after]));
  // An empty last band is there only to say where the one before it ends.
  const shown = bands.slice(0, bands.findLastIndex(({ before, after }) => before + after > 0) + 1);
  return (
    <aside class="file-sizes" tabIndex={0}>
      <table>
        <caption>Data files by size</caption>
        <thead>
          <tr>
            <td />
            <th scope="col">Before</th>
            <th scope="col">After</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((band, index) => (
            <tr>
              <th scope="row">{bandText(band, bands[index + 1])}</th>
              {(["before", "after"] as const).map((side) => (
                <td>
                  <div class={`size-bar ${side}`}>
                    {band[side] > 0 && <i style={{ width: `${(band[side] / most) * 60}%` }} />}
                    {band[side] > 0 ? numberText(band[side]) : <span class="muted">0</span>}
                  </div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </aside>
  );
}
