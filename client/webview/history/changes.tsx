// What the pages of diff and blame share.
import type { JSX } from "preact";
import type { ChangedRows, Pairing } from "../../../server/protocol";
import { numberText } from "../../../server/protocol/plain-text";
import type { HistoryContext } from "../../views/messages";
import { Icon, IconButton } from "../shared/controls";
import { send } from "../shared/extension";

const CHANGES = ["inserted", "updated", "deleted"] as const;

type Counts = Pick<ChangedRows, (typeof CHANGES)[number]>;

export function totalOf({ inserted, updated, deleted }: Counts): number {
  return inserted + updated + deleted;
}

export function Tally({ counts }: { readonly counts: Counts }): JSX.Element {
  return (
    <span class="tally">
      {CHANGES.filter((change) => counts[change] > 0).map((change) => (
        <span class={`chip ${change}`}>
          {numberText(counts[change])} {change}
        </span>
      ))}
    </span>
  );
}

/** An id in full, since ids that are cut short cannot be told apart or pasted. */
export function CommitId({ id }: { readonly id: string }): JSX.Element {
  return (
    <span class="copyable">
      <span class="listing-name">{id}</span>
      <IconButton icon="copy" label="Copy Id" onClick={() => send("copy", { text: id })} />
    </span>
  );
}

interface KeyButtonProps {
  readonly chosen: HistoryContext["rowKey"];
  /** Absent until the answer has come. */
  readonly pairing?: Pairing;
}

function keyText({ chosen, pairing }: KeyButtonProps): string {
  if (chosen?.length === 0) return "none";
  if (pairing?.pairedBy === "row-id") return "row id";
  const names = (pairing?.key ?? chosen?.map(({ name }) => name) ?? []).join(", ");
  return pairing?.pairedBy === "unique-column" ? `${names} (found unique)` : names || "automatic";
}

export function KeyButton(props: KeyButtonProps): JSX.Element {
  return (
    <button
      class="version key"
      title="Choose the columns that pair a deleted row and an inserted one as an update"
      onClick={() => send("pickKey", null)}
    >
      <Icon name="key" />
      <span>Key: {keyText(props)}</span>
      <Icon name="chevron-down" />
    </button>
  );
}
