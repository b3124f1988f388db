// Visits what a table's folder holds besides its snapshots' files: the hint, statistics and other tables' metadata.
import { mapConcurrently } from "../../../../base/concurrency";
import { isArray, isObject, numberDigits } from "../../../../base/json";
import type { FindingLocation } from "../../../../common/lint/table-rule";
import { METADATA_FOLDER } from "../../../../common/table-folder";
import { parseInteger } from "../../../../model/value";
import { fileName, joinLocation } from "../../../../storage/location";
import type { Storage } from "../../../../storage/storage";
import { newestLoadable } from "../../../folder/damage";
import { HINT_FILE, isMetadataFile, listVersionedFiles, uuidIn } from "../../../metadata/file-names";
import { type TableSource, loggedFileNames } from "../../../metadata/source";
import type { RuleRunner } from "./rule-runner";
import type { Site } from "./site";
import { storedSize } from "./stored-files";

export async function visitMetadataFolder(
  storage: Storage,
  root: string,
  source: TableSource | undefined,
  at: FindingLocation,
  runner: RuleRunner,
): Promise<void> {
  const folder = joinLocation(root, METADATA_FOLDER);
  const hintFile = joinLocation(folder, HINT_FILE);
  let hint: string | undefined;
  try {
    if ((await storage.stat(hintFile)) !== undefined) hint = (await storage.read(hintFile)).toString("utf8");
  } catch (error) {
    runner.skip(at, HINT_FILE, error);
  }
  const isCopy =
    source?.isMoved ?? (await newestLoadable(storage, root).catch(() => undefined))?.isCopy ?? false;
  const files = await listVersionedFiles(storage, folder);
  runner.check({ kind: "folder", at, folder, hint, isCopy, files });
}

/** Like clean-up jobs, it follows no symlink and enters no hidden folder. */
export async function visitForeignMetadata(
  source: TableSource,
  runner: RuleRunner,
  signal: AbortSignal,
): Promise<void> {
  const { storage, metadata, metadataFile, root } = source;
  if (metadata.uuid === undefined) return;
  const candidates: string[] = [];
  for (let folders = [root]; folders.length > 0;) {
    const inner = await mapConcurrently(folders, signal, async (folder) => {
      const entries = await storage.list(folder).catch((error: unknown) => {
        runner.skip({ file: metadataFile, path: ["location"] }, "A folder under the table", error);
        return [];
      });
      const paths = (kind: string, keeps: (name: string) => boolean): string[] =>
        entries
          .filter((entry) => entry.kind === kind && keeps(entry.name))
          .map(({ name }) => joinLocation(folder, name));
      for (const file of paths("file", isMetadataFile)) candidates.push(file);
      return paths("folder", (name) => !/^[._]/.test(name));
    });
    folders = inner.flat();
  }

  const own = loggedFileNames(source);
  const others = candidates
    .filter(
      (file) => !own.has(fileName(file)) || file !== joinLocation(root, METADATA_FOLDER, fileName(file)),
    )
    .sort();
  const uuids = await mapConcurrently(others, signal, (file) => uuidIn(storage, file));
  for (const [index, location] of others.entries()) {
    const uuid = uuids[index];
    if (uuid !== undefined && uuid !== metadata.uuid.toLowerCase())
      runner.check({ kind: "foreign-metadata", source, location, uuid });
  }
}

export async function visitStatistics(
  source: TableSource,
  runner: RuleRunner,
  signal: AbortSignal,
): Promise<void> {
  const { metadata, metadataFile } = source;
  for (const key of ["statistics", "partition-statistics"]) {
    const entries = metadata.document[key];
    for (const [index, entry] of (isArray(entries) ? entries : []).entries()) {
      signal.throwIfAborted();
      if (!isObject(entry)) continue;
      const { "statistics-path": path, "snapshot-id": id, "file-size-in-bytes": recorded } = entry;
      // Document rules report a malformed entry, and one whose snapshot has expired.
      const snapshotId = parseInteger(numberDigits(id) ?? "", 64);
      if (typeof path !== "string" || snapshotId === undefined || !metadata.snapshots.has(snapshotId))
        continue;
      const site: Site = {
        owner: { source, text: `snapshot ${snapshotId}`, kind: "past" },
        role: "statistics file",
        location: source.resolve(path),
        at: { file: metadataFile, path: [key, index, "statistics-path"] },
      };
      try {
        const stored = await storedSize(site);
        if (typeof recorded === "number") runner.check({ kind: "size", site, recorded, stored });
      } catch (error) {
        runner.fail(site, error);
      }
    }
  }
}
