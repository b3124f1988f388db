// The commits that a repair discards because the log cannot be replayed through them, and what they still reveal.
import { TableError, unlessMalformed } from "../../base/errors";
import { isTruncated } from "../../common/repair/losses";
import { actionsOf, parseActions } from "../log/actions";
import { logFile } from "../log/listing";
import type { Log } from "../log/replay";
import { readLogDocument } from "../rules/document/document";
import { layoutProblem } from "../rules/document/layout";
import { decodedText } from "../rules/table/commits";

export interface DiscardedCommits {
  /** Why discarding them may lose data. Undefined if every one of them is there, and truncated. */
  readonly doubt?: string;
  /** The highest column id that they may have assigned. */
  readonly columnId: number;
  readonly changesMetadata: boolean;
}

/** How to re-save a commit that has all of its actions, but not one a line. */
export async function resavingAdvice(
  { storage, root, listing }: Log,
  version: number,
): Promise<string | undefined> {
  if (!listing.commits.includes(version)) return undefined;
  const file = logFile(root, version, "json");
  const document = readLogDocument(decodedText(await storage.read(file)), file);
  const problem = layoutProblem(document);
  if (problem?.fix === undefined) return undefined;
  const filter = document.layout === "array" ? "'.[]'" : ".";
  return `${file} is whole, but saved wrongly. ${problem.message} That loses nothing, and jq -c ${filter} does it.`;
}

/** Searches the text, since the JSON may be broken. */
function highestColumnId(text: string, floor: number): number {
  const matches = text.matchAll(/columnMapping\.(?:maxColumnId|id)\\?"\s*:\s*"?(\d{1,9})\b/g);
  return [...matches].reduce((highest, [, digits]) => Math.max(highest, Number(digits)), floor);
}

/**
 * Inspects the commits after version `after`. Throws if discarding them would undo a readable change to the protocol
 * or the metadata: lowering a protocol would let writers corrupt the table.
 */
export async function inspectDiscarded(log: Log, after: number, cause: string): Promise<DiscardedCommits> {
  const { storage, root, listing } = log;
  const versions = listing.commits.filter((each) => each > after);
  let [columnId, changesMetadata, areTruncated] = [0, false, versions.length === listing.latest - after];
  for (const version of versions) {
    const location = logFile(root, version, "json");
    const bytes = await storage.read(location);
    const [text, actions] = [decodedText(bytes), unlessMalformed(() => parseActions(bytes, location))];
    const has = (kind: string): boolean =>
      actions ? actionsOf(actions, kind).length > 0 : new RegExp(`"${kind}"\\s*:\\s*\\{`).test(text);
    columnId = highestColumnId(text, columnId);
    changesMetadata ||= has("metaData");
    if (isTruncated(bytes, "lines")) continue;
    areTruncated = false;
    // The first is the damaged commit itself, and its metadata may be the damaged part.
    if (!has("protocol") && (version === after + 1 || !has("metaData"))) continue;
    throw new TableError({
      code: "corrupt",
      message: `${cause} The log cannot be read past version ${after}, and version ${version} changes the table's definition, which a repair must not undo.`,
      remedy: `Correct ${logFile(root, after + 1, "json")} by hand, or restore it from a backup.`,
    });
  }
  // A checksum repeats its version's metadata, and outlives a commit that was emptied.
  for (const version of [...listing.checksums].filter((each) => each > after))
    columnId = highestColumnId(decodedText(await storage.read(logFile(root, version, "crc"))), columnId);

  const doubt = listing.latest > after + 1 ? `${cause} Writers have gone on committing after it.` : cause;
  return { doubt: areTruncated ? undefined : doubt, columnId, changesMetadata };
}
