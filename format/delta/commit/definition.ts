// A table as a plan would leave it, but for its new rows. It exists only in memory.
import { type JsonObject, asObject, required } from "../../base/json";
import type { Storage } from "../../storage/storage";
import { metadataFrom } from "../log/actions";
import { protocolFrom, protocolToJson } from "../log/protocol";
import type { Snapshot } from "../log/replay";
import type { DeltaSource } from "../log/source";
import type { Changes } from "./apply";

/** Undefined if the commit changes only files. One that also removes every file, as REPLACE does, leaves the table empty. */
export function definitionAfter(
  before: Snapshot | undefined,
  { protocol, metadata, removed = [] }: Pick<Changes, "protocol" | "metadata" | "removed">,
): JsonObject | undefined {
  const [nextProtocol, metaData] = [protocol ?? before?.protocol, metadata ?? before?.metadata.native];
  if ((protocol ?? metadata) === undefined || nextProtocol === undefined) return undefined;
  return { protocol: protocolToJson(nextProtocol), metaData, isEmpty: removed.length === before?.files.size };
}

/** `before` is undefined for a new table. The version stays as it is, since the log has no later one to read. */
export function plannedSource(
  storage: Storage,
  root: string,
  definition: JsonObject,
  before?: DeltaSource,
): DeltaSource {
  const protocol = protocolFrom(required(definition, "protocol", asObject));
  const metadata = metadataFrom(required(definition, "metaData", asObject), protocol);
  const kept = before?.snapshot ?? {
    version: 0,
    files: new Map(),
    tombstones: new Map(),
    transactions: new Map(),
    domains: new Map(),
  };
  const listing = {
    commits: [],
    checkpoints: [],
    incompleteCheckpoints: [],
    compactions: [],
    checksums: new Set<number>(),
    latest: 0,
  };
  return {
    ...(before ?? { storage, root, listing, stamp: "", checksum: "absent" }),
    snapshot: { ...kept, protocol, metadata, ...(definition.isEmpty === true && { files: new Map() }) },
    revision: `${before?.revision ?? ""} planned`,
  };
}
