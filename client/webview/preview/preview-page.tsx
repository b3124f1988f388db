// A pending change: what it does and what to beware of, above the part of the table that it changes.
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Decision, PreviewScreen } from "../../views/messages";
import { Icon, MessageText, Notice } from "../shared/controls";
import { send } from "../shared/extension";
import { Tabs } from "../shared/tabs";
import { Figures, FileSizes } from "./figures";
import { partsOf } from "./parts";

const decide = (decision: Decision): void => send("decide", { decision });

/** Apply takes no focus and no plain Enter, so that one Enter too many in a quick pick commits nothing. */
function onKeyDown(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, shiftKey, repeat, target } = event;
  // Ctrl+Enter also runs a statement, and holding it must not go on to apply that statement.
  // With Shift, it is Run All.
  if (repeat || shiftKey) return;
  if (key === "Enter" && (ctrlKey || metaKey)) {
    event.stopPropagation();
    decide(true);
  }
  // In a grid or its filter, Escape closes or clears something smaller.
  else if (key === "Escape" && (target as Element).closest(".sheet, .filter") === null) decide(false);
}

export function PreviewPage({ screen }: { readonly screen: PreviewScreen }): JSX.Element {
  useEffect(() => {
    document.addEventListener("keydown", onKeyDown, { capture: true });
    return () => document.removeEventListener("keydown", onKeyDown, { capture: true });
  }, []);
  const parts = useMemo(() => partsOf(screen), [screen]);
  const [chosen, setChosen] = useState(parts[0]?.name ?? "");
  const part = parts.find(({ name }) => name === chosen);
  const { staleReason, warnings, figures = [], details, fileSizes = [] } = screen;

  return (
    <main class="preview">
      <header class="preview-bar">
        <p class="preview-table">
          <Icon name="table" />
          <span>
            <strong>{screen.tableName}</strong>
            {screen.step !== undefined && ` · ${screen.step}`}{" "}
            <span class="when-wide"> · Not applied yet</span>
          </span>
        </p>
        <button class="primary" title="Commit this change (Ctrl+Enter)" onClick={() => decide(true)}>
          {screen.engine === "spark" ? "Apply on Spark" : "Apply"}
        </button>
        <button title="Leave the table as it is (Escape)" onClick={() => decide(false)}>
          Discard
        </button>
      </header>
      <section class="preview-text" aria-label="Summary" tabIndex={0}>
        {staleReason !== undefined && (
          <Notice severity="info">Nothing was committed, and this is a new plan. {staleReason}</Notice>
        )}
        <h1>{screen.summary}</h1>
        {warnings.length > 0 && (
          <Notice severity="warning">
            <Lines lines={warnings} />
          </Notice>
        )}
        <div class="preview-facts">
          {figures.length > 0 && <Figures figures={figures} />}
          {details.length > 0 && <Details details={details} />}
        </div>
        <OtherWays screen={screen} />
      </section>
      <nav class="preview-parts">
        <Tabs tabs={parts} chosen={chosen} onChoose={setChosen} />
        {screen.hasDiff && (
          <button
            aria-label="Metadata Diff"
            title="Open the diff of the table's metadata"
            onClick={() => send("showMetadataDiff", null)}
          >
            <Icon name="diff" /> <span class="when-wide">Metadata Diff</span>
          </button>
        )}
      </nav>
      <div class="preview-body">
        <section key={chosen} class={`panel ${part?.kind}`} role="tabpanel" aria-label={part?.title}>
          {part?.content}
        </section>
        {fileSizes.length > 0 && part?.kind !== "sql" && <FileSizes bands={fileSizes} />}
      </div>
    </main>
  );
}

function Lines({ lines }: { readonly lines: readonly string[] }): JSX.Element {
  return (
    <ul>
      {lines.map((line) => (
        <li>
          <MessageText text={line} />
        </li>
      ))}
    </ul>
  );
}

/** On a narrow page they are folded, or they would push the rows out of sight. */
function Details({ details }: { readonly details: readonly string[] }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button class="preview-fold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} /> Details ({details.length})
      </button>
      <Lines lines={details} />
    </>
  );
}

function OtherWays({ screen }: { readonly screen: PreviewScreen }): JSX.Element {
  const { offer, alternative, canRunOnSpark, compare } = screen;
  return (
    <div class="preview-ways">
      {offer !== undefined && (
        <button title="Preview that first, and then come back to this change" onClick={() => decide("offer")}>
          {offer.title}
        </button>
      )}
      {alternative !== undefined && (
        <button title="Preview that in place of this change" onClick={() => decide("alternative")}>
          {alternative.title}
        </button>
      )}
      {compare !== undefined && (
        <button title="Open the diff of the two versions" onClick={() => send("showLosses", null)}>
          Show What Is Undone
        </button>
      )}
      {canRunOnSpark === true && (
        <button title="Preview the same change as Spark would make it" onClick={() => decide("spark")}>
          Run on Spark…
        </button>
      )}
    </div>
  );
}
