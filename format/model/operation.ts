// Every change to a table, as plain data. The command palette, SQL and the command line all produce these.
// The zod schemas validate requests to the server. All other code imports only the types.
import { z } from "zod";

/** Which state of a table to read. Absent means the current one. */
export const versionSelectorSchema = z.discriminatedUnion("kind", [
  /** A snapshot id or a Delta version, in decimal. */
  z.object({ kind: z.literal("version"), id: z.string().regex(/^-?\d+$/) }),
  /** A branch or a tag. */
  z.object({ kind: z.literal("ref"), name: z.string() }),
  /** ISO 8601 or its SQL spelling, in UTC unless it gives a zone. */
  z.object({ kind: z.literal("timestamp"), timestamp: z.string() }),
]);

/** Names from the top-level column down. `element`, `key` and `value` step into collections. */
const columnPath = z.array(z.string()).min(1).readonly();

const position = z.union([z.literal("first"), z.object({ after: z.string() })]);

const columnDefinition = z.object({
  path: columnPath,
  /** As SQL writes it, such as `BIGINT` or `STRUCT<x: DOUBLE, y: DOUBLE>`. */
  type: z.string(),
  required: z.boolean().optional(),
  comment: z.string().optional(),
  position: position.optional(),
  /** A SQL literal, for the rows that exist and for writes that leave the column out. */
  default: z.string().optional(),
});

/** A column, or a transform of one. `size` is the bucket count or the truncation width. */
const term = z.object({
  column: columnPath,
  transform: z.enum(["identity", "year", "month", "day", "hour", "bucket", "truncate", "void"]),
  size: z.number().int().optional(),
});

const partitionField = term.extend({ name: z.string().optional() });

const sortField = term.extend({ descending: z.boolean().optional(), nullsFirst: z.boolean().optional() });

/** Pairs, because a key may be any text, `__proto__` included. */
const entries = z.array(z.tuple([z.string(), z.string()]).readonly()).readonly();

/** A blank condition is refused, so that an accidentally empty one cannot select every row. */
const condition = z.string().trim().min(1);

/** `value` is SQL. */
const assignment = z.object({ column: columnPath, value: z.string() });
const assignments = z.array(assignment).min(1).readonly();

/** The branch to commit to, in place of the main one. */
const branch = z.string().optional();

/** The name by which a statement's conditions and values call the table. By default, `t`. */
const alias = z.string().optional();

/** Rows to write. `source` is `VALUES …` or a query, and each of `partition` gives one more column a constant. */
const newRows = {
  columns: z.array(z.string()).readonly().optional(),
  /** Matches the source's columns to the table's by name, and not by position. */
  byName: z.boolean().optional(),
  partition: z
    .array(z.object({ column: z.string(), value: z.string() }))
    .readonly()
    .optional(),
  source: z.string(),
  branch,
};

/** The first clause that matches a row applies. Without `assignments`, each column takes the source's of that name. */
const mergeClause = z.object({
  when: z.enum(["matched", "not-matched", "not-matched-by-source"]),
  condition: condition.optional(),
  action: z.enum(["update", "delete", "insert"]),
  assignments: assignments.optional(),
});

/** `where` is a predicate that chooses files; `options` are those of Spark's procedure. */
const fileRewrite = { where: z.string().optional(), options: entries.optional() };

/** Makes a compaction also apply deletes: `all` of them, or those `due` by the health checks' thresholds. */
const applyDeletes = z.enum(["due", "all"]).optional();

/** `dryRun` only lists the files. `quarantine` moves them to a hidden folder, from which they can be restored. */
const fileRemoval = { dryRun: z.boolean().optional(), quarantine: z.boolean().optional() };

/** ISO 8601 or its SQL spelling, in UTC unless it gives a zone. */
const timestamp = z.string();
const snapshotId = z.string().regex(/^-?\d+$/);
/** The columns that say which rows are the same row. By default, the identifier fields. */
const rowKey = z.array(z.string().min(1)).readonly().optional();
const refType = z.enum(["branch", "tag"]);
const positive = z.number().int().positive();

/** A table's definition comes from `columns`, from a query, or from another table. */
const tableDefinition = z.object({
  format: z.string().optional(),
  columns: z.array(columnDefinition).readonly(),
  partitioning: z.array(partitionField).readonly().optional(),
  properties: entries.optional(),
  /** A query for its first rows, which also gives the columns if there are none. */
  source: z.string().optional(),
  /** Its folder. */
  location: z.string().optional(),
  /** The name of a table whose definition it takes. */
  like: columnPath.optional(),
  /** A Delta table whose definition it takes, and whose files it shares. */
  clone: z.object({ table: columnPath, at: versionSelectorSchema.optional() }).optional(),
  /** Whether the statement is CREATE OR REPLACE. */
  orReplace: z.boolean().optional(),
  /** Whether it gives only a partitioning and the table's own rows. A Delta table then keeps all else. */
  onlyRepartitions: z.boolean().optional(),
});

function kind<const Kind extends string, Shape extends z.ZodRawShape>(
  name: Kind,
  shape: Shape,
): z.ZodObject<{ kind: z.ZodLiteral<Kind> } & Shape> {
  return z.object({ kind: z.literal(name), ...shape });
}

const columnChange = z.discriminatedUnion("kind", [
  kind("rename-column", { column: columnPath, name: z.string() }),
  kind("drop-columns", { columns: z.array(columnPath).min(1).readonly(), ifExists: z.boolean().optional() }),
  /** Changes only what is given. An empty comment removes the comment. */
  kind("alter-column", {
    column: columnPath,
    type: z.string().optional(),
    required: z.boolean().optional(),
    comment: z.string().optional(),
    position: position.optional(),
    /** A SQL literal for later writes that leave the column out. Null removes it. */
    default: z.string().nullable().optional(),
  }),
]);

export const operationSchema = z.discriminatedUnion("kind", [
  kind("create-table", {
    ...tableDefinition.shape,
    ifNotExists: z.boolean().optional(),
    /** A folder of Parquet files that an Iceberg table takes its columns from, and shares. */
    snapshotOf: z.string().optional(),
  }),
  /** Gives a table a new definition and new rows in one commit, and keeps its history. */
  kind("replace-table", tableDefinition.shape),
  /** Converts a folder of Parquet files in place. By default, its subfolders' names give the partition columns. */
  kind("convert-to-delta", { partitionColumns: z.array(columnDefinition).readonly().optional() }),
  /** Adds the Parquet files under a folder as they are. */
  kind("add-files", { source: z.string(), partitionFilter: entries.optional() }),

  /**
   * `mergeSchema` matches the source's columns by name, and first adds those that the table lacks. `schemaEvolution`
   * matches them as the statement says, and also adds nested fields and widens types.
   */
  kind("insert", {
    ...newRows,
    mergeSchema: z.boolean().optional(),
    schemaEvolution: z.boolean().optional(),
  }),
  /** Replaces the partitions that get new rows if `dynamic`; or else the rows that `partition` and `where` choose. */
  kind("overwrite", { ...newRows, dynamic: z.boolean().optional(), where: condition.optional() }),
  /** Inserts rows, and deletes the earlier ones that have the same identifier fields. */
  kind("upsert", newRows),
  /** Without `where`, these apply to every row. */
  kind("delete", { where: condition.optional(), alias, branch }),
  kind("update", { assignments, where: condition.optional(), alias, branch }),
  /** `source` is what follows USING: a table, a file or a query in brackets, with its alias. */
  kind("merge", {
    source: z.string(),
    on: condition,
    clauses: z.array(mergeClause).min(1).readonly(),
    /** First adds the source's fields that the clauses set and the table lacks, and widens types. */
    mergeSchema: z.boolean().optional(),
    alias,
    branch,
  }),

  kind("add-columns", { columns: z.array(columnDefinition).min(1).readonly() }),
  ...columnChange.options,
  /** Makes the change by rewriting every row, for a format that would otherwise need an upgrade. */
  kind("rewrite-columns", { change: columnChange }),
  /** The columns that identify a row. None removes them. With `drop`, the columns to take out of them. */
  kind("set-identifier-fields", { columns: z.array(columnPath).readonly(), drop: z.boolean().optional() }),

  kind("add-partition-field", { field: partitionField }),
  /** A partition field's name is given as the identity of a column of that name. */
  kind("drop-partition-field", { field: term }),
  kind("replace-partition-field", { field: term, replacement: partitionField }),
  kind("set-partitioning", { fields: z.array(partitionField).readonly() }),
  /** Rewrites every row under new partition columns, for a format with no partition evolution. */
  kind("repartition", { fields: z.array(partitionField).readonly() }),
  /** `distribution` is Spark's `write.distribution-mode`, which its statement sets along with the order. */
  kind("set-sort-order", {
    fields: z.array(sortField).readonly(),
    distribution: z.enum(["none", "hash", "range"]).optional(),
  }),

  kind("add-constraint", { name: z.string(), condition: z.string() }),
  kind("drop-constraint", { name: z.string(), ifExists: z.boolean().optional() }),

  /** `neededFor` is the change that this upgrades the table for, so that its preview can offer another way. */
  kind("set-properties", { properties: entries, neededFor: columnChange.optional() }),
  kind("unset-properties", { keys: z.array(z.string()).readonly(), ifExists: z.boolean().optional() }),

  kind("create-ref", {
    type: refType,
    name: z.string(),
    at: versionSelectorSchema.optional(),
    /** The default is to refuse a name that is in use. `replace` also requires that it is. */
    whenExists: z.enum(["keep", "replace", "create-or-replace"]).optional(),
    maxRefAgeMs: positive.optional(),
    minSnapshotsToKeep: positive.optional(),
    maxSnapshotAgeMs: positive.optional(),
  }),
  kind("drop-ref", { type: refType, name: z.string(), ifExists: z.boolean().optional() }),
  /** Moves a branch to the head of another ref, which must descend from it. */
  kind("fast-forward", { branch: z.string(), to: z.string() }),
  /** Applies one snapshot's changes to the main branch. */
  kind("cherry-pick", { snapshotId }),
  /** Cherry-picks the snapshot that was staged under this write-audit-publish id. */
  kind("publish-changes", { wapId: z.string() }),
  /** Makes an earlier version current again. Only with `anyVersion` may it be other than an ancestor. */
  kind("roll-back", { to: versionSelectorSchema, anyVersion: z.boolean().optional() }),
  /** Undoes the rows that one commit changed, or a run of them up to `through`, and keeps later commits. */
  kind("revert", { version: snapshotId, through: snapshotId.optional(), key: rowKey }),
  /** Inserts the rows that an earlier version had and the table no longer has. */
  kind("restore-rows", { from: versionSelectorSchema, where: condition.optional(), key: rowKey }),

  /** `order` is the table's own sort order if it is `"table"`. Without one, files are only packed together. */
  kind("compact", {
    ...fileRewrite,
    applyDeletes,
    order: z
      .union([
        z.literal("table"),
        z.object({ sortBy: z.array(sortField).min(1).readonly() }),
        z.object({ zorderBy: z.array(columnPath).min(1).readonly() }),
      ])
      .optional(),
  }),
  /** Iceberg merges position delete files and drops dangling ones. Delta rewrites the files that have deletion vectors. */
  kind("rewrite-deletes", fileRewrite),
  kind("rewrite-manifests", { specId: z.number().int().min(0).optional() }),
  kind("checkpoint", {}),
  /** Delta's symlink manifests: lists of the current data files, for engines that do not read the log. */
  kind("generate-manifests", {}),

  kind("expire-snapshots", {
    olderThan: timestamp.optional(),
    retainLast: positive.optional(),
    snapshotIds: z.array(snapshotId).readonly().optional(),
    /** Also previews the files that this compaction, which commits first, would make expirable. */
    afterCompaction: z.object({ options: fileRewrite.options, applyDeletes }).optional(),
  }),
  /** `location` is a folder under the table, to look only there. */
  kind("remove-orphans", {
    ...fileRemoval,
    olderThan: timestamp.optional(),
    location: z.string().optional(),
  }),
  kind("vacuum", { ...fileRemoval, retainHours: z.number().min(0).optional() }),
  /** Deletes the log files that are older than the table's log retention. */
  kind("clean-log", { dryRun: fileRemoval.dryRun }),
  /** Without `batch`, these apply to every batch in the table's quarantine. */
  kind("restore-quarantine", { batch: z.string().optional() }),
  kind("purge-quarantine", { batch: z.string().optional() }),
  /** Runs all routine maintenance in a safe order, after creating the tag if one is given. */
  kind("maintain", { tag: z.string().min(1).optional(), quarantine: fileRemoval.quarantine }),

  /**
   * Commits the fixes for lint findings as a new version. `rules` limits it to those rules, and `fix` to the fix with
   * that title. `acceptLoss` also allows fixes that discard versions or rows which might still be recoverable.
   */
  kind("repair", {
    rules: z.array(z.string()).readonly().optional(),
    fix: z.string().optional(),
    acceptLoss: z.boolean().optional(),
  }),
  /** Makes a moved or copied folder a table of its own. */
  kind("adopt-copy", {}),
  /** Stages the metadata of a copy under another prefix. The versions are names of metadata files. */
  kind("rewrite-table-path", {
    sourcePrefix: z.string().min(1),
    targetPrefix: z.string().min(1),
    startVersion: z.string().optional(),
    endVersion: z.string().optional(),
    stagingLocation: z.string().min(1).optional(),
    createFileList: z.boolean().optional(),
  }),

  // These change what a catalog lists, and touch no file. The first two target a namespace instead of a table.
  kind("create-namespace", { ifNotExists: z.boolean().optional() }),
  kind("drop-namespace", { ifExists: z.boolean().optional() }),
  kind("register-table", { metadataFile: z.string().min(1) }),
  /** `to` is the new name, after its namespace if that changes too. */
  kind("rename-table", { to: z.array(z.string().min(1)).min(1).readonly() }),
  kind("drop-table", { ifExists: z.boolean().optional() }),
]);

export type Operation = Readonly<z.infer<typeof operationSchema>>;
export type OperationKind = Operation["kind"];
export type OperationOf<Kind extends OperationKind> = Extract<Operation, { kind: Kind }>;

export type VersionSelector = Readonly<z.infer<typeof versionSelectorSchema>>;
export type ColumnDefinition = z.infer<typeof columnDefinition>;
export type ColumnChange = Readonly<z.infer<typeof columnChange>>;
export type ColumnPosition = z.infer<typeof position>;
export type TableDefinition = Readonly<z.infer<typeof tableDefinition>>;
export type Term = z.infer<typeof term>;
export type PartitionFieldDefinition = z.infer<typeof partitionField>;
export type SortFieldDefinition = z.infer<typeof sortField>;
export type Assignment = z.infer<typeof assignment>;
export type MergeClause = z.infer<typeof mergeClause>;
