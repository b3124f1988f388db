// The tree below Versions and Files: commits, their actions, files and column statistics.
import { type Json, type JsonObject, isObject, printJson } from "../../base/json";
import { shortName } from "../../common/views";
import { agoText, bytesText, countText, instantText } from "../../base/display";
import {
  type LazyNode,
  type LazyChildren,
  joinDescription,
  factsOf,
  lazyChildren,
} from "../../model/outline";
import { leafFields, nameOf } from "../../model/schema";
import { fileName } from "../../storage/location";
import { type LogFile, type TableMetadata, logFileFrom } from "../log/actions";
import { type Commit, commitDescription, operationOf, readCommits } from "../log/history";
import { logFile } from "../log/listing";
import { protocolFrom, protocolText } from "../log/protocol";
import type { DeltaSource } from "../log/source";
import { recordCount, statisticAt, statisticsOf, textOf } from "../log/values";
import { physicalName } from "../log/schema";
import { logDocument } from "./documents";

const OPERATION_ICONS = new Map([
  ["WRITE", "diff-added"],
  ["STREAMING UPDATE", "diff-added"],
  ["DELETE", "diff-removed"],
  ["UPDATE", "diff-modified"],
  ["MERGE", "diff-modified"],
  ["OPTIMIZE", "fold"],
  ["RESTORE", "discard"],
]);

function jsonFacts(object: Json | undefined): [string, string][] {
  const entries = Object.entries(isObject(object) ? object : {});
  return factsOf(Object.fromEntries(entries.map(([key, value]) => [key, textOf(value)])));
}

function statisticsNodes(file: LogFile, metadata: TableMetadata): LazyNode[] {
  const { minValues, maxValues, nullCount } = statisticsOf(file);
  return leafFields(metadata.fields).flatMap((placed) => {
    const [lower, upper, nulls] = [minValues, maxValues, nullCount].map((section) =>
      textOf(statisticAt(section, placed, metadata)),
    );
    if ((lower ?? upper ?? nulls) === undefined) return [];
    const range = lower === upper ? lower : `${lower ?? "?"} … ${upper ?? "?"}`;
    const description = joinDescription(range, Number(nulls) > 0 && countText(Number(nulls), "null"));
    const facts = factsOf({ Minimum: lower, Maximum: upper, Nulls: nulls });
    return [{ label: nameOf(placed), description, facts, copyText: range, icon: "graph" }];
  });
}

/** The log's own text, because an old action's partition columns may differ from the current ones. */
function partitionText({ native }: LogFile, { fields, mapping }: TableMetadata): string {
  return Object.entries(isObject(native.partitionValues) ? native.partitionValues : {})
    .map(
      ([key, value]) =>
        `${fields.find((field) => physicalName(field, mapping) === key)?.name ?? key}=${textOf(value) || "null"}`,
    )
    .join("/");
}

export function fileNode(
  file: LogFile,
  metadata: TableMetadata,
  action?: "add" | "remove" | "cdc",
): LazyNode {
  const rows = recordCount(file);
  const partition = partitionText(file, metadata);
  const statistics = statisticsNodes(file, metadata);
  const labelOf = ({ label }: LazyNode): string => label;
  return {
    label: action ?? shortName(file.location),
    description: joinDescription(
      partition,
      rows !== undefined && countText(rows, "row"),
      file.vector && `${file.vector.cardinality} deleted`,
      file.sizeBytes > 0 && bytesText(file.sizeBytes),
      action && shortName(file.location),
    ),
    facts: factsOf({
      Path: file.location,
      Partition: partition,
      Records: rows,
      Bytes: file.sizeBytes,
      "Deletion vector": textOf(file.native.deletionVector),
      "Changes data": action && textOf(file.native.dataChange),
    }),
    copyText: file.location,
    icon: action === "remove" ? "trash" : action === "cdc" ? "diff" : "file-binary",
    subject: { kind: "file", location: file.location },
    children: statistics.length === 0 ? undefined : () => lazyChildren(statistics, labelOf, (node) => node),
  };
}

export function transactionNode(txn: JsonObject): LazyNode {
  const updated = typeof txn.lastUpdated === "number" && agoText(txn.lastUpdated);
  return {
    label: textOf(txn.appId) ?? "",
    description: joinDescription(`version ${textOf(txn.version) ?? ""}`, updated),
    facts: jsonFacts(txn),
    icon: "pulse",
  };
}

function actionDescription(kind: string, body: JsonObject): string | undefined {
  if (kind === "commitInfo") return joinDescription(textOf(body.operation), textOf(body.engineInfo));
  if (kind === "protocol") return protocolText(protocolFrom(body));
  if (kind === "txn") return joinDescription(textOf(body.appId), `version ${textOf(body.version) ?? ""}`);
  return kind === "domainMetadata" ? textOf(body.domain) : undefined;
}

function actionNode(source: DeltaSource, kind: string, body: JsonObject): LazyNode {
  if (kind === "add" || kind === "remove" || kind === "cdc")
    return fileNode(logFileFrom(source.root, body), source.snapshot.metadata, kind);
  return {
    label: kind,
    description: actionDescription(kind, body),
    facts: jsonFacts({ ...body, schemaString: undefined }),
    copyText: printJson(body),
    icon: kind === "txn" ? "pulse" : "info",
  };
}

function versionNode(source: DeltaSource, commit: Commit): LazyNode {
  const { version, timestampMs, info } = commit;
  const isCurrent = version === source.snapshot.version;
  const checksum = logFile(source.root, version, "crc");
  const parts = commit.actions.flatMap((action) =>
    Object.entries(action).flatMap(([kind, body]) =>
      isObject(body) ? [() => actionNode(source, kind, body)] : [],
    ),
  );
  if (source.listing.checksums.has(version)) {
    parts.push(() => ({
      label: "checksum",
      description: fileName(checksum).replace(/^0+(?=\d)/, ""),
      icon: "verified",
      copyText: checksum,
      document: logDocument(checksum),
    }));
  }
  return {
    label: `${version} ${operationOf(commit)}`,
    description: joinDescription(isCurrent && "current", agoText(timestampMs), commitDescription(commit)),
    facts: [
      ...factsOf({
        Version: version,
        Committed: instantText(timestampMs),
        Engine: textOf(info.engineInfo),
        User: textOf(info.userName),
      }),
      ...jsonFacts(info.operationParameters),
      ...jsonFacts(info.operationMetrics),
    ],
    copyText: String(version),
    icon: OPERATION_ICONS.get(operationOf(commit)) ?? "git-commit",
    subject: { kind: "version", id: String(version), isCurrent },
    document: logDocument(logFile(source.root, version, "json")),
    children: () =>
      lazyChildren(
        parts,
        (_, index) => String(index),
        (build) => build(),
      ),
  };
}

/** Reads only the commits that are shown. */
export function versionListing(source: DeltaSource, signal: AbortSignal): LazyChildren {
  return lazyChildren(source.listing.commits.toReversed(), String, async (version) => {
    const [commit] = await readCommits(source, [version], signal);
    return versionNode(source, commit as Commit);
  });
}
