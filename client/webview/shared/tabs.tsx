import type { JSX } from "preact";

interface TabsProps<Name> {
  readonly tabs: readonly { readonly name: Name; readonly title: string }[];
  readonly chosen: Name;
  readonly onChoose: (name: Name) => void;
}

/** One stop for the Tab key. The arrows, Home and End move between the tabs. */
export function Tabs<Name extends string>({ tabs, chosen, onChoose }: TabsProps<Name>): JSX.Element {
  const at = tabs.findIndex(({ name }) => name === chosen);
  const targets: Partial<Record<string, number>> = {
    ArrowLeft: (at + tabs.length - 1) % tabs.length,
    ArrowRight: (at + 1) % tabs.length,
    Home: 0,
    End: tabs.length - 1,
  };
  return (
    <div
      role="tablist"
      class="tabs"
      onKeyDown={(event) => {
        const index = targets[event.key];
        if (index === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        const button = event.currentTarget.querySelectorAll("button")[index];
        button?.focus();
        button?.click();
      }}
    >
      {tabs.map(({ name, title }) => (
        <button
          key={name}
          role="tab"
          aria-selected={name === chosen}
          tabIndex={name === chosen ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          {title}
        </button>
      ))}
    </div>
  );
}
