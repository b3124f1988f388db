// What must hold of a copy's folder before any of its versions is made a table.
import { mapConcurrently } from "../../../base/concurrency";
import { invalid } from "../../../base/errors";
import { namesText } from "../../../common/repair/repair";
import { METADATA_FOLDER, versionedFile } from "../../../common/table-folder";
import { fileName, joinLocation } from "../../../storage/location";
import { currentMetadataFiles } from "../../folder/table-operations";
import { HINT_FILE, listVersionedFiles, uuidIn } from "../../metadata/file-names";
import { type TableSource, loggedFileNames } from "../../metadata/source";

/** Through a link, the new table's files would be written into the original, and its old ones deleted there. */
export async function ensureNoLinks({ storage, root }: TableSource, signal: AbortSignal): Promise<void> {
  for (let folders = [root]; folders.length > 0;) {
    const listings = await mapConcurrently(folders, signal, async (folder) =>
      (await storage.list(folder)).map(({ name, kind }) => ({ location: joinLocation(folder, name), kind })),
    );
    const link = listings.flat().find(({ kind }) => kind === "link");
    if (link !== undefined) {
      throw invalid(
        `${link.location} is a link, and may lead into the original table.`,
        "Replace each link with a copy of what it leads to, as cp -RL does.",
      );
    }
    folders = listings.flat().flatMap(({ location, kind }) => (kind === "folder" ? [location] : []));
  }
}

/** Adoption moves every other metadata file away, so there must be no doubt about which one is current. */
export async function ensureOneVersion(source: TableSource, signal: AbortSignal): Promise<void> {
  const { storage, root, metadata, metadataFile } = source;
  const folder = joinLocation(root, METADATA_FOLDER);
  const chosen = fileName(metadataFile);
  const files = await listVersionedFiles(storage, folder);
  const logged = loggedFileNames(source);
  const others = files.filter(({ name }) => !logged.has(name));

  const uuids = await mapConcurrently(others, signal, ({ name }) =>
    uuidIn(storage, joinLocation(folder, name)),
  );
  const own = metadata.uuid?.toLowerCase();
  const foreign = others.filter((_, index) => (uuids[index] ?? own) !== own).map(({ name }) => name);
  if (foreign.length > 0) {
    const ours = files.map(({ name }) => name).filter((name) => !foreign.includes(name));
    throw invalid(
      `${folder} holds the metadata of more than one table, as when a table is dropped and made again.`,
      `To adopt ${chosen}, whose UUID is ${own ?? "unset"}, move ${namesText(foreign)} out of the folder. To adopt the other table, move ${namesText(ours)} out.`,
    );
  }

  const candidates = (await currentMetadataFiles(storage, root)).map(fileName);
  const competing = candidates.filter((name) => !logged.has(name));
  if (competing.length > 0) {
    throw invalid(
      `In ${folder}, ${namesText([chosen, ...competing])} each claim to be the newest version, and may hold different rows.`,
      "Compare them, or ask the original's catalog, and move all but the right one out of the folder.",
    );
  }

  const { version = 0, naming } = versionedFile(chosen) ?? {};
  const later = others
    .filter((file) => file.naming === naming && file.version > version)
    .map(({ name }) => name);
  if (later.length > 0) {
    throw invalid(
      `In ${folder}, ${HINT_FILE} leads to ${chosen}, but after a gap there are later versions.`,
      `To adopt ${later[0] ?? ""}, move ${HINT_FILE} out of the folder. To adopt ${chosen}, move ${namesText(later)} out.`,
    );
  }
}

/** A copy that was made while a writer committed can have the new hint without the new version. */
export async function hintWarnings({ storage, root, metadataFile }: TableSource): Promise<string[]> {
  const hint = joinLocation(root, METADATA_FOLDER, HINT_FILE);
  const chosen = versionedFile(fileName(metadataFile));
  if (chosen?.naming !== "folder" || (await storage.stat(hint)) === undefined) return [];
  const hinted = Number(String(await storage.read(hint)));
  return hinted > chosen.version
    ? [
        `${HINT_FILE} names version ${hinted}, which the copy lacks. What was committed after ${chosen.name} will not be in the table. To keep it, copy the table again.`,
      ]
    : [];
}
