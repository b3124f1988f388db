import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Profile } from "../../../server/protocol";
import { PROFILE_LEGEND, profileHeadline } from "../../../server/protocol/plain-text";
import type { TableScreen } from "../../views/messages";
import { Icon, Notice } from "../shared/controls";
import { call, send } from "../shared/extension";
import { selectorText } from "../shared/selector-text";
import { useLongRequest } from "../shared/use-long-request";
import { ColumnRow } from "./column-row";

/** A schema may have thousands of leaves, which would take seconds to draw. */
const COLUMNS_AT_ONCE = 200;

interface PanelProps {
  readonly screen: TableScreen;
  readonly isHidden: boolean;
}

/** Another version starts afresh, from its statistics. */
export function ProfilePanel(props: PanelProps): JSX.Element {
  return <VersionProfile key={JSON.stringify(props.screen.at ?? null)} {...props} />;
}

function VersionProfile({ screen, isHidden }: PanelProps): JSX.Element {
  const { at, revision, versionNoun } = screen;
  const [asked, setAsked] = useState<Pick<Profile, "source">>({ source: "statistics" });
  const { source } = asked;
  const askedRevision = useRef(revision);
  const { value, failure, status } = useLongRequest(
    source === "rows" ? "Reading rows" : "Reading statistics",
    (signal, report) => {
      askedRevision.current = revision;
      return call("profile", { at, source }, signal, report);
    },
    [asked],
  );
  // What was shown stays while the next profile is made, and if that fails or is cancelled.
  const shown = useRef<Profile | undefined>(undefined);
  shown.current = value ?? shown.current;
  const profile = shown.current;

  // Statistics follow commits, but only between requests, or a busy table would never get an answer.
  const isBusy = value === undefined && failure === undefined;
  const isOutdated = !isBusy && revision !== askedRevision.current && (at === undefined || at.kind === "ref");
  const follows = source === "statistics" ? failure?.code !== "cancelled" : profile?.source !== "rows";
  useEffect(() => {
    if (isOutdated && follows) setAsked({ source: "statistics" });
  }, [isOutdated, follows, revision]);
  const readRows = (): void => setAsked({ source: "rows" });

  const [search, setSearch] = useState("");
  return (
    <section role="tabpanel" aria-label="Profile" class="page profile" inert={isHidden}>
      <header class="toolbar">
        <button class="version" title="Choose a version to profile" onClick={() => send("pickVersion", null)}>
          <Icon name="history" />
          <span>{selectorText(at, versionNoun)}</span>
          <Icon name="chevron-down" />
        </button>
        <div class="filter">
          <Icon name="search" />
          <input
            aria-label="Find a column"
            placeholder="Find a column"
            spellcheck={false}
            value={search}
            onInput={({ currentTarget }) => setSearch(currentTarget.value)}
          />
        </div>
        <button
          class={profile?.source === "rows" ? "" : "primary"}
          title="Read every row of this version, for exact figures"
          disabled={isBusy && source === "rows"}
          onClick={readRows}
        >
          {profile?.source === "rows" ? "Read Again" : "Read the Rows"}
        </button>
      </header>
      {(!isBusy || source === "rows" || profile === undefined) && status}
      {isOutdated && value?.source === "rows" && (
        <Notice severity="warning" icon="history">
          The table has changed since these rows were read, at {versionNoun.toLowerCase()} {value.versionId}.
        </Notice>
      )}
      {profile !== undefined && <Columns profile={profile} search={search.trim().toLowerCase()} />}
    </section>
  );
}

function Columns({ profile, search }: { profile: Profile; search: string }): JSX.Element {
  const [limit, setLimit] = useState(COLUMNS_AT_ONCE);
  const columns = profile.columns.filter(({ name }) => name.toLowerCase().includes(search));
  return (
    <>
      <div class="profile-body" tabIndex={0}>
        <p class="profile-summary">
          <strong role="status">{profileHeadline(profile)}.</strong>{" "}
          <span class="muted">{profile.notes.join(" ")}</span>
        </p>
        <div role="table" aria-label="Columns">
          <div role="row" class="profile-header">
            {["Column", "Nulls", "Distinct", "Min", "Max", "Distribution"].map((title) => (
              <div role="columnheader">{title}</div>
            ))}
          </div>
          {columns.slice(0, limit).map((column) => (
            <ColumnRow key={column.name} column={column} rows={profile.rows?.exact} />
          ))}
        </div>
        {columns.length === 0 && <p class="profile-summary muted">No column's name contains that.</p>}
        {columns.length > limit && (
          <p class="profile-summary">
            <button onClick={() => setLimit(limit + COLUMNS_AT_ONCE)}>Show More Columns</button>
          </p>
        )}
      </div>
      <footer class="profile-legend muted">{PROFILE_LEGEND}</footer>
    </>
  );
}
