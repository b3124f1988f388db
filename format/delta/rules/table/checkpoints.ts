// Reads a checkpoint for the rules, and compares it with a replay of its commits.
import { countText } from "../../../base/display";
import { type TableError, asTableError, corrupt, decoding, unlessMalformed } from "../../../base/errors";
import { LOG_FOLDER } from "../../../common/table-folder";
import { joinLocation } from "../../../storage/location";
import { metadataFrom } from "../../log/actions";
import type { Checkpoint } from "../../log/listing";
import { ensureReadable } from "../../log/protocol";
import { type Log, readCheckpointFiles } from "../../log/replay";
import { differingDefinition, protocolOf } from "./definition";
import { LogState, entriesOf, fileText } from "./state";

export function checkpointLocation({ root }: Log, { names }: Checkpoint): string {
  return joinLocation(root, LOG_FOLDER, names[0] ?? "");
}

export async function openCheckpoint(
  log: Log,
  checkpoint: Checkpoint,
  signal: AbortSignal,
): Promise<LogState | TableError> {
  try {
    const entries = (await readCheckpointFiles(log, checkpoint, signal)).flatMap(({ location, actions }) =>
      decoding(location, () =>
        actions.flatMap((action, line) => entriesOf(log.root, location, action, line)),
      ),
    );
    const state = new LogState();
    state.apply(checkpoint.version, entries);
    const absent = (["protocol", "metaData"] as const).find((kind) => state.summary[kind] === undefined);
    return absent === undefined
      ? state
      : corrupt(checkpointLocation(log, checkpoint), `it has no ${absent} action`);
  } catch (error) {
    signal.throwIfAborted();
    return asTableError(error);
  }
}

function isReadable({ summary }: LogState): boolean {
  const protocol = protocolOf(summary.protocol?.body);
  const { metaData } = summary;
  if (protocol === undefined || metaData === undefined) return false;
  const read = unlessMalformed(() => {
    ensureReadable(protocol, "");
    return metadataFrom(metaData.body, protocol);
  });
  return read !== undefined;
}

/** Ends a sentence about the checkpoint. Undefined if the two agree, or the replayed state is unreadable. */
export function differenceOf(stored: LogState, replayed: LogState): string | undefined {
  if (!isReadable(replayed)) return undefined;
  const only = (state: LogState, other: LogState): string | undefined => {
    const [first, ...rest] = [...state.files.values()].filter(({ key }) => !other.files.has(key));
    return (
      first && `${fileText(first)}${rest.length > 0 ? ` and ${countText(rest.length, "other file")}` : ""}`
    );
  };
  const [lost, extra] = [only(replayed, stored), only(stored, replayed)];
  if (lost !== undefined && lost === extra)
    return `differs from the commits in the deletion vector of ${lost}`;
  if (lost !== undefined) return `lacks ${lost}, which the commits leave in the table`;
  if (extra !== undefined) return `lists ${extra}, which the commits do not leave in the table`;
  const { protocol, metaData } = stored.summary;
  const part = differingDefinition(replayed.summary, protocol?.body, metaData?.body);
  return part && `differs from the commits in its ${part}`;
}
