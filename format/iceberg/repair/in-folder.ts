// Repair Table for a table with no catalog.
import { TableError, present } from "../../base/errors";
import type { RepairRequest } from "../../common/repair/repair";
import { METADATA_FOLDER, type VersionedFile } from "../../common/table-folder";
import type { Plan } from "../../model/plan";
import type { Work } from "../../model/work";
import { joinLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import {
  catalogRefusal,
  folderOperations,
  publishVersion,
  revisionOf,
  sourceFrom,
  updateHint,
} from "../folder/table-operations";
import { listVersionedFiles } from "../metadata/file-names";
import { hasGzippedMetadata } from "../metadata/settings";
import { icebergLinter } from "../rules/linter";
import { repairHint } from "./hint";
import { type MetadataVersions, planRepairOf } from "./plan";

/** Newest first. A repair needs one newest version, in a folder that no catalog owns. */
async function ownVersions(storage: Storage, root: string): Promise<VersionedFile[]> {
  const files = await listVersionedFiles(storage, joinLocation(root, METADATA_FOLDER));
  if (files.some(({ naming }) => naming === "catalog")) {
    // Load it first: a copy and a damaged table each have a better remedy.
    const source = await folderOperations(storage, root).load();
    throw new TableError({ code: "read-only", ...(source.readOnly ?? catalogRefusal(root)) });
  }
  const [first, second] = files;
  if (first === undefined || first.version !== second?.version) return files;
  throw new TableError({
    code: "corrupt",
    message: `In ${root}, ${first.name} and ${second.name} claim one version, and each may hold rows that the other lacks.`,
    remedy: "Compare the two, and move the stray one out of the folder.",
  });
}

async function metadataVersionsOf(storage: Storage, root: string): Promise<MetadataVersions> {
  const folder = joinLocation(root, METADATA_FOLDER);
  const versions = await ownVersions(storage, root);
  const [newest = "", ...earlier] = versions.map(({ name }) => joinLocation(folder, name));
  const revision = await revisionOf(storage, [newest]);
  const newestNumber = (): number => present(versions[0], "a version").version;
  return {
    storage,
    newest,
    earlier,
    revision,
    async sourceOf({ metadata, file }) {
      const source = await sourceFrom(storage, {
        metadata,
        metadataFile: file,
        root,
        revision,
        provenance: "",
      });
      // A copy is adopted, not repaired. If it does not load, the load error has the right remedy.
      if (source.isMoved) await folderOperations(storage, root).load();
      return source;
    },
    hint: {
      check: (source) => repairHint(source, versions),
      move: () => updateHint(storage, folder, newestNumber()),
    },
    publish(document, { metadata, original }) {
      // Use the name that other writers would derive from the stored version, even if a fix has just turned gzip on.
      const isGzipped =
        hasGzippedMetadata(metadata) && original.includes('"write.metadata.compression-codec"');
      return publishVersion(storage, root, newestNumber() + 1, document, isGzipped);
    },
  };
}

export function planRepair(
  storage: Storage,
  root: string,
  request: RepairRequest,
  work: Work,
): Promise<Plan> {
  return planRepairOf(
    () => metadataVersionsOf(storage, root),
    (current) => icebergLinter.checkTable(storage, root, "files", current),
    request,
    work,
  );
}
