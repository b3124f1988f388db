import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { StorageUsage } from "../../../server/protocol";
import { FORMATS } from "../../base/formats";
import { bytesText, countText, durationText, shortInstantText } from "../../../server/protocol/plain-text";
import { runCommand } from "../shared/extension";
import type { UsageProps } from "./reasons";
import { hoursOf, stopsOf } from "./stops";

export function Retention({ usage, context }: UsageProps): JSX.Element {
  const { expiry, versionNoun } = FORMATS[context.format];
  const isVacuum = expiry.kind === "vacuum";
  const { stops, own } = useMemo(() => stopsOf(usage, isVacuum), [usage]);
  // A new listing has other stops, so the slider goes back to the table's own retention.
  const [moved, setMoved] = useState<{ usage: StorageUsage; index: number }>();
  const index = moved?.usage === usage ? moved.index : own;
  const stop = stops[index];
  if (stop === undefined) return <></>;

  const kept =
    index === own
      ? `Keeping the last ${durationText(stop.ageMs)}, as the table is set to,`
      : isVacuum
        ? `Keeping the last ${durationText(stop.ageMs)}`
        : `Expiring what is older than ${shortInstantText(stop.cutoffMs)}`;
  const isIdle = stop.filesFreed + stop.versionsLost === 0;
  const effect = isIdle
    ? "frees nothing."
    : `frees ${bytesText(stop.bytesFreed)} in ${countText(stop.filesFreed, "file")}, and loses ${countText(stop.versionsLost, versionNoun.toLowerCase())}.`;
  const isGuarded = isVacuum && index > own;
  const refusal = context.refusals[expiry.kind];
  const shorter = `This is less than the table's ${durationText(usage.retentionMs)}.`;
  const note = refusal
    ? `${refusal.message} ${refusal.remedy}`
    : isGuarded
      ? `${shorter} VACUUM refuses it until delta.deletedFileRetentionDuration is lowered.`
      : index > own
        ? `${shorter} A query that is still reading a lost snapshot will fail.`
        : "";
  const preview = (): void => {
    const olderThan = index === own ? "" : new Date(stop.cutoffMs).toISOString();
    runCommand(
      isVacuum ? { name: "vacuum", retainHours: hoursOf(stop) } : { name: "expireSnapshots", olderThan },
    );
  };

  return (
    <section class="retention">
      <h2>What {expiry.noun} would free</h2>
      {stops.length > 1 && (
        <div class="slider">
          <span class="muted">Keep more</span>
          <input
            type="range"
            aria-label="Retention"
            aria-valuetext={`${kept} ${effect}`}
            max={stops.length - 1}
            value={index}
            onInput={({ currentTarget }) => setMoved({ usage, index: currentTarget.valueAsNumber })}
          />
          <span class="muted">Keep less</span>
        </div>
      )}
      <p class="effect" title={countText(stop.bytesFreed, "byte")}>
        {kept} <strong>{effect}</strong>
      </p>
      <p class="action">
        <button class="primary" disabled={isIdle || isGuarded || refusal !== undefined} onClick={preview}>
          {expiry.button}
        </button>
        <span class="muted">{note}</span>
      </p>
    </section>
  );
}
