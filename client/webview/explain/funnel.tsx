import type { ComponentChildren, JSX } from "preact";
import type { Example, Explanation, FileTotals } from "../../../server/protocol";
import { bytesText, countText, numberText } from "../../../server/protocol/plain-text";
import { Notice } from "../shared/controls";

export function loadText({ files, bytes }: FileTotals): string {
  return `${countText(files, "file")}, ${bytesText(bytes)}`;
}

interface EvidenceProps {
  readonly examples: readonly Example[];
  readonly children: ComponentChildren;
}

function Evidence({ examples, children }: EvidenceProps): JSX.Element {
  return (
    <details>
      <summary>{children}</summary>
      <ol class="listing">
        {examples.map(({ path, evidence }) => (
          <li>
            <span>{evidence}</span>
            <span class="listing-name muted">{path}</span>
          </li>
        ))}
      </ol>
    </details>
  );
}

export function Funnel({ explanation }: { readonly explanation: Explanation }): JSX.Element {
  const { files, bytes, manifests, deletes, terms, steps, mustRead } = explanation;
  const level = (title: string, load: FileTotals): JSX.Element => (
    <div class="level">
      <span>{title}</span>
      <span class="track" aria-hidden="true">
        {load.files > 0 && <span class="bar" style={{ width: `${(100 * load.files) / files.total}%` }} />}
      </span>
      <span class="number">{loadText(load)}</span>
    </div>
  );
  const asides = [
    manifests && `${numberText(manifests.read)} of ${countText(manifests.total, "manifest")} opened`,
    deletes.files > 0 && `${countText(deletes.files, "delete file")} (${bytesText(deletes.bytes)}) read too`,
  ];
  return (
    <section class="funnel" aria-label="Funnel">
      <h1>
        Reads {numberText(files.read)} of {countText(files.total, "file")}, {bytesText(bytes.read)} of{" "}
        {bytesText(bytes.total)} <small class="muted">{asides.filter(Boolean).join(" · ")}</small>
      </h1>
      {terms.map(
        ({ text, obstacle }) =>
          obstacle !== undefined && (
            <Notice severity="warning">
              <code>{text}</code> rules nothing out. {obstacle}
            </Notice>
          ),
      )}
      {level("The whole table", { files: files.total, bytes: bytes.total })}
      {steps.map(({ title, after, ruledOut }) => (
        <>
          {level(`After ${title.toLowerCase()}`, after)}
          {ruledOut.map(({ term, examples, ...load }) => (
            <Evidence examples={examples}>
              <code>{term}</code> rules out {loadText(load)}
              {examples[0]?.evidence && <span class="muted"> · in one, {examples[0].evidence}</span>}
            </Evidence>
          ))}
        </>
      ))}
      {mustRead.length > 0 && <h2>Why the rest is read</h2>}
      {mustRead.map(({ term, message, examples, ...load }) => (
        <Evidence examples={examples}>
          <strong>{loadText(load)}</strong>
          {term !== undefined && (
            <>
              {" "}
              for <code>{term}</code>
            </>
          )}
          . {message}
        </Evidence>
      ))}
    </section>
  );
}
