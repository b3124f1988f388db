import { randomUUID } from "node:crypto";
import { printJson } from "../../codec/json";
import { countText } from "../../display";
import { invalid } from "../../errors";
import type { OperationOf } from "../../operation";
import { NO_RESULT, type Outcome, type Plan } from "../../plan";
import { ensureDistinctNames, ensurePlainColumns, withFreshIds } from "../../schema-edits";
import type { Storage } from "../../storage/storage";
import { commitOnce } from "../commit/apply";
import { listLog } from "../log/listing";
import { FIRST_PROTOCOL, protocolText, withFeature } from "../log/protocol";
import { printSchema } from "../log/schema";
import {
  MAPPING_MODE,
  awkwardName,
  deltaField,
  hasZonelessTimestamp,
  partitionColumnsFor,
} from "./definition";
import { type Edit, diffOf } from "./plans";
import { withProperties } from "./properties";

function firstCommit(root: string, create: OperationOf<"create-table">): Edit {
  ensurePlainColumns(create.columns);
  let lastId = 0;
  const declared = withFreshIds(create.columns.map(deltaField), () => ++lastId);
  ensureDistinctNames(declared);
  const partitionColumns = partitionColumnsFor(declared, create.partitioning ?? []);
  const description = new Map(create.properties).get("comment");
  const properties = (create.properties ?? []).filter(([key]) => key !== "comment");

  const start = hasZonelessTimestamp(declared) ? withFeature(FIRST_PROTOCOL, "timestampNtz") : FIRST_PROTOCOL;
  const { protocol, fields, configuration } = withProperties(
    { protocol: start, fields: declared, configuration: new Map() },
    properties,
    true,
  );
  const awkward = awkwardName(fields);
  if (awkward !== undefined && (configuration.get(MAPPING_MODE) ?? "none") === "none") {
    throw invalid(
      `The name "${awkward}" needs column mapping.`,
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

export function planCreate(storage: Storage, root: string, create: OperationOf<"create-table">): Plan {
  const edit = firstCommit(root, create);
  const { summary, details = [] } = edit;
  return {
    preview: { summary, details, warnings: [], changesTable: true, diff: diffOf(undefined, edit) },
    expected: NO_RESULT,
    async apply({ signal }): Promise<Outcome> {
      // Version 0 is also absent from a table whose log has been cleaned up.
      const isTaken = (await listLog(storage, root)).latest >= 0;
      const outcome = isTaken
        ? undefined
        : await commitOnce({ log: { storage, root }, isBlindAppend: true }, edit, signal);
      if (outcome?.kind === "unknown") return outcome;
      return outcome?.kind === "committed"
        ? { kind: "committed", summary, result: NO_RESULT }
        : { kind: "stale", reason: `Another writer has created a table in ${root}.` };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
