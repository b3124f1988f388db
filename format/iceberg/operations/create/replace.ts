// REPLACE TABLE, as Java's TableMetadata.buildReplacement has it: a new schema and spec, and a main branch that starts
// afresh. The snapshots, the other refs and the properties stay.
import { countText, listText } from "../../../base/display";
import { invalid, unsupported } from "../../../base/errors";
import { ensureReplaceable, replacementText } from "../../../common/create/replacement";
import { planFromRows } from "../../../common/import/create-filled";
import { ensureNoRefusal } from "../../../common/plans";
import { withReplacedRows } from "../../../common/rows/removed-rows";
import { ensureDistinctNames, ensurePlainColumns } from "../../../common/schema/edits";
import { type Session, type StagedPartition, fitSource, planInSession, stagedRows } from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import { type Field, childrenOf, fieldById, mapChildren } from "../../../model/schema";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { formatWarnings, soleDataFolder } from "../../commit/data-files";
import { type CommitBase, planOf } from "../../commit/plans";
import { type Requirement, requirementsFor, sameLayout } from "../../commit/requirements";
import { newSnapshotId, previewUpdates, writeSnapshot } from "../../commit/snapshot-producer";
import { type Update, documentAfter } from "../../commit/updates";
import { dataRefusal } from "../../commit/writability";
import { MAIN_BRANCH, type Metadata, metadataFrom } from "../../metadata/metadata";
import { activeFields, specText } from "../../metadata/partitioning";
import type { TableSource } from "../../metadata/source";
import { stateOf } from "../../scan/scan";
import { summaryTotals } from "../../views/totals";
import { fileEffect, stageDataRows, writeDataFiles } from "../rows/row-plans";
import { icebergField, typeWarnings } from "../schema/columns";
import { changePartitioning, setSortOrder } from "../schema/partitioning";
import { setProperties } from "../schema/properties";
import { schemaEdit } from "../schema/schema-update";
import { FORMAT_VERSION } from "../schema/upgrade";
import { withColumnsOf } from "./create-filled";

type Creation = OperationOf<"create-table">;

/** A field keeps the id of the one that had its name, whatever its type. Siblings are numbered before their children. */
function withIdsByName(fields: readonly Field[], earlier: readonly Field[], nextId: () => number): Field[] {
  const namesake = ({ name }: Field): Field | undefined => earlier.find((field) => field.name === name);
  return fields
    .map((field) => ({ ...field, id: namesake(field)?.id ?? nextId() }))
    .map((field) => {
      const old = namesake(field)?.type;
      const children = withIdsByName(childrenOf(field.type), old ? childrenOf(old) : [], nextId).values();
      return { ...field, type: mapChildren(field.type, (child) => children.next().value ?? child) };
    });
}

/** v1 keeps every partition field in its place, and readers need each one's source. */
function ensureSourcesStay({ formatVersion, spec, schema }: Metadata, fields: readonly Field[]): void {
  const orphan = spec.fields.find(({ sourceId }) => fieldById(fields, sourceId) === undefined);
  if (formatVersion > 1 || orphan === undefined) return;
  throw invalid(
    `A v1 table cannot lose ${fieldById(schema.fields, orphan.sourceId)?.field.name ?? orphan.name}, which it is or was partitioned by.`,
    `Keep the column, or add TBLPROPERTIES ('${FORMAT_VERSION}' = '2').`,
  );
}

interface Redefinition {
  readonly updates: readonly Update[];
  /** The table after them, with no current snapshot, so that the next has no parent. */
  readonly source: TableSource;
  readonly warnings: readonly string[];
}

function redefined(start: TableSource, create: Creation): Redefinition {
  const updates: Update[] = [];
  const warnings: string[] = [];
  let { metadata } = start;
  function add(edit: { updates: readonly Update[]; warnings?: readonly string[] }): void {
    updates.push(...edit.updates);
    warnings.push(...(edit.warnings ?? []));
    metadata = metadataFrom(documentAfter(start, updates));
  }
  const { properties = [], partitioning = [] } = create;
  // The version comes first, since it decides which columns and specs are possible.
  add(
    setProperties(metadata, {
      kind: "set-properties",
      properties: properties.filter(([key]) => key === FORMAT_VERSION),
    }),
  );
  ensurePlainColumns(create.columns);
  let lastId = metadata.lastColumnId;
  const declared = create.columns.map((column) => icebergField(metadata.formatVersion, column, create));
  const fields = withIdsByName(declared, metadata.schema.fields, () => ++lastId);
  ensureDistinctNames(fields);
  ensureSourcesStay(metadata, fields);
  add(schemaEdit(metadata, { fields, summary: "", warnings: typeWarnings(fields) }, []));
  add(changePartitioning(metadata, { kind: "set-partitioning", fields: partitioning }));
  add(setSortOrder(metadata, { kind: "set-sort-order", fields: [] }));
  add(setProperties(metadata, { kind: "set-properties", properties }));
  return { updates, warnings, source: { ...start, metadata: { ...metadata, currentSnapshot: undefined } } };
}

function describe(
  before: Metadata,
  { source: { metadata: after }, warnings }: Redefinition,
  rowCount?: number,
): ReturnType<typeof replacementText> {
  const head = before.currentSnapshot;
  const records = Number(head?.summary.get("total-records"));
  const hasDeletes = Number(head?.summary.get("total-delete-files")) > 0;
  const held = Number.isNaN(records)
    ? "the rows"
    : `${hasDeletes ? "up to " : ""}${countText(records, "row")}`;
  const lost = head === undefined || records === 0 ? undefined : `${held} of snapshot ${head.id}`;
  const text = replacementText({ before: before.schema.fields, after: after.schema.fields, lost, rowCount });
  const branches = [...before.refs].flatMap(([name, { type }]) =>
    type === "branch" && name !== MAIN_BRANCH ? [name] : [],
  );
  const [from, to] = [specText(before, before.spec), specText(after, after.spec)];
  const losses = [
    activeFields(before.spec).length > 0 && from !== to && `The table is no longer partitioned by ${from}.`,
    before.sortOrder.fields.length > 0 && "Drops the sort order.",
    before.schema.identifierIds.length > 0 && "Drops the identifier fields.",
    branches.length > 0 &&
      before.schema.id !== after.schema.id &&
      `Branches are read with the new columns, which the files of ${listText(branches)} may not fit.`,
    head !== undefined &&
      "The earlier snapshots stop being ancestors of main, so expiry keeps them only for their age or for a tag.",
  ].filter((warning) => warning !== false);
  return {
    ...text,
    details: [...text.details, `Partitioning: ${to}.`, "The properties are kept."],
    warnings: [...text.warnings, ...losses, ...warnings],
  };
}

/** Any commit to main makes the plan stale, since it would remove rows that the preview did not count. */
function requirementsOf(before: Metadata, updates: readonly Update[]): Requirement[] {
  const head = before.refs.get(MAIN_BRANCH)?.snapshotId ?? null;
  return [
    ...sameLayout(before),
    ...requirementsFor(before, updates),
    { type: "assert-ref-snapshot-id", ref: MAIN_BRANCH, "snapshot-id": head },
  ];
}

function planEmpty(base: CommitBase, create: Creation): Plan {
  const before = base.source.metadata;
  const updatesOn = (source: TableSource): Update[] => [
    ...(source.metadata.currentSnapshot
      ? [{ action: "remove-snapshot-ref", "ref-name": MAIN_BRANCH } as const]
      : []),
    ...redefined(source, create).updates,
  ];
  const text = describe(before, redefined(base.source, create));
  const updates = updatesOn(base.source);
  const summary = updates.length === 0 ? "The table is already empty, and as defined." : text.summary;
  return planOf(
    base,
    { ...text, summary, updates },
    {
      requirements: requirementsOf(before, updates),
      prepare: () => (current) => ({
        ...text,
        kind: "ready",
        updates: updatesOn(current),
        summary: `${text.done}.`,
      }),
    },
  );
}

function withRows(
  plan: Plan,
  session: Session,
  old: TableSource,
  metadata: Metadata,
  partitions: readonly StagedPartition[],
): Promise<Plan> {
  return withReplacedRows(plan, session, stateOf(old), {
    fields: metadata.schema.fields,
    inserted: stagedRows(session, partitions),
    files: fileEffect(metadata, summaryTotals(old.metadata.currentSnapshot), { partitions }),
  });
}

export function planReplace(
  base: CommitBase,
  table: Table,
  change: OperationOf<"replace-table">,
  work: Work,
): Plan | Promise<Plan> {
  ensureReplaceable(table, change, work);
  if (change.like !== undefined)
    throw unsupported(
      "An Iceberg table cannot be replaced LIKE another.",
      "Write AS SELECT * FROM source LIMIT 0.",
    );
  const given = { ...change, kind: "create-table" } as const;
  const before = base.source.metadata;
  if (given.source === undefined) {
    const plan = planEmpty(base, given);
    if (before.currentSnapshot === undefined) return plan;
    const { metadata } = redefined(base.source, given).source;
    return planInSession(work, (session) => withRows(plan, session, base.source, metadata, []));
  }
  return planFromRows({ ...given, source: given.source, table }, work, async (session, rows) => {
    const create = withColumnsOf(given, rows);
    const planned = redefined(base.source, create);
    const { source } = planned;
    const { metadata } = source;
    ensureNoRefusal("unsupported", dataRefusal(source));
    const { sql, extent } = await fitSource(session, rows, metadata.schema.fields);
    const staged = await stageDataRows(session, metadata, sql, metadata.schema.fields, extent);
    const text = describe(before, planned, staged.rowCount);
    const id = newSnapshotId(metadata);
    const snapshotSummary = { operation: "append", "added-records": String(staged.rowCount) };
    const edit = {
      ...text,
      updates: [...planned.updates, ...previewUpdates(metadata, id, snapshotSummary)],
      warnings: [...text.warnings, ...formatWarnings(metadata)],
    };
    const plan = planOf(base, edit, {
      requirements: requirementsOf(before, planned.updates),
      async prepare(files, writing) {
        const added = await writeDataFiles(session, source, files, staged, writing, soleDataFolder(source));
        return async (current, attemptFiles) => {
          const next = redefined(current, create);
          if (next.source.metadata.spec.id !== metadata.spec.id)
            return { kind: "stale", reason: "Another commit added a partition spec." };
          const append = { operation: "append", added, removed: [] } as const;
          const snapshot = await writeSnapshot(next.source, id, append, attemptFiles, writing.signal);
          const summary = `${text.done}, as snapshot ${id}.`;
          return { kind: "ready", updates: [...next.updates, ...snapshot], summary, result: text.result };
        };
      },
    });
    return withRows(plan, session, base.source, metadata, staged.partitions);
  });
}
