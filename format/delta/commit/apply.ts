// The one commit loop. An operation says only what is its own: what it read, and what it commits.
import { randomUUID } from "node:crypto";
import type { Refusal } from "../../base/errors";
import { type JsonObject, asObject, optional, printJson } from "../../base/json";
import { DEFAULT_RETRY, attempts } from "../../base/retry";
import { NewFiles } from "../../common/commit/new-files";
import { type CommitResult, publishCommit } from "../../common/commit/publish";
import type { Outcome, ResultSet } from "../../model/plan";
import type { Predicate } from "../../model/predicate";
import type { Work } from "../../model/work";
import { type Action, type LogFile, isActive, metadataFrom } from "../log/actions";
import { rawCommitTime } from "../log/history";
import { logFile } from "../log/listing";
import { type Protocol, protocolToJson } from "../log/protocol";
import { type Log, type Snapshot, applyBatches } from "../log/replay";
import { checkpointInterval } from "../log/settings";
import { type DeltaSource, liveBytes, loadSource } from "../log/source";
import { conflictOf, isolationLevel } from "./conflicts";
import { updateMirrors } from "./mirrors";

/** What a commit changes, and what its `commitInfo` says, in Spark's words. */
export interface Changes {
  readonly operation: string;
  readonly parameters: Readonly<Record<string, string | undefined>>;
  readonly metrics?: Readonly<Record<string, number>>;
  readonly protocol?: Protocol;
  readonly metadata?: JsonObject;
  /** `add` and `cdc` actions. */
  readonly added?: readonly Action[];
  readonly removed?: readonly LogFile[];
  /** True when rows merely move between files. */
  readonly isRearranging?: boolean;
}

export interface Intent {
  /** The rows that the change depends on. Any commit that may add or remove such a row makes it stale. */
  readonly reads?: Predicate;
  /** Whether any row that arrives among those spoils it, whatever isolation the table asks for. */
  readonly isStrict?: boolean;
  /** Writes data files, once. */
  prepare(
    files: NewFiles,
    work: Work,
  ): Promise<Changes & { readonly summary: string; readonly result: ResultSet }>;
}

function removeAction({ native }: LogFile, deletionTimestamp: number, dataChange: boolean): Action {
  const { path, partitionValues, size, tags, deletionVector, stats } = native;
  const kept = {
    tags: tags ?? undefined,
    deletionVector: deletionVector ?? undefined,
    stats: stats ?? undefined,
  };
  return {
    remove: {
      path,
      deletionTimestamp,
      dataChange,
      extendedFileMetadata: true,
      partitionValues: partitionValues ?? {},
      size,
      ...kept,
    },
  };
}

function asTexts(values: Readonly<Record<string, string | number | undefined>>): JsonObject {
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, value === undefined ? value : String(value)]),
  );
}

export interface Attempt {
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
  const isTimed = next !== undefined && isActive(next, "inCommitTimestamp");
  const wasTimed = current !== undefined && isActive(current.snapshot, "inCommitTimestamp");
  const previousTime =
    current !== undefined && isTimed ? await rawCommitTime(current, current.snapshot.version, wasTimed) : 0;
  const timestamp = Math.max(Date.now(), previousTime + 1);
  if (metadata !== undefined && current !== undefined && isTimed && !wasTimed) {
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
    inCommitTimestamp: isTimed ? timestamp : undefined,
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

function checksumOf(snapshot: Snapshot, commitInfo: JsonObject): JsonObject {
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

/** One try at the next version. Its checksum and checkpoint only repeat it, so failing to write them fails nothing. */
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
  const result = await publishCommit(
    storage,
    location,
    Buffer.from(actions.map((action) => `${printJson(action)}\n`).join("")),
  );
  if (result.kind !== "committed") return result;

  const unfinished = await updateMirrors(attempt.log, attempt.current, snapshot);
  const writeChecksum = async (): Promise<unknown> =>
    storage.create(
      logFile(root, version, "crc"),
      Buffer.from(`${printJson(checksumOf(snapshot, asObject(actions[0]?.commitInfo, "commitInfo")))}\n`),
    );
  await writeChecksum().catch(() => undefined);
  if (version > 0 && version % checkpointInterval(snapshot.metadata) === 0) {
    await import("./checkpoint")
      .then(({ writeCheckpoint }) => writeCheckpoint(attempt.log, snapshot))
      .catch(() => undefined);
  }
  return { ...result, ...(unfinished && { unfinished }) };
}

export async function applyIntent(base: DeltaSource, intent: Intent, work: Work): Promise<Outcome> {
  let current = base;
  async function reloadAndCheck({ removed = [], metadata }: Partial<Changes>): Promise<Outcome | undefined> {
    current = await loadSource(base.storage, base.root, current);
    // Rows that were written for the old constraints or partitioning cannot be taken to have come after the new.
    const read = {
      reads: intent.reads,
      removed,
      isStrict: intent.isStrict === true || metadata !== undefined,
    };
    const reason = current === base ? undefined : await conflictOf(base.snapshot, current, read, work.signal);
    return reason === undefined ? undefined : { kind: "stale", reason };
  }

  return NewFiles.during(base.storage, async (files) => {
    const alreadyStale = await reloadAndCheck({});
    if (alreadyStale !== undefined) return alreadyStale;
    const { summary, result, ...changes } = await intent.prepare(files, work);
    const removed = changes.removed ?? [];

    for await (const retry of attempts(DEFAULT_RETRY, work.signal)) {
      work.report({ message: retry === 0 ? "Committing" : "Another writer came first. Trying again" });
      const stale = await reloadAndCheck(changes);
      if (stale !== undefined) return stale;
      const isBlindAppend = intent.reads === undefined && removed.length === 0;
      const outcome = await commitOnce(
        { log: base, current, readVersion: base.snapshot.version, isBlindAppend },
        changes,
        work.signal,
      );
      // An unknown outcome is never retried, because the attempt may have succeeded.
      if (outcome.kind === "unknown") return outcome;
      if (outcome.kind === "committed")
        return {
          ...outcome,
          kind: "committed",
          summary: `${summary.replace(/\.$/, "")}, as version ${current.snapshot.version + 1}.`,
          result,
        };
    }
    return { kind: "stale", reason: "Other writers kept committing first." };
  });
}
