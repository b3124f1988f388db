// When a catalog's table is opened by its folder, the highest-numbered metadata file is assumed to be current. This
// finds signs in the folder that the assumption may be wrong.
import type { Refusal } from "../../base/errors";
import type { VersionedFile } from "../../common/table-folder";
import { joinLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { uuidIn } from "../metadata/file-names";

const REMEDY =
  "Add a connection to the table's catalog, or open the metadata file that you mean in place of the folder.";

/** Why the folder does not say which of `files`, newest first, is current. */
export async function ambiguityAmong(
  storage: Storage,
  folder: string,
  files: readonly VersionedFile[],
): Promise<Refusal | undefined> {
  const [highest, second] = files;
  const lowest = files.at(-1);
  if (highest === undefined || second === undefined || lowest === undefined) return undefined;
  const between = (other: VersionedFile, how: string): Refusal => ({
    message: `It is unclear which file in ${folder} is current: ${highest.name} and ${other.name} ${how}.`,
    remedy: REMEDY,
  });
  // Of two writers that race, the loser leaves its file behind.
  if (second.version === highest.version) return between(second, "claim one version");

  // A table that is dropped and recreated in its folder numbers its files from 0 again, among the old table's.
  if (files.every(({ version }, index) => version === highest.version - index)) return undefined;
  const earliest = files.filter(({ version }) => version === lowest.version);
  const [own, ...others] = await Promise.all(
    [highest, ...earliest].map(({ name }) => uuidIn(storage, joinLocation(folder, name))),
  );
  const foreign = earliest.find((_, index) => own !== undefined && (others[index] ?? own) !== own);
  return foreign && between(foreign, "belong to different tables");
}
