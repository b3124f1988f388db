import type { ComponentChildren, JSX } from "preact";
import { actionTitle, manualParts } from "../../../server/protocol/remedies";
import type { Failure } from "../../base/failure";
import { send } from "./extension";

export function Icon({ name }: { readonly name: string }): JSX.Element {
  return <span class={`codicon codicon-${name}`} aria-hidden="true" />;
}

interface IconButtonProps {
  readonly icon: string;
  readonly label: string;
  readonly pressed?: boolean;
  readonly onClick: () => void;
}

export function IconButton({ icon, label, pressed, onClick }: IconButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class="icon"
      title={label}
      aria-label={label}
      aria-pressed={pressed}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

export function ExportButton({ onClick }: Pick<IconButtonProps, "onClick">): JSX.Element {
  return <IconButton icon="export" label="Export All Rows…" onClick={onClick} />;
}

interface NoticeProps {
  readonly severity: "info" | "warning" | "error";
  readonly icon?: string;
  readonly children: ComponentChildren;
  readonly actions?: ComponentChildren;
}

export function Notice({ severity, icon, children, actions }: NoticeProps): JSX.Element {
  return (
    <div class={`notice ${severity}`} role={severity === "error" ? "alert" : "status"}>
      <Icon name={icon ?? severity} />
      <span class="notice-text">{children}</span>
      {actions}
    </div>
  );
}

export function FailureNotice({ failure, onRetry }: { failure: Failure; onRetry: () => void }): JSX.Element {
  const { action, manual } = failure;
  const buttons = (
    <>
      {action && <button onClick={() => send("runAction", action)}>{actionTitle(action)}</button>}
      {manual && <button onClick={() => send("openManual", manual)}>Open the Manual</button>}
      <button onClick={onRetry}>Try Again</button>
    </>
  );
  return (
    <Notice severity="error" actions={buttons}>
      {failure.message} {failure.remedy}
    </Notice>
  );
}

/** A message as plain text, with a link wherever it cites the manual. */
export function MessageText({ text }: { readonly text: string }): JSX.Element {
  return (
    <>
      {manualParts(text).map(({ text: words, citation }) =>
        citation === undefined ? (
          words
        ) : (
          <button class="link" onClick={() => send("openManual", citation)}>
            {words}
          </button>
        ),
      )}
    </>
  );
}

export function Warnings({ warnings = [] }: { readonly warnings?: readonly string[] }): JSX.Element {
  return (
    <>
      {warnings.map((warning) => (
        <Notice severity="warning">
          <MessageText text={warning} />
        </Notice>
      ))}
    </>
  );
}
