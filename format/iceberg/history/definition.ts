// The table's definition at a snapshot. A snapshot records only its schema, so the rest comes from the metadata log.
import { asTableError } from "../../base/errors";
import type { TableDefinition } from "../../model/history";
import { fieldById, nameOf } from "../../model/schema";
import { readManifestList } from "../manifests/read";
import type { Metadata, PartitionSpec, Snapshot } from "../metadata/metadata";
import { sortOrderText, specText } from "../metadata/partitioning";
import { newestFirst } from "../metadata/versions";
import { type TableSource, readMetadata } from "../metadata/source";

/** Versions can share a millisecond, and a retried commit is later than its snapshot, so several are tried. */
const VERSIONS_TRIED = 5;

/** Ignores a missing or damaged file, because history matters most when a table is damaged. */
export function unlessDamaged(error: unknown): undefined {
  if (!["not-found", "corrupt"].includes(asTableError(error).code)) throw error;
}

export function definitionIn(metadata: Metadata, schema = metadata.schema): TableDefinition {
  const identifiers = schema.identifierIds.flatMap((id) => fieldById(schema.fields, id) ?? []).map(nameOf);
  return {
    fields: schema.fields,
    settings: new Map([
      ["partitioning", specText(metadata, metadata.spec)],
      ["sort order", sortOrderText(metadata, metadata.sortOrder) || "unsorted"],
      ["identifier fields", identifiers.join(", ") || "none"],
      ["format version", String(metadata.formatVersion)],
    ]),
    properties: metadata.properties,
  };
}

/** The spec under which the newest of its data files were written. */
export async function specAt(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<PartitionSpec | undefined> {
  const { specs } = source.metadata;
  if (specs.length === 1) return specs[0];
  const data = (await readManifestList(source, snapshot, signal)).filter(({ content }) => content === "data");
  const newest = data.find(({ files }) => files.added !== 0) ?? data[0];
  return specs.find(({ id }) => id === newest?.specId);
}

/** The version of the metadata that committed the snapshot, if it is still there. */
async function committedIn(source: TableSource, snapshot: Snapshot): Promise<Metadata | undefined> {
  const { metadata, storage } = source;
  const logged = metadata.metadataLog.filter(({ timestampMs }) => timestampMs >= snapshot.timestampMs);
  for (const entry of [...logged, undefined].slice(0, VERSIONS_TRIED)) {
    const version = entry
      ? await readMetadata(storage, source.resolve(entry.file)).catch(unlessDamaged)
      : metadata;
    if (version === undefined) return undefined;
    if (!version.snapshots.has(snapshot.id)) continue;
    const isFirstWithIt =
      entry === undefined ? metadata.metadataLog.length > 0 : entry !== metadata.metadataLog[0];
    const isItsCommit = isFirstWithIt || version.lastUpdatedMs === snapshot.timestampMs;
    return isItsCommit && newestFirst(version)[0]?.id === snapshot.id ? version : undefined;
  }
  return undefined;
}

export async function definitionAt(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<TableDefinition> {
  const { metadata } = source;
  const schema = metadata.schemas.find(({ id }) => id === snapshot.schemaId);
  const version = await committedIn(source, snapshot);
  if (version !== undefined) return definitionIn(version, schema);
  const spec = await specAt(source, snapshot, signal);
  return {
    fields: (schema ?? metadata.schema).fields,
    settings: new Map(spec === undefined ? [] : [["partitioning", specText(metadata, spec)]]),
  };
}
