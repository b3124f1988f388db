// Every change to a table, as plain data. The palette, SQL and the command line all arrive here.
// The schemas check what comes over the wire; all other code needs only the types.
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

/** A blank condition is refused, so that a slip cannot mean every row. */
const condition = z.string().trim().min(1);

const refType = z.enum(["branch", "tag"]);
const positive = z.number().int().positive();

function kind<const Kind extends string, Shape extends z.ZodRawShape>(
  name: Kind,
  shape: Shape,
): z.ZodObject<{ kind: z.ZodLiteral<Kind> } & Shape> {
  return z.object({ kind: z.literal(name), ...shape });
}

export const operationSchema = z.discriminatedUnion("kind", [
  kind("create-table", {
    format: z.string().optional(),
    columns: z.array(columnDefinition).readonly(),
    partitioning: z.array(partitionField).readonly().optional(),
    properties: entries.optional(),
    ifNotExists: z.boolean().optional(),
  }),
  /** `source` is `VALUES …` or a query. */
  kind("insert", { columns: z.array(z.string()).readonly().optional(), source: z.string() }),
  /** Replaces every row. */
  kind("overwrite", { columns: z.array(z.string()).readonly().optional(), source: z.string() }),
  /** With no `where`, these reach every row. `where` and each `value` are SQL. */
  kind("delete", { where: condition.optional() }),
  kind("update", {
    assignments: z
      .array(z.object({ column: columnPath, value: z.string() }))
      .min(1)
      .readonly(),
    where: condition.optional(),
  }),

  kind("add-columns", { columns: z.array(columnDefinition).min(1).readonly() }),
  kind("rename-column", { column: columnPath, name: z.string() }),
  kind("drop-columns", { columns: z.array(columnPath).min(1).readonly(), ifExists: z.boolean().optional() }),
  /** Changes only what is given. An empty comment removes the comment. */
  kind("alter-column", {
    column: columnPath,
    type: z.string().optional(),
    required: z.boolean().optional(),
    comment: z.string().optional(),
    position: position.optional(),
  }),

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

  kind("set-properties", { properties: entries }),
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
  /** Makes an earlier version current again. Only with `anyVersion` may it be other than an ancestor. */
  kind("roll-back", { to: versionSelectorSchema, anyVersion: z.boolean().optional() }),

  /** `where` is a predicate that chooses files; `options` are those of Spark's `rewrite_data_files`. */
  kind("compact", { where: z.string().optional(), options: entries.optional() }),

  /**
   * Mends what lint finds, as a new version. `rules` keeps it to those rules' findings, and `fix` to the one fix of
   * that title. `lastGood` gives up the versions that have errors, even though the table can still be loaded.
   */
  kind("repair", {
    rules: z.array(z.string()).readonly().optional(),
    fix: z.string().optional(),
    lastGood: z.boolean().optional(),
  }),
  /** Makes a moved or copied folder a table of its own. */
  kind("adopt-copy", {}),
]);

export type Operation = Readonly<z.infer<typeof operationSchema>>;
export type OperationKind = Operation["kind"];
export type OperationOf<Kind extends OperationKind> = Extract<Operation, { kind: Kind }>;

export type VersionSelector = Readonly<z.infer<typeof versionSelectorSchema>>;
export type ColumnDefinition = z.infer<typeof columnDefinition>;
export type ColumnPosition = z.infer<typeof position>;
export type Term = z.infer<typeof term>;
export type PartitionFieldDefinition = z.infer<typeof partitionField>;
export type SortFieldDefinition = z.infer<typeof sortField>;
