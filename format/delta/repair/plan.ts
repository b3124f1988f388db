// Repair Table: one commit that drops missing data files or returns to the last good version, and the hint.
import { sumOf } from "../../collections";
import { countText } from "../../display";
import { TableError } from "../../errors";
import type { Outcome, Plan, Work } from "../../plan";
import {
  type Repair,
  type RepairRequest,
  type RepairStep,
  TABLE_CHANGED,
  damageOf,
  ensureKnownRules,
  namesText,
  needsWholeRepair,
  planOfRepair,
  wants,
} from "../../repair";
import { fileName } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { type Changes, commitOnce } from "../commit/apply";
import type { LogFile } from "../log/actions";
import { hasCommitTimestamps } from "../log/history";
import { listLog } from "../log/listing";
import { protocolRefusal } from "../log/protocol";
import { type Log, type Snapshot, replay } from "../log/replay";
import { highestMappingId } from "../log/schema";
import { type DeltaSource, loadSource } from "../log/source";
import { recordCount } from "../log/values";
import { MAX_COLUMN_ID } from "../operations/definition";
import { diffOf, metadataWith } from "../operations/plans";
import { refusalOf } from "../operations/refusals";
import { restoringChanges } from "../operations/restore";
import { deltaLinter } from "../rules/linter";
import { repairHint } from "./hint";
import { type GoodVersion, ensureOnlyRowsAreLost, ensureOthersFailToo, lastGoodVersion } from "./versions";

const FILE_RULES = ["delta-file-missing", "delta-dv-corrupt", "delta-log-incomplete", "delta-action-invalid"];

function droppingStep(files: readonly LogFile[], { files: all }: Snapshot): RepairStep {
  const rows = sumOf(files, (file) => (recordCount(file) ?? NaN) - (file.vector?.cardinality ?? 0));
  const amount = Number.isNaN(rows) ? "an unknown number of rows" : countText(rows, "row");
  return {
    rule: "delta-file-missing",
    title: `Drop ${countText(files.length, "missing data file")}, with ${amount}`,
    details: [`Missing: ${namesText(files.map(({ location }) => fileName(location)))}.`],
    warning: `The table loses ${amount}${files.length === all.size ? ", which is every row that it has" : ""}. If the files can be restored, do that instead. Earlier versions that list them stay unreadable.`,
  };
}

function returningStep({ listing }: Log, { snapshot, newest, cause = "" }: GoodVersion): RepairStep {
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
    warning: `${undone} will be undone: added rows go, and deleted rows come back. If the file can be restored, do that instead.`,
  };
}

function counterStep({ metadata }: Snapshot): (RepairStep & { readonly value: string }) | undefined {
  const highest = metadata.mapping === "none" ? 0 : highestMappingId(metadata.fields);
  if (highest === 0 || Number(metadata.configuration.get(MAX_COLUMN_ID)) >= highest) return undefined;
  const title = `Raise ${MAX_COLUMN_ID} to ${highest}`;
  return { rule: "delta-column-mapping-invalid", title, value: String(highest) };
}

async function stateToKeep(log: Log, request: RepairRequest, work: Work): Promise<GoodVersion> {
  if (wants(request, ...FILE_RULES)) return lastGoodVersion(log, work);
  const snapshot = await replay(log, log.listing.latest).catch(damageOf);
  if (typeof snapshot === "string") throw needsWholeRepair(snapshot);
  return { snapshot, newest: snapshot, missing: new Set() };
}

/** The state that the commit builds on. Past a damaged commit, that is the last readable one under a new number. */
async function baseOf(log: Log, { newest }: GoodVersion): Promise<DeltaSource> {
  const { storage, root, listing } = log;
  if (newest.version === listing.latest) return loadSource(storage, root);
  await ensureOnlyRowsAreLost(log, newest.version);
  if (hasCommitTimestamps(newest) || listing.checkpoints.some(({ version }) => version === listing.latest)) {
    throw new TableError({
      code: "corrupt",
      message: `The log of ${root} cannot be read past version ${newest.version}, and readers would need the damaged file even after a repair.`,
      remedy: "Restore the damaged file from a backup. lakescope lint names it.",
    });
  }
  const snapshot = { ...newest, version: listing.latest };
  return { ...log, snapshot, revision: `${listing.latest} damaged`, stamp: "", checksum: "absent" };
}

async function workOut(storage: Storage, root: string, request: RepairRequest, work: Work): Promise<Repair> {
  const log = { storage, root, listing: await listLog(storage, root) };
  const good = await stateToKeep(log, request, work);
  if (request.acceptLoss !== true) await ensureOthersFailToo(log, good.newest.version + 1);
  const base = await baseOf(log, good);
  const { snapshot, missing } = good;
  const isReturning = snapshot.version < log.listing.latest;
  const needsCheckpoint = good.newest.version < log.listing.latest;

  const files = [...snapshot.files.values()];
  const dropped = files.filter(({ location }) => missing.has(location));
  const counter = wants(request, "delta-column-mapping-invalid") ? counterStep(base.snapshot) : undefined;
  const steps = [
    ...(isReturning ? [returningStep(log, good)] : []),
    ...(dropped.length > 0 ? [droppingStep(dropped, snapshot)] : []),
    ...(counter === undefined ? [] : [counter]),
  ];
  // An append-only table does not get lost rows back by refusing to admit their loss.
  const refusal =
    steps.length > 0 ? refusalOf(base, "set-properties") : protocolRefusal(snapshot.protocol, root);
  const hint = !needsCheckpoint && wants(request, "delta-hint-mismatch") ? await repairHint(log) : undefined;
  if (refusal !== undefined && (steps.length > 0 || hint !== undefined))
    throw new TableError({ code: "read-only", ...refusal });

  const kept = new Map([...snapshot.files].filter(([location]) => !missing.has(location)));
  const restoring = restoringChanges(base.snapshot, { ...snapshot, files: kept });
  const configuration = new Map([
    ...restoring.configuration,
    ...(counter ? [[MAX_COLUMN_ID, counter.value] as const] : []),
  ]);
  const changes: Changes = {
    operation: isReturning ? "RESTORE" : dropped.length > 0 ? "FSCK" : "SET TBLPROPERTIES",
    parameters: { version: isReturning ? String(snapshot.version) : undefined },
    metadata:
      restoring.changesMetadata || counter ? metadataWith(snapshot.metadata, { configuration }) : undefined,
    removed: restoring.removed,
    added: restoring.added,
  };

  return {
    steps: hint === undefined ? steps : [...steps, hint.step],
    warnings: [],
    diff: steps.length === 0 ? undefined : diffOf(base.snapshot, { ...changes, summary: "" }),
    revision: base.revision,
    async commit(summary, result, { signal }): Promise<Outcome> {
      signal.throwIfAborted();
      await hint?.write();
      if (steps.length === 0) return { kind: "committed", summary, result };
      if (needsCheckpoint) await (await import("../commit/checkpoint")).writeCheckpoint(log, base.snapshot);
      const attempt = { log, current: base, readVersion: base.snapshot.version, isBlindAppend: false };
      // The checkpoint has already changed what readers see, so it is too late to cancel.
      const outcome = await commitOnce(
        attempt,
        changes,
        needsCheckpoint ? new AbortController().signal : signal,
      );
      if (outcome.kind === "unknown") return outcome;
      return outcome.kind === "committed" ? { kind: "committed", summary, result } : TABLE_CHANGED;
    },
  };
}

export function planRepair(
  storage: Storage,
  root: string,
  request: RepairRequest,
  work: Work,
): Promise<Plan> {
  ensureKnownRules(request, [...deltaLinter.documentRules, ...deltaLinter.tableRules]);
  return planOfRepair((current) => workOut(storage, root, request, current), work);
}
