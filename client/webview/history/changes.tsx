// What the pages of diff and blame share.
import type { JSX } from "preact";
import type { ChangedRows } from "../../../server/protocol";
import { numberText } from "../../../server/protocol/plain-text";
import { Icon } from "../shared/controls";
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

export function KeyButton({ columns = [] }: { readonly columns?: readonly string[] }): JSX.Element {
  return (
    <button
      class="version"
      title="Choose the columns that pair a deleted row and an inserted one as an update"
      onClick={() => send("pickKey", null)}
    >
      <Icon name="key" />
      <span>Key: {columns.length === 0 ? "none" : columns.join(", ")}</span>
      <Icon name="chevron-down" />
    </button>
  );
}
