// Adopt This Copy: a moved or copied folder becomes a table of its own, with its history.
import { randomUUID } from "node:crypto";
import { countText } from "../../../base/display";
import { TableError, asTableError, invalid } from "../../../base/errors";
import { printJson } from "../../../base/json";
import { mapConcurrently } from "../../../base/concurrency";
import { NewFiles } from "../../../common/commit/new-files";
import { publishCommit } from "../../../common/commit/publish";
import { TABLE_CHANGED, namesText } from "../../../common/repair/repair";
import { METADATA_FOLDER } from "../../../common/table-folder";
import { changePlan, ensureNoRefusal } from "../../../common/plans";
import { comparisonOfRows } from "../../../common/preview/comparison";
import { NO_RESULT } from "../../../model/result";
import type { Outcome, Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { fileName, joinLocation, qualifiedLocation } from "../../../storage/location";
import { diffOf } from "../../commit/plans";
import { featureRefusal, notACopy } from "../../commit/writability";
import { folderOperations, updateHint } from "../../folder/table-operations";
import { HINT_FILE, listVersionedFiles } from "../../metadata/file-names";
import { PATH_PROPERTIES } from "../../metadata/settings";
import type { TableSource } from "../../metadata/source";
import { type Relocation, adoptedDocument, copiedStatistics, rewriteSnapshots } from "./rewrite";
import { ensureNoLinks, ensureOneVersion, hintWarnings } from "./guards";
import { readCopyContents } from "./copy-contents";

type Folder = Pick<TableSource, "storage" | "root">;

/** Named after the new table. Clean-up jobs skip hidden folders. */
function backupFolder(uuid: string): string {
  return `.lakescope/before-adoption-${uuid}`;
}

async function fileNames({ storage, root }: Folder, folder: string): Promise<string[]> {
  const entries = await storage.list(joinLocation(root, folder));
  return entries.flatMap(({ name, kind }) => (kind === "folder" ? [] : [name])).sort();
}

/**
 * Old metadata files are copied before the commit and deleted after it, so an interruption loses nothing, and the
 * backups show what is left to delete.
 */
async function backUp(
  { storage, root }: Folder,
  uuid: string,
  names: readonly string[],
  files: NewFiles,
  signal: AbortSignal,
): Promise<void> {
  await mapConcurrently(names, signal, async (name) => {
    const bytes = await storage.read(joinLocation(root, METADATA_FOLDER, name));
    await files.create(joinLocation(root, backupFolder(uuid), name), bytes);
  });
}

/** The backed-up files that are still in the metadata folder, except the hint, which the new table uses. */
async function leftovers(table: Folder, uuid: string): Promise<string[]> {
  const backedUp = new Set(await fileNames(table, backupFolder(uuid)));
  return (await fileNames(table, METADATA_FOLDER)).filter((name) => backedUp.has(name) && name !== HINT_FILE);
}

/** Deletes a file only if its copy is the same, byte for byte. */
async function removeLeftovers(table: Folder, uuid: string): Promise<void> {
  const { storage, root } = table;
  for (const name of await leftovers(table, uuid)) {
    const file = joinLocation(root, METADATA_FOLDER, name);
    const copy = joinLocation(root, backupFolder(uuid), name);
    if ((await storage.read(file)).equals(await storage.read(copy))) await storage.delete(file);
  }
}

async function finish(table: TableSource, uuid: string): Promise<void> {
  const folder = joinLocation(table.root, METADATA_FOLDER);
  const [newest] = await listVersionedFiles(table.storage, folder);
  await updateHint(table.storage, folder, newest?.version ?? 1);
  await removeLeftovers(table, uuid);
}

async function planFinishing(source: TableSource): Promise<Plan> {
  const { uuid = "" } = source.metadata;
  const { length } = await leftovers(source, uuid);
  if (length === 0) throw new TableError({ code: "read-only", ...notACopy(source) });
  const details = [`${countText(length, "old metadata file")} will go. ${backupFolder(uuid)} has them all.`];
  async function apply(): Promise<Outcome> {
    await finish(source, uuid);
    return { kind: "committed", summary: "Finished the adoption.", result: NO_RESULT };
  }
  const summary = "Finish an adoption that was interrupted.";
  return changePlan(apply, NO_RESULT, { summary, details, warnings: [] });
}

function lossWarnings({ from: { metadata }, contents: { lost, missing } }: Relocation): string[] {
  const lostIds = new Set([...lost.keys()].map(({ id }) => id));
  const refs = [...metadata.refs].flatMap(([name, { snapshotId }]) =>
    lostIds.has(snapshotId) ? [name] : [],
  );
  const [firstCause] = lost.values();
  return [
    lost.size > 0 &&
      `${countText(lost.size, "snapshot")} cannot be read in this copy, and will be left out of its history. ${firstCause ?? ""}`,
    refs.length > 0 && `These refs go with them: ${namesText(refs)}.`,
    missing.length > 0 &&
      `The copy lacks ${countText(missing.length, "data file")} of the current snapshot (${namesText(missing.map(fileName))}). Copy what is missing, or run Repair Table afterwards to drop those rows.`,
  ].filter((warning) => warning !== false);
}

async function adopt(relocation: Relocation, uuid: string, files: NewFiles, work: Work): Promise<Outcome> {
  const { from, contents } = relocation;
  const { storage, root } = from;
  const isUnchanged = async (): Promise<boolean> =>
    (await folderOperations(storage, root).load(from)) === from;
  if (!(await isUnchanged())) return TABLE_CHANGED;
  await ensureOneVersion(from, work.signal);

  const statistics = await copiedStatistics(relocation);
  const inUse = new Set([...contents.paths, ...statistics].map(from.resolve));
  const folder = joinLocation(root, METADATA_FOLDER);
  const old = (await fileNames(from, METADATA_FOLDER)).filter(
    (name) => !inUse.has(joinLocation(folder, name)),
  );
  const snapshots = await rewriteSnapshots(relocation, files, work);
  const document = adoptedDocument(relocation, uuid, snapshots, statistics);
  work.report({ message: "Keeping the old metadata" });
  await backUp(from, uuid, old, files, work.signal);

  const version = ((await listVersionedFiles(storage, folder))[0]?.version ?? 0) + 1;
  if (!(await isUnchanged())) return TABLE_CHANGED;
  work.signal.throwIfAborted();
  const file = joinLocation(folder, `v${version}.metadata.json`);
  const outcome = await publishCommit(storage, file, Buffer.from(printJson(document, 2)));
  if (outcome.kind !== "committed") return outcome.kind === "unknown" ? outcome : TABLE_CHANGED;

  // The commit has succeeded, so a later error must not be reported as its failure.
  const unfinished = await finish(from, uuid).then(
    () => "",
    (error: unknown) =>
      ` Some old metadata is still in place: ${asTableError(error).message} To finish, adopt the copy again.`,
  );
  return {
    kind: "committed",
    summary: `Adopted the copy, at ${fileName(from.metadataFile)}, as a table of its own, with the UUID ${uuid}.${unfinished}`,
    result: NO_RESULT,
  };
}

export async function planAdoption(from: TableSource, work: Work): Promise<Plan> {
  if (!from.isMoved && from.isPinned !== true) return planFinishing(from);
  ensureNoRefusal("read-only", from.isPinned === true ? from.readOnly : featureRefusal(from));
  const { metadata, root } = from;
  await ensureNoLinks(from, work.signal);
  await ensureOneVersion(from, work.signal);
  const contents = await readCopyContents(from, work);
  const incomplete = metadata.currentSnapshot && contents.lost.get(metadata.currentSnapshot);
  if (incomplete !== undefined) {
    throw invalid(
      `The copy lacks part of the current snapshot. ${incomplete}`,
      "Copy the table's whole folder. Files that lie elsewhere must first be compacted into it, at the original.",
    );
  }
  const to = { ...from, metadata: { ...metadata, location: qualifiedLocation(root) } };
  const relocation = { from, to, contents };
  const uuid = randomUUID();
  const lists = [...contents.kept.keys()].map(({ id }) => {
    const manifestList = joinLocation(to.metadata.location, METADATA_FOLDER, `snap-${id}-….avro`);
    return [id, { manifestList, growth: 0 }] as const;
  });
  const manifestCount = new Set([...contents.kept.values()].flat().map(({ path }) => path)).size;
  const unset = PATH_PROPERTIES.filter((key) => metadata.properties.has(key));
  const expected = adoptedDocument(relocation, uuid, new Map(lists), await copiedStatistics(relocation));
  const apply = (applying: Work): Promise<Outcome> =>
    NewFiles.during(from.storage, (files) => adopt(relocation, uuid, files, applying));
  return changePlan(apply, NO_RESULT, {
    summary: `Make ${root} a table of its own, apart from ${metadata.location}.`,
    details: [
      `Adopts the version in ${fileName(from.metadataFile)}.`,
      `Writes ${countText(manifestCount, "manifest")} and ${countText(contents.positionDeletes.size, "position delete file")} anew, for ${countText(contents.kept.size, "snapshot")}. Data files stay as they are.`,
      `The table gets a new UUID. The old metadata moves to ${backupFolder(uuid)}.`,
      ...(unset.length === 0 ? [] : [`Unsets ${unset.join(" and ")}.`]),
    ],
    warnings: [
      "If this folder is the table itself, seen through a mount or from another working folder, do not adopt it: the engines and catalogs that use it would lose it.",
      ...(await hintWarnings(from)),
      ...lossWarnings(relocation),
    ],
    comparisons: [
      comparisonOfRows("Table", { location: "string" }, [{ before: [metadata.location], after: [root] }]),
    ],
    diff: diffOf(metadata.document, expected),
  });
}
