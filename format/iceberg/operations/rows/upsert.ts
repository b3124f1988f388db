// UPSERT: new rows, and equality deletes for the earlier rows that have the same identifier fields.
import { randomUUID } from "node:crypto";
import { TableError, invalid, present, unsupported } from "../../../base/errors";
import { inEditor } from "../../../base/remedy-actions";
import type { NewFiles } from "../../../common/commit/new-files";
import { withChangedRows } from "../../../common/rows/changed-rows";
import { isNothingToDo, upsertPreview } from "../../../common/rows/preview";
import {
  type Session,
  type StagedPartition,
  fitRows,
  planInSession,
  stagedRows,
  writePartition,
} from "../../../engine";
import { offerOf } from "../../../model/offer";
import type { OperationOf } from "../../../model/operation";
import { type Plan, withPreview } from "../../../model/plan";
import { withNotes } from "../../../model/preview-notes";
import { fieldById, nameOf } from "../../../model/schema";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { fieldSql } from "../../../sql/duckdb/sql-text";
import { joinLocation } from "../../../storage/location";
import { metricsOf, tupleOf, writeOptions } from "../../commit/data-files";
import type { CommitBase } from "../../commit/plans";
import type { ContentFile } from "../../manifests/model";
import type { Metadata, PartitionSpec } from "../../metadata/metadata";
import { activeFields } from "../../metadata/partitioning";
import { type TableSource, recordedPath } from "../../metadata/source";
import { liveTotals } from "../../views/totals";
import { unusedId } from "../schema/schema-update";
import { mergeInstead } from "./merge-instead";
import { fileEffect, planRowCommit, readBranch, stageDataRows } from "./row-plans";
import { upsertedRows } from "./upserted-rows";
import { partitionFolderOf } from "./write-deletes";

const NOT_LOOKED_UP =
  "The rows that it replaces were not looked up, so all of its rows are shown as inserted.";

function ensureUpsertable({ formatVersion, schema }: Metadata): void {
  if (formatVersion === 1) {
    throw new TableError({
      code: "unsupported",
      message: "An upsert writes delete files, which a v1 table cannot have.",
      remedy: "Use MERGE INTO, or set the property format-version to 2.",
      editorRemedy: "Use Merge Rows, or upgrade the table to v2.",
      offer: offerOf("Upgrade the Table…", { kind: "set-properties", properties: [["format-version", "2"]] }),
    });
  }
  const nested = schema.identifierIds
    .flatMap((id) => fieldById(schema.fields, id) ?? [])
    .find(({ ancestors }) => ancestors.length > 0);
  if (nested !== undefined) {
    throw unsupported(
      `The identifier field ${nameOf(nested)} is inside a struct, and Spark fails or loses rows on equality deletes by such a field.`,
      "Use MERGE INTO, which writes none.",
      inEditor("mergeRows", "Merge the rows instead, which writes none."),
    );
  }
  if (schema.identifierIds.length > 0) return;
  throw invalid(
    "An upsert matches rows by the table's identifier fields, and it has none.",
    "Name them with ALTER TABLE t SET IDENTIFIER FIELDS …, or use MERGE INTO.",
    inEditor("setIdentifierFields", "Set them, or use Merge Rows."),
  );
}

/** An equality delete does not apply to rows of its own commit, so two rows with one key would both stay. */
async function ensureDistinctKeys(session: Session, { schema }: Metadata, rows: string): Promise<void> {
  const keys = schema.identifierIds
    .map((id) => present(fieldSql(schema.fields, id), `field ${id}`))
    .join(", ");
  const [[key] = []] = await session.rows(
    `SELECT concat_ws(', ', ${keys}) FROM (${rows}) GROUP BY ${keys} HAVING count(*) > 1 ORDER BY min(pos) LIMIT 1`,
  );
  if (key === undefined) return;
  throw invalid(
    `More than one of the rows has the key ${String(key)}.`,
    "Leave one for each key. Nothing was written.",
  );
}

/** Only a delete under a spec with no fields applies to every partition. If the table has none, this is a new one. */
function globalSpec({ specs }: Metadata): PartitionSpec {
  return specs.find(({ fields }) => fields.length === 0) ?? { id: unusedId(specs, 1), fields: [] };
}

async function writeEqualityDeletes(
  session: Session,
  source: TableSource,
  files: NewFiles,
  rows: StagedPartition,
  placement: Pick<ContentFile, "specId" | "partition">,
): Promise<ContentFile[]> {
  const { metadata } = source;
  const { fields, identifierIds } = metadata.schema;
  const keys = fields.filter(({ id }) => identifierIds.includes(id));
  const options = { ...writeOptions(metadata), fields: keys, rowFields: fields };
  const added: ContentFile[] = [];
  for await (const written of writePartition(session, rows, options)) {
    const location = joinLocation(partitionFolderOf(source, placement), `${randomUUID()}-deletes.parquet`);
    await files.adopt(written.localPath, location);
    const metrics = metricsOf(metadata, written);
    added.push({
      ...placement,
      content: "equality-deletes",
      path: recordedPath(source, location),
      format: "parquet",
      recordCount: written.rowCount,
      sizeBytes: written.sizeBytes,
      metrics: () => metrics,
      equalityIds: identifierIds,
    });
  }
  return added;
}

export async function planUpsert(
  base: CommitBase,
  table: Table,
  upsert: OperationOf<"upsert">,
  work: Work,
): Promise<Plan> {
  const { metadata } = base.source;
  const { spec, schema } = metadata;
  ensureUpsertable(metadata);
  const branch = await readBranch(base.source, upsert.branch, work);
  // A key's rows are all in one partition only if the partition derives from the key, and no file has an older spec.
  const isPerPartition =
    activeFields(spec).every(({ sourceId }) => schema.identifierIds.includes(sourceId)) &&
    branch.live.data.every(({ file }) => file.specId === spec.id);
  const deleteSpec = isPerPartition ? spec : globalSpec(metadata);
  const newSpec = metadata.specs.includes(deleteSpec) ? undefined : deleteSpec;
  const source = { ...base.source, metadata: { ...metadata, specs: [...metadata.specs, deleteSpec] } };

  return planInSession(work, async (session) => {
    work.report({ message: "Reading the new rows" });
    const { sql, targets, readsTable } = await fitRows(session, table, schema.fields, upsert);
    await ensureDistinctKeys(session, metadata, sql);
    const rows = await stageDataRows(session, metadata, sql);
    const key = schema.identifierIds.map((id) => nameOf(present(fieldById(schema.fields, id), "a key")));
    const preview = upsertPreview(rows.rowCount, key, branch.name);
    if (isNothingToDo(preview)) return preview;

    const slice = (offset: number, count: number): string =>
      `FROM (${sql}) ORDER BY pos LIMIT ${count} OFFSET ${offset}`;
    const groups = isPerPartition ? rows.partitions : [{ values: [], rowCount: rows.rowCount, slice }];
    const plan = planRowCommit(base, session, branch, {
      ...preview,
      operation: "overwrite",
      details: [
        `Writes the rows, and equality deletes for their keys ${isPerPartition ? "in their own partitions" : "that apply to every partition"}.`,
        ...(newSpec === undefined
          ? []
          : ["Adds a partition spec with no fields for those deletes. New rows are partitioned as before."]),
      ],
      warnings: [
        "Equality deletes slow down every read until compaction removes them. MERGE INTO writes none.",
      ],
      // The deletes also apply to concurrent commits, so those conflict only if their files have another spec.
      reads: {
        touched: [],
        mayConflict: (file) => readsTable || (isPerPartition && file.specId !== spec.id),
        dependsOnOthers: readsTable,
      },
      rows,
      dropped: [],
      newSpec,
      async writeDeletes(files) {
        const added: ContentFile[] = [];
        for (const group of groups) {
          const partition = isPerPartition ? tupleOf(metadata, group.values) : [];
          const placement = { specId: deleteSpec.id, partition };
          added.push(...(await writeEqualityDeletes(session, source, files, group, placement)));
        }
        return { added, replaced: [] };
      },
    });
    if (work.scope?.isUnseen === true) return plan;

    const changed = await upsertedRows(session, branch, sql, schema.identifierIds);
    const before = { ...liveTotals(branch.live), ...(changed === undefined && { rows: undefined }) };
    const details = changed === undefined ? [NOT_LOOKED_UP] : [];
    const alternative = await mergeInstead(table, metadata, upsert, targets, work);
    return withChangedRows(withNotes(withPreview(plan, { alternative }), { details }), session, {
      ...(changed ?? { inserted: stagedRows(session, rows.partitions) }),
      fields: schema.fields,
      files: fileEffect(metadata, before, rows),
    });
  });
}
