import { type ObjectNode, headSpan, isUnset, lacksKey, valueSpan } from "../../../codec/json/node";
import { certainSpelling, correctionFix } from "../../../common/lint/corrections";
import type { Fix, Problem } from "../../../model/finding";
import { addCountersFix } from "../document/fixes";
import type { IcebergDocument, IcebergRule } from "../document/document";
import { type Key, type RecordShape, isRequired, walkRecords } from "../document/shape";
import { partition, table } from "../document/examples";

const COMMON = `"location": "t", "last-updated-ms": 1, "last-column-id": 0`;
const SCHEMA = `{"type": "struct", "fields": []}`;
const V1 = `${COMMON}, "schema": ${SCHEMA}, "partition-spec": []`;
const V2_COUNTERS = `${COMMON}, "table-uuid": "u", "last-sequence-number": 0, "last-partition-id": 999`;
const SCHEMAS = `"current-schema-id": 0, "schemas": [${SCHEMA}]`;
const SPECS = `"default-spec-id": 0, "partition-specs": [{"spec-id": 0, "fields": []}]`;
const ORDERS = `"default-sort-order-id": 0, "sort-orders": [{"order-id": 0, "fields": []}]`;
const V2 = [V2_COUNTERS, SCHEMAS, SPECS, ORDERS];

/** One case for each key: the document without that key, marked on its opening brace. */
function lacking(
  version: number,
  members: readonly string[],
  ...keys: readonly string[]
): [string, string][] {
  return keys.map((key) => [
    `flags v${version} without ${key}`,
    `«{»${table(version, ...members)
      .slice(1)
      .replace(`"${key}"`, '"other"')}`,
  ]);
}

export const requiredFieldMissing: IcebergRule = {
  code: "required-field-missing",
  severity: "error",
  explanation:
    "Engines refuse metadata that lacks a key which its format version requires, at the top level or in a " +
    "schema, field, spec, sort order, snapshot, ref, log entry or statistics file. `schemas`, " +
    "`partition-specs` and `sort-orders` must not be empty, and each needs the id of its current entry. A " +
    "v1 file that lacks `current-schema-id` but has `schema` is a warning, as some libraries read it.",

  *check(document) {
    const problems: Problem[] = [];
    walkRecords(document, (node, shape) => {
      const missing = missingKeys(node, shape, document.version);
      if (missing.length === 0) return;
      const names = missing.map(([name, { unless }]) =>
        unless === undefined ? `"${name}"` : `"${name}" (or "${unless}")`,
      );
      const keys = missing.map(([name]) => name);
      problems.push({
        ...lacks(node, shape.noun, names),
        fix: misspeltKeyFix(node, shape, keys) ?? addCountersFix(document, keys),
      });
    });
    yield* problems;
    yield* unusableLists(document);
    // Partition fields may all do without ids, but not just some of them.
    for (const { node, id } of document.specs.items.flatMap(({ terms }) => terms)) {
      if (id === undefined && lacksKey(node, "field-id"))
        yield lacks(node, "This partition field", ['"field-id"']);
    }
  },

  cases: {
    "flags a snapshot with no manifests": table(
      1,
      V1,
      `"snapshots": [«{»"snapshot-id": 1, "timestamp-ms": 1}]`,
    ),
    "flags a snapshot with no id": table(1, V1, `"snapshots": [«{»"timestamp-ms": 1, "manifests": []}]`),
    "flags a snapshot with no time": table(1, V1, `"snapshots": [«{»"snapshot-id": 1, "manifests": []}]`),
    ...Object.fromEntries([
      ...lacking(1, [V1], "location", "last-updated-ms", "last-column-id", "schema", "partition-spec"),
      ...lacking(2, V2, "table-uuid", "last-sequence-number", "last-partition-id"),
      ...lacking(2, V2, "schemas", "partition-specs", "sort-orders"),
      ...lacking(3, [...V2, '"next-row-id": 0'], "next-row-id"),
    ]),
    "flags an empty list": table(2, V2_COUNTERS, SCHEMAS, SPECS, `"sort-orders": «[]»`),
    "flags a list with no current id": table(2, V2_COUNTERS, SPECS, ORDERS, `«"schemas"»: [${SCHEMA}]`),
    "flags a schema with no type": table(1, COMMON, `"partition-spec": []`, `«"schema"»: {"fields": []}`),
    "flags a ref with no type": table(1, V1, `"refs": {«"main"»: {"snapshot-id": 1}}`),
    "flags one partition field with no id": table(
      1,
      `${COMMON}, "schema": ${SCHEMA}`,
      `"partition-spec": [${partition(1, '"day"')}, «{»"name": "q", "source-id": 2, "transform": "day"}]`,
    ),
    "warns of v1 schemas with no current id": table(1, V1, `«warning:"schemas"»: [${SCHEMA}]`),
    "accepts v1 with lone entries": table(1, V1),
    "accepts v1 with lists": table(1, COMMON, SCHEMAS, SPECS),
    "accepts v2 with no snapshots, refs or row ids": table(2, ...V2),
    "accepts inline manifests": table(
      1,
      V1,
      `"snapshots": [{"snapshot-id": 1, "timestamp-ms": 1, "manifests": []}]`,
    ),
    "accepts what damage may hide": `{"format-version": 2, "location": "t", "last-`,
  },
};

function missingKeys(
  object: ObjectNode,
  { keys }: RecordShape,
  version: number | undefined,
): [string, Key][] {
  const missing: [string, Key][] = [];
  keys.forEach((key, name) => {
    if (key.since !== undefined && lacksKey(object, name) && isRequired(key, object, version))
      missing.push([name, key]);
  });
  return missing;
}

function misspeltKeyFix(
  object: ObjectNode,
  { keys }: RecordShape,
  missing: readonly string[],
): Fix | undefined {
  for (const [key, member] of object.members) {
    const meant = keys.has(key) ? undefined : certainSpelling(key, [...keys.keys()]);
    if (meant !== undefined && missing.includes(meant))
      return correctionFix({ value: key, span: headSpan(member) }, meant);
  }
  return undefined;
}

function lacks(object: ObjectNode, subject: string, keys: readonly string[]): Problem {
  const remedy = `Restore ${keys.length === 1 ? "it" : "them"} from an earlier version of the file.`;
  return {
    span: headSpan(object),
    message: `${subject} lacks ${keys.join(", ")}, so engines refuse to load the table. ${remedy}`,
  };
}

function* unusableLists({ root, version, schemas, specs, orders }: IcebergDocument): Generator<Problem> {
  for (const versions of [schemas, specs, orders]) {
    const { listKey, idKey, noun } = versions;
    const list = root.members.get(listKey);
    if (list?.kind !== "array" || !list.complete) continue;
    if (list.items.length === 0) {
      yield {
        span: valueSpan(list),
        message: `"${listKey}" is empty, so engines refuse to load the table. List at least the current ${noun}.`,
      };
    } else if (isUnset(root, idKey)) {
      const hasFallback = version === 1 && versions === schemas && schemas.current !== undefined;
      const engines = hasFallback ? "Java-based engines" : "engines";
      yield {
        span: headSpan(list),
        severity: hasFallback ? "warning" : "error",
        message: `"${listKey}" has no "${idKey}" beside it, so ${engines} refuse to load the table. Add the id of the current ${noun}.`,
      };
    }
  }
}
