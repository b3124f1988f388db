// The features that a table requires of engines. They check the protocol, whether or not any file uses a feature.
import type { FeatureUse } from "../../model/feature-use";
import { countText } from "../../base/display";
import { FIRST_PROTOCOL, LISTED_FROM, allFeatures, protocolText } from "../log/protocol";
import type { Snapshot } from "../log/replay";

export function featuresOf({ protocol, metadata, files }: Snapshot): FeatureUse[] {
  const { readerFeatures, writerVersion } = protocol;
  function detailOf(id: string): string {
    if (id === "columnMapping") return `mode ${metadata.mapping}`;
    if (id === "deletionVectors")
      return countText([...files.values()].filter(({ vector }) => vector).length, "vector");
    return writerVersion < LISTED_FROM.writer
      ? `implied by writer version ${writerVersion}`
      : "listed in the protocol";
  }
  const ids = allFeatures(protocol).filter((id) => !FIRST_PROTOCOL.writerFeatures.includes(id));
  const future = writerVersion > LISTED_FROM.writer ? [`writer version ${writerVersion}`] : [];
  return [
    { id: "delta", detail: protocolText(protocol), concerns: ["read", "write"] },
    ...[...ids, ...future].map((id): FeatureUse => ({
      id,
      detail: detailOf(id),
      concerns: readerFeatures.includes(id) ? ["read", "write"] : ["write"],
    })),
  ];
}
