// Builds the Plan that a user previews and applies, from an operation's changes.
import { type JsonObject, asStringMap, optional, parseJson, printJson } from "../../base/json";
import { NO_RESULT } from "../../model/result";
import { type Plan, unchangedPlan } from "../../model/plan";
import type { Preview } from "../../model/preview";
import type { Field } from "../../model/schema";
import { type Description, changePlan } from "../../common/plans";
import { type Changes, type Intent, commitWithRetries } from "./apply";
import { definitionAfter } from "./definition";
import { ensureManifestsPossible, keepsManifests } from "./symlink-manifests";
import type { TableMetadata } from "../log/actions";
import { protocolToJson, upgradeWarnings } from "../log/protocol";
import type { Snapshot } from "../log/replay";
import { printSchema } from "../log/schema";
import type { DeltaSource } from "../log/source";

/** As much of a commit as is known before any file is written. */
export type Edit = Omit<Changes, "added"> & Description;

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

/** The action with the JSON in its `schemaString` and `stats` strings parsed, for display. */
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
    rest: JsonObject,
    protocol = before?.protocol,
    metadata = before?.metadata.native,
  ): string =>
    protocol === undefined || metadata === undefined
      ? ""
      : `${printJson({ ...rest, protocol: protocolToJson(protocol), metaData: readableAction(metadata) }, 2)}\n`;
  const paths = (edit.removed ?? []).slice(0, FILES_SHOWN).map(({ native }) => native.path ?? null);
  const version = before?.version ?? -1;
  const commit = { operation: edit.operation, operationParameters: edit.parameters };
  return {
    before: print({ version, filesThatGo: paths.length > 0 ? paths : undefined }),
    after: print({ version: version + 1, commit }, edit.protocol, edit.metadata),
  };
}

/** New properties may turn on symlink manifests, or a feature that those cannot be combined with. */
function ensureManifestsAllow({ files }: Snapshot, { metadata, removed }: Edit): void {
  const configuration = metadata && optional(metadata, "configuration", asStringMap);
  if (configuration === undefined || !keepsManifests(configuration)) return;
  const gone = new Set(removed);
  const kept = [...files.values()].filter((file) => !gone.has(file));
  ensureManifestsPossible(configuration, kept);
}

/** `before` is undefined for a new table. */
export function previewedPlan(before: Snapshot | undefined, edit: Edit, apply: Plan["apply"]): Plan {
  const { summary, details = [], warnings = [], result = NO_RESULT } = edit;
  const plan = changePlan(apply, result, { summary, details, warnings, diff: diffOf(before, edit) });
  return { ...plan, definitionAfter: () => definitionAfter(before, edit) };
}

export function planOf(source: DeltaSource, edit: Edit, intent: Intent): Plan {
  const { snapshot } = source;
  ensureManifestsAllow(snapshot, edit);
  const upgrade = upgradeWarnings(snapshot.protocol, edit.protocol ?? snapshot.protocol);
  const warnings = [...upgrade, ...(edit.warnings ?? [])];
  return previewedPlan(snapshot, { ...edit, warnings }, (work) => commitWithRetries(source, intent, work));
}

/** Plans a commit that writes no files. Text in place of an edit says why there is nothing to do. */
export function planEdit(source: DeltaSource, edit: Edit | string, reads?: Intent["reads"]): Plan {
  if (typeof edit === "string") return unchangedPlan(edit);
  return planOf(source, edit, {
    reads,
    prepare: () => Promise.resolve({ ...edit, result: edit.result ?? NO_RESULT }),
  });
}
