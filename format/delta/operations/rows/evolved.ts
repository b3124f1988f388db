// The table as a statement's schema evolution leaves it, which is what the statement's rows are written for.
import type { Evolution, EvolutionRules } from "../../../common/rows/schema-evolution";
import { optionalField } from "../../../model/schema";
import type { Table } from "../../../model/table";
import type { Edit } from "../../commit/plans";
import { isActive, metadataFrom } from "../../log/actions";
import type { Snapshot } from "../../log/replay";
import { addColumns, alterColumn, isWidening } from "../schema/schema";
import { deltaColumns } from "./columns";

export function evolutionRules(table: Table, snapshot: Snapshot): EvolutionRules {
  const canWiden = isActive(snapshot, "typeWidening");
  return { table, fields: snapshot.metadata.fields, widens: (from, to) => canWiden && isWidening(from, to) };
}

/** `edit` is absent if the schema stays. */
export function evolved(start: Snapshot, { added, widened }: Evolution): { snapshot: Snapshot; edit?: Edit } {
  const definitions = (placed: Evolution["added"]): ReturnType<typeof deltaColumns> =>
    placed.flatMap(({ path, type }) =>
      deltaColumns([optionalField("", type)]).map((column) => ({ ...column, path })),
    );
  let snapshot = start;
  const edits: Edit[] = [];
  function add(edit: Edit | string): void {
    if (typeof edit === "string" || edit.metadata === undefined) return;
    edits.push(edit);
    snapshot = {
      ...snapshot,
      metadata: { ...snapshot.metadata, ...metadataFrom(edit.metadata, snapshot.protocol) },
    };
  }
  if (added.length > 0) add(addColumns(snapshot, { kind: "add-columns", columns: definitions(added) }));
  for (const { path, type } of definitions(widened))
    add(alterColumn(snapshot, { kind: "alter-column", column: path, type }));
  const [first] = edits;
  const summary = edits.map((edit) => edit.summary).join(" ");
  const warnings = edits.flatMap((edit) => edit.warnings ?? []);
  return { snapshot, edit: first && { ...first, metadata: snapshot.metadata.native, summary, warnings } };
}
