// Repairs `version-hint.text`, the only file of a table that is ever overwritten.
import { TableError } from "../../base/errors";
import { type RepairStep, damageOf } from "../../common/repair/repair";
import type { VersionedFile } from "../../common/table-folder";
import { joinLocation, parentLocation } from "../../storage/location";
import { HINT_FILE, versionByHint } from "../metadata/file-names";
import { type TableSource, loggedFileNames } from "../metadata/source";

/** `files` is newest first. Throws when the hint leads to a version that is not in the newest one's metadata log. */
export async function repairHint(
  source: TableSource,
  files: readonly VersionedFile[],
): Promise<RepairStep | undefined> {
  const { storage, metadataFile, root } = source;
  const folder = parentLocation(metadataFile);
  const newest = files[0]?.version ?? 0;
  const text = await storage.read(joinLocation(folder, HINT_FILE)).then(String, (error: unknown) => {
    damageOf(error);
    return undefined;
  });
  if (text === undefined || text.trim() === String(newest)) return undefined;

  const reached = (await versionByHint(storage, folder, files)) ?? newest;
  const logged = loggedFileNames(source);
  if (reached < newest && !files.some(({ name, version }) => version === reached && logged.has(name))) {
    throw new TableError({
      code: "corrupt",
      message: `In ${root}, ${HINT_FILE} leads to v${reached}, and v${newest} does not say that it came from it.`,
      remedy: "Compare the two, and move the stray one out of the folder.",
    });
  }
  const isAhead = Number(text) > newest;
  return {
    rule: "metadata-pointer-suspect",
    title: `Point ${HINT_FILE} at version ${newest}`,
    warning: isAhead
      ? `The hint names version ${Number(text)}, whose file is gone. If it can be restored, do that instead: what it committed is not in the table.`
      : undefined,
  };
}
