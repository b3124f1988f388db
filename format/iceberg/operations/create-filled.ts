// A new table with its first rows: an append to a version that is never published on its own.
import type { Session } from "../../engine/session";
import type { OperationOf } from "../../operation";
import type { Plan } from "../../plan";
import type { SourceRows } from "../../scan";
import { joinLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { definitionsOf } from "../../transfer/column-types";
import { filledText } from "../../transfer/create-filled";
import type { Catalog } from "../catalogs/catalog";
import { folderCatalog, publishVersion } from "../catalogs/folder";
import { METADATA_FOLDER, listVersionedFiles } from "../catalogs/metadata-files";
import { applyUpdates } from "../commit/updates";
import { type Metadata, metadataFrom } from "../metadata/metadata";
import { hasGzippedMetadata } from "../metadata/settings";
import { type TableSource, pathResolver } from "../source";
import { firstDocument, planCreate } from "./create";
import { planAppend } from "./insert";
import type { Base } from "./plans";

/** Its first commit is the table's first version. If another table comes first, the commit loop sees that one. */
function unpublished(storage: Storage, root: string, metadata: Metadata): Base {
  const folder = joinLocation(root, METADATA_FOLDER);
  const source: TableSource = {
    storage,
    metadata,
    root,
    metadataFile: joinLocation(folder, "v0.metadata.json"),
    revision: "",
    provenance: "The table does not exist yet.",
    isMoved: false,
    resolve: pathResolver(metadata.location, root, false),
  };
  const catalog: Catalog = {
    load: async () =>
      (await listVersionedFiles(storage, folder)).length === 0 ? source : folderCatalog(storage, root).load(),
    commit(_base, { updates }) {
      const document = { ...applyUpdates(metadata, source.metadataFile, updates), "metadata-log": [] };
      return publishVersion(storage, root, 1, document, hasGzippedMetadata(metadata));
    },
  };
  return { catalog, source };
}

export async function planCreateFilled(
  storage: Storage,
  root: string,
  create: OperationOf<"create-table">,
  session: Session,
  rows: SourceRows,
): Promise<Plan> {
  const definition = { ...create, columns: [...create.columns, ...definitionsOf(rows.added)] };
  const document = firstDocument(root, definition);
  const [empty, metadata] = [planCreate(storage, root, definition, document), metadataFrom(document)];
  const append = await planAppend(unpublished(storage, root, metadata), session, { ...rows, added: [] });
  const rowCount = Number(append.expected.rows[0]?.[0]);
  const { summary, columns } = filledText(empty.preview.summary, rowCount, metadata.schema.fields);
  const plan = rowCount === 0 ? empty : append;
  return {
    ...plan,
    preview: {
      ...plan.preview,
      summary,
      details: [columns, ...empty.preview.details, ...append.preview.details],
      diff: {
        before: "",
        after: plan.preview.diff?.after.replace(/("metadata-log": \[)[^]*?\n {2}\]/, "$1]") ?? "",
      },
    },
    async apply(work) {
      const outcome = await plan.apply(work);
      return outcome.kind === "committed" ? { ...outcome, summary, result: append.expected } : outcome;
    },
    expected: append.expected,
  };
}
