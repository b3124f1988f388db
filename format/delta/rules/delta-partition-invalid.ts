import { isArray, isObject } from "../../base/json";
import { groupBy } from "../../base/collections";
import { listText } from "../../base/display";
import { unlessMalformed } from "../../base/errors";
import { quoted } from "../../model/finding";
import { typeText } from "../../model/schema";
import type { TableProblem, TableRule } from "../../common/lint/table-rule";
import type { TableMetadata } from "../log/actions";
import { physicalName } from "../log/schema";
import { partitionValue } from "../log/values";
import { type CurrentTable, othersText } from "./table/current";
import { embeddedObject } from "./table/definition";
import { type FileEntry, fileText } from "./table/state";

export const partitionInvalid: TableRule<CurrentTable> = {
  code: "delta-partition-invalid",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "Each partition column is a top-level column, listed once, and each live file's value for it must parse as " +
    "its type. It is a warning when a file's keys are not the partition columns (their physical names under " +
    "column mapping), or when a table has both partition and clustering columns.",

  *check(table) {
    const { sites, metadataEntry, metadata, state } = table;
    const stored = metadataEntry.body.partitionColumns;
    if (!isArray(stored)) return;
    const names = stored.filter((name) => typeof name === "string");
    const faults = [...columnProblems(table, names)];
    yield* faults;
    const clustering = embeddedObject(
      state.domains.get("delta.clustering")?.body.configuration,
    )?.clusteringColumns;
    if (stored.length > 0 && isArray(clustering) && clustering.length > 0) {
      yield {
        ...sites.of(metadataEntry, "partitionColumns"),
        severity: "warning",
        message:
          "The table has both partition and clustering columns. The protocol forbids that, and engines may refuse to write. Remove the clustering.",
      };
    }
    if (faults.length > 0 || metadata === undefined) return;
    yield* valueProblems(table, metadata);
    yield* keyProblems(table, metadata);
  },
};

function* columnProblems(
  { sites, metadataEntry, schema }: CurrentTable,
  names: readonly string[],
): Generator<TableProblem> {
  const columns = schema && new Set(schema.structs[0]?.map(({ name }) => name.toLowerCase()));
  const seen = new Set<string>();
  for (const [index, name] of names.entries()) {
    const isRepeated = seen.has(name.toLowerCase());
    seen.add(name.toLowerCase());
    if (!isRepeated && columns?.has(name.toLowerCase()) !== false) continue;
    yield {
      ...sites.of(metadataEntry, "partitionColumns", index),
      message: `The partition column ${quoted(name)} is ${isRepeated ? "listed twice" : "not a top-level column"}. Engines refuse the table. Restore the list that the files were written with.`,
    };
  }
}

function keysOf({ body }: FileEntry): string[] {
  return isObject(body.partitionValues) ? Object.keys(body.partitionValues) : [];
}

function* valueProblems({ sites, files }: CurrentTable, metadata: TableMetadata): Generator<TableProblem> {
  for (const field of metadata.partitionFields) {
    const wrong = files.filter(
      ({ file }) => unlessMalformed(() => [partitionValue(file, field, metadata)]) === undefined,
    );
    const [first] = wrong;
    if (first === undefined) continue;
    const wanted = physicalName(field, metadata.mapping).toLowerCase();
    const key = keysOf(first).find((name) => name.toLowerCase() === wanted) ?? wanted;
    yield {
      ...sites.of(first, "partitionValues", key),
      message: `The value of ${quoted(field.name)} for ${fileText(first)} is not a ${typeText(field.type)}.${othersText(wrong)} Engines fail, or read it as null. Add the file again with the right value.`,
    };
  }
}

function* keyProblems({ sites, files }: CurrentTable, metadata: TableMetadata): Generator<TableProblem> {
  const wanted = metadata.partitionFields.map((field) => physicalName(field, metadata.mapping));
  const signatureOf = (keys: readonly string[]): string =>
    JSON.stringify(keys.map((key) => key.toLowerCase()).sort());
  const listed = (keys: readonly string[]): string => listText(keys.map(quoted)) || "no column";
  const groups = groupBy(
    files.filter(({ body }) => isObject(body.partitionValues)),
    (entry) => signatureOf(keysOf(entry)),
  );
  groups.delete(signatureOf(wanted));
  for (const group of groups.values()) {
    for (const first of group.slice(0, 1)) {
      yield {
        ...sites.of(first, "partitionValues"),
        severity: "warning",
        message: `${fileText(first)} has partition values for ${listed(keysOf(first))}, and the table is partitioned by ${listed(wanted)}.${othersText(group)} Engines read a missing value as null, or fail. Add the file again with the right keys.`,
      };
    }
  }
}
