// The file of --output.
import path from "node:path";
import { bytesText, countText } from "../../format/base/display";
import { invalid } from "../../format/base/errors";
import type { Exported } from "../protocol";

export function outputFile(output: string): string {
  if (/^\w{2,}:\/\//.test(output))
    throw invalid(`${output} is not a path on this machine.`, "Write the file here, and then upload it.");
  return path.resolve(output);
}

export function exportedLines({
  file,
  rowCount,
  sizeBytes,
  warnings,
}: Exported & { file: string }): string[] {
  return [
    `Wrote ${countText(rowCount, "row")} to ${file} (${bytesText(sizeBytes)}).`,
    ...warnings.map((warning) => `  Warning: ${warning}`),
  ];
}
