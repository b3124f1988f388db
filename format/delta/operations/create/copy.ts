// SHALLOW CLONE and LIKE: a table with another's definition, and for a clone with its files too, where they are.
import { randomUUID } from "node:crypto";
import { countText } from "../../../base/display";
import { invalid, unsupported } from "../../../base/errors";
import { printJson } from "../../../base/json";
import { sourceMetadataOf } from "../../../common/create/source-table";
import { countsResult, ensureNoRefusal } from "../../../common/plans";
import { filesText } from "../../../common/rows/preview";
import type { OperationOf, TableDefinition } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { qualifiedLocation, relativeLocation, remoteScheme } from "../../../storage/location";
import type { Storage } from "../../../storage/storage";
import { metadataWith } from "../../commit/plans";
import { uniFormRefusal } from "../../commit/refusals";
import { ensureManifestsPossible, keepsManifests } from "../../commit/symlink-manifests";
import { MAPPING_MODE } from "../../constraints/definition";
import { type LogFile, bytesOf, isAbsoluteLogPath, logFileFrom, metadataFrom } from "../../log/actions";
import { resolveVersion, snakeCase, snapshotAt } from "../../log/history";
import { openedSources } from "../../log/opened";
import { protocolRefusal, protocolText } from "../../log/protocol";
import type { Snapshot } from "../../log/replay";
import { type DeltaSource, checksumRefusal } from "../../log/source";
import { statisticsOf } from "../../log/values";
import { ensureNotVacuumed } from "../../scan/scan";
import { locationsOf, vectorLocation } from "../../scan/vectors";
import { withProperties } from "../schema/properties";
import { type FirstCommit, TIMESTAMP_ENABLEMENT, planCreate, planFirstCommit } from "./create";

export interface Copy {
  readonly edit: FirstCommit;
  /** The source's files, with absolute paths. */
  readonly files: readonly LogFile[];
  /** VACUUM makes no commit, so this looks for the files again when the plan is applied. */
  ensureFilesExist(signal: AbortSignal): Promise<void>;
}

/** Spark matches a file's URI as text when it deletes rows, so it must be spelled and escaped exactly as Hadoop's is. */
function uriOf(location: string): string {
  const escaped = qualifiedLocation(location).replace(/[\p{Cc}\p{Z}"#%<>?[\\\]^`{|}]/gu, encodeURIComponent);
  return escaped.replace(/^file:\/\/(?=\/(?!\/))/, "file:");
}

function sharedFile(root: string, file: LogFile): LogFile {
  // The parsed fields belong only in a checkpoint.
  const { stats_parsed, partitionValues_parsed, ...add } = file.native;
  const vector = vectorLocation(root, file);
  return logFileFrom(root, {
    partitionValues: {},
    ...add,
    // A path that is absolute already keeps its scheme, such as s3a.
    path: typeof add.path === "string" && isAbsoluteLogPath(add.path) ? add.path : uriOf(file.location),
    stats: add.stats ?? (stats_parsed && printJson(statisticsOf(file))),
    dataChange: true,
    deletionVector: file.vector && {
      ...file.vector,
      ...(vector !== undefined && { storageType: "p", pathOrInlineDv: uriOf(vector) }),
    },
  });
}

/** The source's definition under a new id, with the statement's properties on top. */
function copiedDefinition(
  { protocol, metadata }: Snapshot,
  { properties = [], like }: TableDefinition,
): Pick<FirstCommit, "protocol" | "metadata"> {
  const given = new Map(properties);
  if (like === undefined && (given.get(MAPPING_MODE) ?? metadata.mapping) !== metadata.mapping)
    throw invalid(
      "A clone must map its columns as its source does, since they share files.",
      `Leave out ${MAPPING_MODE}.`,
    );
  const configuration = new Map(
    [...metadata.configuration].filter(([key]) => !TIMESTAMP_ENABLEMENT.test(key)),
  );
  const others = properties.filter(([key]) => key !== "comment");
  const next = withProperties(
    { protocol, fields: metadata.fields, configuration },
    others,
    like !== undefined,
  );
  return {
    protocol: next.protocol,
    metadata: {
      ...metadataWith(
        metadata,
        next.fields === metadata.fields ? { configuration: next.configuration } : next,
      ),
      id: randomUUID(),
      name: undefined,
      // As in Spark, LIKE copies the comment and a clone does not.
      description: given.get("comment") ?? (like && metadata.native.description),
      createdTime: Date.now(),
    },
  };
}

function ensureShareable(source: DeltaSource, root: string, files: readonly LogFile[]): void {
  const isOwn = (location: string): boolean => relativeLocation(root, location) !== undefined;
  if (source.root === root || files.flatMap((file) => locationsOf(source.root, file)).some(isOwn))
    throw invalid(
      `The source's files are in ${root} itself.`,
      "Write AS SELECT * FROM source in place of SHALLOW CLONE, or go back to a version with RESTORE.",
    );
  if (remoteScheme(root) !== undefined && files.some(({ location }) => remoteScheme(location) === undefined))
    throw unsupported(
      `Other readers of ${root} could not reach the source's files, which are on this machine.`,
      "Copy the rows with CREATE TABLE … AS SELECT.",
    );
}

/** Undefined for a definition that names no source. */
export async function copyFor(
  storage: Storage,
  root: string,
  definition: TableDefinition,
  work: Work,
): Promise<Copy | undefined> {
  const source = await sourceMetadataOf(definition, "delta", openedSources, work);
  if (source === undefined) return undefined;
  const { clone } = definition;
  ensureNoRefusal("corrupt", checksumRefusal(source));
  const snapshot = await snapshotAt(source, await resolveVersion(source, clone?.at, work.signal));
  ensureNoRefusal("unsupported", protocolRefusal(snapshot.protocol, root) ?? uniFormRefusal(snapshot));
  const stored = clone === undefined ? [] : [...snapshot.files.values()];
  if (clone !== undefined) ensureShareable(source, root, stored);
  // The clone's own storage looks for every file, since that is what will read them.
  const unlisted = { ...source, storage, snapshot: { ...snapshot, files: new Map<string, LogFile>() } };
  const ensureFilesExist = (signal: AbortSignal): Promise<void> =>
    ensureNotVacuumed(unlisted, snapshot.version, stored, signal);
  await ensureFilesExist(work.signal);

  const files = stored.map((file) => sharedFile(source.root, file));
  const copied = copiedDefinition(snapshot, definition);
  const partitionColumns = snapshot.metadata.partitionFields.map(({ name }) => name);
  const details = [
    `Partitioning: ${partitionColumns.join(", ") || "unpartitioned"}.`,
    `Protocol: ${protocolText(copied.protocol)}.`,
  ];
  if (clone === undefined) {
    const edit = {
      ...copied,
      operation: "CREATE TABLE",
      parameters: { partitionBy: printJson(partitionColumns), clusterBy: "[]", isManaged: "false" },
      summary: `Create a Delta table with ${countText(snapshot.metadata.fields.length, "column")} in ${root}.`,
      details: [`It has the columns, properties and constraints of ${source.root}, and no rows.`, ...details],
    };
    return { edit, files, ensureFilesExist };
  }
  const metrics = {
    sourceTableSize: bytesOf(files),
    sourceNumOfFiles: files.length,
    numRemovedFiles: 0,
    numCopiedFiles: 0,
    removedFilesSize: 0,
    copiedFilesSize: 0,
  };
  const edit = {
    ...copied,
    operation: "CLONE",
    parameters: { source: `delta.\`${source.root}\``, sourceVersion: String(snapshot.version) },
    summary: `Make ${root} a shallow clone of version ${snapshot.version} of ${source.root}.`,
    details: [`Shares ${filesText(files)} with the source, and copies none.`, ...details],
    warnings: [
      "The files are shared, and the source does not record that: once its VACUUM deletes them, or it is moved, the clone can no longer be read.",
    ],
    ...cloneCounts(metrics),
  };
  return { edit, files, ensureFilesExist };
}

/** A clone's metrics, and the same as the statement's result. */
export function cloneCounts(
  metrics: Readonly<Record<string, number>>,
): Pick<FirstCommit, "metrics" | "result"> {
  const counts = Object.entries(metrics).map(([name, count]) => [snakeCase(name), count] as const);
  return { metrics, result: countsResult(Object.fromEntries(counts)) };
}

/** A new table that has no query. */
export async function planCreateOrCopy(
  storage: Storage,
  root: string,
  create: OperationOf<"create-table">,
  work: Work,
): Promise<Plan> {
  const copy = await copyFor(storage, root, create, work);
  if (copy === undefined) return planCreate(storage, root, create);
  const { configuration } = metadataFrom(copy.edit.metadata, copy.edit.protocol);
  if (keepsManifests(configuration)) ensureManifestsPossible(configuration, copy.files);
  return planFirstCommit(storage, root, copy.edit, async (_files, { signal }) => {
    await copy.ensureFilesExist(signal);
    return { added: copy.files.map(({ native }) => ({ add: native })) };
  });
}
