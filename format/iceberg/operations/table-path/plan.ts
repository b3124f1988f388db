// rewrite_table_path: stages the metadata of a copy of the table under another prefix, and lists the files to copy.
import { randomUUID } from "node:crypto";
import path from "node:path";
import { countText } from "../../../base/display";
import { invalid, present, unsupported } from "../../../base/errors";
import { NewFiles } from "../../../common/commit/new-files";
import { changePlan, ensureNoRefusal } from "../../../common/plans";
import { enclosingTable } from "../../../common/table-folder";
import { comparisonOfRows } from "../../../common/preview/comparison";
import type { Outcome, Plan } from "../../../model/plan";
import type { ResultSet } from "../../../model/result";
import { sourceLocation } from "../../../model/source-location";
import type { Work } from "../../../model/work";
import {
  fileName,
  joinLocation,
  normalizeLocation,
  relativeLocation,
  remoteScheme,
} from "../../../storage/location";
import type { TableSource } from "../../metadata/source";
import { type CopyPlan, type PathRewrite, findCopyPlan, movedPath } from "./contents";
import { type Staging, stageFiles } from "./staging";

const FILE_LIST = "file-list";

function ensureValidPrefixes({ sourcePrefix, targetPrefix }: PathRewrite): void {
  if (normalizeLocation(sourcePrefix) === normalizeLocation(targetPrefix))
    throw invalid(
      "source_prefix and target_prefix are the same.",
      "Give the place of the copy as target_prefix.",
    );
  if (sourcePrefix === "")
    throw invalid("source_prefix is empty.", "Give the table's location, or a folder above it.");
  if (remoteScheme(targetPrefix) === undefined && !path.isAbsolute(normalizeLocation(targetPrefix)))
    throw invalid(
      `The target prefix ${targetPrefix} is a relative path, which a table cannot record.`,
      "Give it in full.",
    );
}

async function stagingFolder(
  source: TableSource,
  { stagingLocation: given }: PathRewrite,
  work: Work,
): Promise<string> {
  const { root, storage, readOnly } = source;
  // Staged files look like another table's, which would stop every clean-up unless their folder is hidden.
  let folder = joinLocation(root, ".lakescope", `copy-table-staging-${randomUUID()}`);
  if (given !== undefined)
    folder =
      remoteScheme(given) === undefined ? sourceLocation(work.scope ?? {}, given) : normalizeLocation(given);
  if (remoteScheme(folder) !== remoteScheme(root))
    throw unsupported(
      `${folder} is not in the same store as the table.`,
      "Give a staging_location beside the table.",
    );
  if (readOnly !== undefined && relativeLocation(root, folder) !== undefined)
    throw invalid(
      `Nothing may be staged in the table's folder. ${readOnly.message}`,
      "Give a staging_location outside it.",
    );
  if ((await storage.stat(folder)) !== undefined || (await storage.list(folder)).length > 0)
    throw invalid(
      `${folder} is not an empty folder.`,
      "Give a staging_location that is empty or does not exist yet.",
    );
  const outer = given === undefined ? undefined : await enclosingTable(storage, folder);
  if (outer !== undefined)
    throw invalid(
      `${folder} is inside the table ${outer}, whose clean-up could delete the staged files.`,
      "Give a staging_location outside every table, or leave it out.",
    );
  return folder;
}

function ensureOutsideCopy(folder: string, copy: string): void {
  if (folder === copy || relativeLocation(copy, folder) !== undefined)
    throw invalid(
      `The staging folder ${folder} would be part of the copy.`,
      "Give a staging_location outside it.",
    );
}

function csvCell(text: string): string {
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The metadata files come last, so that a copy that follows the list shows no version before its files are there. */
function fileList({ rewrite, copy: { source, unchanged }, staged }: Staging): Buffer {
  const copied = Array.from(unchanged, (file) => [
    source.isMoved ? source.resolve(file) : file,
    movedPath(rewrite, file),
  ]);
  return Buffer.from([...copied, ...staged].map((pair) => `${pair.map(csvCell).join(",")}\n`).join(""));
}

function resultOf(
  { manifestCount, positionDeletes }: CopyPlan,
  latest: string,
  list: string | undefined,
): ResultSet {
  return {
    columns: [
      { name: "latest_version", type: "string" },
      { name: "file_list_location", type: "string" },
      { name: "rewritten_manifest_file_paths_count", type: "int" },
      { name: "rewritten_delete_file_paths_count", type: "int" },
    ],
    rows: [[latest, list ?? "N/A", manifestCount, positionDeletes.size]],
  };
}

export async function planPathRewrite(source: TableSource, rewrite: PathRewrite, work: Work): Promise<Plan> {
  ensureNoRefusal("invalid", source.ambiguity);
  ensureValidPrefixes(rewrite);
  const folder = await stagingFolder(source, rewrite, work);
  const copy = await findCopyPlan(source, rewrite, work);
  const target = movedPath(rewrite, copy.source.metadata.location);
  ensureOutsideCopy(folder, normalizeLocation(target));
  const { versions, goneVersions, snapshots, manifestCount, positionDeletes, unchanged } = copy;
  const latest = fileName(present(versions[0], "the end version"));
  const list = rewrite.createFileList === false ? undefined : joinLocation(folder, FILE_LIST);
  const result = resultOf(copy, latest, list);
  const what = `the metadata of a copy at ${target}, in ${folder}`;

  const apply = (applying: Work): Promise<Outcome> =>
    NewFiles.during(source.storage, async (files) => {
      const staging: Staging = { rewrite, copy, folder, files, staged: [] };
      await stageFiles(staging, applying);
      if (list !== undefined) await files.create(list, fileList(staging));
      return { kind: "committed", summary: `Staged ${what}. No file has been copied there yet.`, result };
    });
  return changePlan(apply, result, {
    summary: `Stage ${what}.`,
    comparisons: [
      comparisonOfRows("Paths in the copy", { prefix: "string" }, [
        { before: [rewrite.sourcePrefix], after: [rewrite.targetPrefix] },
      ]),
    ],
    details: [
      `Writes ${countText(versions.length, "metadata file")}, up to ${latest}, the lists of ${countText(snapshots.size, "snapshot")}, ${countText(manifestCount, "manifest")} and ${countText(positionDeletes.size, "position delete file")}.`,
      ...(list === undefined
        ? []
        : [
            `${list} will say where to copy those, and ${countText(unchanged.size, "other file")} of the table.`,
          ]),
      "The table does not change, and nothing is written to the target.",
    ],
    warnings: [
      goneVersions.length > 0 &&
        `The copy will lack ${countText(goneVersions.length, "earlier metadata file")}, as the table does.`,
      rewrite.startVersion !== undefined &&
        `The target must already hold the copy up to ${rewrite.startVersion}. Manifests and position deletes that are still in use replace their earlier copies, so if Spark staged those, the earlier snapshots may no longer read.`,
    ].filter((warning) => warning !== false),
  });
}
