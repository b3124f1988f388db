// Renaming, dropping or widening a column by rewriting every row, which needs no table feature.
import { TableError, amended } from "../../../base/errors";
import type { JsonObject } from "../../../base/json";
import { columnsSql } from "../../../common/layout-sql";
import {
  type SchemaChange,
  withColumnAltered,
  withColumnRenamed,
  withColumnsDropped,
} from "../../../common/schema/evolution";
import { ensureNoRefusal } from "../../../common/plans";
import { offerOf } from "../../../model/offer";
import type { ColumnChange, OperationOf } from "../../../model/operation";
import { type Plan, withPreview } from "../../../model/plan";
import type { Preview } from "../../../model/preview";
import { withNotes } from "../../../model/preview-notes";
import { mapFields } from "../../../model/schema";
import { quoted } from "../../../sql/portable";
import { quoteIfNeeded } from "../../../sql/tokens";
import { type Edit, metadataWith, planEdit } from "../../commit/plans";
import { refusalOf } from "../../commit/refusals";
import { ensureNoDefault } from "../../constraints/definition";
import { isEnabled } from "../../log/actions";
import type { Snapshot } from "../../log/replay";
import { printSchema, withColumnMetadata } from "../../log/schema";
import type { DeltaSource } from "../../log/source";
import { TABLE_FEATURES } from "../../log/table-features";
import { CHANGE_FEED } from "../../scan/changes";
import { ensureStorable, rulesOf, usageRefusal } from "./schema";

type Rewrite = OperationOf<"rewrite-columns">;

function changedSchema(snapshot: Snapshot, rewrite: Rewrite): SchemaChange {
  const { change } = rewrite;
  const rules = rulesOf(snapshot, rewrite);
  if (change.kind === "rename-column") {
    const { target, ...renamed } = withColumnRenamed(rules.fields, change);
    ensureNoRefusal("invalid", usageRefusal(snapshot.metadata, target));
    return renamed;
  }
  if (change.kind === "alter-column") ensureNoDefault(change.column, change.default);
  // Their warnings are about the old files, which the table no longer uses.
  const { fields, summary } =
    change.kind === "drop-columns" ? withColumnsDropped(rules, change) : withColumnAltered(rules, change);
  return { fields, summary };
}

/** The new fields keep their ids, by which the old files are read. Undefined if the schema is already as asked. */
export function rewrittenSchema(
  snapshot: Snapshot,
  rewrite: Rewrite,
): (SchemaChange & { readonly native: JsonObject }) | undefined {
  const changed = changedSchema(snapshot, rewrite);
  if (printSchema(changed.fields) === printSchema(snapshot.metadata.fields)) return undefined;
  ensureStorable(snapshot, rewrite, changed.fields);
  // No file is left with an earlier type, and a record of one would need type widening.
  const fields = mapFields(changed.fields, (field) =>
    field.native ? withColumnMetadata(field, { [TABLE_FEATURES.typeWidening.columnKey]: undefined }) : field,
  );
  return { ...changed, fields, native: metadataWith(snapshot.metadata, { fields }) };
}

function clauseSql(change: ColumnChange): string {
  if (change.kind === "drop-columns")
    return `DROP COLUMNS ${change.ifExists === true ? "IF EXISTS " : ""}(${columnsSql(change.columns)})`;
  const column = columnsSql([change.column]);
  if (change.kind === "rename-column") return `RENAME COLUMN ${column} TO ${quoteIfNeeded(change.name)}`;
  const { type = "", required, comment, position } = change;
  return [
    `ALTER COLUMN ${column} TYPE ${type}`,
    required === false && "DROP NOT NULL",
    comment !== undefined && `COMMENT ${quoted(comment)}`,
    position && (position === "first" ? "FIRST" : `AFTER ${quoteIfNeeded(position.after)}`),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Undefined if the rewrite would be refused, would need an upgrade too, or would lose something. */
function alternativeTo(source: DeltaSource, change: ColumnChange): Preview["alternative"] {
  const rewrite = { kind: "rewrite-columns", change } as const;
  // Engines read the feed's earlier changes with the newest schema, which would no longer fit them.
  if (isEnabled(source.snapshot.metadata, CHANGE_FEED) || refusalOf(source, rewrite.kind)) return undefined;
  try {
    return rewrittenSchema(source.snapshot, rewrite) && offerOf("Rewrite Instead…", rewrite);
  } catch (error) {
    if (error instanceof TableError) return undefined;
    throw error;
  }
}

function adviceOn(change: ColumnChange): string {
  return `To keep the protocol, and every engine that uses the table, rewrite its rows instead: ALTER TABLE t ${clauseSql(change)} WITH REWRITE.`;
}

/** If the change is refused until the table is upgraded, the refusal also offers the rewrite. */
export function planColumnChange<Change extends ColumnChange>(
  source: DeltaSource,
  change: Change,
  editOf: (snapshot: Snapshot, change: Change) => Edit | string,
): Plan {
  try {
    return planEdit(source, editOf(source.snapshot, change));
  } catch (error) {
    if (!(error instanceof TableError) || error.offer === undefined) throw error;
    const alternative = alternativeTo(source, change);
    if (alternative === undefined) throw error;
    throw amended(error, {
      alternative,
      remedy: `${error.remedy} ${adviceOn(change)}`,
      editorRemedy: "Upgrade the table, or rewrite its rows to keep every engine.",
    });
  }
}

/** Adds the rewrite to the preview of an upgrade that is made for the sake of `change`. */
export function withRewriteOffered(plan: Plan, source: DeltaSource, change: ColumnChange | undefined): Plan {
  const alternative = change && alternativeTo(source, change);
  if (alternative === undefined) return plan;
  const detail = "Rewriting the rows makes the same change with no upgrade, so it keeps every engine.";
  return withNotes(withPreview(plan, { alternative }), { details: [detail] });
}
