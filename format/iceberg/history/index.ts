import { mapConcurrently } from "../../base/concurrency";
import { notFound } from "../../base/errors";
import type { CommitDetails, CommitTotals, ComparedColumns, History } from "../../model/history";
import type { VersionSelector } from "../../model/operation";
import type { TableVersion } from "../../model/version";
import { unlessDamaged } from "../../common/repair/repair";
import { MAIN_BRANCH, type Schema, type Snapshot, ancestorsOf, parentOf } from "../metadata/metadata";
import type { TableSource } from "../metadata/source";
import { newestFirst, operationOf, resolveVersion, summaryCount, versionOf } from "../metadata/versions";
import { definitionAt, definitionIn, specAt, transactionOf } from "./metadata-log";
import { differenceOf, startBefore } from "./difference";

function columnsOf({ fields, identifierIds }: Schema): ComparedColumns {
  return { fields, keyIds: identifierIds };
}

function engineOf({ summary }: Snapshot): string | undefined {
  const name = summary.get("engine-name") ?? (summary.has("spark.app.id") ? "spark" : undefined);
  const trino = summary.has("trino_query_id") ? "trino" : undefined;
  const flink = summary.has("flink.job-id") ? "flink" : undefined;
  return [name ?? trino ?? flink, summary.get("engine-version")].filter(Boolean).join(" ") || undefined;
}

function totalsOf(snapshot: Snapshot): CommitTotals {
  const total = (name: string): number | undefined => summaryCount(snapshot, `total-${name}`);
  const records = total("records");
  return {
    id: String(snapshot.id),
    timestampMs: snapshot.timestampMs,
    rows: records === undefined ? undefined : Math.max(0, records - (total("position-deletes") ?? 0)),
    files: total("data-files"),
    deleteFiles: total("delete-files"),
    bytes: total("files-size"),
  };
}

export function historyOf(source: TableSource): History {
  const { metadata } = source;
  const main = new Set(ancestorsOf(metadata, metadata.currentSnapshot));
  const described = (snapshot: Snapshot): TableVersion => versionOf(metadata, snapshot, main.has(snapshot));
  /** A branch has the table's definition as it is now, whenever its last snapshot was made. */
  const isBranch = (at: VersionSelector | undefined): boolean =>
    at === undefined ||
    (at.kind === "ref" && (at.name === MAIN_BRANCH || metadata.refs.get(at.name)?.type === "branch"));

  async function definitionChanges(snapshot: Snapshot, signal: AbortSignal): Promise<CommitDetails["marks"]> {
    const parent = parentOf(metadata, snapshot);
    if (parent === undefined) return [];
    const specs = Promise.all([specAt(source, parent, signal), specAt(source, snapshot, signal)]);
    const [before, after] = (await specs.catch(unlessDamaged)) ?? [];
    const differ = (left?: number, right?: number): boolean =>
      left !== undefined && right !== undefined && left !== right;
    return [
      ...(differ(parent.schemaId, snapshot.schemaId) ? (["schema"] as const) : []),
      ...(differ(before?.id, after?.id) ? (["partitioning"] as const) : []),
    ];
  }

  return {
    async compare({ from, includesFrom = false, to }, columns, comparing) {
      const first = resolveVersion(metadata, from).snapshot;
      const end = resolveVersion(metadata, to).snapshot;
      const start = includesFrom && first ? await startBefore(source, first, comparing) : first;
      if (start === "expired-parent" && first !== end)
        throw notFound(
          `The snapshot before ${first?.id ?? ""} has expired.`,
          "Start from a later snapshot, or take this one by itself.",
        );
      const newest = newestFirst(metadata).find((snapshot) => snapshot === start || snapshot === end);
      const isCurrent = columns === "current" || isBranch(to) || (isBranch(from) && !includesFrom);
      const own = metadata.schemas.find(({ id }) => id === newest?.schemaId);
      const schema = (isCurrent ? undefined : own) ?? metadata.schema;

      return {
        ...columnsOf(schema),
        // Identifier fields that were declared later identify earlier rows too.
        ...(schema.identifierIds.length === 0 && { keyIds: metadata.schema.identifierIds }),
        fromId: (includesFrom ? first?.parentId : first?.id)?.toString(),
        toId: end?.id.toString(),
        startsAfresh: includesFrom && start === undefined && first !== newestFirst(metadata).at(-1),
        differ: (filter, signal) => differenceOf(source, [start, end], schema.fields, filter, signal),
        async definitions(signal) {
          const isNow = (at: VersionSelector | undefined): boolean => isBranch(at) && !includesFrom;
          const startSnapshot = typeof start === "object" ? start : undefined;
          return [
            isNow(from)
              ? definitionIn(metadata)
              : startSnapshot && (await definitionAt(source, startSnapshot, signal)),
            isNow(to) || end === undefined ? definitionIn(metadata) : await definitionAt(source, end, signal),
          ];
        },
      };
    },

    async ancestry(at, since, work) {
      const { snapshot: head, schema } = resolveVersion(metadata, at);
      const earlier = new Set(
        ancestorsOf(metadata, since === undefined ? undefined : metadata.snapshots.get(BigInt(since))),
      );
      const snapshots = ancestorsOf(metadata, head)
        .filter((snapshot) => !earlier.has(snapshot))
        .reverse();
      const [oldest] = snapshots;
      return {
        ...columnsOf(schema),
        commits: snapshots.map((snapshot) => ({
          version: described(snapshot),
          changesRows: operationOf(snapshot) !== "replace",
          async differ(filter, signal) {
            const start = await startBefore(source, snapshot, signal);
            return differenceOf(source, [start, snapshot], schema.fields, filter, signal);
          },
        })),
        isTruncated:
          oldest !== undefined &&
          (await startBefore(source, oldest, work.signal).catch(unlessDamaged)) === "expired-parent",
      };
    },

    async transaction(id) {
      const { snapshot } = resolveVersion(metadata, { kind: "version", id });
      const snapshots = snapshot === undefined ? [] : await transactionOf(source, snapshot);
      return snapshots.map((each) => String(each.id));
    },

    graph: () =>
      newestFirst(metadata).map((snapshot) => ({
        id: String(snapshot.id),
        parentId: snapshot.parentId?.toString(),
        isAncestor: main.has(snapshot),
      })),

    details: (ids, signal) =>
      mapConcurrently(
        ids.flatMap((id) => resolveVersion(metadata, { kind: "version", id }).snapshot ?? []),
        signal,
        async (snapshot) => ({
          ...described(snapshot),
          parentId: snapshot.parentId?.toString(),
          marks: await definitionChanges(snapshot, signal),
          engine: engineOf(snapshot),
          user: snapshot.summary.get("trino_user"),
          facts: [...snapshot.summary].filter(([name]) => name !== "operation"),
        }),
      ),

    totals: () => Promise.resolve([...main].reverse().map(totalsOf)),
  };
}
