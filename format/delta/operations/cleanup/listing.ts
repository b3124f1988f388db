// A fresh look at a Delta table, which each clean-up takes to plan and again before it removes anything.
import { TableError } from "../../../base/errors";
import { type ListedFile, listFiles } from "../../../common/cleanup/file-usage";
import type { FolderListing } from "../../../common/cleanup/guards";
import { LOG_FOLDER } from "../../../common/table-folder";
import type { ChangeKind } from "../../../model/operation-traits";
import type { Work } from "../../../model/work";
import { uniFormFormats } from "../../commit/mirrors";
import { refusalOf } from "../../commit/refusals";
import { type DeltaSource, loadSource } from "../../log/source";
import { MIRROR_FOLDER, type ReachableFiles, addLiveFiles, folderOf, reachOf } from "./reachable-files";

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

export function lookOver(source: DeltaSource, files: readonly ListedFile[]): FolderListing {
  const formats = uniFormFormats(source.snapshot);
  const own = [
    LOG_FOLDER,
    formats.includes("iceberg") && MIRROR_FOLDER,
    formats.includes("hudi") && ".hoodie",
  ];
  return {
    ...folderOf(source, files),
    tableId: tableIdOf(source),
    strangersAmong: (marks) =>
      Promise.resolve(marks.filter(({ path }) => !own.includes(path.split("/")[0] ?? ""))),
  };
}

export async function lookAt(
  opened: DeltaSource,
  kind: ChangeKind,
  work: Work,
): Promise<{ source: DeltaSource; look: FolderListing }> {
  const files = await listFiles(opened.storage, opened.root, work);
  const source = await reload(opened, kind);
  return { source, look: lookOver(source, files) };
}

/** Reading every commit may take minutes, so it ends with what a RESTORE may have brought back meanwhile. */
export async function latestReachOf(source: DeltaSource, work: Work): Promise<ReachableFiles> {
  const reach = await reachOf(source, work);
  const later = await loadSource(source.storage, source.root, source);
  return later === source ? reach : { ...reach, uses: addLiveFiles(new Map(reach.uses), later) };
}
