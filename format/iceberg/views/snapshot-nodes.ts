// The tree below a snapshot: manifest list, manifests, files, column statistics.
import { LRUCache } from "lru-cache";
import { agoText, bytesText, countText, instantText, numberText } from "../../base/display";
import { shortName } from "../../common/views";
import {
  type LazyNode,
  type LazyChildren,
  joinDescription,
  factsOf,
  fixedChildren,
  lazyChildren,
} from "../../model/outline";
import { type Manifest, type ManifestEntry, isDeletionVector } from "../manifests/model";
import { readManifest, readManifestList } from "../manifests/read";
import type { Snapshot } from "../metadata/metadata";
import { partitionText, specText } from "../metadata/partitioning";
import { type TableSource, specWithId } from "../metadata/source";
import { operationOf, snapshotDescription } from "../metadata/versions";
import { listDocument, manifestDocument } from "./documents";
import { type ReadableStatistics, rangeText, readableRanges, readableStatistics } from "./statistics";

const OPERATION_ICONS = new Map([
  ["append", "diff-added"],
  ["delete", "diff-removed"],
  ["overwrite", "diff-modified"],
  ["replace", "fold"],
]);

/** Paging through a manifest, or opening its files one by one, would otherwise decode it every time. */
const recentManifests = new LRUCache<string, readonly ManifestEntry[]>({ max: 4 });

function statisticsNode(column: ReadableStatistics): LazyNode {
  const { nulls = 0n, nans = 0n } = column;
  return {
    label: column.name,
    description:
      joinDescription(
        rangeText(column),
        nulls > 0n && countText(nulls, "null"),
        nans > 0n && countText(nans, "NaN"),
      ) || "no bounds",
    facts: factsOf({
      "Field id": column.fieldId,
      "Lower bound": column.lower,
      "Upper bound": column.upper,
      Values: column.values,
      Nulls: column.nulls,
      NaNs: column.nans,
      Bytes: column.sizeBytes,
    }),
    copyText: rangeText(column),
    icon: "graph",
  };
}

function fileNode(source: TableSource, { file, ...entry }: ManifestEntry): LazyNode {
  const location = source.resolve(file.path);
  const partition = partitionText(source.metadata, specWithId(source, file.specId), file.partition);
  const statistics = readableStatistics(source.metadata, file);
  const content = isDeletionVector(file) ? "deletion vector" : file.content.replace("-", " ");
  const rows = countText(file.recordCount, file.content === "data" ? "row" : "delete");
  return {
    label: shortName(file.path),
    description: joinDescription(
      entry.status === "deleted" && "removed",
      file.content !== "data" && content,
      rows,
      bytesText(file.sizeBytes),
      partition,
    ),
    facts: factsOf({
      Path: file.path,
      "Read from": file.path.endsWith(location) ? undefined : location,
      Content: `${content}, ${file.format}`,
      Status: entry.status,
      Partition: partition,
      Records: file.recordCount,
      Bytes: file.sizeBytes,
      "Sequence number": entry.sequenceNumber,
      Snapshot: entry.snapshotId,
      "Deletes from": file.referencedDataFile,
      "Equality field ids": file.equalityIds?.join(", "),
    }),
    copyText: location,
    icon: entry.status === "deleted" ? "trash" : file.content === "data" ? "file-binary" : "diff-removed",
    subject: { kind: "file", location },
    children:
      statistics.length === 0
        ? undefined
        : () => lazyChildren(statistics, ({ fieldId }) => String(fieldId), statisticsNode),
  };
}

function manifestNode(source: TableSource, snapshot: Snapshot, manifest: Manifest): LazyNode {
  const location = source.resolve(manifest.path);
  const counts = Object.entries(manifest.files).map(
    ([status, count = 0]) => count > 0 && `${numberText(count)} ${status}`,
  );
  const ranges = readableRanges(source.metadata, manifest).map(
    (range) => [range.name, rangeText(range) ?? "null"] as const,
  );
  const spec = source.metadata.specs.find(({ id }) => id === manifest.specId);
  async function children(): Promise<LazyChildren> {
    const key = `${source.revision} ${location}`;
    const entries = recentManifests.get(key) ?? (await readManifest(source, manifest)).entries;
    recentManifests.set(key, entries);
    return lazyChildren(
      entries,
      (_, index) => String(index),
      (entry) => fileNode(source, entry),
    );
  }
  return {
    label: shortName(manifest.path),
    description: joinDescription(
      manifest.content === "deletes" && "deletes",
      ...counts,
      ...ranges.map((range) => range.join("=")),
    ),
    facts: [
      ...factsOf({
        Path: manifest.path,
        Content: manifest.content,
        Bytes: manifest.sizeBytes,
        Partitioning: spec && `${specText(source.metadata, spec)} (spec ${spec.id})`,
        "Added by snapshot": manifest.addedSnapshotId,
        "Sequence number": manifest.sequenceNumber,
      }),
      ...ranges,
    ],
    copyText: location,
    icon: "list-flat",
    subject: { kind: "file", location },
    document: manifestDocument(source, snapshot, manifest),
    children,
  };
}

export function snapshotChildren(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): LazyChildren | Promise<LazyChildren> {
  const manifests = async (): Promise<LazyChildren> =>
    lazyChildren(
      await readManifestList(source, snapshot, signal),
      (_, index) => String(index),
      (manifest) => manifestNode(source, snapshot, manifest),
    );
  const document = listDocument(source, snapshot);
  if (document === undefined) return manifests();
  return fixedChildren({
    list: {
      label: "Manifest List",
      description: shortName(document.location),
      facts: factsOf({ Path: snapshot.manifestList }),
      copyText: document.location,
      icon: "list-tree",
      subject: { kind: "file", location: document.location },
      document,
      children: manifests,
    },
  });
}

/** `ordinal` counts from 1 for the oldest snapshot that remains. */
export function snapshotNode(
  source: TableSource,
  snapshot: Snapshot,
  ordinal: number,
  signal: AbortSignal,
): LazyNode {
  const { refs, currentSnapshot } = source.metadata;
  const names = [...refs].filter(([, ref]) => ref.snapshotId === snapshot.id).map(([name]) => name);
  const operation = operationOf(snapshot);
  return {
    label: `#${ordinal} ${operation}`,
    description: joinDescription(
      names.join(", "),
      agoText(snapshot.timestampMs),
      snapshotDescription(snapshot),
    ),
    facts: [
      ...factsOf({
        Snapshot: snapshot.id,
        Parent: snapshot.parentId,
        Committed: instantText(snapshot.timestampMs),
        "Sequence number": snapshot.sequenceNumber,
        "Schema id": snapshot.schemaId,
      }),
      ...snapshot.summary,
    ],
    copyText: String(snapshot.id),
    icon: OPERATION_ICONS.get(operation) ?? "git-commit",
    subject: { kind: "version", id: String(snapshot.id), isCurrent: snapshot === currentSnapshot },
    children: () => snapshotChildren(source, snapshot, signal),
  };
}
