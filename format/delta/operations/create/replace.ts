// REPLACE TABLE: one commit that removes every file and gives the table a new definition. The log stays.
import { sumOf } from "../../../base/collections";
import { countText, listText } from "../../../base/display";
import { invalid } from "../../../base/errors";
import { printJson } from "../../../base/json";
import { ensureReplaceable, lostKeys, replacementText } from "../../../common/create/replacement";
import { planFromRows } from "../../../common/import/create-filled";
import { filesText } from "../../../common/rows/preview";
import { withReplacedRows } from "../../../common/rows/removed-rows";
import { type Session, fitSource, planInSession } from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import { ANY_ROW } from "../../../model/predicate";
import type { Table } from "../../../model/table";
import type { Work } from "../../../model/work";
import { type Staged, stage, writeStaged } from "../../commit/data-files";
import { type Edit, planOf } from "../../commit/plans";
import { ensureManifestsPossible, keepsManifests } from "../../commit/symlink-manifests";
import { checkedRows } from "../../constraints/checked-rows";
import { MAX_COLUMN_ID } from "../../constraints/definition";
import { generatedColumns } from "../../constraints/row-rules";
import { type TableMetadata, bytesOf, hasFile } from "../../log/actions";
import { protocolToJson } from "../../log/protocol";
import type { Snapshot } from "../../log/replay";
import type { DeltaSource } from "../../log/source";
import { recordCount } from "../../log/values";
import { stateOf } from "../../scan/scan";
import { totalsOf } from "../../views/totals";
import { deltaColumns } from "../rows/columns";
import { emptyValueWarnings, writeMetrics, writtenRows } from "../rows/write-rows";
import { type Copy, cloneCounts, copyFor } from "./copy";
import { type FirstCommit, TIMESTAMP_ENABLEMENT, firstCommit, withNeededMapping } from "./create";
import {
  ensureFeedReadable,
  followingMetadata,
  mergedProtocol,
  partitioningOf,
} from "./replacement-metadata";

function lossWarnings(before: TableMetadata, after: TableMetadata): string[] {
  const properties = lostKeys(before.configuration, after.configuration).filter(
    (key) => key !== MAX_COLUMN_ID && !TIMESTAMP_ENABLEMENT.test(key),
  );
  const generated = generatedColumns(after).length > 0 ? [] : generatedColumns(before);
  const [from, to] = [partitioningOf(before), partitioningOf(after)];
  return [
    properties.length > 0 && `Drops these properties and constraints: ${listText(properties)}.`,
    generated.length > 0 && `No longer generates ${listText(generated.map(({ column }) => column.name))}.`,
    typeof before.native.description === "string" &&
      after.native.description === undefined &&
      "Drops the table's comment.",
    from !== "" && from !== to && `The table is no longer partitioned by ${from}.`,
    before.mapping !== after.mapping &&
      "The column mapping changes, so RESTORE cannot go back to an earlier version. VERSION AS OF still reads them.",
    "Streaming readers of the table must be started again.",
  ].filter((warning) => warning !== false);
}

function contentsText({ files }: Snapshot): string | undefined {
  const all = [...files.values()];
  const rowCount = sumOf(all, (file) => (recordCount(file) ?? NaN) - (file.vector?.cardinality ?? 0));
  if (all.length === 0) return undefined;
  return Number.isNaN(rowCount) ? filesText(all) : `${countText(rowCount, "row")} in ${filesText(all)}`;
}

function replacementEdit(
  snapshot: Snapshot,
  change: OperationOf<"replace-table">,
  first: FirstCommit,
  metadata: TableMetadata,
  rowCount?: number,
): Edit & ReturnType<typeof replacementText> {
  const protocol = mergedProtocol(snapshot.protocol, first.protocol);
  const isUpgrade = printJson(protocolToJson(protocol)) !== printJson(protocolToJson(snapshot.protocol));
  const text = replacementText({
    before: snapshot.metadata.fields,
    after: metadata.fields,
    lost: contentsText(snapshot),
    rowCount,
  });
  return {
    ...text,
    operation: `${change.orReplace === true ? "CREATE OR " : ""}REPLACE TABLE${rowCount === undefined ? "" : " AS SELECT"}`,
    parameters: { ...first.parameters, properties: printJson(Object.fromEntries(metadata.configuration)) },
    protocol: isUpgrade ? protocol : undefined,
    metadata: metadata.native,
    removed: [...snapshot.files.values()],
    details: [...text.details, `Partitioning: ${partitioningOf(metadata) || "unpartitioned"}.`],
    warnings: [...text.warnings, ...lossWarnings(snapshot.metadata, metadata)],
  };
}

function planReplaceByClone(source: DeltaSource, change: OperationOf<"replace-table">, copy: Copy): Plan {
  const { snapshot } = source;
  const { edit: first, files } = copy;
  const metadata = followingMetadata(snapshot, first, true);
  if (metadata.mapping !== snapshot.metadata.mapping)
    throw invalid(
      `The table's column mapping is ${snapshot.metadata.mapping}, and the source's is ${metadata.mapping}.`,
      "Clone it under another name.",
    );
  ensureFeedReadable(snapshot, metadata, files.length > 0);
  if (keepsManifests(metadata.configuration)) ensureManifestsPossible(metadata.configuration, files);
  // One commit cannot both add and remove a file, so those that an earlier clone shared already stay as they are.
  const wanted = new Map(files.map((file) => [file.location, file]));
  const removed = [...snapshot.files.values()].filter((file) => !hasFile(wanted, file));
  const added = files.filter((file) => !hasFile(snapshot.files, file)).map(({ native }) => ({ add: native }));
  const replaced = replacementEdit(snapshot, change, first, metadata);
  const edit = {
    ...replaced,
    ...cloneCounts({ ...first.metrics, numRemovedFiles: removed.length, removedFilesSize: bytesOf(removed) }),
    operation: first.operation,
    parameters: first.parameters,
    summary: first.summary,
    details: first.details,
    warnings: [...replaced.warnings, ...(first.warnings ?? [])],
    removed,
  };
  return planOf(source, edit, {
    reads: ANY_ROW,
    async prepare(_files, { signal }) {
      await copy.ensureFilesExist(signal);
      return { ...edit, added, result: edit.result };
    },
  });
}

function withRows(
  plan: Plan,
  session: Session,
  old: DeltaSource,
  metadata: TableMetadata,
  staged: Pick<Staged, "partitions">,
): Promise<Plan> {
  const rows = writtenRows(session, metadata, staged, totalsOf(old.snapshot));
  return withReplacedRows(plan, session, stateOf(old, old.snapshot), rows);
}

export async function planReplace(
  source: DeltaSource,
  table: Table,
  change: OperationOf<"replace-table">,
  work: Work,
): Promise<Plan> {
  const { storage, root, snapshot } = source;
  ensureReplaceable(table, change, work);
  const copy = await copyFor(storage, root, change, work);
  if (copy !== undefined && change.clone !== undefined) return planReplaceByClone(source, change, copy);
  const create = { ...change, kind: "create-table" } as const;
  if (create.source === undefined) {
    // Spark would keep the rows if its catalog lacked the name, and remove them if it had it. A folder has no such state.
    if (change.location !== undefined)
      throw invalid(
        `There is already a table in ${root}, and it is unclear whether its rows should stay.`,
        `To remove them, name it delta.\`${root}\` and leave out LOCATION.`,
      );
    const first = copy?.edit ?? firstCommit(root, create);
    const metadata = followingMetadata(snapshot, first, false);
    ensureFeedReadable(snapshot, metadata, false);
    const edit = replacementEdit(snapshot, change, first, metadata);
    const prepared = { ...edit, summary: `${edit.done}.` };
    const plan = planOf(source, edit, { reads: ANY_ROW, prepare: () => Promise.resolve(prepared) });
    if (snapshot.files.size === 0) return plan;
    return planInSession(work, (session) => withRows(plan, session, source, metadata, { partitions: [] }));
  }

  return planFromRows({ ...create, source: create.source, table }, work, async (session, rows) => {
    const columns = [...create.columns, ...deltaColumns(rows.added)];
    const mapped = withNeededMapping({ ...create, columns }, rows.added);
    const first = firstCommit(root, mapped.create);
    const metadata = followingMetadata(snapshot, first, false);
    ensureFeedReadable(snapshot, metadata, true);
    const fitted = await fitSource(session, rows, metadata.fields);
    const checked = await checkedRows(session, metadata, fitted.sql, { given: fitted.targets });
    const staged = await stage(session, metadata, checked, "data", [], fitted.extent);
    const edit = replacementEdit(snapshot, change, first, metadata, staged.rowCount);
    const warnings = [...edit.warnings, ...mapped.warnings, ...emptyValueWarnings(metadata, staged)];
    const plan = planOf(
      source,
      { ...edit, warnings },
      {
        reads: ANY_ROW,
        async prepare(files, writing) {
          const added = await writeStaged(session, { root, metadata, files }, staged, writing);
          const metrics = writeMetrics(staged.rowCount, added, edit.removed);
          return { ...edit, added: added.map(({ action }) => action), metrics, summary: `${edit.done}.` };
        },
      },
    );
    return withRows(plan, session, source, metadata, staged);
  });
}
