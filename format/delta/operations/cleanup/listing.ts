// Lists a Delta table's folder and reloads the table. Each clean-up does so to plan, and again before it deletes.
import { TableError } from "../../../base/errors";
import { type ListedFile, listFiles } from "../../../common/cleanup/file-usage";
import type { FolderListing } from "../../../common/cleanup/guards";
import { LOG_FOLDER } from "../../../common/table-folder";
import type { ChangeKind } from "../../../model/operation-traits";
import type { Work } from "../../../model/work";
import { uniFormFormats } from "../../commit/external-readers";
import { refusalOf } from "../../commit/refusals";
import { type DeltaSource, loadSource } from "../../log/source";
import {
  MIRROR_FOLDER,
  type ReachableFiles,
  addLiveFiles,
  folderOf,
  reachableFiles,
} from "./reachable-files";

/** The log is read from scratch, so that no deletion rests on what was read earlier. */
export async function reload({ storage, root }: DeltaSource, kind: ChangeKind): Promise<DeltaSource> {
  const source = await loadSource(storage, root);
  const refusal = refusalOf(source, kind);
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });
  return source;
}

export function tableIdOf({ snapshot }: DeltaSource): string | undefined {
  const { id } = snapshot.metadata.native;
  return typeof id === "string" ? id : undefined;
}

export function folderListing(source: DeltaSource, files: readonly ListedFile[]): FolderListing {
  const formats = uniFormFormats(source.snapshot);
  const own = [
    LOG_FOLDER,
    formats.includes("iceberg") && MIRROR_FOLDER,
    formats.includes("hudi") && ".hoodie",
  ];
  return {
    ...folderOf(source, files),
    tableId: tableIdOf(source),
    foreignMarkers: (markers) =>
      Promise.resolve(markers.filter(({ path }) => !own.includes(path.split("/")[0] ?? ""))),
  };
}

export async function listTable(
  opened: DeltaSource,
  kind: ChangeKind,
  work: Work,
): Promise<{ source: DeltaSource; folder: FolderListing }> {
  const files = await listFiles(opened.storage, opened.root, work);
  const source = await reload(opened, kind);
  return { source, folder: folderListing(source, files) };
}

/** Reading every commit may take minutes, so afterwards it adds the files that a RESTORE brought back meanwhile. */
export async function latestReachableFiles(source: DeltaSource, work: Work): Promise<ReachableFiles> {
  const reachable = await reachableFiles(source, work);
  const later = await loadSource(source.storage, source.root, source);
  return later === source ? reachable : { ...reachable, uses: addLiveFiles(new Map(reachable.uses), later) };
}
