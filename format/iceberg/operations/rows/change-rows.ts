// DELETE, UPDATE, MERGE and undoing, in the mode and at the isolation that the table's properties ask for.
import { invalid } from "../../../base/errors";
import { planChangeOfRows } from "../../../common/rows/change";
import { type ModeFacts, rewriteOf } from "../../../common/rows/modes";
import type { RowPreview } from "../../../common/rows/preview";
import {
  NO_EVOLUTION,
  evolutionWarnings,
  evolvedMerge,
  orSchemaAlone,
} from "../../../common/rows/schema-evolution";
import { type RowCommand, type RowStatement, ensureNoVariantNulls, statementKindOf } from "../../../engine";
import type { Plan } from "../../../model/plan";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import type { CommitBase } from "../../commit/plans";
import { type Metadata, lineageFields } from "../../metadata/metadata";
import { LAST_UPDATED } from "../../../model/scan";
import { liveTotals } from "../../views/totals";
import { evolutionRules, evolved, planEvolution } from "./evolved";
import { fileEffect, mayAffect, planRowCommit, readBranch, stageDataRows } from "./row-plans";
import { ensureColumnsMapped } from "./unmapped-columns";
import { writeDeleteFiles } from "./write-deletes";

/** About the size of a position delete file's footer, and of a vector's header with its entry in a Puffin footer. */
const POSITION_FILES = { noun: "position delete files", overheadBytes: 900 };
const VECTORS = { noun: "deletion vectors", overheadBytes: 330 };

/** The first choice is the default. A misspelt value must not silently mean it. */
function choiceOf<const Choice extends string>(
  { properties }: Metadata,
  key: string,
  choices: readonly Choice[],
): Choice {
  const given = properties.get(key)?.toLowerCase();
  const choice = choices.find((each) => given === undefined || each === given);
  if (choice !== undefined) return choice;
  throw invalid(`The table's property ${key} is ${given ?? ""}.`, `Set it to ${choices.join(" or ")}.`);
}

function modeOf(
  metadata: Metadata,
  kind: RowStatement["kind"],
): Omit<ModeFacts, "sizeOf"> & { warnings: string[] } {
  const key = `write.${kind}.mode`;
  const asked = choiceOf(metadata, key, ["copy-on-write", "merge-on-read"]);
  const deletes = metadata.formatVersion >= 3 ? VECTORS : POSITION_FILES;
  if (metadata.formatVersion > 1)
    return { mode: asked, deletes, switchHint: `${key} sets the mode`, warnings: [] };
  const warnings =
    asked === "merge-on-read" ? [`${key} asks for merge-on-read, which v1 does not have.`] : [];
  return {
    mode: "copy-on-write",
    deletes,
    switchHint: `it needs format version 2, and ${key} set to it`,
    warnings,
  };
}

export async function planRowChange(
  base: CommitBase,
  table: Table,
  asked: RowCommand,
  work: Work,
): Promise<Plan> {
  const { evolution, statement } =
    asked.kind === "merge" && asked.mergeSchema === true
      ? await evolvedMerge(evolutionRules(table, base.source.metadata), asked, work)
      : { evolution: NO_EVOLUTION, statement: asked };
  const { source, edit: schemaEdit } = await evolved(base.source, evolution, work.signal);
  const isEvolving = source !== base.source;
  const { metadata } = source;
  const kind = statementKindOf(statement);
  const facts = modeOf(metadata, kind);
  const isolation = choiceOf(metadata, `write.${kind}.isolation-level`, ["serializable", "snapshot"]);
  const branch = await readBranch(source, "branch" in statement ? statement.branch : undefined, work);
  const carried = lineageFields(metadata);

  const plan = await planChangeOfRows(statement, work, {
    ...facts,
    subject: { table, scan: branch.scan, carried, resetByUpdate: [LAST_UPDATED] },
    sizeOf: (file) => branch.entryOf(file).file.sizeBytes,
    async stage(session, changes) {
      const { touched, updated, positionsSql, purpose, dependsOnOthers } = changes;
      const { partlyDeleted, dropped, rowsSql, ensureRowCount } = rewriteOf(changes, facts.mode);
      const copied = updated > 0 ? touched : dropped.filter(({ keptCount }) => keptCount > 0);
      const copiedFiles = copied.map(({ file }) => file);
      await ensureNoVariantNulls(session, branch.scan, copiedFiles, metadata.schema.fields);
      await ensureColumnsMapped(source, copiedFiles, work.signal);
      const rows = await stageDataRows(session, metadata, rowsSql, [...metadata.schema.fields, ...carried]);
      ensureRowCount(rows.rowCount);
      // An undo is always serializable, or two concurrent ones would both put the same rows back.
      const isSerializable = isolation === "serializable" || purpose !== undefined;
      const droppedEntries = dropped.map(({ file }) => branch.entryOf(file));

      const planCommit = (preview: RowPreview): Plan =>
        planRowCommit(base, session, branch, {
          ...preview,
          warnings: [
            ...preview.warnings,
            ...facts.warnings,
            ...(isEvolving ? evolutionWarnings(schemaEdit) : []),
          ],
          evolving: isEvolving ? { evolution, updates: schemaEdit.updates, source } : undefined,
          operation: touched.length === 0 ? "append" : rows.rowCount === 0 ? "delete" : "overwrite",
          snapshotSummary: purpose && { "lakescope.purpose": purpose.planned },
          reads: {
            touched: touched.map(({ file }) => branch.entryOf(file)),
            mayConflict: isSerializable ? mayAffect(metadata, changes.reads) : undefined,
            dependsOnOthers,
          },
          rows,
          dropped: droppedEntries,
          writeDeletes: (files, writing) =>
            writeDeleteFiles({ session, branch, dataFiles: partlyDeleted, positionsSql }, files, writing),
        });
      return { planCommit, files: fileEffect(metadata, liveTotals(branch.live), rows, droppedEntries) };
    },
  });
  return orSchemaAlone(plan, isEvolving ? () => planEvolution(base, evolution, work.signal) : undefined);
}
