// Repairs a catalog's Iceberg table, by pointing the catalog at a new metadata file.
import { UNCANCELLABLE, mapConcurrently } from "../../base/concurrency";
import { unlessMalformed, unsupported } from "../../base/errors";
import { asObjects, asString, optional, required } from "../../base/json";
import { decodeText } from "../../codec/text";
import { type TableFinding, inStoredFile } from "../../common/lint/table-rule";
import { type RepairRequest, damageOf } from "../../common/repair/repair";
import { revisionOf } from "../../iceberg/folder/table-operations";
import type { TableSource } from "../../iceberg/metadata/source";
import { fixVersion, storedDocument } from "../../iceberg/repair/metadata";
import { type MetadataVersions, planRepairOf } from "../../iceberg/repair/plan";
import { lintMetadata } from "../../iceberg/rules/index";
import { ICEBERG_TABLE_RULES } from "../../iceberg/rules/table/index";
import { visitStatistics } from "../../iceberg/rules/table/walk/folder";
import { ruleRunner } from "../../iceberg/rules/table/walk/rule-runner";
import { visitSnapshots } from "../../iceberg/rules/table/walk/snapshots";
import type { Plan } from "../../model/plan";
import type { Work } from "../../model/work";
import { fileName, normalizeLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { type Catalog, type Identifier, type Pointer, icebergOperations, identifierText } from "../catalog";
import { catalogSource } from "../commits";

/** The files of a metadata log, newest first. Empty when the file is gone, or its log cannot be read. */
async function metadataLogOf(storage: Storage, file: string): Promise<string[]> {
  const version = await fixVersion(storage, file, { rules: [] }).catch(damageOf);
  const document = typeof version === "string" ? undefined : storedDocument(version);
  const files = unlessMalformed(() => {
    const log = optional(document ?? {}, "metadata-log", asObjects) ?? [];
    return log.map((entry) => normalizeLocation(required(entry, "metadata-file", asString))).reverse();
  });
  return files ?? [];
}

/** Only files that are known to have been current: the folder may also hold commits that failed. */
async function lineageOf(pointer: Pointer): Promise<MetadataVersions> {
  const { storage } = pointer;
  const { current, previous } = await pointer.read();
  const [newest, before] = [normalizeLocation(current), previous ? normalizeLocation(previous) : undefined];
  const named = [
    ...(before === undefined ? [] : [before]),
    ...(await metadataLogOf(storage, before ?? newest)),
  ];
  const gone = (await mapConcurrently(named, UNCANCELLABLE, (file) => storage.stat(file))).indexOf(undefined);
  const revision = await revisionOf(storage, [newest]);
  return {
    storage,
    newest,
    earlier: gone < 0 ? named : named.slice(0, gone),
    revision,
    sourceOf: ({ metadata, file }) => Promise.resolve(catalogSource(storage, metadata, file, revision)),
    publish: (document) => pointer.replace(current, document),
  };
}

async function findingsOf(source: TableSource, work: Work): Promise<TableFinding[]> {
  const file = source.metadataFile;
  const bytes = await source.storage.read(file);
  const runner = ruleRunner(ICEBERG_TABLE_RULES, { file, path: [] });
  await visitSnapshots(source, runner, "files", work);
  await visitStatistics(source, runner, work.signal);
  const inText = lintMetadata(decodeText(bytes), fileName(file), bytes);
  return [...inText.map((finding) => inStoredFile(file, finding)), ...runner.findings()];
}

export async function planRepairIn(
  catalog: Catalog,
  table: Identifier,
  request: RepairRequest,
  work: Work,
): Promise<Plan> {
  const operations = await icebergOperations(catalog, table);
  const pointer = catalog.pointer?.(table);
  if (pointer === undefined) {
    throw unsupported(
      `A REST catalog writes the metadata of ${identifierText(table)} itself, so Lakescope cannot give it a repaired file.`,
      "Roll back to a sound snapshot, or restore the damaged files. To return to an earlier metadata file, register it as a table.",
    );
  }
  const check = async (current: Work): Promise<TableFinding[]> =>
    findingsOf(await operations.load(), current);
  return planRepairOf(() => lineageOf(pointer), check, request, work);
}
