import type { SizedFiles } from "../../common/preview/layout";
import type { LogFile } from "../log/actions";
import type { Snapshot } from "../log/replay";
import { partitionName, partitionOf } from "../log/values";

/** Every data file, with the name of its partition. */
export function sizedFiles({ files, metadata }: Snapshot): Map<LogFile, SizedFiles> {
  return new Map(
    Array.from(files.values(), (file) => [
      file,
      { partition: partitionName(metadata, partitionOf(file, metadata)), files: 1, bytes: file.sizeBytes },
    ]),
  );
}
