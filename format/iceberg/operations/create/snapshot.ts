// Spark's procedure snapshot: a new table over a folder's Parquet files, which it shares and never deletes.
import { invalid, unsupported } from "../../../base/errors";
import { columnsText, definitionsOf } from "../../../common/import/column-types";
import { folderSchema } from "../../../common/import/folder-schema";
import { listParquetFolder, readFooters } from "../../../common/import/parquet-folder";
import { countsResult } from "../../../common/plans";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import { sourceLocation } from "../../../model/source-location";
import type { Work } from "../../../model/work";
import { localStorage } from "../../../storage/local/local";
import { parentLocation, remoteScheme } from "../../../storage/location";
import { metadataFrom } from "../../metadata/metadata";
import { planAddFiles } from "../rows/add-files";
import { planFirstVersion } from "./create";
import { type PendingTable, asFirstVersion, unpublished } from "./create-filled";

type Create = OperationOf<"create-table">;

/** As in Spark, these override the statement's. With gc.enabled off, no engine's clean-up deletes a file. */
const SHARING_PROPERTIES = [
  ["gc.enabled", "false"],
  ["snapshot", "true"],
] as const;

async function ensureApart(root: string, folder: string): Promise<void> {
  if (remoteScheme(root) !== undefined)
    throw unsupported(
      `The table would be in ${root}, and its files on this machine.`,
      `Copy the rows instead, with CREATE TABLE … AS SELECT * FROM parquet.\`${folder}\`.`,
    );
  for (let above = root, below = ""; above !== below; [above, below] = [parentLocation(above), above])
    if (await localStorage.isSameFolder(above, folder))
      throw invalid(
        `${root} is inside ${folder}, whose readers would take the table's files for their own.`,
        "Put the table outside that folder.",
      );
}

/** `pendingFor` prepares the table that a definition would create. */
export async function planSnapshot(
  create: Create,
  source: string,
  work: Work,
  pendingFor: (definition: Create) => PendingTable | Promise<PendingTable>,
): Promise<Plan> {
  const folder = sourceLocation(work.scope ?? {}, source);
  const listed = await listParquetFolder(localStorage, folder, work.signal);
  const { fields, partitioning } = folderSchema(await readFooters(localStorage, listed, work));
  const table = await pendingFor({
    ...create,
    columns: definitionsOf(fields),
    partitioning: partitioning.map(({ name }) => ({ column: [name], transform: "identity" })),
    properties: [...(create.properties ?? []), ...SHARING_PROPERTIES],
  });
  await ensureApart(table.root, folder);
  const [empty, metadata] = [planFirstVersion(table.document, table), metadataFrom(table.document)];
  const adding = await planAddFiles(
    unpublished(table, metadata),
    { kind: "add-files", source: folder },
    work,
  );
  const plan = adding.preview.changesTable ? adding : empty;
  const result = countsResult({ imported_files_count: Number(adding.expected.rows[0]?.[0]) });
  return asFirstVersion(empty, plan, result, {
    summary: `${empty.preview.summary} ${adding.preview.summary}`,
    details: [
      `Columns: ${columnsText(metadata.schema.fields)}.`,
      ...empty.preview.details,
      ...adding.preview.details,
      "New rows go in the table's own folder. Files that come to the source later are not part of it.",
    ],
    warnings: [
      `The table shares the files of ${folder}, and breaks if they are changed or moved. It has gc.enabled off, so that no clean-up deletes them.`,
      ...empty.preview.warnings,
    ],
  });
}
