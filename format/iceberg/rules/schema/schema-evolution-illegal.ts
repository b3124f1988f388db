import { isDeepStrictEqual } from "node:util";
import { intOf, valueSpan } from "../../../codec/json/node";
import type { Problem } from "../../../model/finding";
import { type DataType, isNested, typeText } from "../../../model/schema";
import { isPromotion } from "../../metadata/types";
import { valueFromJson } from "../../metadata/values";
import type { IcebergDocument, IcebergRule } from "../document/document";
import { type SnapshotEntry } from "../document/history";
import { type FieldEntry, type SchemaEntry, defaultOf, quotedName } from "../document/schemas";
import { field, list, schemas, snapshot, snapshots, struct, table } from "../document/examples";

const column = (type: string, more?: string): string => field(1, "a", type, more);
const initially = (value: string): string => `"initial-default": ${value}`;

/** The old schema belongs to the current snapshot's parent. */
function evolved(version: number, before: string, after: string, parentId = 7): string {
  const history = snapshots(snapshot(7, `"schema-id": 0`), snapshot(8, `"parent-snapshot-id": ${parentId}`));
  return table(version, schemas(before, after), `"current-snapshot-id": 8`, history);
}

export const schemaEvolutionIllegal: IcebergRule = {
  code: "schema-evolution-illegal",
  severity: "warning",
  explanation:
    "Files written under the schema of the current snapshot, or of an ancestor, are read with the current " +
    "schema. A field must keep its parent and its `initial-default`, and its type may only widen: int to long, " +
    "float to double, or a decimal's precision; in v3 also date to timestamp or timestamp_ns, and unknown to " +
    "anything. It is not an error, because replacing a table can do this and leave no old file live.",

  *check(document) {
    const { current } = document.schemas;
    if (current === undefined || current.fields.repeats.length > 0) return;
    const reported = new Set<FieldEntry>();
    for (const old of schemasInHistory(document)) {
      if (old === current || old.fields.repeats.length > 0) continue;
      for (const [id, before] of old.fields.byId) {
        const after = current.fields.byId.get(id);
        if (after === undefined || reported.has(after)) continue;
        const change =
          moved(before, after) ?? retyped(document, before, after) ?? newDefault(document, before, after);
        if (change === undefined) continue;
        reported.add(after);
        yield {
          span: change.span,
          message: `Since schema ${old.id?.value ?? 0}, ${quotedName(after)} (id ${id}) has ${change.message}, which Iceberg does not allow. Files from before then may fail to read, or read wrongly. Undo the change, or add a new column instead.`,
        };
      }
    }
  },

  cases: {
    "flags a narrower type": evolved(2, column('"long"'), column('«"int"»')),
    "flags another scale": evolved(2, column('"decimal(9, 2)"'), column('«"decimal(12, 3)"»')),
    "flags date to timestamp in v2": evolved(2, column('"date"'), column('«"timestamp"»')),
    "flags date to timestamptz in v3": evolved(3, column('"date"'), column('«"timestamptz"»')),
    "flags an element, and not its list": evolved(2, column(list(2, '"int"')), column(list(2, '«"string"»'))),
    "flags another parent": evolved(2, column('"int"'), field(2, "s", struct(field("«1»", "a", '"int"')))),
    "flags another initial default": evolved(
      3,
      column('"int"', initially("1")),
      column('"int"', initially("«2»")),
    ),
    "flags a lost initial default": evolved(3, column('"int"', initially("1")), field("«1»", "a", '"int"')),
    "accepts int to long": evolved(3, column('"int"', initially("1")), column('"long"', initially("1"))),
    "accepts float to double": evolved(2, column('"float"'), field(1, "renamed", '"double"')),
    "accepts a wider decimal": evolved(2, column('"decimal(9,2)"'), column('"decimal(12, 2)"')),
    "accepts date to timestamp in v3": evolved(
      3,
      column('"date"', initially('"2026-03-01"')),
      column('"timestamp_ns"', initially('"2026-03-01T00:00:00"')),
    ),
    "accepts unknown to anything in v3": evolved(3, column('"unknown"'), column(struct())),
    "accepts a schema that no ancestor used": evolved(2, column('"long"'), column('"int"'), 6),
  },
};

function schemasInHistory({ schemas, snapshots, currentSnapshotId }: IcebergDocument): Set<SchemaEntry> {
  const used = new Set<SchemaEntry>();
  const visited = new Set<SnapshotEntry>();
  let next = currentSnapshotId && snapshots.byId.get(currentSnapshotId.value);
  for (; next !== undefined && !visited.has(next); next = next.parent) {
    visited.add(next);
    const id = intOf(next.node.members.get("schema-id"));
    const schema = id && schemas.byId.get(id.value);
    if (schema !== undefined) used.add(schema);
  }
  return used;
}

// Each message below completes the sentence "The field has …".

function moved(before: FieldEntry, after: FieldEntry): Problem | undefined {
  const [from, to] = [before, after].map(({ parent }) => (parent === undefined ? "top" : parent.id?.value));
  if (from === undefined || to === undefined || from === to) return undefined;
  const origin = before.parent === undefined ? "the top level" : quotedName(before.parent);
  return after.id && { span: after.id.span, message: `moved out of ${origin}` };
}

function retyped(
  { version = 3 }: IcebergDocument,
  before: FieldEntry,
  after: FieldEntry,
): Problem | undefined {
  if (!before.type || !after.type || !after.typeNode) return undefined;
  // The fields inside a nested type are compared on their own.
  const outline = (type: DataType): string => (isNested(type) ? type.kind : typeText(type));
  const [from, to] = [outline(before.type), outline(after.type)];
  if (from === to || isPromotion(before.type, after.type, version)) return undefined;
  return { span: valueSpan(after.typeNode), message: `changed from ${from} to ${to}` };
}

function newDefault({ text }: IcebergDocument, before: FieldEntry, after: FieldEntry): Problem | undefined {
  const { type } = before;
  if (type === undefined || !before.node.complete || !after.node.complete) return undefined;
  const [old, now] = [before, after].map((entry) => defaultOf(text, entry, "initial-default"));
  // Read as the old type, a promoted default is either equal or unreadable.
  const [from, to] = [old, now].map((given) =>
    given === undefined ? null : valueFromJson(type, given.json),
  );
  if (from === undefined || to === undefined || isDeepStrictEqual(from, to)) return undefined;
  const span = now === undefined ? after.id?.span : valueSpan(now.node);
  return span && { span, message: 'changed its "initial-default"' };
}
