// Creates a table together with its first rows, by appending to an empty version that is never published.
import type { JsonObject } from "../../../base/json";
import { definitionsOf } from "../../../common/import/column-types";
import { filledText } from "../../../common/import/create-filled";
import { METADATA_FOLDER } from "../../../common/table-folder";
import type { Session } from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { Preview } from "../../../model/preview";
import type { ResultSet } from "../../../model/result";
import type { SourceRows } from "../../../model/scan";
import { joinLocation } from "../../../storage/location";
import type { Storage } from "../../../storage/storage";
import type { CommitBase } from "../../commit/plans";
import type { TableOperations } from "../../commit/table-operations";
import { applyUpdates } from "../../commit/updates";
import { folderOperations } from "../../folder/table-operations";
import { listVersionedFiles } from "../../metadata/file-names";
import { type Metadata, metadataFrom } from "../../metadata/metadata";
import { type TableSource, pathResolver } from "../../metadata/source";
import { planAppend } from "../rows/insert";
import { type Destination, firstDocument, inFolder, planFirstVersion } from "./create";

/** A table that is about to be created. */
export interface PendingTable extends Destination {
  readonly storage: Storage;
  readonly root: string;
  readonly document: JsonObject;
  /** The table that another writer has put in its place, if one has. */
  rival(): Promise<TableSource | undefined>;
}

/** A base whose first commit creates the table. If another writer gets there first, `load` returns that table. */
export function unpublished(table: PendingTable, metadata: Metadata): CommitBase {
  const { storage, root } = table;
  const source: TableSource = {
    storage,
    metadata,
    root,
    metadataFile: joinLocation(root, METADATA_FOLDER, "v0.metadata.json"),
    revision: "",
    provenance: "The table does not exist yet.",
    isMoved: false,
    resolve: pathResolver(metadata.location, root, false),
  };
  const operations: TableOperations = {
    load: async () => (await table.rival()) ?? source,
    commit: (_base, { updates }) =>
      table.publish({ ...applyUpdates(metadata, source.metadataFile, updates), "metadata-log": [] }),
  };
  return { operations, source };
}

/** Adds the columns of the source rows to the declared ones. */
export function withColumnsOf(
  create: OperationOf<"create-table">,
  rows: SourceRows,
): OperationOf<"create-table"> {
  return { ...create, columns: [...create.columns, ...definitionsOf(rows.added)] };
}

export async function planFirstRows(table: PendingTable, session: Session, rows: SourceRows): Promise<Plan> {
  const [empty, metadata] = [planFirstVersion(table.document, table), metadataFrom(table.document)];
  const append = await planAppend(unpublished(table, metadata), session, { ...rows, added: [] });
  const rowCount = Number(append.expected.rows[0]?.[0]);
  const { summary, columns } = filledText(empty.preview.summary, rowCount, metadata.schema.fields);
  const details = [columns, ...empty.preview.details, ...append.preview.details];
  return asFirstVersion(empty, rowCount === 0 ? empty : append, append.expected, { summary, details });
}

/** Presents a plan on an unpublished base as the creation of its table, which `empty` would create with no rows. */
export function asFirstVersion(
  empty: Plan,
  plan: Plan,
  result: ResultSet,
  preview: Pick<Preview, "summary"> & Partial<Preview>,
): Plan {
  const after = plan.preview.diff?.after.replace(/("metadata-log": \[)[^]*?\n {2}\]/, "$1]") ?? "";
  return {
    ...plan,
    preview: { ...plan.preview, ...preview, diff: { before: "", after } },
    async apply(work) {
      const outcome = await plan.apply(work);
      return outcome.kind === "committed" ? { ...outcome, summary: preview.summary, result } : outcome;
    },
    expected: result,
    definitionAfter: empty.definitionAfter,
  };
}

export function pendingInFolder(
  storage: Storage,
  root: string,
  create: OperationOf<"create-table">,
): PendingTable {
  const rival = async (): Promise<TableSource | undefined> =>
    (await listVersionedFiles(storage, joinLocation(root, METADATA_FOLDER))).length === 0
      ? undefined
      : folderOperations(storage, root).load();
  return { ...inFolder(storage, root), storage, root, document: firstDocument(root, create), rival };
}

export function planCreateFilled(
  storage: Storage,
  root: string,
  create: OperationOf<"create-table">,
  session: Session,
  rows: SourceRows,
): Promise<Plan> {
  return planFirstRows(pendingInFolder(storage, root, withColumnsOf(create, rows)), session, rows);
}
