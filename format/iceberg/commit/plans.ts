// Builds the Plan that the user approves from an operation's updates.
import { type Json, type JsonObject, isArray, printJson } from "../../base/json";
import { NO_RESULT, type ResultSet } from "../../model/result";
import { type Plan, unchangedPlan } from "../../model/plan";
import type { Preview } from "../../model/preview";
import { type Description, changePlan } from "../../common/plans";
import type { TableOperations } from "./table-operations";
import { type PendingCommit, commitWithRetries, staleIfInvalid } from "./apply";
import { definitionAfter } from "./definition";
import { requirementsFor } from "./requirements";
import { type Update, documentAfter } from "./updates";
import type { TableSource } from "../metadata/source";

/** The version that a change is planned against, and the `TableOperations` that commits it. */
export interface CommitBase {
  readonly operations: TableOperations;
  readonly source: TableSource;
}

/** What an operation would do to one version of a table. No updates means that the table is already as asked. */
export interface Edit extends Description {
  readonly updates: readonly Update[];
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

export function planOf({ operations, source }: CommitBase, edit: Edit, pending: PendingCommit): Plan {
  const { updates, summary, details = [], warnings = [], result = NO_RESULT } = edit;
  const preview = { summary, details, warnings };
  if (updates.length === 0)
    return { ...unchangedPlan(summary, result), preview: { ...preview, changesTable: false } };
  const diff = diffOf(source.metadata.document, documentAfter(source, updates));
  const plan = changePlan((work) => commitWithRetries(operations, source, pending, work), result, {
    ...preview,
    diff,
  });
  return { ...plan, definitionAfter: () => definitionAfter(source, updates) };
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
    prepare: (_files, work) => async (current) => {
      try {
        const edit = current === base.source ? planned : await editOf(current, work.signal);
        const { updates, summary, result = NO_RESULT } = edit;
        if (summary !== planned.summary)
          return { kind: "stale", reason: "Another commit changed what this would do." };
        return { kind: "ready", updates, summary, result };
      } catch (error) {
        return staleIfInvalid(error);
      }
    },
  });
}

/** The one-row result of a Spark procedure, with Spark's column types. A count that is not yet known is null. */
export function procedureResult(counts: Readonly<Record<string, number | null>>): ResultSet {
  const isBytes = (name: string): boolean => name.endsWith("_bytes_count");
  const named = Object.entries(counts);
  return {
    columns: named.map(([name]) => ({ name, type: isBytes(name) ? "long" : "int" })),
    rows: [named.map(([name, value]) => (value !== null && isBytes(name) ? String(value) : value))],
  };
}
