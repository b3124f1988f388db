// From what an operation intends to the Plan that a person approves.
import { type JsonObject, asStringMap, isObject, optional, parseJson, printJson } from "../../base/json";
import { NO_RESULT, type Plan, type Preview, type ResultSet, unchangedPlan } from "../../model/plan";
import type { Field } from "../../model/schema";
import { type Changes, type Intent, applyIntent } from "./apply";
import { ensureManifestsPossible, keepsManifests } from "./symlink-manifests";
import type { LogFile, TableMetadata } from "../log/actions";
import { protocolToJson, upgradeWarnings } from "../log/protocol";
import type { Snapshot } from "../log/replay";
import { printSchema } from "../log/schema";
import type { DeltaSource } from "../log/source";

/** As much of a commit as is known before any file is written. */
export interface Edit extends Omit<Changes, "added"> {
  /** An imperative sentence, such as `Rename a to b.` */
  readonly summary: string;
  readonly details?: readonly string[];
  readonly warnings?: readonly string[];
  readonly result?: ResultSet;
}

const FILES_SHOWN = 200;

export function metadataWith(
  { native, fields: before, partitionFields, configuration }: TableMetadata,
  changed: { readonly fields?: readonly Field[]; readonly configuration?: ReadonlyMap<string, string> },
): JsonObject {
  const { fields = before } = changed;
  return {
    ...native,
    schemaString: changed.fields === undefined ? native.schemaString : printSchema(fields),
    partitionColumns: partitionFields.map(
      ({ id, name }) => fields.find((field) => field.id === id)?.name ?? name,
    ),
    configuration: Object.fromEntries(changed.configuration ?? configuration),
  };
}

/** With the JSON that the log keeps inside strings spelled out. */
export function readableAction(body: JsonObject): JsonObject {
  const expanded = ["schemaString", "stats"].flatMap((key) => {
    try {
      return typeof body[key] === "string" ? [[key, parseJson(body[key])] as const] : [];
    } catch {
      return [];
    }
  });
  return { ...body, ...Object.fromEntries(expanded) };
}

export function diffOf(before: Snapshot | undefined, edit: Edit): Preview["diff"] {
  const print = (
    protocol: Snapshot["protocol"] | undefined,
    metadata: JsonObject | undefined,
    rest: JsonObject,
  ): string =>
    protocol === undefined || !isObject(metadata)
      ? ""
      : `${printJson({ ...rest, protocol: protocolToJson(protocol), metaData: readableAction(metadata) }, 2)}\n`;
  const paths = (files: readonly LogFile[]): JsonObject => ({
    filesThatGo: files.slice(0, FILES_SHOWN).map(({ native }) => native.path ?? null),
  });
  const version = (before?.version ?? -1) + 1;
  const commit = { operation: edit.operation, operationParameters: edit.parameters };
  return {
    before: print(before?.protocol, before?.metadata.native, {
      version: version - 1,
      ...(edit.removed?.length ? paths(edit.removed) : {}),
    }),
    after: print(edit.protocol ?? before?.protocol, edit.metadata ?? before?.metadata.native, {
      version,
      commit,
    }),
  };
}

/** New properties may turn on symlink manifests, or what they cannot describe. */
function ensureManifestsAllow({ files }: Snapshot, { metadata, removed }: Edit): void {
  const configuration = metadata && optional(metadata, "configuration", asStringMap);
  if (configuration === undefined || !keepsManifests(configuration)) return;
  const gone = new Set(removed);
  ensureManifestsPossible(
    configuration,
    [...files.values()].filter((file) => !gone.has(file)),
  );
}

export function planOf(source: DeltaSource, edit: Edit, intent: Intent): Plan {
  const { snapshot } = source;
  ensureManifestsAllow(snapshot, edit);
  const { summary, details = [], warnings = [], result = NO_RESULT } = edit;
  const upgrade = upgradeWarnings(snapshot.protocol, edit.protocol ?? snapshot.protocol);
  return {
    preview: {
      summary,
      details,
      warnings: [...upgrade, ...warnings],
      changesTable: true,
      diff: diffOf(snapshot, edit),
    },
    expected: result,
    apply: (work) => applyIntent(source, intent, work),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

/** Plans a commit that writes no files. Text in place of an edit says why there is nothing to do. */
export function planEdit(source: DeltaSource, edit: Edit | string, reads?: Intent["reads"]): Plan {
  if (typeof edit === "string") return unchangedPlan(edit);
  return planOf(source, edit, {
    reads,
    prepare: () => Promise.resolve({ ...edit, result: edit.result ?? NO_RESULT }),
  });
}

/** One row of counts, under the names that Spark gives them. */
export function countsResult(counts: Readonly<Record<string, number | null>>): ResultSet {
  return {
    columns: Object.keys(counts).map((name) => ({ name, type: "long" })),
    rows: [Object.values(counts).map((count) => (count === null ? null : String(count)))],
  };
}
