// Branches, tags and rolling back: all of them point a name at a snapshot that exists.
import { mapConcurrently } from "../../../base/concurrency";
import { countText, instantText, listText } from "../../../base/display";
import { TableError, invalid, notFound } from "../../../base/errors";
import { offerOf } from "../../../model/offer";
import type { OperationOf } from "../../../model/operation";
import { fieldById } from "../../../model/schema";
import { timestampMsOf } from "../../../base/time";
import { countsResult } from "../../../common/plans";
import { moveMain } from "../../commit/updates";
import type { ContentFile } from "../../manifests/model";
import { readSnapshotEntries } from "../../manifests/read";
import { MAIN_BRANCH, type Metadata, type Snapshot, ancestorsOf } from "../../metadata/metadata";
import { activeFields } from "../../metadata/partitioning";
import { retypedFinder } from "../../metadata/retyped";
import { operationOf, resolveVersion, snapshotDescription } from "../../metadata/versions";
import type { TableSource } from "../../metadata/source";
import type { Edit } from "../../commit/plans";

export function snapshotText(snapshot: Snapshot): string {
  const facts = [operationOf(snapshot), snapshotDescription(snapshot), instantText(snapshot.timestampMs)];
  return `${snapshot.id} (${facts.filter((fact) => fact !== "").join(", ")})`;
}

export function createRef(metadata: Metadata, change: OperationOf<"create-ref">): Edit {
  const { type, name, whenExists } = change;
  const existing = metadata.refs.get(name);
  if (name.trim() === "") throw invalid(`A ${type}'s name cannot be blank.`, "Give it a name.");
  if (existing !== undefined && whenExists === "keep")
    return { updates: [], summary: `The ${existing.type} ${name} already exists.` };
  if (name === MAIN_BRANCH)
    throw invalid("main is the table's current state.", "Choose another name. To move main, roll back.");
  if (existing !== undefined && (whenExists === undefined || existing.type !== type)) {
    throw invalid(
      `There is already a ${existing.type} named ${name}.`,
      `Choose another name, or drop that ${existing.type} first.`,
    );
  }
  if (existing === undefined && whenExists === "replace")
    throw notFound(`There is no ${type} named ${name}.`, "Use CREATE OR REPLACE.");
  if (type === "tag" && (change.minSnapshotsToKeep ?? change.maxSnapshotAgeMs) !== undefined) {
    throw invalid(
      "A tag holds one snapshot, so it has no snapshot retention.",
      "Use RETAIN alone, or make a branch.",
    );
  }
  const { snapshot } = resolveVersion(metadata, change.at);
  if (snapshot === undefined)
    throw invalid(`The table has no snapshot for the ${type} to point at.`, "Insert some rows first.");

  return {
    updates: [
      {
        action: "set-snapshot-ref",
        "ref-name": name,
        "snapshot-id": snapshot.id,
        type,
        "max-ref-age-ms": change.maxRefAgeMs ?? existing?.maxRefAgeMs,
        "min-snapshots-to-keep": change.minSnapshotsToKeep ?? existing?.minSnapshotsToKeep,
        "max-snapshot-age-ms": change.maxSnapshotAgeMs ?? existing?.maxSnapshotAgeMs,
      },
    ],
    summary: `${existing === undefined ? `Create the ${type} ${name} at` : `Move the ${type} ${name} to`} snapshot ${snapshot.id}.`,
    details: [`Snapshot ${snapshotText(snapshot)} will not expire while the ${type} exists.`],
    warnings: existing === undefined ? [] : [`It points at snapshot ${existing.snapshotId} now.`],
  };
}

export function dropRef(metadata: Metadata, { type, name, ifExists }: OperationOf<"drop-ref">): Edit {
  const ref = metadata.refs.get(name);
  if (name === MAIN_BRANCH)
    throw invalid("main is the table's current state, and cannot be dropped.", "To move it, roll back.");
  if (ref === undefined && ifExists === true)
    return { updates: [], summary: `There is no ${type} named ${name}.` };
  if (ref === undefined) {
    const names = [...metadata.refs].filter(([, other]) => other.type === type).map(([other]) => other);
    throw notFound(
      `There is no ${type} named ${name}.`,
      names.length === 0 ? "The table has none." : `The table has ${listText(names)}.`,
    );
  }
  if (ref.type !== type)
    throw invalid(`${name} is a ${ref.type}, not a ${type}.`, `Use DROP ${ref.type.toUpperCase()}.`);
  return {
    updates: [{ action: "remove-snapshot-ref", "ref-name": name }],
    summary: `Drop the ${type} ${name}.`,
    warnings: [
      `Snapshot ${ref.snapshotId} stays for now, but this ${type} will no longer keep it from expiring.`,
    ],
  };
}

/** Refuses to make a snapshot current if its files are gone, or a source column of its partition spec was dropped. */
export async function ensureUsable(
  source: TableSource,
  target: Snapshot,
  signal: AbortSignal,
  wanted?: readonly ContentFile[],
): Promise<void> {
  const { metadata, storage } = source;
  const retyped = [...retypedFinder(metadata)(target.id).values()];
  if (retyped.length > 0) {
    throw invalid(
      `The type of ${listText(retyped)} has been replaced since snapshot ${target.id}, so the table could not read its files.`,
      `Bring back its rows and columns with CREATE OR REPLACE TABLE t AS SELECT * FROM t VERSION AS OF ${target.id}.`,
    );
  }
  const files = wanted ?? (await readSnapshotEntries(source, target, signal)).map(({ file }) => file);
  await mapConcurrently(files, signal, async ({ path }) => {
    if ((await storage.stat(source.resolve(path))) !== undefined) return;
    throw notFound(
      `Snapshot ${target.id} needs ${path}, which does not exist.`,
      "Restore the file, or choose another snapshot.",
    );
  });
  const specs = metadata.specs.filter(({ id }) => files.some(({ specId }) => specId === id));
  const orphaned = specs
    .flatMap(activeFields)
    .find(({ sourceId }) => fieldById(metadata.schema.fields, sourceId) === undefined);
  if (orphaned !== undefined) {
    throw invalid(
      `Snapshot ${target.id} is partitioned by ${orphaned.name}, whose column has since been dropped.`,
      `Copy the rows that you need with INSERT … SELECT … FROM t VERSION AS OF ${target.id}.`,
    );
  }
}

export function rollBackTarget(metadata: Metadata, { to, anyVersion }: OperationOf<"roll-back">): Snapshot {
  const ancestors = ancestorsOf(metadata, metadata.currentSnapshot);
  // As in Spark, a time means the newest ancestor that was made before it.
  const target =
    to.kind === "timestamp" && anyVersion !== true
      ? ancestors.find(({ timestampMs }) => timestampMs < timestampMsOf(to.timestamp))
      : resolveVersion(metadata, to).snapshot;
  if (target === undefined)
    throw notFound(
      "The table has no snapshot that early to roll back to.",
      "SELECT * FROM t.history lists them.",
    );
  if (anyVersion !== true && !ancestors.includes(target)) {
    const version = { kind: "version", id: String(target.id) } as const;
    throw new TableError({
      code: "invalid",
      message: `Snapshot ${target.id} is not an ancestor of the current one.`,
      remedy: `To make it current all the same, use CALL system.set_current_snapshot('t', ${target.id}).`,
      editorRemedy: "It can be made current all the same.",
      offer: offerOf("Make It Current…", { kind: "roll-back", to: version, anyVersion: true }),
    });
  }
  return target;
}

export async function rollBack(
  source: TableSource,
  change: OperationOf<"roll-back">,
  signal: AbortSignal,
): Promise<Edit> {
  const { metadata } = source;
  const current = metadata.currentSnapshot;
  const [ancestors, target] = [ancestorsOf(metadata, current), rollBackTarget(metadata, change)];
  const result = countsResult({ previous_snapshot_id: current?.id ?? null, current_snapshot_id: target.id });
  if (target === current)
    return { updates: [], summary: `Snapshot ${target.id} is already current.`, result };

  await ensureUsable(source, target, signal);
  const kept = new Set(ancestorsOf(metadata, target));
  const undone = ancestors.filter((snapshot) => !kept.has(snapshot));
  const undoneText = `${countText(undone.length, "commit")} will be undone: ${listText(undone.map(snapshotText), 5)}.`;
  return {
    updates: [moveMain(metadata, target.id)],
    summary: ancestors.includes(target)
      ? `Roll back to snapshot ${target.id}.`
      : `Make snapshot ${target.id} current.`,
    details: [
      `It is ${snapshotText(target)}.`,
      "The schema stays as it is. No file is deleted, so this can be reversed until snapshots expire.",
    ],
    warnings: undone.length === 0 ? [] : [undoneText],
    result,
  };
}
