// DELETE, UPDATE, MERGE and undoing, in the mode and at the isolation that the table's properties ask for.
import { sumOf } from "../../../base/collections";
import { invalid } from "../../../base/errors";
import {
  type ModeFacts,
  type RowMode,
  countsResultOf,
  countsSentence,
  everyRowWarnings,
  modeLines,
  sampleLines,
} from "../../../common/rows/preview";
import { findChanges } from "../../../common/rows/undo";
import {
  type RowCommand,
  type RowStatement,
  ensureVariantsSurvive,
  planInSession,
  statementKindOf,
  unionOf,
} from "../../../engine";
import { type Plan, unchangedPlan, withBytesRead } from "../../../model/plan";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import type { CommitBase } from "../../commit/plans";
import { LAST_UPDATED, lineageFields } from "../../metadata/lineage";
import type { Metadata } from "../../metadata/metadata";
import { covering, planRowCommit, readBranch, stageFor } from "./row-plans";
import { ensureColumnsMapped } from "./unmapped-columns";
import { writeMarks } from "./write-deletes";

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
  const asked: RowMode = choiceOf(metadata, key, ["copy-on-write", "merge-on-read"]);
  const marker = metadata.formatVersion >= 3 ? VECTORS : POSITION_FILES;
  if (metadata.formatVersion > 1) return { mode: asked, marker, switchHint: `${key} chooses`, warnings: [] };
  const warnings =
    asked === "merge-on-read" ? [`${key} asks for merge-on-read, which v1 does not have.`] : [];
  return { mode: "copy-on-write", marker, switchHint: `it needs format version 2, and ${key}`, warnings };
}

export async function planRowChange(
  base: CommitBase,
  table: Table,
  statement: RowCommand,
  work: Work,
): Promise<Plan> {
  const { metadata } = base.source;
  const kind = statementKindOf(statement);
  const facts = modeOf(metadata, kind);
  const isolation = choiceOf(metadata, `write.${kind}.isolation-level`, ["serializable", "snapshot"]);
  const branch = await readBranch(base.source, "branch" in statement ? statement.branch : undefined, work);
  const carried = lineageFields(metadata);

  return planInSession(work, async (session) => {
    work.report({ message: "Finding the rows" });
    const subject = { table, scan: branch.scan, carried, resetByUpdate: [LAST_UPDATED] };
    const changes = await findChanges(session, subject, statement, work);
    const { touched, updated, inserted, positionsSql } = changes;
    const result = countsResultOf(statement, changes);
    if (touched.length + inserted === 0)
      return unchangedPlan(changes.purpose?.needless ?? "No row matches.", result);

    const isCopying = facts.mode === "copy-on-write";
    const marked = isCopying ? [] : touched.filter(({ keptCount }) => keptCount > 0);
    const dropped = isCopying ? touched : touched.filter(({ keptCount }) => keptCount === 0);
    const copied = updated > 0 ? touched : dropped.filter(({ keptCount }) => keptCount > 0);
    const copiedFiles = copied.map(({ file }) => file);
    await ensureVariantsSurvive(session, branch.scan, copiedFiles, metadata.schema.fields);
    await ensureColumnsMapped(base.source, copiedFiles, work.signal);
    const parts = [...(isCopying ? [changes.keptSql] : []), ...changes.written.map(({ sql }) => sql)];
    const rows = await stageFor(session, metadata, unionOf(parts), [...metadata.schema.fields, ...carried]);
    if (rows.rowCount !== sumOf(dropped, ({ keptCount }) => keptCount) + updated + inserted)
      throw new Error("the rows to write do not add up");

    const plan = planRowCommit(base, session, branch, {
      operation: touched.length === 0 ? "append" : rows.rowCount === 0 ? "delete" : "overwrite",
      snapshotSummary: changes.purpose && { "lakescope.purpose": changes.purpose.planned },
      summary: countsSentence(changes, "planned"),
      done: countsSentence(changes, "done"),
      details: [
        ...(await sampleLines(session, metadata.schema.fields, changes)),
        ...modeLines(changes, { ...facts, sizeOf: ({ file }) => branch.entryOf(file).file.sizeBytes }),
      ],
      warnings: [...everyRowWarnings(statement), ...facts.warnings],
      result,
      reads: {
        touched: touched.map(({ file }) => branch.entryOf(file)),
        // Two undos that did not see each other's rows would both put them back.
        covers:
          isolation === "serializable" || changes.purpose !== undefined
            ? covering(metadata, changes.reads)
            : undefined,
        dependsOnOthers: changes.dependsOnOthers,
      },
      rows,
      dropped: dropped.map(({ file }) => branch.entryOf(file)),
      writeDeletes: (files, writing) => writeMarks({ session, branch, marked, positionsSql }, files, writing),
    });
    return withBytesRead(
      plan,
      sumOf(changes.searched, (file) => branch.entryOf(file).file.sizeBytes),
    );
  });
}
