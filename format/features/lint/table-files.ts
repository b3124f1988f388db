// Which table and format a JSON file belongs to, judged by its path or its text.
import { LOG_FOLDER, METADATA_FOLDER, formatOfFolder } from "../../common/table-folder";
import { isMetadataFile } from "../../iceberg/metadata/file-names";
import { looksLikeIcebergMetadata } from "../../iceberg/rules/index";
import type { Finding } from "../../model/finding";
import type { FileStatus, FormatName } from "../../model/version";
import { fileName, parentLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { FORMATS, formatNamed } from "../../tables/formats";

const DELTA_ACTION = /^\W{0,20}(commitInfo|protocol|metaData|add|remove|txn|cdc|domainMetadata)"\s*:\s*\{/;

/** The format whose folder a file lies in, and the folder of the table that it would belong to. */
export function owningTable(file: string): { format: FormatName; root: string } | undefined {
  const folder = parentLocation(file);
  if (fileName(folder) === METADATA_FOLDER && isMetadataFile(fileName(file)))
    return { format: "iceberg", root: parentLocation(folder) };
  // Staged commits and sidecars lie in subfolders of the log.
  const log = [folder, parentLocation(folder)].find((candidate) => fileName(candidate) === LOG_FOLDER);
  return log === undefined ? undefined : { format: "delta", root: parentLocation(log) };
}

export function formatOfText(text: string): FormatName | undefined {
  if (looksLikeIcebergMetadata(text)) return "iceberg";
  return DELTA_ACTION.test(text.slice(0, 100)) ? "delta" : undefined;
}

export async function fileStatusOf(storage: Storage, file: string): Promise<FileStatus> {
  const owner = owningTable(file);
  const format = owner && (await formatOfFolder(storage, owner.root, [formatNamed(owner.format)]));
  if (owner === undefined || format === undefined) return "loose";
  return (await format.isCurrentFile(storage, owner.root, file)) ? "current" : "earlier";
}

/** Whether a repair fixes a finding that is marked in `file`. A checksum is committed, so no repair rewrites one. */
export function isRepairable({ rule, severity }: Pick<Finding, "rule" | "severity">, file: string): boolean {
  return !file.endsWith(".crc") && FORMATS.some(({ repairedRules }) => repairedRules[rule] === severity);
}
