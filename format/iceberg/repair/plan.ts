// Repair Table: one new version that fixes the metadata document, the current snapshot and the version hint.
import { countText } from "../../base/display";
import { type JsonObject, printJson } from "../../base/json";
import { NewFiles } from "../../common/commit/new-files";
import type { CommitResult } from "../../common/commit/publish";
import {
  type Repair,
  type RepairRequest,
  type RepairStep,
  type Repairer,
  TABLE_CHANGED,
  ensureKnownRules,
  isFullRepair,
  needsFullRepair,
  planOfRepair,
  coversRules,
} from "../../common/repair/repair";
import { ensureTypesFitFiles } from "../../common/repair/stored-types";
import { ensureNoRefusal } from "../../common/plans";
import type { Outcome, Plan } from "../../model/plan";
import type { Preview } from "../../model/preview";
import type { Work } from "../../model/work";
import type { Storage } from "../../storage/storage";
import { diffOf } from "../commit/plans";
import { newSnapshotId, previewUpdates, writeSnapshot } from "../commit/snapshot-producer";
import { type Update, applyUpdates, moveMain } from "../commit/updates";
import { writeRefusal } from "../commit/writability";
import { type TableSource, recordedPath } from "../metadata/source";
import { icebergLinter } from "../rules/linter";
import { typeInvalid } from "../rules/schema/type-invalid";
import { stateOf } from "../scan/scan";
import { type FileRepair, repairFiles } from "./files";
import {
  type FixedVersion,
  type LoadableVersion,
  fixVersion,
  lastGoodVersion,
  storedDocument,
  withEarlierCounters,
  withLostCounters,
} from "./metadata";

/** A table's metadata files, as its folder or its catalog has them now. */
export interface MetadataVersions {
  readonly storage: Storage;
  readonly newest: string;
  /** Newest first. */
  readonly earlier: readonly string[];
  readonly revision: string;
  sourceOf(version: LoadableVersion): Promise<TableSource>;
  readonly hint?: { check(source: TableSource): Promise<RepairStep | undefined>; move(): Promise<void> };
  /** Makes `document`, which was built on `base`, the version after the newest. */
  publish(document: JsonObject, base: LoadableVersion): Promise<CommitResult>;
}

async function versionToRepair(
  storage: Storage,
  newest: FixedVersion,
  earlier: readonly string[],
  request: RepairRequest,
  signal: AbortSignal,
): Promise<LoadableVersion> {
  const { metadata, errors } = newest;
  if (typeof metadata === "string" && !isFullRepair(request))
    throw needsFullRepair(errors[0]?.message ?? metadata);
  // Writers may have kept committing to a table that still loads, so falling back there needs `accept_loss`.
  return typeof metadata === "string" ||
    (request.acceptLoss === true && isFullRepair(request) && errors.length > 0)
    ? lastGoodVersion(storage, newest, earlier, signal)
    : withEarlierCounters(storage, { ...newest, metadata }, earlier[0]);
}

function remainingErrors({ errors }: FixedVersion): string | undefined {
  const rules = [...new Set(errors.map(({ rule }) => rule))].join(", ");
  return errors.length === 0 ? undefined : `${countText(errors.length, "error")} (${rules})`;
}

/** Logs the current snapshot if the log ends with another one, which time travel would otherwise pick. */
function snapshotLogUpdates({ metadata }: TableSource): Update[] {
  const [current, logged] = [metadata.currentSnapshot?.id, metadata.snapshotLog.at(-1)?.snapshotId];
  return current === undefined || current === logged ? [] : [moveMain(metadata, current)];
}

function diffFrom(stored: FixedVersion, after: JsonObject): Preview["diff"] {
  const before = storedDocument(stored);
  return before ? diffOf(before, after) : { before: stored.original, after: `${printJson(after, 2)}\n` };
}

async function buildRepair(versions: MetadataVersions, request: RepairRequest, work: Work): Promise<Repair> {
  const { storage, revision } = versions;
  const newest = await fixVersion(storage, versions.newest, request);
  const start = await versionToRepair(storage, newest, versions.earlier, request, work.signal);

  const metadataFile = start.file;
  const isEarlier = metadataFile !== newest.file;
  const loaded = await versions.sourceOf(start);
  ensureNoRefusal("read-only", writeRefusal(loaded));
  const source = isEarlier ? await withLostCounters(loaded, work.signal) : loaded;
  const { metadata } = source;
  if (start.steps.some(({ rule }) => rule === typeInvalid.code))
    await ensureTypesFitFiles(stateOf(source), work.signal);

  // Publishing any version overwrites the hint, so the hint is checked whichever repairs were requested.
  const hint = await versions.hint?.check(source);
  const untouched: FileRepair = { target: metadata.currentSnapshot, dropped: [], steps: [], warnings: [] };
  const files = coversRules(request, "file-missing", "manifest-unreadable")
    ? await repairFiles(source, isEarlier, work)
    : untouched;
  const changes = [...start.steps, ...files.steps];
  const steps =
    hint && (changes.length > 0 || coversRules(request, hint.rule)) ? [...changes, hint] : changes;

  const remaining = remainingErrors(start);
  const losesRows =
    isEarlier || changes.some(({ whyRecoverable }) => whyRecoverable !== undefined) || files.steps.length > 0;

  const base = { ...source, metadata: { ...metadata, currentSnapshot: files.target } };
  const documentAfter = (updates: readonly Update[]): JsonObject =>
    applyUpdates(metadata, recordedPath(source, metadataFile), updates);
  const id = newSnapshotId(metadata);
  const isDropping = files.dropped.length > 0;
  const expectedUpdates = isDropping
    ? previewUpdates(base.metadata, id, { operation: "delete" })
    : snapshotLogUpdates(base);

  return {
    steps,
    warnings: [
      ...files.warnings,
      ...(remaining === undefined ? [] : [`The metadata will still have ${remaining}.`]),
    ],
    rowsLeft: losesRows ? files.rowsLeft : undefined,
    diff: changes.length === 0 ? undefined : diffFrom(newest, documentAfter(expectedUpdates)),
    revision,
    commit: (summary, result, { signal }) =>
      NewFiles.during(storage, async (written): Promise<Outcome> => {
        if (changes.length === 0) {
          await versions.hint?.move();
          return { kind: "committed", summary, result };
        }
        const change = { operation: "delete", added: [], removed: files.dropped } as const;
        const updates = isDropping ? await writeSnapshot(base, id, change, written, signal) : expectedUpdates;
        signal.throwIfAborted();
        const outcome = await versions.publish(documentAfter(updates), start);
        if (outcome.kind === "unknown") return outcome;
        return outcome.kind === "committed" ? { kind: "committed", summary, result } : TABLE_CHANGED;
      }),
  };
}

/** `read` is called again when the plan is applied. */
export function planRepairOf(
  read: () => Promise<MetadataVersions>,
  check: Repairer["check"],
  request: RepairRequest,
  work: Work,
): Promise<Plan> {
  ensureKnownRules(request, [...icebergLinter.documentRules, ...icebergLinter.tableRules]);
  return planOfRepair(
    { computeRepair: async (asked, current) => buildRepair(await read(), asked, current), check },
    request,
    work,
  );
}
