// `_last_checkpoint`, which is the one file of a log that is ever replaced.
import { sumOf } from "../../base/collections";
import { unlessMalformed } from "../../base/errors";
import { type JsonObject, asObject, parseJson, printJson } from "../../base/json";
import { overwriteFile } from "../../common/commit/publish";
import { type RepairStep, damageOf } from "../../common/repair/repair";
import { LOG_FOLDER } from "../../common/table-folder";
import { joinLocation } from "../../storage/location";
import { type Log, readActions } from "../log/replay";

const HINT_FILE = "_last_checkpoint";

export interface HintRepair {
  readonly step: RepairStep;
  readonly write: () => Promise<void>;
}

function parsed(text: string): JsonObject {
  return unlessMalformed(() => asObject(parseJson(text), "the hint")) ?? {};
}

/** A hint that is absent, or trails the newest checkpoint, is normal. */
export async function repairHint({ storage, root, listing }: Log): Promise<HintRepair | undefined> {
  const file = joinLocation(root, LOG_FOLDER, HINT_FILE);
  if ((await storage.stat(file)) === undefined) return undefined;
  const { version, parts } = parsed(String(await storage.read(file)));
  if (listing.checkpoints.some((each) => each.version === version && each.names.length === (parts ?? 1)))
    return undefined;

  const rule = "delta-hint-mismatch";
  const warning =
    typeof version === "number" && version > listing.latest
      ? `The hint names version ${version}, which the log does not reach. If its files can be restored, do that instead.`
      : undefined;
  // A V2 checkpoint's hint would have to describe its sidecars. With no hint, readers list the folder.
  for (const checkpoint of listing.checkpoints.filter(({ kind }) => kind !== "V2")) {
    const sizes = await Promise.all(
      checkpoint.names.map(
        async (name) => (await readActions(storage, joinLocation(root, LOG_FOLDER, name))).length,
      ),
    ).catch(damageOf);
    if (typeof sizes === "string") continue;
    const hint = {
      version: checkpoint.version,
      size: sumOf(sizes, (size) => size),
      parts: checkpoint.kind === "multi-part" ? sizes.length : undefined,
    };
    return {
      step: { rule, title: `Point ${HINT_FILE} at the checkpoint of version ${hint.version}`, warning },
      write: () => overwriteFile(storage, file, `${printJson(hint)}\n`),
    };
  }
  return {
    step: { rule, title: `Remove ${HINT_FILE}, so that readers list the log instead`, warning },
    write: () => storage.delete(file),
  };
}
