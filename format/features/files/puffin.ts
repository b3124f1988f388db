// A Puffin file's sections.
import { countText } from "../../base/display";
import { corrupt, problemOf, runDecoder } from "../../base/errors";
import { unframeVector } from "../../codec/puffin/deletion-vector";
import { DELETION_VECTOR_BLOB, type PuffinBlob, readPuffinFooter } from "../../codec/puffin/puffin";
import { type DataType, NO_FIELD_ID } from "../../model/schema";
import type { FileSource } from "../../storage/storage";
import type { FileContents } from "./data-file";
import { INT, LONG, type Line, STRING, listing, metadataSection } from "./listing";
import { loadRangeReader } from "./position-ranges";

const part = (name: string, type: DataType) => ({ id: NO_FIELD_ID, name, type, required: true }) as const;

const BLOB_COLUMNS: Readonly<Record<string, DataType>> = {
  fields: { kind: "list", element: part("element", INT) },
  snapshot_id: LONG,
  sequence_number: LONG,
  offset: LONG,
  length: LONG,
  codec: STRING,
  properties: { kind: "map", key: part("key", STRING), value: part("value", STRING) },
};
const VECTOR_COLUMNS = { data_file: STRING, cardinality: LONG, positions: STRING };

function blobLine(blob: PuffinBlob): Line {
  const { fields, snapshotId, sequenceNumber, offset, length, codec, properties } = blob;
  return [fields, snapshotId, sequenceNumber, BigInt(offset), BigInt(length), codec ?? null, [...properties]];
}

async function vectorLine({ storage, location }: FileSource, blob: PuffinBlob): Promise<Line> {
  if (blob.type !== DELETION_VECTOR_BLOB) return [null, null, null];
  const [stored, readRanges] = await Promise.all([
    storage.readRange(location, blob.offset, blob.length),
    loadRangeReader(),
  ]);
  try {
    const { cardinality, text } = runDecoder(() => readRanges(unframeVector(stored)));
    return [blob.properties.get("referenced-data-file") ?? null, cardinality, text];
  } catch (error) {
    throw corrupt(location, `at offset ${blob.offset}, ${problemOf(error, location)}`, error);
  }
}

export async function openPuffinFile(source: FileSource): Promise<FileContents> {
  const { blobs, properties } = await readPuffinFooter(source.storage, source.location, source.size);
  const hasVectors = blobs.some(({ type }) => type === DELETION_VECTOR_BLOB);
  return {
    kind: "puffin",
    highlights: [countText(blobs.length, "blob")],
    sections: [
      {
        name: "blobs",
        title: "Blobs",
        noun: "blob",
        note: hasVectors
          ? "Positions are those of deleted rows in the data file, counted from 0."
          : undefined,
        ...listing(
          { type: STRING, ...(hasVectors && VECTOR_COLUMNS), ...BLOB_COLUMNS },
          blobs,
          async (blob) => [
            blob.type,
            ...(hasVectors ? await vectorLine(source, blob) : []),
            ...blobLine(blob),
          ],
        ),
      },
      metadataSection(
        [
          ["size in bytes", String(source.size)],
          ["blobs", String(blobs.length)],
        ],
        properties,
      ),
    ],
  };
}
