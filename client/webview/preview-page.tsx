import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { PreviewScreen, Decision } from "../views/messages";
import { Icon, Notice, Warnings } from "./shared/controls";
import { send } from "./shared/extension";
import { Listing } from "./grid/listing";

const decide = (apply: Decision): void => send("decide", { apply });

export function PreviewPage({ screen }: { readonly screen: PreviewScreen }): JSX.Element {
  // Apply takes no focus and no plain Enter, so that one Enter too many in a quick pick commits nothing.
  useEffect(() => {
    const onKeyDown = ({ key, ctrlKey, metaKey, repeat }: KeyboardEvent): void => {
      // Ctrl+Enter also runs a statement, and holding it must not go on to apply that statement.
      if (repeat) return;
      if (key === "Escape") decide(false);
      else if (key === "Enter" && (ctrlKey || metaKey)) decide(true);
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <main class="preview">
      <div class="preview-text" tabIndex={screen.listing && 0}>
        {screen.staleReason !== undefined && (
          <Notice severity="info">Nothing was committed, and this is a new plan. {screen.staleReason}</Notice>
        )}
        <p class="preview-table">
          <Icon name="table" /> {screen.tableName}
          {screen.step !== undefined && ` · ${screen.step}`}
        </p>
        <h1>{screen.summary}</h1>
        <Warnings warnings={screen.warnings} />
        <ul>
          {screen.details.map((detail) => (
            <li>{detail}</li>
          ))}
        </ul>
        {screen.listing !== undefined && (
          <>
            <h2>{screen.listing.title}</h2>
            <Listing {...screen.listing} />
          </>
        )}
      </div>
      <div class="preview-buttons">
        <button class="primary" title="Commit this change (Ctrl+Enter)" onClick={() => decide(true)}>
          {screen.engine === "spark" ? "Apply on Spark" : "Apply"}
        </button>
        <button title="Leave the table as it is (Escape)" onClick={() => decide(false)}>
          Discard
        </button>
        {screen.compare !== undefined && (
          <button
            class="offer"
            title="Open the diff of everything that this change gives up"
            onClick={() => send("showLosses", null)}
          >
            Show What Is Undone
          </button>
        )}
        {screen.canRunOnSpark === true && (
          <button
            class="offer"
            title="Preview the same change as Spark would make it"
            onClick={() => decide("spark")}
          >
            Run on Spark…
          </button>
        )}
        {screen.offer !== undefined && (
          <button
            class="offer"
            title="Preview that first, and then come back to this change"
            onClick={() => decide("offer")}
          >
            {screen.offer.title}
          </button>
        )}
      </div>
    </main>
  );
}
