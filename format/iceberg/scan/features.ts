// The format features that the current snapshot and schema really use. The format version may allow more.
import { mapAhead } from "../../base/concurrency";
import { countText, listText } from "../../base/display";
import type { FEATURE_TITLES, FeatureUse } from "../../model/feature-use";
import { type Field, allFields, nameOf } from "../../model/schema";
import type { Work } from "../../model/work";
import { type ContentFile, isDeletionVector } from "../manifests/model";
import { readLiveEntries, readManifestList } from "../manifests/read";
import type { Metadata } from "../metadata/metadata";
import type { TableSource } from "../metadata/source";

type FeatureId = keyof typeof FEATURE_TITLES;

function fileFeatures(file: ContentFile): string[] {
  if (isDeletionVector(file)) return ["deletion-vectors" satisfies FeatureId];
  return [
    ...(file.content === "data" ? [] : [file.content]),
    ...(file.format === "parquet" ? [] : [file.format]),
  ];
}

function columnFeatures({ schema, specs }: Metadata): FeatureUse[] {
  const isNanos = ({ type }: Field): boolean => type.kind.endsWith("_ns");
  const isPartition = ({ id }: Field): boolean =>
    specs.some(({ fields }) =>
      fields.some(({ sourceId, transform }) => sourceId === id && transform.kind === "identity"),
    );
  const tests: readonly (readonly [FeatureId, (field: Field) => boolean, "special"?])[] = [
    ["defaults", ({ initialDefault, writeDefault }) => (initialDefault ?? writeDefault ?? null) !== null],
    ["nanoseconds", isNanos],
    ["nanosecond-partitions", (field) => isNanos(field) && isPartition(field), "special"],
    ...(["time", "variant", "geometry", "geography", "unknown"] as const).map(
      (kind) => [kind, ({ type }: Field) => type.kind === kind] as const,
    ),
    ["geometry-crs", ({ type }) => type.kind === "geometry" && type.parameters !== undefined, "special"],
  ];
  return tests.flatMap(([id, has, special]): FeatureUse[] => {
    const names = allFields(schema.fields)
      .filter(({ field }) => has(field))
      .map(nameOf);
    const [detail, isSpecialCase] = [listText(names, 5), special !== undefined];
    return names.length === 0 ? [] : [{ id, detail, concerns: ["read", "write"], isSpecialCase }];
  });
}

/** Those that the metadata file alone shows. */
export function declaredFeatures(metadata: Metadata): FeatureUse[] {
  return [
    { id: `v${metadata.formatVersion}`, detail: "", concerns: ["read", "write"] },
    ...columnFeatures(metadata),
  ];
}

export async function featuresOf(source: TableSource, { signal, report }: Work): Promise<FeatureUse[]> {
  const { metadata } = source;
  report({ message: "Reading manifests" });
  const manifests = await readManifestList(source, metadata.currentSnapshot, signal);
  const counts = new Map<string, number>();
  for await (const entries of mapAhead(manifests, signal, (manifest) => readLiveEntries(source, manifest)))
    for (const id of entries.flatMap(({ file }) => fileFeatures(file)))
      counts.set(id, (counts.get(id) ?? 0) + 1);
  return [
    ...declaredFeatures(metadata),
    // These concern only readers, because an append opens no existing file.
    ...[...counts].map(([id, count]): FeatureUse => ({
      id,
      detail: countText(count, id === "deletion-vectors" ? "vector" : "file"),
      concerns: ["read"],
    })),
  ];
}
