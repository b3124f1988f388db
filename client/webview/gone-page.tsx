import type { JSX } from "preact";
import type { GoneScreen } from "../views/messages";

export function GonePage({ screen }: { readonly screen: GoneScreen }): JSX.Element {
  return (
    <main class="document answer">
      <h1>{screen.tableName} no longer exists</h1>
      <p>It was dropped, or moved to where Lakescope did not find it.</p>
      <p class="muted">If it comes back, this tab will show it again.</p>
    </main>
  );
}
