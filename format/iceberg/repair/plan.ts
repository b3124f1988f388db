// Repair Table: one new version that mends the document, the current snapshot and the version hint.
import { countText } from "../../base/display";
import { TableError } from "../../base/errors";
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
  isWhole,
  needsWholeRepair,
  planOfRepair,
  wants,
} from "../../common/repair/repair";
import type { Outcome, Plan, Preview } from "../../model/plan";
import type { Work } from "../../model/work";
import type { Storage } from "../../storage/storage";
import { diffOf } from "../commit/plans";
import { newSnapshotId, previewUpdates, writeSnapshot } from "../commit/snapshot";
import { type Update, applyUpdates, moveMain } from "../commit/updates";
import { writeRefusal } from "../commit/writability";
import { type TableSource, recordedPath } from "../metadata/source";
import { icebergLinter } from "../rules/linter";
import { type FileRepair, repairFiles } from "./files";
import { pastLostSnapshots } from "./lost-snapshots";
import {
  type LoadableVersion,
  type MendedVersion,
  lastGoodVersion,
  mendVersion,
  storedDocument,
  withEarlierCounters,
} from "./metadata";

/** A table's versions as their owner, a folder or a catalog, has them now. */
export interface Lineage {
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

async function soundVersion(
  storage: Storage,
  newest: MendedVersion,
  earlier: readonly string[],
  request: RepairRequest,
  signal: AbortSignal,
): Promise<LoadableVersion> {
  const { metadata, errors } = newest;
  if (typeof metadata === "string" && !isWhole(request))
    throw needsWholeRepair(errors[0]?.message ?? metadata);
  // Writers may have gone on committing to a table that still loads, so going back there takes an explicit wish.
  return typeof metadata === "string" ||
    (request.acceptLoss === true && isWhole(request) && errors.length > 0)
    ? lastGoodVersion(storage, newest, earlier, signal)
    : withEarlierCounters(storage, { ...newest, metadata }, earlier[0]);
}

function remainingErrors({ errors }: MendedVersion): string | undefined {
  const rules = [...new Set(errors.map(({ rule }) => rule))].join(", ");
  return errors.length === 0 ? undefined : `${countText(errors.length, "error")} (${rules})`;
}

/** Without them, the log would say that another snapshot is current, and time travel would follow it. */
function pointerUpdates({ metadata }: TableSource): Update[] {
  const [current, logged] = [metadata.currentSnapshot?.id, metadata.snapshotLog.at(-1)?.snapshotId];
  return current === undefined || current === logged ? [] : [moveMain(metadata, current)];
}

function diffFrom(stored: MendedVersion, after: JsonObject): Preview["diff"] {
  const before = storedDocument(stored);
  return before ? diffOf(before, after) : { before: stored.original, after: `${printJson(after, 2)}\n` };
}

async function workOut(lineage: Lineage, request: RepairRequest, work: Work): Promise<Repair> {
  const { storage, revision } = lineage;
  const newest = await mendVersion(storage, lineage.newest, request);
  const sound = await soundVersion(storage, newest, lineage.earlier, request, work.signal);

  const metadataFile = sound.file;
  const isEarlier = metadataFile !== newest.file;
  const loaded = await lineage.sourceOf(sound);
  const refusal = writeRefusal(loaded);
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });
  const source = isEarlier ? await pastLostSnapshots(loaded, work.signal) : loaded;
  const { metadata } = source;

  // Every new version moves the hint, so a hint that leads elsewhere is checked whatever was asked for.
  const hint = await lineage.hint?.check(source);
  const untouched: FileRepair = { target: metadata.currentSnapshot, dropped: [], steps: [], warnings: [] };
  const files = wants(request, "file-missing", "manifest-unreadable")
    ? await repairFiles(source, isEarlier, work)
    : untouched;
  const changes = [...sound.steps, ...files.steps];
  const steps = hint && (changes.length > 0 || wants(request, hint.rule)) ? [...changes, hint] : changes;

  const remaining = remainingErrors(sound);
  const losesRows = isEarlier || changes.some(({ doubt }) => doubt !== undefined) || files.steps.length > 0;

  const base = { ...source, metadata: { ...metadata, currentSnapshot: files.target } };
  const documentAfter = (updates: readonly Update[]): JsonObject =>
    applyUpdates(metadata, recordedPath(source, metadataFile), updates);
  const id = newSnapshotId(metadata);
  const isDropping = files.dropped.length > 0;
  const forecast = isDropping
    ? previewUpdates(base.metadata, id, { operation: "delete" })
    : pointerUpdates(base);

  return {
    steps,
    warnings: [
      ...files.warnings,
      ...(remaining === undefined ? [] : [`The metadata will still have ${remaining}.`]),
    ],
    rowsLeft: losesRows ? files.rowsLeft : undefined,
    diff: changes.length === 0 ? undefined : diffFrom(newest, documentAfter(forecast)),
    revision,
    commit: (summary, result, { signal }) =>
      NewFiles.during(storage, async (written): Promise<Outcome> => {
        if (changes.length === 0) {
          await lineage.hint?.move();
          return { kind: "committed", summary, result };
        }
        const change = { operation: "delete", added: [], removed: files.dropped } as const;
        const updates = isDropping ? await writeSnapshot(base, id, change, written, signal) : forecast;
        signal.throwIfAborted();
        const outcome = await lineage.publish(documentAfter(updates), sound);
        if (outcome.kind === "unknown") return outcome;
        return outcome.kind === "committed" ? { kind: "committed", summary, result } : TABLE_CHANGED;
      }),
  };
}

/** `read` is asked again when the plan is applied. */
export function planRepairOf(
  read: () => Promise<Lineage>,
  check: Repairer["check"],
  request: RepairRequest,
  work: Work,
): Promise<Plan> {
  ensureKnownRules(request, [...icebergLinter.documentRules, ...icebergLinter.tableRules]);
  return planOfRepair(
    { workOut: async (asked, current) => workOut(await read(), asked, current), check },
    request,
    work,
  );
}
