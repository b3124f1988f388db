// What can still be told of the commits that a repair gives up because the log cannot be read through them.
import { TableError, unlessMalformed } from "../../base/errors";
import { isTruncated } from "../../common/repair/losses";
import { actionsOf, parseActions } from "../log/actions";
import { logFile } from "../log/listing";
import type { Log } from "../log/replay";
import { readLogDocument } from "../rules/document/document";
import { savingProblem } from "../rules/document/saving";
import { textOf } from "../rules/table/commits";

export interface GivenUp {
  /** Undefined when they are all the newest commits, and wrecks. */
  readonly doubt?: string;
  /** The highest column id that they may have handed out. */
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
  const document = readLogDocument(textOf(await storage.read(file)), file);
  const problem = savingProblem(document);
  if (problem?.fix === undefined) return undefined;
  const filter = document.layout === "array" ? "'.[]'" : ".";
  return `${file} is whole, but saved wrongly. ${problem.message} That loses nothing, and jq -c ${filter} does it.`;
}

/** It searches the text, since the JSON may be broken. */
function highestColumnId(text: string, floor: number): number {
  return Array.from(text.matchAll(/columnMapping\.(?:maxColumnId|id)\\?"\s*:\s*"?(\d{1,9})\b/g)).reduce(
    (highest, [, digits]) => Math.max(highest, Number(digits)),
    floor,
  );
}

/**
 * Throws where going back would forget what a readable commit did to the protocol or the metadata: lowering a
 * protocol would let writers corrupt the table.
 */
export async function surveyGivenUp(log: Log, after: number, cause: string): Promise<GivenUp> {
  const { storage, root, listing } = log;
  const versions = listing.commits.filter((each) => each > after);
  let [columnId, changesMetadata, areTruncated] = [0, false, versions.length === listing.latest - after];
  for (const version of versions) {
    const location = logFile(root, version, "json");
    const bytes = await storage.read(location);
    const [text, actions] = [textOf(bytes), unlessMalformed(() => parseActions(bytes, location))];
    const has = (kind: string): boolean =>
      actions ? actionsOf(actions, kind).length > 0 : new RegExp(`"${kind}"\\s*:\\s*\\{`).test(text);
    columnId = highestColumnId(text, columnId);
    changesMetadata ||= has("metaData");
    if (isTruncated(bytes, "lines")) continue;
    areTruncated = false;
    // The first is the damaged commit itself, whose metadata may be just what is wrong with it.
    if (!has("protocol") && (version === after + 1 || !has("metaData"))) continue;
    throw new TableError({
      code: "corrupt",
      message: `${cause} The log cannot be read past version ${after}, and version ${version} changes the table's definition, which a repair must not undo.`,
      remedy: `Mend ${logFile(root, after + 1, "json")}, or restore it from a backup.`,
    });
  }
  // A checksum repeats its version's metadata, and outlives a commit that was emptied.
  for (const version of [...listing.checksums].filter((each) => each > after))
    columnId = highestColumnId(textOf(await storage.read(logFile(root, version, "crc"))), columnId);

  const doubt = listing.latest > after + 1 ? `${cause} Writers have gone on committing after it.` : cause;
  return { doubt: areTruncated ? undefined : doubt, columnId, changesMetadata };
}
