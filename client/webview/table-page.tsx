import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { TableScreen } from "../views/messages";
import { send } from "./shared/extension";
import { HistoryPanel } from "./history/history-panel";
import { ProfilePanel } from "./profile/profile-panel";
import { RowsPanel } from "./rows-panel";
import { StoragePanel } from "./storage/storage-panel";
import { Tabs } from "./shared/tabs";

const PANELS = [
  { name: "rows", title: "Rows" },
  { name: "profile", title: "Profile" },
  { name: "history", title: "History" },
  { name: "storage", title: "Storage" },
] as const;

export function TablePage({ screen }: { readonly screen: TableScreen }): JSX.Element {
  const { panel = "rows" } = screen;
  // A hidden panel keeps its last screen, so it keeps its scroll position and selection and does not reload.
  const rows = useRef<TableScreen | undefined>(undefined);
  if (panel === "rows") rows.current = screen;
  const profile = useRef<TableScreen | undefined>(undefined);
  if (panel === "profile") profile.current = screen;
  const history = useRef<TableScreen | undefined>(undefined);
  if (panel === "history") history.current = screen;

  return (
    <main class="page">
      <header class="file-header">
        <Tabs tabs={PANELS} chosen={panel} onChoose={(name) => send("setPanel", { panel: name })} />
      </header>
      <div class="stack">
        {rows.current !== undefined && <RowsPanel screen={rows.current} isHidden={panel !== "rows"} />}
        {profile.current !== undefined && (
          <ProfilePanel screen={profile.current} isHidden={panel !== "profile"} />
        )}
        {history.current !== undefined && (
          <HistoryPanel screen={history.current} isHidden={panel !== "history"} />
        )}
        {panel === "storage" && <StoragePanel screen={screen} />}
      </div>
    </main>
  );
}
