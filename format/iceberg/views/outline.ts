// The top of an Iceberg table's tree.
import { agoText, countText, instantText, numberText } from "../../base/display";
import { versionedFile } from "../../common/table-folder";
import { listNode, propertiesNode, schemaNode } from "../../common/views";
import {
  type LazyNode,
  type LazyChildren,
  joinDescription,
  factsOf,
  fixedChildren,
  lazyChildren,
} from "../../model/outline";
import { fileName, joinLocation, parentLocation } from "../../storage/location";
import { isMetadataFile } from "../metadata/file-names";
import type { Metadata, PartitionField, PartitionSpec, SnapshotRef, SortField } from "../metadata/metadata";
import {
  activeFields,
  sortFieldText,
  sortOrderText,
  sourceTermText,
  specText,
} from "../metadata/partitioning";
import type { TableSource } from "../metadata/source";
import { transformText } from "../metadata/transforms";
import { newestFirst } from "../metadata/versions";
import { metadataDocument } from "./documents";
import { snapshotChildren, snapshotNode } from "./snapshot-nodes";

function partitioningNode(metadata: Metadata): LazyNode {
  const fieldNode = (field: PartitionField): LazyNode => ({
    label: sourceTermText(metadata, field),
    description: field.transform.kind === "identity" ? undefined : field.name,
    facts: factsOf({
      Name: field.name,
      Transform: transformText(field.transform),
      "Field id": field.id,
      "Source id": field.sourceId,
    }),
    icon: "split-horizontal",
    subject: { kind: "partition-field", name: field.name },
  });
  const earlierNode = (spec: PartitionSpec): LazyNode => ({
    label: specText(metadata, spec),
    description: `earlier spec ${spec.id}`,
    icon: "history",
  });
  const items = [
    ...activeFields(metadata.spec),
    ...metadata.specs.filter((spec) => spec !== metadata.spec).reverse(),
  ];
  const node: LazyNode = {
    label: "Partitioning",
    description: specText(metadata, metadata.spec),
    facts: factsOf({ "Spec id": metadata.spec.id }),
    icon: "layout",
    subject: { kind: "partitioning" },
  };
  return listNode(
    node,
    items,
    (item) => `${"fields" in item ? "spec" : "field"}-${item.id}`,
    (item) => ("fields" in item ? earlierNode(item) : fieldNode(item)),
  );
}

function sortOrderNode(metadata: Metadata): LazyNode {
  const { id, fields } = metadata.sortOrder;
  const fieldNode = (field: SortField): LazyNode => ({
    label: sortFieldText(metadata, field),
    icon: field.descending ? "arrow-down" : "arrow-up",
  });
  const node: LazyNode = {
    label: "Sort Order",
    description: sortOrderText(metadata, metadata.sortOrder) || "unsorted",
    facts: factsOf({ "Order id": id }),
    icon: "sort-precedence",
    subject: { kind: "sort-order" },
  };
  return listNode(node, fields, (_, index) => String(index), fieldNode);
}

function refNode(source: TableSource, [name, ref]: [string, SnapshotRef], signal: AbortSignal): LazyNode {
  const snapshot = source.metadata.snapshots.get(ref.snapshotId);
  return {
    label: name,
    description: joinDescription(
      ref.type,
      snapshot === undefined ? "its snapshot is missing" : agoText(snapshot.timestampMs),
    ),
    facts: factsOf({
      Snapshot: ref.snapshotId,
      Committed: snapshot && instantText(snapshot.timestampMs),
      "max-ref-age-ms": ref.maxRefAgeMs,
      "min-snapshots-to-keep": ref.minSnapshotsToKeep,
      "max-snapshot-age-ms": ref.maxSnapshotAgeMs,
    }),
    icon: ref.type === "tag" ? "tag" : "git-branch",
    subject: { kind: ref.type, name },
    children: snapshot && (() => snapshotChildren(source, snapshot, signal)),
  };
}

async function metadataFiles({ storage, metadata, metadataFile }: TableSource): Promise<LazyChildren> {
  const folder = parentLocation(metadataFile);
  const times = new Map([
    ...metadata.metadataLog.map(({ file, timestampMs }) => [fileName(file), timestampMs] as const),
    [fileName(metadataFile), metadata.lastUpdatedMs],
  ]);
  const files = (await storage.list(folder))
    .filter(({ name }) => isMetadataFile(name) || name === fileName(metadataFile))
    .map(({ name }) => ({ name, version: versionedFile(name)?.version ?? -1 }))
    .sort((left, right) => right.version - left.version);
  return lazyChildren(
    files,
    ({ name }) => name,
    ({ name }) => {
      const [location, time] = [joinLocation(folder, name), times.get(name)];
      return {
        label: name,
        description: joinDescription(
          location === metadataFile && "current",
          time !== undefined && agoText(time),
        ),
        facts: factsOf({ Path: location, Written: time && instantText(time) }),
        copyText: location,
        icon: "json",
        subject: { kind: "file", location },
        document: metadataDocument(location),
      };
    },
  );
}

export function outlineOf(source: TableSource, signal: AbortSignal): LazyChildren {
  const { metadata } = source;
  const snapshots = (): LazyChildren =>
    lazyChildren(
      newestFirst(metadata),
      ({ id }) => String(id),
      (snapshot, index) => snapshotNode(source, snapshot, metadata.snapshots.size - index, signal),
    );
  const tags = [...metadata.refs.values()].filter(({ type }) => type === "tag").length;
  return fixedChildren({
    schema: schemaNode(metadata.schema.fields),
    partitioning: partitioningNode(metadata),
    "sort-order": sortOrderNode(metadata),
    snapshots: {
      label: "Snapshots",
      description: numberText(metadata.snapshots.size),
      icon: "history",
      subject: { kind: "versions" },
      children: metadata.snapshots.size === 0 ? undefined : snapshots,
    },
    refs: listNode(
      {
        label: "Branches and Tags",
        description:
          metadata.refs.size === 0
            ? "none"
            : `${countText(metadata.refs.size - tags, "branch", "branches")}, ${countText(tags, "tag")}`,
        icon: "git-branch",
        subject: { kind: "refs" },
      },
      [...metadata.refs],
      ([name]) => name,
      (ref) => refNode(source, ref, signal),
    ),
    metadata: {
      label: "Metadata Files",
      description: fileName(source.metadataFile),
      icon: "files",
      children: () => metadataFiles(source),
    },
    properties: propertiesNode(metadata.properties),
  });
}
