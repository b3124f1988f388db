// The metadata tables with a row for each manifest, and the choice of manifests that the other tables read.
import { mapConcurrently } from "../../base/concurrency";
import {
  BINARY,
  BOOLEAN,
  INT,
  type InspectionColumn,
  type Inspector,
  LONG,
  STRING,
  deferredInspection,
  listOf,
  structOf,
} from "../../common/views";
import type { VersionSelector } from "../../model/operation";
import { MANIFEST_CONTENTS, type Manifest } from "../manifests/model";
import { readManifestList } from "../manifests/read";
import type { Metadata } from "../metadata/metadata";
import type { TableSource } from "../metadata/source";
import { resolveVersion } from "../metadata/versions";
import { readableRanges } from "./statistics";

/** It refuses an unknown version at once, and reads only when its result is called. */
export type ManifestReader = (
  source: TableSource,
  at: VersionSelector | undefined,
) => (signal: AbortSignal) => Promise<Manifest[]>;

export const versionManifests: ManifestReader = (source, at) => {
  const { snapshot } = resolveVersion(source.metadata, at);
  return (signal) => readManifestList(source, snapshot, signal);
};

/** The manifests of every snapshot, each once. */
export const reachableManifests: ManifestReader = (source) => async (signal) => {
  const byPath = new Map<string, Manifest>();
  await mapConcurrently([...source.metadata.snapshots.values()], signal, async (snapshot) => {
    for (const manifest of await readManifestList(source, snapshot, signal)) {
      // After an upgrade to v3, only the later lists give a manifest its row ids.
      if (byPath.get(manifest.path)?.firstRowId === undefined) byPath.set(manifest.path, manifest);
    }
  });
  return [...byPath.values()].sort(
    (left, right) => Number(right.sequenceNumber - left.sequenceNumber) || (left.path < right.path ? -1 : 1),
  );
};

function manifestColumns(metadata: Metadata): InspectionColumn<Manifest>[] {
  const counts = (content: Manifest["content"], noun: string): InspectionColumn<Manifest>[] =>
    (["added", "existing", "deleted"] as const).map((status) => [
      `${status}_${noun}_files_count`,
      INT,
      (manifest) => (manifest.content === content ? manifest.files[status] : 0),
    ]);
  const summary = structOf([
    ["contains_null", BOOLEAN],
    ["contains_nan", BOOLEAN],
    ["lower_bound", STRING],
    ["upper_bound", STRING],
  ]);
  return [
    ["content", INT, (manifest) => MANIFEST_CONTENTS.indexOf(manifest.content)],
    ["path", STRING, (manifest) => manifest.path],
    ["length", LONG, (manifest) => manifest.sizeBytes],
    ["partition_spec_id", INT, (manifest) => manifest.specId],
    ["added_snapshot_id", LONG, (manifest) => manifest.addedSnapshotId],
    ...counts("data", "data"),
    ...counts("deletes", "delete"),
    [
      "partition_summaries",
      listOf(summary),
      (manifest) =>
        readableRanges(metadata, manifest).map((range) => [
          range.containsNull,
          range.containsNaN ?? null,
          range.lower ?? null,
          range.upper ?? null,
        ]),
    ],
  ];
}

export const manifestsTable: Inspector<TableSource> = (source, _, { at }) =>
  deferredInspection(versionManifests(source, at), manifestColumns(source.metadata));

/** A manifest has a row for each snapshot that lists it. */
export const allManifestsTable: Inspector<TableSource> = (source) =>
  deferredInspection<Manifest & { readonly listedBy: bigint }>(
    async (signal) => {
      const lists = await mapConcurrently([...source.metadata.snapshots.values()], signal, async (snapshot) =>
        (await readManifestList(source, snapshot, signal)).map((each) => ({
          ...each,
          listedBy: snapshot.id,
        })),
      );
      return lists.flat();
    },
    [
      ...manifestColumns(source.metadata),
      ["reference_snapshot_id", LONG, ({ listedBy }) => listedBy],
      ["key_metadata", BINARY, ({ keyMetadata }) => keyMetadata],
    ],
  );
