import type { JSX } from "preact";
import type { ReportScreen } from "../views/messages";
import { Notice } from "./shared/controls";
import { fullText } from "./grid/cells";
import { figureText } from "./grid/figure-text";

export function ReportPage({ screen }: { readonly screen: ReportScreen }): JSX.Element {
  const { title, summary, unfinished, result } = screen;
  const classOf = (index: number): string =>
    /^(int|long)$/.test(result.columns[index]?.type ?? "") ? "number" : "";
  return (
    <main class="document report" tabIndex={0}>
      <h1>{title}</h1>
      {unfinished !== undefined && (
        <Notice severity="warning">
          {unfinished.message} {unfinished.remedy}
        </Notice>
      )}
      {summary.split(/(?<=\.) (?=[A-Z])/).map((sentence) => (
        <p>{sentence}</p>
      ))}
      <table>
        <thead>
          <tr>
            {result.columns.map(({ name }, index) => (
              <th scope="col" class={classOf(index)}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {result.rows.map(([first = null, ...rest]) => (
            <tr>
              <th scope="row">{fullText(first)}</th>
              {rest.map((cell, index) => (
                <td class={classOf(index + 1)} title={fullText(cell)}>
                  {figureText(cell, fullText(first))}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </main>
  );
}
