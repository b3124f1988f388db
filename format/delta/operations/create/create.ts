import { randomUUID } from "node:crypto";
import { countText } from "../../../base/display";
import { invalid } from "../../../base/errors";
import { printJson } from "../../../base/json";
import { NewFiles } from "../../../common/commit/new-files";
import { ensureDistinctNames, ensurePlainColumns, withFreshIds } from "../../../common/schema/edits";
import type { OperationOf } from "../../../model/operation";
import { NO_RESULT } from "../../../model/result";
import type { Outcome, Plan } from "../../../model/plan";
import type { Field } from "../../../model/schema";
import type { Work } from "../../../model/work";
import type { Storage } from "../../../storage/storage";
import { type Changes, commitOnce } from "../../commit/apply";
import { type Edit, previewedPlan } from "../../commit/plans";
import { ensureManifestsPossible, keepsManifests } from "../../commit/symlink-manifests";
import {
  MAPPING_MODE,
  nameNeedingMapping,
  deltaField,
  hasTimestampNtz,
  partitionColumnsFor,
} from "../../constraints/definition";
import { listLog } from "../../log/listing";
import { FIRST_PROTOCOL, protocolText, withFeature } from "../../log/protocol";
import { printSchema } from "../../log/schema";
import { withProperties } from "../schema/properties";

/** These say since when commits have had their own times, so they belong to one log. */
export const TIMESTAMP_ENABLEMENT = /^delta\.inCommitTimestampEnablement/;

export type FirstCommit = Edit & Required<Pick<Edit, "protocol" | "metadata">>;

/** Version 0. `existing` columns are in data files already, so column mapping must keep their names. */
export function firstCommit(
  root: string,
  create: OperationOf<"create-table">,
  columns: "existing" | "new" = "new",
): FirstCommit {
  ensurePlainColumns(create.columns);
  let lastId = 0;
  const declared = withFreshIds(create.columns.map(deltaField), () => ++lastId);
  ensureDistinctNames(declared);
  const partitionColumns = partitionColumnsFor(declared, create.partitioning ?? []);
  const description = new Map(create.properties).get("comment");
  const properties = (create.properties ?? []).filter(([key]) => key !== "comment");

  const start = hasTimestampNtz(declared) ? withFeature(FIRST_PROTOCOL, "timestampNtz") : FIRST_PROTOCOL;
  const { protocol, fields, configuration } = withProperties(
    { protocol: start, fields: declared, configuration: new Map() },
    properties,
    columns === "new",
  );
  if (keepsManifests(configuration)) ensureManifestsPossible(configuration, []);
  const name = nameNeedingMapping(fields);
  if (name !== undefined && (configuration.get(MAPPING_MODE) ?? "none") === "none") {
    throw invalid(
      `The name "${name}" needs column mapping.`,
      `Choose another, or add TBLPROPERTIES ('${MAPPING_MODE}' = 'name').`,
    );
  }
  return {
    operation: "CREATE TABLE",
    parameters: {
      partitionBy: printJson(partitionColumns),
      clusterBy: "[]",
      description,
      isManaged: "false",
      properties: printJson(Object.fromEntries(configuration)),
    },
    protocol,
    metadata: {
      id: randomUUID(),
      description,
      format: { provider: "parquet", options: {} },
      schemaString: printSchema(fields),
      partitionColumns,
      configuration: Object.fromEntries(configuration),
      createdTime: Date.now(),
    },
    summary: `Create a Delta table with ${countText(fields.length, "column")} in ${root}.`,
    details: [
      `Partitioning: ${partitionColumns.join(", ") || "unpartitioned"}.`,
      `Protocol: ${protocolText(protocol)}.`,
    ],
  };
}

/** For columns that are named by a source file: turns column mapping on if Parquet cannot hold one of the names. */
export function withNeededMapping(
  create: OperationOf<"create-table">,
  fields: readonly Field[],
): { create: OperationOf<"create-table">; warnings: string[] } {
  const { properties = [] } = create;
  const name = nameNeedingMapping(fields);
  if (name === undefined || new Map(properties).has(MAPPING_MODE)) return { create, warnings: [] };
  return {
    create: { ...create, properties: [...properties, [MAPPING_MODE, "name"]] },
    warnings: [
      `The name "${name}" needs column mapping, so the table has it on. Some readers do not support it.`,
    ],
  };
}

/** `prepare` gives what is known only when the plan is applied, or the reason that the plan is stale. */
export function planFirstCommit(
  storage: Storage,
  root: string,
  edit: FirstCommit,
  prepare: (files: NewFiles, work: Work) => Promise<Partial<Changes> | string> = () => Promise.resolve({}),
): Plan {
  const { summary, result = NO_RESULT } = edit;
  const taken = { kind: "stale", reason: `Another writer has created a table in ${root}.` } as const;
  return previewedPlan(undefined, edit, (work) =>
    NewFiles.during(storage, async (files): Promise<Outcome> => {
      const prepared = await prepare(files, work);
      if (typeof prepared === "string") return { kind: "stale", reason: prepared };
      // Creating version 0 is not check enough, since a table whose log has been cleaned up lacks it too.
      if ((await listLog(storage, root)).latest >= 0) return taken;
      const attempt = { log: { storage, root }, isBlindAppend: true };
      const outcome = await commitOnce(attempt, { ...edit, ...prepared }, work.signal);
      if (outcome.kind === "unknown") return outcome;
      return outcome.kind === "committed" ? { ...outcome, kind: "committed", summary, result } : taken;
    }),
  );
}

export function planCreate(storage: Storage, root: string, create: OperationOf<"create-table">): Plan {
  return planFirstCommit(storage, root, firstCommit(root, create));
}
