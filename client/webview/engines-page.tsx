import type { JSX } from "preact";
import type { Verdict } from "../../server/protocol";
import type { QuestionScreen } from "../views/messages";
import { Icon } from "./shared/controls";
import { call } from "./shared/extension";
import { useLongRequest } from "./shared/use-long-request";

const ICONS = { yes: "check", no: "close", unknown: "question" };

function VerdictCell({ verdict: { answer, reason, sources } }: { readonly verdict: Verdict }): JSX.Element {
  return (
    <td>
      <span class={`chip ${answer}`}>
        <Icon name={ICONS[answer]} />
        {answer}
      </span>
      {reason}
      {sources.map(({ title, address, date, isUndated }) => (
        <div class="source muted">
          {address.startsWith("https://") ? (
            <a href={address}>{title}</a>
          ) : (
            <span title={address}>{title}</span>
          )}
          {isUndated === true ? `, read on ${date}` : `, ${date}`}
        </div>
      ))}
    </td>
  );
}

export function EnginesPage({ screen }: { readonly screen: QuestionScreen<"engines"> }): JSX.Element {
  const { value, status } = useLongRequest(
    "Looking at the table's features",
    (signal, report) => call("engines", null, signal, report),
    [screen.requestCount],
  );
  return (
    <main class="document answer engines" tabIndex={0}>
      <h1>Who can read {screen.tableName}?</h1>
      {status}
      {value && (
        <>
          <p>
            The table has{" "}
            {value.features
              .map(({ title, detail }) => (detail === "" ? title : `${title} (${detail})`))
              .join(", ")}
            .
          </p>
          <table>
            <thead>
              <tr>
                {["Engine", "Reads it", "Appends to it"].map((title) => (
                  <th scope="col">{title}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {value.engines.map(({ name, version, read, write }) => (
                <tr>
                  <th scope="row">
                    <strong>{name}</strong>
                    <div class="source muted">Release: {version}</div>
                  </th>
                  <VerdictCell verdict={read} />
                  <VerdictCell verdict={write} />
                </tr>
              ))}
            </tbody>
          </table>
          <p class="muted">
            Unknown means that no source covers something that the table has. Catalogs, storage and
            compression codecs are not considered.
          </p>
        </>
      )}
    </main>
  );
}
