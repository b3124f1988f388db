// The commit loop for every change to a Delta table. An operation supplies what it read and what it commits.
import { randomUUID } from "node:crypto";
import type { Refusal } from "../../base/errors";
import { type JsonObject, asObject, optional, printJson } from "../../base/json";
import { DEFAULT_RETRY, attempts } from "../../base/retry";
import { NewFiles } from "../../common/commit/new-files";
import { type CommitResult, publishCommit } from "../../common/commit/publish";
import type { Outcome } from "../../model/plan";
import type { ResultSet } from "../../model/result";
import type { Predicate } from "../../model/predicate";
import type { Work } from "../../model/work";
import { type Action, type LogFile, isActive, metadataFrom } from "../log/actions";
import { rawCommitTime } from "../log/history";
import { logFile } from "../log/listing";
import { type Protocol, protocolToJson } from "../log/protocol";
import { type Log, type Snapshot, applyBatches } from "../log/replay";
import { checkpointInterval } from "../log/table-properties";
import { type DeltaSource, liveBytes, loadSource } from "../log/source";
import { conflictOf, isolationLevel } from "./conflicts";
import { updateManifestsAfterCommit } from "./symlink-manifests";

/** What a commit changes, and its `commitInfo`, which uses Spark's names. */
export interface Changes {
  readonly operation: string;
  readonly parameters: Readonly<Record<string, string | undefined>>;
  readonly metrics?: Readonly<Record<string, number>>;
  readonly protocol?: Protocol;
  readonly metadata?: JsonObject;
  /** `add` and `cdc` actions. */
  readonly added?: readonly Action[];
  readonly removed?: readonly LogFile[];
  /** True when rows only move between files, so that `dataChange` is false. */
  readonly isRearranging?: boolean;
}

/** What an operation gives the commit loop. */
export interface Intent {
  /** The rows that the change depends on. Any commit that may add or remove such a row makes it stale. */
  readonly reads?: Predicate;
  /** Whether to check for conflicts at the Serializable level, whatever the table's isolation level. */
  readonly isStrict?: boolean;
  /** Writes the data files. It runs once, however often the commit is retried. */
  prepare(
    files: NewFiles,
    work: Work,
  ): Promise<Changes & { readonly summary: string; readonly result: ResultSet }>;
}

function removeAction({ native }: LogFile, deletionTimestamp: number, dataChange: boolean): Action {
  return {
    remove: {
      path: native.path,
      deletionTimestamp,
      dataChange,
      extendedFileMetadata: true,
      partitionValues: native.partitionValues ?? {},
      size: native.size,
      tags: native.tags ?? undefined,
      deletionVector: native.deletionVector ?? undefined,
      stats: native.stats ?? undefined,
    },
  };
}

function asTexts(values: Readonly<Record<string, string | number | undefined>>): JsonObject {
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, value === undefined ? value : String(value)]),
  );
}

interface Attempt {
  readonly log: Pick<Log, "storage" | "root">;
  /** Absent for a new table. */
  readonly current?: DeltaSource;
  readonly readVersion?: number;
  readonly isBlindAppend: boolean;
}

/** Times and versions are assigned afresh on each attempt. */
async function actionsFor(
  { current, readVersion, isBlindAppend }: Attempt,
  changes: Changes,
): Promise<Action[]> {
  const protocol = changes.protocol ?? current?.snapshot.protocol;
  let { metadata } = changes;
  const next =
    metadata && protocol ? { protocol, metadata: metadataFrom(metadata, protocol) } : current?.snapshot;
  const hasTimestamps = next !== undefined && isActive(next, "inCommitTimestamp");
  const hadTimestamps = current !== undefined && isActive(current.snapshot, "inCommitTimestamp");
  const previousTime =
    current !== undefined && hasTimestamps
      ? await rawCommitTime(current, current.snapshot.version, hadTimestamps)
      : 0;
  const timestamp = Math.max(Date.now(), previousTime + 1);
  if (metadata !== undefined && current !== undefined && hasTimestamps && !hadTimestamps) {
    const enablement = {
      "delta.inCommitTimestampEnablementVersion": current.snapshot.version + 1,
      "delta.inCommitTimestampEnablementTimestamp": timestamp,
    };
    metadata = {
      ...metadata,
      configuration: { ...optional(metadata, "configuration", asObject), ...asTexts(enablement) },
    };
  }
  const commitInfo = {
    inCommitTimestamp: hasTimestamps ? timestamp : undefined,
    timestamp,
    operation: changes.operation,
    operationParameters: asTexts(changes.parameters),
    readVersion,
    isolationLevel:
      changes.isRearranging === true ? "SnapshotIsolation" : next && isolationLevel(next.metadata),
    isBlindAppend,
    operationMetrics: asTexts(changes.metrics ?? {}),
    engineInfo: "Lakescope",
    txnId: randomUUID(),
  };
  return [
    { commitInfo },
    ...(changes.protocol === undefined ? [] : [{ protocol: protocolToJson(changes.protocol) }]),
    ...(metadata === undefined ? [] : [{ metaData: metadata }]),
    ...(changes.removed ?? []).map((file) => removeAction(file, timestamp, changes.isRearranging !== true)),
    ...(changes.added ?? []),
  ];
}

function jsonLines(objects: readonly JsonObject[]): Buffer {
  return Buffer.from(objects.map((object) => `${printJson(object)}\n`).join(""));
}

function checksumOf(snapshot: Snapshot, [first]: readonly Action[]): JsonObject {
  const commitInfo = asObject(first?.commitInfo, "commitInfo");
  return {
    txnId: commitInfo.txnId,
    tableSizeBytes: liveBytes(snapshot),
    numFiles: snapshot.files.size,
    numMetadata: 1,
    numProtocol: 1,
    inCommitTimestampOpt: commitInfo.inCommitTimestamp,
    setTransactions: [...snapshot.transactions.values()],
    domainMetadata: [...snapshot.domains.values()],
    metadata: snapshot.metadata.native,
    protocol: protocolToJson(snapshot.protocol),
  };
}

/** One attempt to commit the next version. Its checksum and checkpoint are optional, so their failures are ignored. */
export async function commitOnce(
  attempt: Attempt,
  changes: Changes,
  signal: AbortSignal,
): Promise<CommitResult & { readonly unfinished?: Refusal }> {
  const { storage, root } = attempt.log;
  const version = (attempt.current?.snapshot.version ?? -1) + 1;
  const location = logFile(root, version, "json");
  const actions = await actionsFor(attempt, changes);
  // Replaying it first means that nothing is published which we could not read back.
  const snapshot = applyBatches(root, attempt.current?.snapshot, [{ location, actions }], version);

  // The last chance to cancel: abandoning a commit would hide whether it landed.
  signal.throwIfAborted();
  const result = await publishCommit(storage, location, jsonLines(actions));
  if (result.kind !== "committed") return result;

  const unfinished = await updateManifestsAfterCommit(attempt.log, attempt.current, snapshot);
  const writeChecksum = async (): Promise<unknown> =>
    storage.create(logFile(root, version, "crc"), jsonLines([checksumOf(snapshot, actions)]));
  await writeChecksum().catch(() => undefined);
  if (version > 0 && version % checkpointInterval(snapshot.metadata) === 0) {
    await import("./checkpoint")
      .then(({ writeCheckpoint }) => writeCheckpoint(attempt.log, snapshot))
      .catch(() => undefined);
  }
  return { ...result, ...(unfinished && { unfinished }) };
}

export async function commitWithRetries(base: DeltaSource, intent: Intent, work: Work): Promise<Outcome> {
  let current = base;
  async function reloadAndCheck({ removed = [], metadata }: Partial<Changes>): Promise<Outcome | undefined> {
    current = await loadSource(base.storage, base.root, current);
    // A metadata change conflicts even with blind appends, as their rows follow the old constraints or partitioning.
    const isStrict = intent.isStrict === true || metadata !== undefined;
    const scope = { reads: intent.reads, removed, isStrict };
    const reason =
      current === base ? undefined : await conflictOf(base.snapshot, current, scope, work.signal);
    return reason === undefined ? undefined : { kind: "stale", reason };
  }

  return NewFiles.during(base.storage, async (files) => {
    const alreadyStale = await reloadAndCheck({});
    if (alreadyStale !== undefined) return alreadyStale;
    const { summary, result, ...changes } = await intent.prepare(files, work);
    const isBlindAppend = intent.reads === undefined && (changes.removed ?? []).length === 0;

    for await (const retry of attempts(DEFAULT_RETRY, work.signal)) {
      work.report({ message: retry === 0 ? "Committing" : "Another writer came first. Trying again" });
      const stale = await reloadAndCheck(changes);
      if (stale !== undefined) return stale;
      const attempt = { log: base, current, readVersion: base.snapshot.version, isBlindAppend };
      const outcome = await commitOnce(attempt, changes, work.signal);
      // An unknown outcome is never retried, because the attempt may have succeeded.
      if (outcome.kind === "unknown") return outcome;
      if (outcome.kind !== "committed") continue;
      const withVersion = `${summary.replace(/\.$/, "")}, as version ${current.snapshot.version + 1}.`;
      return { ...outcome, kind: "committed", summary: withVersion, result };
    }
    return { kind: "stale", reason: "Other writers kept committing first." };
  });
}
