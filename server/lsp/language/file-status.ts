import { versionedFile } from "../../../format/common/table-folder";
import { fileStatusOf } from "../../../format/features/lint/table-files";
import type { FileStatus } from "../../../format/model/version";
import { fileName, remoteScheme } from "../../../format/storage/location";
import { fileStatusRequest } from "../../protocol";
import { askTables } from "../ipc/table-process";
import type { LanguageContext } from "./context";

/** Undefined if the file's folder cannot be listed. Only the table process can ask a catalog which file is current. */
export async function statusOfFile(
  { storage, send }: LanguageContext,
  file: string,
): Promise<FileStatus | undefined> {
  const byFolder = await fileStatusOf(storage, file).catch(() => undefined);
  const mayBeOwned = remoteScheme(file) === undefined && versionedFile(fileName(file))?.naming === "catalog";
  if (byFolder === undefined || byFolder === "loose" || !mayBeOwned) return byFolder;
  return askTables(send, fileStatusRequest, { location: file }).catch(() => byFolder);
}
