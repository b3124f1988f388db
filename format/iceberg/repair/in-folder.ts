// Repair Table for a table with no catalog. It also repairs `version-hint.text`, the only file that is ever overwritten.
import { TableError, present } from "../../base/errors";
import { type RepairRequest, type RepairStep, unlessDamaged } from "../../common/repair/repair";
import { METADATA_FOLDER, type VersionedFile } from "../../common/table-folder";
import type { Plan } from "../../model/plan";
import type { Work } from "../../model/work";
import { joinLocation, parentLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import {
  catalogRefusal,
  folderOperations,
  publishVersion,
  revisionOf,
  sourceFrom,
  updateHint,
} from "../folder/table-operations";
import { HINT_FILE, listVersionedFiles, versionByHint } from "../metadata/file-names";
import { hasGzippedMetadata } from "../metadata/settings";
import { type TableSource, loggedFileNames } from "../metadata/source";
import { icebergLinter } from "../rules/linter";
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

/** `files` is newest first. Throws when the hint leads to a version that is not in the newest one's metadata log. */
async function repairHint(
  source: TableSource,
  files: readonly VersionedFile[],
): Promise<RepairStep | undefined> {
  const { storage, metadataFile, root } = source;
  const folder = parentLocation(metadataFile);
  const newest = files[0]?.version ?? 0;
  const text = await storage.read(joinLocation(folder, HINT_FILE)).then(String, unlessDamaged);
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
