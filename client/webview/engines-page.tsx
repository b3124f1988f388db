import type { JSX } from "preact";
import type { Verdict } from "../../server/protocol";
import type { QuestionScreen } from "../views/messages";
import { Icon } from "./shared/controls";
import { call } from "./shared/extension";
import { useLongRequest } from "./shared/use-long-request";

const ICONS = { yes: "check", no: "close", unknown: "question" };

function VerdictCell({ verdict: { answer } }: { readonly verdict: Verdict }): JSX.Element {
  return (
    <td>
      <span class={`chip ${answer}`}>
        <Icon name={ICONS[answer]} />
        {answer}
      </span>
    </td>
  );
}

/** Sources of one title, such as two of an engine's tests, are named once. */
function Sources({ verdicts }: { readonly verdicts: readonly Verdict[] }): JSX.Element {
  const all = verdicts.flatMap(({ sources }) => sources);
  const named = all.filter((source) => all.find(({ title }) => title === source.title) === source);
  return (
    <dd class="source">
      {named.length === 0 && "None"}
      {named.map(({ title, address, date, isUndated }) => (
        <div>
          {address.startsWith("https://") ? <a href={address}>{title}</a> : title}
          <span class="muted">{isUndated === true ? `, read on ${date}` : `, ${date}`}</span>
        </div>
      ))}
    </dd>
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
          {value.reasons.length > 0 && (
            <>
              <h2>Why</h2>
              <ul>
                {value.reasons.map((reason) => (
                  <li>{reason}</li>
                ))}
              </ul>
            </>
          )}
          <h2>Sources</h2>
          <dl>
            {value.engines.map(({ name, read, write }) => (
              <>
                <dt>{name}</dt>
                <Sources verdicts={[read, write]} />
              </>
            ))}
          </dl>
          <p class="muted">
            Unknown means that no source covers something that the table has. Catalogs, storage and
            compression codecs are not considered.
          </p>
        </>
      )}
    </main>
  );
}
