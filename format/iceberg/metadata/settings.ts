// The table properties that control writing, with their defaults.
import { invalid } from "../../base/errors";
import { PARQUET_CODECS, type ParquetCodec } from "../../model/file-layout";
import type { Metadata } from "./metadata";

const DEFAULT_TARGET_FILE_BYTES = 512 * 1024 ** 2;
const DEFAULT_TARGET_MANIFEST_BYTES = 8 * 1024 ** 2;

/** The properties that send new files to other folders than those under the table's location. */
export const PATH_PROPERTIES = [
  "write.data.path",
  "write.metadata.path",
  "write.folder-storage.path",
  "write.object-storage.path",
];

export function integerProperty({ properties }: Metadata, key: string): number | undefined {
  const text = properties.get(key)?.trim();
  // A bad value is the linter's to report. Refusing here would also block the statement that corrects it.
  return text !== undefined && /^\+?\d+$/.test(text) ? Number(text) : undefined;
}

export function targetFileBytes(metadata: Metadata): number {
  return integerProperty(metadata, "write.target-file-size-bytes") || DEFAULT_TARGET_FILE_BYTES;
}

export function targetManifestBytes(metadata: Metadata): number {
  return integerProperty(metadata, "commit.manifest.target-size-bytes") || DEFAULT_TARGET_MANIFEST_BYTES;
}

export function parquetCodec({ properties }: Metadata): ParquetCodec {
  const key = "write.parquet.compression-codec";
  const name = properties.get(key)?.toLowerCase().replace(/^lz4$/, "lz4_raw") ?? "zstd";
  const codec = PARQUET_CODECS.find((candidate) => candidate === name);
  if (codec === undefined)
    throw invalid(
      `Lakescope cannot write ${name}, which ${key} asks for.`,
      `Set it to one of ${PARQUET_CODECS.join(", ")}.`,
    );
  return codec;
}

export function hasGzippedMetadata({ properties }: Metadata): boolean {
  return properties.get("write.metadata.compression-codec")?.toLowerCase() === "gzip";
}

export function deletesOldMetadata({ properties }: Metadata): boolean {
  return properties.get("write.metadata.delete-after-commit.enabled")?.toLowerCase() === "true";
}
