import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Failure } from "../../base/failure";
import { IconButton } from "./controls";

interface FilterBoxProps {
  readonly filter: string;
  /** Of the rows that it filters. */
  readonly failure: Failure | undefined;
  readonly onApply: (filter: string) => void;
}

export function FilterBox(props: FilterBoxProps): JSX.Element {
  return useFilterBox(props).box;
}

/** For a box with buttons that use its filter. `enter` applies what has been typed, as Enter does, and returns it. */
export function useFilterBox({ filter, failure, onApply }: FilterBoxProps): {
  box: JSX.Element;
  enter: () => string;
} {
  const isInvalid = filter !== "" && failure?.code === "invalid";
  const [draft, setDraft] = useState(filter);
  useEffect(() => setDraft(filter), [filter]);
  const apply = (text: string): void => {
    setDraft(text.trim());
    onApply(text.trim());
  };
  const enter = (): string => {
    if (draft.trim() !== filter) apply(draft);
    return draft.trim();
  };
  const box = (
    <div class={`filter ${isInvalid ? "invalid" : ""}`}>
      <label for="filter">WHERE</label>
      <input
        id="filter"
        aria-label="Filter"
        aria-invalid={isInvalid}
        placeholder="a SQL condition, then Enter"
        spellcheck={false}
        autocomplete="off"
        value={draft}
        onInput={({ currentTarget }) => setDraft(currentTarget.value)}
        onKeyDown={({ key, isComposing, currentTarget }) => {
          if (key === "Enter" && !isComposing) apply(currentTarget.value);
          else if (key === "Escape") setDraft(filter);
        }}
      />
      {(filter !== "" || draft !== "") && (
        <IconButton icon="close" label="Clear Filter" onClick={() => apply("")} />
      )}
    </div>
  );
  return { box, enter };
}
