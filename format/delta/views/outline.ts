// The top of a Delta table's tree.
import { bytesText, countText, numberText } from "../../base/display";
import { LOG_FOLDER } from "../../common/table-folder";
import { listNode, propertiesNode, schemaNode } from "../../common/views";
import {
  type LazyNode,
  type LazyChildren,
  joinDescription,
  fixedChildren,
  lazyChildren,
} from "../../model/outline";
import { typeText } from "../../model/schema";
import { fileName, joinLocation } from "../../storage/location";
import { CONSTRAINT_PREFIX, constraintsOf } from "../constraints/row-rules";
import { actionsOf, resolveLogPath } from "../log/actions";
import type { Checkpoint } from "../log/listing";
import { allFeatures, protocolText } from "../log/protocol";
import { readActions } from "../log/replay";
import { mappingIdOf } from "../log/schema";
import { type DeltaSource, liveBytes } from "../log/source";
import { canWrite } from "../log/table-features";
import { textOf } from "../log/values";
import { logDocument } from "./documents";
import { fileNode, transactionNode, versionListing } from "./version-nodes";

function logFileNode(location: string, description?: string): LazyNode {
  const label = fileName(location).replace(/\b0+(?=\d+\.)/g, "");
  return {
    label,
    description,
    facts: [["Path", location]],
    copyText: location,
    icon: "file",
    subject: { kind: "file", location },
    document: logDocument(location),
  };
}

function checkpointNode({ storage, root }: DeltaSource, { version, kind, names }: Checkpoint): LazyNode {
  const folder = joinLocation(root, LOG_FOLDER);
  const parts = names.map((name) => joinLocation(folder, name));
  async function children(): Promise<LazyChildren> {
    const actions = kind === "multi-part" ? [] : await readActions(storage, parts[0] ?? "");
    const sidecars = actionsOf(actions, "sidecar").map(({ path }) =>
      resolveLogPath(joinLocation(folder, "_sidecars"), textOf(path) ?? ""),
    );
    return lazyChildren([...parts, ...sidecars], String, (location) =>
      logFileNode(location, sidecars.includes(location) ? "sidecar" : undefined),
    );
  }
  return {
    label: `Version ${version}`,
    description: kind,
    icon: "save",
    document: logDocument(parts[0] ?? ""),
    children,
  };
}

export function outlineOf(source: DeltaSource, signal: AbortSignal): LazyChildren {
  const { snapshot, listing: log, root } = source;
  const { metadata, protocol, files, transactions } = snapshot;
  const checkpoints = [
    ...log.checkpoints.map((checkpoint) => ({
      key: checkpoint.names[0] ?? "",
      build: () => checkpointNode(source, checkpoint),
    })),
    ...log.compactions.toReversed().map(({ name }) => ({
      key: name,
      build: () => logFileNode(joinLocation(root, LOG_FOLDER, name), "compacted log"),
    })),
  ];
  return fixedChildren({
    schema: schemaNode(metadata.fields, (field) =>
      metadata.mapping === "none" ? undefined : mappingIdOf(field),
    ),
    partitioning: listNode(
      {
        label: "Partitioning",
        description: metadata.partitionFields.map(({ name }) => name).join(", ") || "unpartitioned",
        icon: "layout",
        subject: { kind: "partitioning" },
      },
      metadata.partitionFields,
      ({ name }) => name,
      ({ name, type }) => ({
        label: name,
        description: typeText(type),
        icon: "split-horizontal",
        subject: { kind: "partition-field", name },
      }),
    ),
    versions: {
      label: "Versions",
      description: numberText(log.commits.length),
      icon: "history",
      subject: { kind: "versions" },
      children: () => versionListing(source, signal),
    },
    files: listNode(
      {
        label: "Files",
        description: joinDescription(
          countText(files.size, "file"),
          files.size > 0 && bytesText(liveBytes(snapshot)),
        ),
        icon: "files",
      },
      [...files.values()],
      ({ location }) => location,
      (file) => fileNode(file, metadata),
    ),
    checkpoints: listNode(
      { label: "Checkpoints", icon: "save-all" },
      checkpoints,
      ({ key }) => key,
      ({ build }) => build(),
    ),
    protocol: listNode(
      { label: "Protocol", description: protocolText(protocol), icon: "shield" },
      allFeatures(protocol),
      String,
      (feature) => ({
        label: feature,
        description: joinDescription(
          protocol.readerFeatures.includes(feature) ? "readers and writers" : "writers",
          !canWrite(feature) && "makes the table read-only here",
        ),
        icon: canWrite(feature) ? "check" : "lock",
      }),
    ),
    constraints: listNode(
      { label: "Constraints", icon: "checklist", subject: { kind: "constraints" } },
      constraintsOf(metadata),
      ([name]) => name,
      ([name, condition]) => ({
        label: name,
        description: condition,
        facts: [["Condition", condition]],
        copyText: condition,
        icon: "pass",
        subject: { kind: "constraint", name },
      }),
    ),
    transactions: listNode(
      { label: "Transactions", icon: "pulse" },
      [...transactions],
      ([id]) => id,
      ([, txn]) => transactionNode(txn),
    ),
    properties: propertiesNode(
      new Map([...metadata.configuration].filter(([key]) => !key.startsWith(CONSTRAINT_PREFIX))),
    ),
  });
}
