// Repair Table: one new version that mends the document, the current snapshot and the version hint.
import { type JsonObject, printJson } from "../../codec/json";
import { countText } from "../../display";
import { TableError, present } from "../../errors";
import type { Outcome, Plan, Preview, Work } from "../../plan";
import {
  type Repair,
  type RepairRequest,
  TABLE_CHANGED,
  ensureKnownRules,
  isWhole,
  needsWholeRepair,
  planOfRepair,
  wants,
} from "../../repair";
import { joinLocation } from "../../storage/location";
import { NewFiles } from "../../storage/new-files";
import type { Storage } from "../../storage/storage";
import {
  catalogRefusal,
  folderCatalog,
  publishVersion,
  revisionOf,
  sourceFrom,
  updateHint,
} from "../catalogs/folder";
import { METADATA_FOLDER, type VersionedFile, listVersionedFiles } from "../catalogs/metadata-files";
import { newSnapshotId, previewUpdates, writeSnapshot } from "../commit/snapshot";
import { type Update, applyUpdates, moveMain } from "../commit/updates";
import { writeRefusal } from "../commit/writability";
import { hasGzippedMetadata } from "../metadata/settings";
import { diffOf } from "../operations/plans";
import { icebergLinter } from "../rules/linter";
import { type TableSource, recordedPath } from "../source";
import { type FileRepair, repairFiles } from "./files";
import { repairHint } from "./hint";
import { pastLostSnapshots } from "./lost-snapshots";
import {
  type LoadableVersion,
  type MendedVersion,
  lastGoodVersion,
  mendVersion,
  storedDocument,
  withEarlierCounters,
} from "./metadata";

/** Newest first. A repair needs one newest version, in a folder that no catalog owns. */
async function ownVersions(storage: Storage, root: string): Promise<VersionedFile[]> {
  const files = await listVersionedFiles(storage, joinLocation(root, METADATA_FOLDER));
  if (files.some(({ naming }) => naming === "catalog")) {
    // Loading finds out whether it is a copy, or damaged, and each has a remedy of its own.
    const source = await folderCatalog(storage, root).load();
    throw new TableError({ code: "read-only", ...(source.readOnly ?? catalogRefusal(root)) });
  }
  const [first, second] = files;
  if (first === undefined || first.version !== second?.version) return files;
  throw new TableError({
    code: "corrupt",
    message: `In ${root}, ${first.name} and ${second.name} claim one version, and each may hold rows that the other lacks.`,
    remedy: "Compare the two, and move the stray one out of the folder.",
  });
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

async function workOut(storage: Storage, root: string, request: RepairRequest, work: Work): Promise<Repair> {
  const folder = joinLocation(root, METADATA_FOLDER);
  const versions = await ownVersions(storage, root);
  const [newestFile = "", ...earlier] = versions.map(({ name }) => joinLocation(folder, name));
  const revision = await revisionOf(storage, [newestFile]);
  const newest = await mendVersion(storage, newestFile, request);
  const sound = await soundVersion(storage, newest, earlier, request, work.signal);

  const metadataFile = sound.file;
  const isEarlier = metadataFile !== newest.file;
  const loaded = await sourceFrom(storage, {
    metadata: sound.metadata,
    metadataFile,
    root,
    revision,
    provenance: "",
  });
  // A copy must load to be adopted, and its failure to load says how to get there.
  if (loaded.isMoved) await folderCatalog(storage, root).load();
  const refusal = writeRefusal(loaded);
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });
  const source = isEarlier ? await pastLostSnapshots(loaded, work.signal) : loaded;
  const { metadata } = source;

  // Every new version moves the hint, so a hint that leads elsewhere is checked whatever was asked for.
  const hint = await repairHint(source, versions);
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
  const version = present(versions[0], "a version").version;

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
          await updateHint(storage, folder, version);
          return { kind: "committed", summary, result };
        }
        const change = { operation: "delete", added: [], removed: files.dropped } as const;
        const updates = isDropping ? await writeSnapshot(base, id, change, written, signal) : forecast;
        signal.throwIfAborted();
        // Writers that race from the stored version must race for one name, even if a fix has just turned gzip on.
        const isGzipped =
          hasGzippedMetadata(metadata) && sound.original.includes('"write.metadata.compression-codec"');
        const outcome = await publishVersion(storage, root, version + 1, documentAfter(updates), isGzipped);
        if (outcome.kind === "unknown") return outcome;
        return outcome.kind === "committed" ? { kind: "committed", summary, result } : TABLE_CHANGED;
      }),
  };
}

export function planRepair(
  storage: Storage,
  root: string,
  request: RepairRequest,
  work: Work,
): Promise<Plan> {
  ensureKnownRules(request, [...icebergLinter.documentRules, ...icebergLinter.tableRules]);
  return planOfRepair(
    {
      workOut: (asked, current) => workOut(storage, root, asked, current),
      check: (current) => icebergLinter.checkTable(storage, root, "files", current),
    },
    request,
    work,
  );
}
