// The table as a statement's schema evolution leaves it, which is what the statement's rows are written for.
import { definitionsOf } from "../../../common/import/column-types";
import type { Evolution, EvolutionRules } from "../../../common/rows/schema-evolution";
import type { ColumnDefinition } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import { optionalField } from "../../../model/schema";
import type { Table } from "../../../model/table";
import { type CommitBase, type Edit, planEdit } from "../../commit/plans";
import { documentAfter } from "../../commit/updates";
import { type Metadata, metadataFrom } from "../../metadata/metadata";
import type { TableSource } from "../../metadata/source";
import { isPromotion } from "../../metadata/types";
import { addColumns, alterColumn } from "../schema/schema";

/** Spark makes only the promotions that every format version has. */
export function evolutionRules(table: Table, { schema }: Metadata): EvolutionRules {
  return { table, fields: schema.fields, widens: (from, to) => isPromotion(from, to, 2) };
}

function definitions(placed: Evolution["added"]): ColumnDefinition[] {
  return placed.flatMap(({ path, type }) =>
    definitionsOf([optionalField("", type)]).map((column) => ({ ...column, path })),
  );
}

/** The edit has no updates if the schema stays. */
export async function evolved(
  start: TableSource,
  { added, widened }: Evolution,
  signal: AbortSignal,
): Promise<{ source: TableSource; edit: Edit }> {
  let source = start;
  const edits: Edit[] = [];
  const updates = (): Edit["updates"] => edits.flatMap((edit) => edit.updates);
  function add(edit: Edit): void {
    if (edit.updates.length === 0) return;
    edits.push(edit);
    source = { ...start, metadata: metadataFrom(documentAfter(start, updates())) };
  }
  if (added.length > 0)
    add(addColumns(source.metadata, { kind: "add-columns", columns: definitions(added) }));
  for (const { path, type } of definitions(widened))
    add(await alterColumn(source, { kind: "alter-column", column: path, type }, signal));
  const summary = edits.map((edit) => edit.summary).join(" ");
  return {
    source,
    edit: { updates: updates(), summary, warnings: edits.flatMap((edit) => edit.warnings ?? []) },
  };
}

export function planEvolution(base: CommitBase, evolution: Evolution, signal: AbortSignal): Promise<Plan> {
  return planEdit(base, async (source, editing) => (await evolved(source, evolution, editing)).edit, signal);
}
