// A table as a plan would leave it, but for its new rows. It exists only in memory.
import { unsupported } from "../../base/errors";
import type { JsonObject } from "../../base/json";
import { METADATA_FOLDER } from "../../common/table-folder";
import { joinLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { metadataFrom } from "../metadata/metadata";
import { type TableSource, pathResolver } from "../metadata/source";
import type { TableOperations } from "./table-operations";
import { type Update, documentAfter } from "./updates";

/** Leaves out the new snapshots, whose manifests are not written until the plan is applied. */
export function definitionAfter(source: TableSource, updates: readonly Update[]): JsonObject | undefined {
  const isStored = (id: bigint): boolean => source.metadata.snapshots.has(id);
  const startsAfresh = updates.some(
    (update) => update.action === "add-snapshot" && update.snapshot["parent-snapshot-id"] === undefined,
  );
  const kept = updates.flatMap((update): Update[] => {
    if (update.action === "add-snapshot") return [];
    if (update.action !== "set-snapshot-ref" || isStored(update["snapshot-id"])) return [update];
    // A replacement leaves none of the branch's files, which may not fit its new columns.
    const name = update["ref-name"];
    return startsAfresh && source.metadata.refs.has(name)
      ? [{ action: "remove-snapshot-ref", "ref-name": name }]
      : [];
  });
  return kept.length === 0 ? undefined : documentAfter(source, kept);
}

/** `before` is undefined for a new table. */
export function plannedSource(
  storage: Storage,
  root: string,
  document: JsonObject,
  before?: TableSource,
): TableSource {
  const metadata = metadataFrom({ ...document, location: document.location ?? root });
  return {
    ...(before ?? {
      storage,
      root,
      metadataFile: joinLocation(root, METADATA_FOLDER, "v1.metadata.json"),
      provenance: "The table does not exist yet.",
      isMoved: false,
      resolve: pathResolver(metadata.location, root, false),
    }),
    metadata,
    revision: `${before?.revision ?? ""} planned`,
  };
}

/** Nothing can be committed through them. */
export function plannedOperations(source: TableSource): TableOperations {
  return {
    load: () => Promise.resolve(source),
    commit: () => Promise.reject(unsupported("A dry run commits nothing.", "Run the script without it.")),
  };
}
