// The two pictures of the Storage tab. Each has its figures as text too.
import type { JSX } from "preact";
import type { StorageUsage, SizeBin, StorageCategory } from "../../../server/protocol";
import { bytesText, countText, numberText } from "../../../server/protocol/plain-text";

const CATEGORIES: readonly (readonly [StorageCategory, string])[] = [
  ["live", "Live data"],
  ["deletes", "Deletes"],
  ["history", "Held only by history"],
  ["refs", "Held only by a tag or branch"],
  ["metadata", "Metadata"],
  ["orphans", "Orphans"],
  ["quarantine", "Quarantine"],
];

/** The gap between arcs, in percent of the ring, so that they can be told apart without colour. */
const GAP = 0.6;

function Ring({ categories, totalBytes }: StorageUsage): JSX.Element {
  let end = 0;
  const arcs = CATEGORIES.filter(([name]) => categories[name].bytes > 0).map(([name, title]) => {
    const { bytes } = categories[name];
    const [start, length] = [end, (100 * bytes) / totalBytes];
    end += length;
    return (
      <circle
        class={name}
        r="42"
        pathLength={100}
        stroke-dasharray={`${Math.max(length - GAP, GAP / 2)} 100`}
        stroke-dashoffset={-start}
        transform="rotate(-90)"
      >
        <title>{`${title}: ${bytesText(bytes)}`}</title>
      </circle>
    );
  });
  return (
    <svg class="ring" viewBox="-50 -50 100 100" aria-hidden="true">
      {arcs}
      <text y="4">{bytesText(totalBytes)}</text>
    </svg>
  );
}

function shareText(bytes: number, totalBytes: number): string {
  const percent = (100 * bytes) / Math.max(1, totalBytes);
  return bytes > 0 && percent < 1 ? "<1%" : `${Math.round(percent)}%`;
}

export function Breakdown({ usage, hasRefs }: { usage: StorageUsage; hasRefs: boolean }): JSX.Element {
  const { categories, totalBytes, totalFiles } = usage;
  const figures = (files: number, bytes: number): JSX.Element => (
    <>
      <td class="number">{numberText(files)}</td>
      <td class="number" title={countText(bytes, "byte")}>
        {bytesText(bytes)}
      </td>
      <td class="number">{shareText(bytes, totalBytes)}</td>
    </>
  );
  return (
    <section class="breakdown">
      <h2>Where the bytes are</h2>
      <div>
        <Ring {...usage} />
        <table aria-label="Bytes by category">
          <thead>
            <tr>
              <th scope="col">Category</th>
              {["Files", "Size", "Share"].map((name) => (
                <th scope="col" class="number">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {CATEGORIES.filter(([name]) => hasRefs || name !== "refs").map(([name, title]) => (
              <tr class={categories[name].files === 0 ? "muted" : ""}>
                <th scope="row">
                  <span class={`swatch ${name}`} />
                  {title}
                </th>
                {figures(categories[name].files, categories[name].bytes)}
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">The whole folder</th>
              {figures(totalFiles, totalBytes)}
            </tr>
          </tfoot>
        </table>
      </div>
    </section>
  );
}

export function Histogram({ bins }: { readonly bins: readonly SizeBin[] }): JSX.Element {
  const most = Math.max(1, ...bins.map(({ files }) => files));
  return (
    <section class="histogram">
      <h2>Live data files by size</h2>
      <ol>
        {bins.map(({ fromBytes, toBytes, files, bytes }) => {
          const label = `${bytesText(fromBytes)} to ${bytesText(toBytes)}: ${countText(files, "file")}, ${bytesText(bytes)}`;
          return (
            <li title={label} aria-label={label}>
              <span class="column">
                {files > 0 && numberText(files)}
                {files > 0 && <span class="bar" style={{ height: `${(85 * files) / most}%` }} />}
              </span>
              <span class="edge">{bytesText(toBytes).replace(/ (.)B$/, "$1")}</span>
            </li>
          );
        })}
      </ol>
    </section>
  );
}
