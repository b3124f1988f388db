// Adopt This Copy: a moved or copied folder becomes a table of its own, with its history.
import { randomUUID } from "node:crypto";
import { countText } from "../../../base/display";
import { TableError, asTableError, invalid } from "../../../base/errors";
import { printJson } from "../../../base/json";
import { NewFiles } from "../../../common/commit/new-files";
import { publishCommit } from "../../../common/commit/publish";
import { TABLE_CHANGED, namesText } from "../../../common/repair/repair";
import { METADATA_FOLDER } from "../../../common/table-folder";
import { NO_RESULT, type Outcome, type Plan, type Preview } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { fileName, joinLocation, qualifiedLocation } from "../../../storage/location";
import { diffOf } from "../../commit/plans";
import { featureRefusal, notACopy } from "../../commit/writability";
import { folderOperations, updateHint } from "../../folder/table-operations";
import { listVersionedFiles } from "../../metadata/file-names";
import { PATH_PROPERTIES } from "../../metadata/settings";
import type { TableSource } from "../../metadata/source";
import { backUp, backupFolder, leftovers, metadataFileNames, removeLeftovers } from "./backup";
import { adoptedDocument, copiedStatistics } from "./document";
import { ensureNoLinks, ensureOneVersion, hintWarnings } from "./guards";
import { type Relocation, rewriteSnapshots } from "./rewrite";
import { readCopyContents } from "./copy-contents";

function planWith(preview: Omit<Preview, "changesTable">, apply: Plan["apply"]): Plan {
  return {
    preview: { ...preview, changesTable: true },
    expected: NO_RESULT,
    apply,
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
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
  return planWith(
    { summary: "Finish an adoption that was interrupted.", details, warnings: [] },
    async () => {
      await finish(source, uuid);
      return { kind: "committed", summary: "Finished the adoption.", result: NO_RESULT };
    },
  );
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
  const old = (await metadataFileNames(from)).filter((name) => !inUse.has(joinLocation(folder, name)));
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
      ` Some old metadata is still in place: ${asTableError(error).message} To finish, run CALL system.adopt_copy('t') again.`,
  );
  return {
    kind: "committed",
    summary: `Adopted the copy, at ${fileName(from.metadataFile)}, as a table of its own, with the UUID ${uuid}.${unfinished}`,
    result: NO_RESULT,
  };
}

export async function planAdoption(from: TableSource, work: Work): Promise<Plan> {
  if (!from.isMoved && from.isPinned !== true) return planFinishing(from);
  const refusal = from.isPinned === true ? from.readOnly : featureRefusal(from);
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });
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
  const preview = {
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
    diff: diffOf(metadata.document, expected),
  };
  return planWith(preview, (applying) =>
    NewFiles.during(from.storage, (files) => adopt(relocation, uuid, files, applying)),
  );
}
