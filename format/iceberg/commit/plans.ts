// Builds the Plan that the user approves from an operation's updates.
import { type Json, type JsonObject, isArray, printJson } from "../../base/json";
import { NO_RESULT, type Plan, type Preview, type ResultSet } from "../../model/plan";
import type { TableOperations } from "./table-operations";
import { type PendingCommit, commitWithRetries, staleIfInvalid } from "./apply";
import { requirementsFor } from "./requirements";
import { type Update, applyUpdates } from "./updates";
import { type TableSource, recordedPath } from "../metadata/source";

/** The version that a change is planned against, and the `TableOperations` that commits it. */
export interface CommitBase {
  readonly operations: TableOperations;
  readonly source: TableSource;
}

/** What an operation would do to one version of a table. No updates means that the table is already as asked. */
export interface Edit {
  readonly updates: readonly Update[];
  /** An imperative sentence, such as `Rename a to b.` */
  readonly summary: string;
  readonly details?: readonly string[];
  readonly warnings?: readonly string[];
  readonly result?: ResultSet;
}

const HISTORY_KEYS = ["snapshots", "snapshot-log", "metadata-log"];
const HISTORY_SHOWN = 3;

/** How many leading entries the two lists share. The last few are never counted, so that the diff shows them. */
function sharedHistory(before: Json | undefined, after: Json | undefined): number {
  if (!isArray(before) || !isArray(after)) return 0;
  const early = before.slice(0, -HISTORY_SHOWN);
  const changed = early.findIndex(
    (entry, index) => entry !== after[index] && printJson(entry) !== printJson(after[index] ?? null),
  );
  return changed < 0 ? early.length : changed;
}

/** Both sides leave out the same early entries, so that only real changes differ. */
export function diffOf(before: JsonObject, after: JsonObject): NonNullable<Preview["diff"]> {
  const shared = HISTORY_KEYS.map((key) => [key, sharedHistory(before[key], after[key])] as const);
  const print = (document: JsonObject): string => {
    const cuts = shared.flatMap(([key, hidden]): [string, Json][] => {
      const entries = document[key];
      return hidden > 0 && isArray(entries)
        ? [[key, [`… ${hidden} earlier entries …`, ...entries.slice(hidden)]]]
        : [];
    });
    return `${printJson({ ...document, ...Object.fromEntries(cuts) }, 2)}\n`;
  };
  return { before: print(before), after: print(after) };
}

function previewOf({ source }: CommitBase, { updates, summary, details = [], warnings = [] }: Edit): Preview {
  if (updates.length === 0) return { summary, details, warnings, changesTable: false };
  const after = applyUpdates(source.metadata, recordedPath(source, source.metadataFile), updates);
  return { summary, details, warnings, changesTable: true, diff: diffOf(source.metadata.document, after) };
}

export function planOf(base: CommitBase, edit: Edit, pending: PendingCommit): Plan {
  const expected = edit.result ?? NO_RESULT;
  return {
    preview: previewOf(base, edit),
    expected,
    apply: (work) =>
      edit.updates.length === 0
        ? Promise.resolve({ kind: "unchanged", summary: edit.summary, result: expected })
        : commitWithRetries(base.operations, base.source, pending, work),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

/**
 * Plans a metadata-only change. Each attempt computes the edit again on the newest version, and commits only if it is
 * still valid and its summary is the same as in the preview.
 */
export async function planEdit(
  base: CommitBase,
  editOf: (source: TableSource, signal: AbortSignal) => Edit | Promise<Edit>,
  signal: AbortSignal,
): Promise<Plan> {
  const planned = await editOf(base.source, signal);
  return planOf(base, planned, {
    requirements: requirementsFor(base.source.metadata, planned.updates),
    prepare: (_files, work) =>
      Promise.resolve(async (current) => {
        try {
          const edit = current === base.source ? planned : await editOf(current, work.signal);
          const { updates, summary, result = NO_RESULT } = edit;
          if (summary !== planned.summary)
            return { kind: "stale", reason: "Another commit changed what this would do." };
          return { kind: "ready", updates, summary, result };
        } catch (error) {
          return staleIfInvalid(error);
        }
      }),
  });
}
