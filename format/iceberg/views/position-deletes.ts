// The metadata table position_deletes: a row for each position that a delete file or a deletion vector names.
import { mapConcurrently } from "../../base/concurrency";
import { INT, type InspectionColumn, type Inspector, LONG, STRING, valueOfColumn } from "../../common/views";
import type { PositionDeleteFile } from "../../model/deferred-rows";
import { DELETED_PATH, DELETED_POSITION } from "../../model/scan";
import type { Field } from "../../model/schema";
import { type ContentFile, isDeletionVector } from "../manifests/model";
import { readLiveEntries } from "../manifests/read";
import type { TableSource } from "../metadata/source";
import { readVector, readableFile } from "../scan/scan";
import { metadataAt, partitionColumn } from "./file-tables";
import { versionManifests } from "./manifest-tables";

/** The id under which a delete file may store the deleted row itself. */
const DELETED_ROW_ID = 2147483544;

/** Below every id that a file can store, so that these columns are always taken from its constants. */
const FIRST_CONSTANT_ID = -100;

const VECTOR_COLUMNS: readonly InspectionColumn<ContentFile>[] = [
  ["content_offset", LONG, (file) => file.contentOffset],
  ["content_size_in_bytes", LONG, (file) => file.contentSize],
];

export const positionDeletesTable: Inspector<TableSource> = (source, _, { at }) => {
  const { storage } = source;
  const metadata = metadataAt(source, at);
  const readManifests = versionManifests(source, at);
  const perFile: InspectionColumn<ContentFile>[] = [
    ...partitionColumn(metadata, (file: ContentFile) => file),
    ["spec_id", INT, (file) => file.specId],
    ["delete_file_path", STRING, (file) => file.path],
    ...(metadata.formatVersion >= 3 ? VECTOR_COLUMNS : []),
  ];
  function describe(file: ContentFile): PositionDeleteFile {
    const constants = new Map(
      perFile.map((column, index) => [FIRST_CONSTANT_ID - index, valueOfColumn(column, file)]),
    );
    const described = { ...readableFile(source, file), constants };
    if (!isDeletionVector(file)) return described;
    constants.set(DELETED_PATH.id, file.referencedDataFile ?? null);
    return { ...described, deletionVector: () => readVector(source, file) };
  }
  const row: Field = {
    id: DELETED_ROW_ID,
    name: "row",
    type: { kind: "struct", fields: metadata.schema.fields },
    required: false,
  };
  return {
    fields: [
      DELETED_PATH,
      DELETED_POSITION,
      row,
      ...perFile.map(([name, type], index) => ({
        id: FIRST_CONSTANT_ID - index,
        name,
        type,
        required: false,
      })),
    ],
    rows: {
      kind: "position-deletes",
      storage,
      async files(signal) {
        const manifests = (await readManifests(signal)).filter(({ content }) => content === "deletes");
        const entries = await mapConcurrently(manifests, signal, (manifest) =>
          readLiveEntries(source, manifest, ({ content }) => content === "position-deletes"),
        );
        return entries.flat().map(({ file }) => describe(file));
      },
    },
  };
};
