// Why the disk holds more than the current version, in words.
import type { ComponentChildren, JSX } from "preact";
import type { StorageUsage } from "../../../server/protocol";
import { FORMATS } from "../../base/formats";
import {
  bytesText,
  countText,
  durationText,
  filesAndSizeText,
  numberText,
  shortInstantText,
} from "../../../server/protocol/plain-text";
import type { TableCommand, StorageContext } from "../../views/messages";
import { runCommand } from "../shared/extension";

export interface UsageProps {
  readonly usage: StorageUsage;
  readonly context: StorageContext;
}

function Action({
  run,
  label,
  children,
}: {
  run: TableCommand;
  label?: string;
  children: string;
}): JSX.Element {
  return (
    <button aria-label={label} onClick={() => runCommand(run)}>
      {children}
    </button>
  );
}

function Reason(props: {
  category: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <li>
      <span class={`swatch ${props.category}`} />
      <span class="reason">{props.children}</span>
      {props.actions}
    </li>
  );
}

export function Reasons({ usage, context: { format, refusals } }: UsageProps): JSX.Element {
  const { categories, refs, oldOrphans, orphanAgeMs, quarantine, filesOutside } = usage;
  const { live, deletes, history, orphans, metadata } = categories;
  const { expiry, orphanRemoval, versionNoun } = FORMATS[format];
  const noun = versionNoun.toLowerCase();
  const current = { files: live.files + deletes.files, bytes: live.bytes + deletes.bytes };
  const unrecorded = quarantine.reduce(
    (left, { files, bytes }) => ({ files: left.files - files, bytes: left.bytes - bytes }),
    categories.quarantine,
  );
  const isOneBatch = quarantine.length === 1 && unrecorded.files === 0;
  return (
    <section class="reasons">
      <h2>Why the disk holds more than the current {noun}</h2>
      <p>
        The current {noun} uses {filesAndSizeText(current)}, and the folder holds{" "}
        {filesAndSizeText({ files: usage.totalFiles, bytes: usage.totalBytes })}. No commit deletes a data
        file, so <strong>compaction frees nothing until {expiry.noun}</strong>: it writes new files, and
        earlier {noun}s keep the old ones.
      </p>
      <ul>
        {history.files > 0 && (
          <Reason category="history">
            Earlier {noun}s keep {filesAndSizeText(history)}, for time travel.
          </Reason>
        )}
        {refs.map(({ name, type, onlyBytes, ...amount }) => (
          <Reason
            category="refs"
            actions={
              refusals["drop-ref"] === undefined && (
                <Action
                  run={{ name: type === "tag" ? "dropTag" : "dropBranch", ref: name }}
                  label={`Drop ${name}`}
                >
                  Drop…
                </Action>
              )
            }
          >
            The {type} <strong>{name}</strong> keeps {filesAndSizeText(amount)}, which expiry leaves alone.
            {onlyBytes < amount.bytes &&
              ` It shares ${onlyBytes === 0 ? "them all" : bytesText(amount.bytes - onlyBytes)} with others.`}
          </Reason>
        ))}
        <Reason category="metadata">
          Metadata takes {filesAndSizeText(metadata)}. Each commit adds to it.
        </Reason>
        {orphans.files > 0 && (
          <Reason
            category="orphans"
            actions={
              oldOrphans.files > 0 &&
              refusals[orphanRemoval.kind] === undefined && (
                <Action run={{ name: orphanRemoval.command }}>Remove…</Action>
              )
            }
          >
            Orphans, which no {noun} uses, take {filesAndSizeText(orphans)}.{" "}
            {oldOrphans.files < orphans.files &&
              `Clean-up spares the ${numberText(orphans.files - oldOrphans.files)} from the last ${durationText(orphanAgeMs)}, which a writer may still commit.`}
          </Reason>
        )}
        {quarantine.map(({ id: batch, createdMs, ...amount }) => (
          <Reason
            category="quarantine"
            actions={
              <>
                {refusals["restore-quarantine"] === undefined && (
                  <Action run={{ name: "restoreQuarantine", batch }}>Restore…</Action>
                )}
                {refusals["purge-quarantine"] === undefined && (
                  <Action run={{ name: "purgeQuarantine", batch }}>Purge…</Action>
                )}
              </>
            }
          >
            {isOneBatch ? "The quarantine" : "One batch of the quarantine"} holds {filesAndSizeText(amount)}{" "}
            from {shortInstantText(createdMs)}, until you purge or restore that batch.
          </Reason>
        ))}
        {unrecorded.files > 0 && (
          <Reason category="quarantine">
            No readable record lists {filesAndSizeText(unrecorded)} of the quarantine. See the folder
            .lakescope/quarantine.
          </Reason>
        )}
      </ul>
      {filesOutside > 0 && (
        <p class="muted">
          Not counted: {countText(filesOutside, "file")} that the table uses outside its folder.
        </p>
      )}
    </section>
  );
}
