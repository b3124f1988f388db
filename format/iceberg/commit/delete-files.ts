// Delete files that the engine wrote, moved into the table and described for a manifest.
import { randomUUID } from "node:crypto";
import type { NewFiles } from "../../common/commit/new-files";
import type { WrittenFile } from "../../engine";
import { DELETED_PATH, DELETED_POSITION } from "../../model/scan";
import { joinLocation } from "../../storage/location";
import type { ContentFile, Metrics } from "../manifests/model";
import { type TableSource, recordedPath } from "../metadata/source";
import { encodeBound } from "../metadata/values";
import { emptyMetrics } from "./metrics";

export const NO_METRICS: Metrics = emptyMetrics();

function boundsOf({ statistics }: WrittenFile, side: "lower" | "upper"): Metrics["lowerBounds"] {
  return new Map(
    [DELETED_PATH, DELETED_POSITION].flatMap(({ id, type }) => {
      const bound = statistics.get(id)?.[side];
      return bound === undefined ? [] : [[id, encodeBound(type, bound)]];
    }),
  );
}

export async function storePositionDeletes(
  source: TableSource,
  files: NewFiles,
  written: WrittenFile,
  folder: string,
): Promise<Omit<ContentFile, "specId" | "partition">> {
  const location = joinLocation(folder, `${randomUUID()}-deletes.parquet`);
  await files.adopt(written.localPath, location);
  const metrics = {
    ...NO_METRICS,
    columnSizes: new Map([...written.columnBytes].map(([id, bytes]) => [id, BigInt(bytes)])),
    lowerBounds: boundsOf(written, "lower"),
    upperBounds: boundsOf(written, "upper"),
  };
  return {
    content: "position-deletes",
    path: recordedPath(source, location),
    format: "parquet",
    recordCount: written.rowCount,
    sizeBytes: written.sizeBytes,
    metrics: () => metrics,
    splitOffsets: written.rowGroupOffsets.map(BigInt),
  };
}
