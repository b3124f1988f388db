// What clean-up may touch in an Iceberg table's folder.
import { type FileUsage, type Folder, type ListedFile, isHidden } from "../../../common/cleanup/file-usage";
import { METADATA_FOLDER, versionedFile } from "../../../common/table-folder";
import { fileName } from "../../../storage/location";
import { HINT_FILE } from "../../metadata/file-names";
import type { TableSource } from "../../metadata/source";

export async function folderOf(source: TableSource, files: readonly ListedFile[]): Promise<Folder> {
  const { storage, root, metadata, metadataFile } = source;
  const partitions = metadata.specs.flatMap(({ fields }) => fields.map(({ name }) => `${name}=`));
  const current = versionedFile(fileName(metadataFile));
  const hint = files.find(({ path }) => path === `${METADATA_FOLDER}/${HINT_FILE}`);
  const hinted = hint && /^\s*(\d+)\s*$/.exec(String(await storage.read(hint.location)))?.[1];
  // Readers probe upwards from the version hint, so a gap after a stale hint would hide every later commit.
  const firstNeeded = Math.min(Number(hinted ?? Infinity), current?.version ?? Infinity);

  function decidesVersion(name: string): boolean {
    const file = versionedFile(name);
    if (file === undefined) return name === HINT_FILE;
    return file.naming === "folder" ? file.version >= firstNeeded : current?.naming === "folder";
  }
  return {
    storage,
    root,
    files,
    isOffLimits: (path) => isHidden(path, partitions) || decidesVersion(fileName(path)),
  };
}

/** The latest cutoff at which expiry keeps the file. Expiry deletes only files that the metadata refers to. */
export function expiryKeepsUntil({ use, isReferenced, isRemovable }: FileUsage): number {
  return use !== undefined && isReferenced && isRemovable ? use.keptUntil : Infinity;
}
