// Repair Table: one commit that corrects a misspelling, drops missing data files or returns to the last good
// version, and the hint.
import { sumOf } from "../../base/collections";
import { UNCANCELLABLE } from "../../base/concurrency";
import { TableError } from "../../base/errors";
import type { RuleFix } from "../../common/lint/apply-fixes";
import { dropMissingFilesStep, rowsText } from "../../common/repair/losses";
import {
  type Repair,
  type RepairRequest,
  type RepairStep,
  TABLE_CHANGED,
  damageOf,
  ensureKnownRules,
  needsFullRepair,
  planOfRepair,
  coversFix,
  coversRules,
} from "../../common/repair/repair";
import { ensureTypesFitFiles } from "../../common/repair/stored-types";
import { ensureNoRefusal } from "../../common/plans";
import type { Outcome, Plan } from "../../model/plan";
import type { Work } from "../../model/work";
import type { Storage } from "../../storage/storage";
import { type Changes, commitOnce } from "../commit/apply";
import { refusalOf, uniFormRefusal } from "../commit/refusals";
import { diffOf, metadataWith } from "../commit/plans";
import { MAX_COLUMN_ID } from "../constraints/definition";
import { type LogFile, isActive, metadataFrom } from "../log/actions";
import { listLog } from "../log/listing";
import { protocolRefusal } from "../log/protocol";
import { type Log, type Snapshot, replay } from "../log/replay";
import { highestMappingId } from "../log/schema";
import { type DeltaSource, loadSource } from "../log/source";
import { recordCount } from "../log/values";
import { restoringChanges } from "../operations/rows/restore";
import { deltaLinter } from "../rules/linter";
import { stateOf } from "../scan/scan";
import { checkpointNewest, checkpointStep, repairHint } from "./checkpoint";
import { correctMetadata } from "./misspellings";
import { type DiscardedCommits, type GoodVersion, inspectDiscarded, lastGoodVersion } from "./versions";

const FILE_RULES = ["delta-file-missing", "delta-dv-corrupt", "delta-log-incomplete", "delta-action-invalid"];

function rowsIn(files: readonly LogFile[]): string {
  return rowsText(sumOf(files, (file) => (recordCount(file) ?? NaN) - (file.vector?.cardinality ?? 0)));
}

function rollbackStep(
  { listing }: Log,
  { snapshot, newest, cause = "" }: GoodVersion,
  discarded: DiscardedCommits,
  changesMetadata: boolean,
): RepairStep {
  const isBroken = newest.version < listing.latest;
  const [first, last] = [snapshot.version + 1, listing.latest];
  const undone = first === last ? `Version ${last}` : `Versions ${first} to ${last}`;
  return {
    rule: isBroken ? "delta-log-incomplete" : "delta-file-missing",
    title: `Return to version ${snapshot.version}, the last good one`,
    details: [
      `${cause} It cannot just be dropped, since rows would vanish or come back.`,
      ...(isBroken ? [`A checkpoint at version ${last} will let readers start after the damage.`] : []),
    ],
    warning: `${undone} will be undone: added rows go, and deleted rows come back.${changesMetadata ? " The schema and the properties go back too." : ""} If the file can be restored, do that instead.`,
    // If `newest` is later than the good version, then commits that are readable would be undone.
    whyRecoverable: snapshot.version < newest.version ? cause : discarded.whyRecoverable,
  };
}

/** Files of the discarded commits may use column ids up to `assigned`, so those must never be assigned again. */
function maxColumnIdStep(
  { metadata }: Snapshot,
  assigned: number,
): (RepairStep & { readonly value: string }) | undefined {
  const highest = metadata.mapping === "none" ? 0 : Math.max(assigned, highestMappingId(metadata.fields));
  if (highest === 0 || Number(metadata.configuration.get(MAX_COLUMN_ID)) >= highest) return undefined;
  const title = `Raise ${MAX_COLUMN_ID} to ${highest}`;
  return { rule: "delta-column-mapping-invalid", title, value: String(highest) };
}

async function stateToKeep(log: Log, request: RepairRequest, work: Work): Promise<GoodVersion> {
  if (coversRules(request, ...FILE_RULES)) return lastGoodVersion(log, work);
  const snapshot = await replay(log, log.listing.latest).catch(damageOf);
  if (typeof snapshot === "string") throw needsFullRepair(snapshot);
  return { snapshot, newest: snapshot, missing: new Set() };
}

/** The state that the commit builds on. Past a damaged commit, that is the last readable one under a new number. */
async function baseOf(log: Log, { newest, cause = "" }: GoodVersion): Promise<DeltaSource> {
  const { storage, root, listing } = log;
  if (newest.version === listing.latest) return loadSource(storage, root);
  if (
    isActive(newest, "inCommitTimestamp") ||
    listing.checkpoints.some(({ version }) => version === listing.latest)
  ) {
    throw new TableError({
      code: "corrupt",
      message: `${cause} The log of ${root} cannot be read past version ${newest.version}, and readers would need the damaged file even after a repair.`,
      remedy: "Correct the damaged file by hand, or restore it from a backup.",
    });
  }
  const snapshot = { ...newest, version: listing.latest };
  return { ...log, snapshot, revision: `${listing.latest} damaged`, stamp: "", checksum: "absent" };
}

async function buildRepair(
  storage: Storage,
  root: string,
  request: RepairRequest,
  work: Work,
): Promise<Repair> {
  const stored = { storage, root, listing: await listLog(storage, root) };
  const corrected = await correctMetadata(stored, (fix) => coversFix(request, fix), work.signal);
  const log = { ...stored, storage: corrected?.storage ?? storage };
  const good = await stateToKeep(log, request, work);
  const discarded = await inspectDiscarded(log, good.newest.version, good.cause ?? "");
  const base = await baseOf(log, good);
  const { snapshot, missing } = good;
  const rollsBack = snapshot.version < log.listing.latest;
  const needsCheckpoint = good.newest.version < log.listing.latest;

  const files = [...snapshot.files.values()];
  const dropped = files.filter(({ location }) => missing.has(location));
  const kept = new Map([...snapshot.files].filter(([location]) => !missing.has(location)));
  const restoring = restoringChanges(base.snapshot, { ...snapshot, files: kept });
  const maxId =
    rollsBack || coversRules(request, "delta-column-mapping-invalid")
      ? maxColumnIdStep(base.snapshot, discarded.columnId)
      : undefined;
  const addedColumns = discarded.columnId > Number(base.snapshot.metadata.configuration.get(MAX_COLUMN_ID));
  const changesMetadata = restoring.changesMetadata || discarded.changesMetadata || addedColumns;
  const dropping = {
    rule: "delta-file-missing",
    missing: dropped.map(({ location }) => location),
    fileCount: files.length,
    amount: rowsIn(dropped),
    isEarlier: rollsBack,
  };
  const checkpoint =
    !needsCheckpoint && coversRules(request, "delta-checkpoint-invalid")
      ? await checkpointStep(log, work.signal)
      : undefined;
  const steps = [
    ...(corrected?.fixes ?? []),
    ...(rollsBack ? [rollbackStep(log, good, discarded, changesMetadata)] : []),
    ...(dropped.length > 0 ? [await dropMissingFilesStep(storage, dropping)] : []),
    ...[maxId, checkpoint].filter((step) => step !== undefined),
  ];
  const changesRows = rollsBack || dropped.length > 0;
  // This is checked as a change of properties, so that an append-only table can drop files that are already lost.
  const refusal =
    (steps.length > 0 ? refusalOf(base, "set-properties") : protocolRefusal(snapshot.protocol, root)) ??
    (changesRows ? uniFormRefusal(base.snapshot) : undefined);
  const hint =
    !needsCheckpoint && coversRules(request, "delta-hint-mismatch") ? await repairHint(log) : undefined;
  if (steps.length > 0 || hint !== undefined) ensureNoRefusal("read-only", refusal);
  if (corrected !== undefined) await ensureTypesFitFiles(stateOf(base, snapshot), work.signal);

  const configuration = new Map(restoring.configuration);
  if (maxId !== undefined) configuration.set(MAX_COLUMN_ID, maxId.value);
  const changes: Changes = {
    operation: rollsBack
      ? "RESTORE"
      : dropped.length > 0 || checkpoint || corrected
        ? "FSCK"
        : "SET TBLPROPERTIES",
    parameters: { version: rollsBack ? String(snapshot.version) : undefined },
    metadata:
      restoring.changesMetadata || maxId || corrected
        ? metadataWith(snapshot.metadata, { configuration })
        : undefined,
    removed: restoring.removed,
    added: restoring.added,
  };

  const native = corrected?.stored ?? base.snapshot.metadata.native;
  const before = { ...base.snapshot, metadata: { ...base.snapshot.metadata, native } };

  return {
    steps: hint === undefined ? steps : [...steps, hint.step],
    warnings: [],
    rowsLeft: changesRows ? rowsIn([...kept.values()]) : undefined,
    diff: steps.length === 0 ? undefined : diffOf(before, { ...changes, summary: "" }),
    revision: base.revision,
    async commit(summary, result, { signal }): Promise<Outcome> {
      signal.throwIfAborted();
      await hint?.write();
      if (steps.length === 0) return { kind: "committed", summary, result };
      if (needsCheckpoint) {
        // Should the commit fail, the checkpoint alone must not lower the highest column id.
        const metadata = metadataFrom(changes.metadata ?? native, base.snapshot.protocol);
        const state = maxId && !restoring.changesMetadata ? { ...base.snapshot, metadata } : base.snapshot;
        await (await import("../commit/checkpoint")).writeCheckpoint(log, state);
      }
      const attempt = { log, current: base, readVersion: base.snapshot.version, isBlindAppend: false };
      // The checkpoint has already changed what readers see, so it is too late to cancel.
      const outcome = await commitOnce(attempt, changes, needsCheckpoint ? UNCANCELLABLE : signal);
      if (outcome.kind !== "committed") return outcome.kind === "unknown" ? outcome : TABLE_CHANGED;
      const failure = checkpoint ? await checkpointNewest(log) : "";
      return { ...outcome, kind: "committed", summary: summary + failure, result };
    },
  };
}

export async function fixesIn(
  storage: Storage,
  root: string,
  file: string,
  work: Work,
): Promise<readonly RuleFix[]> {
  const corrected = await correctMetadata(
    { storage, root, listing: await listLog(storage, root) },
    () => true,
    work.signal,
  );
  return corrected?.file === file ? corrected.fixes : [];
}

export function planRepair(
  storage: Storage,
  root: string,
  request: RepairRequest,
  work: Work,
): Promise<Plan> {
  ensureKnownRules(request, [...deltaLinter.documentRules, ...deltaLinter.tableRules]);
  return planOfRepair(
    {
      computeRepair: (asked, current) => buildRepair(storage, root, asked, current),
      check: (current) => deltaLinter.checkTable(storage, root, "files", current),
    },
    request,
    work,
  );
}
