// Opens data files, delete files and Puffin files, as far as can be done without the engine.
import { openAvro } from "../../../../codec/avro/container";
import { readParquetFooter } from "../../../../codec/parquet/footer";
import { notFound, unsupported } from "../../../../base/errors";
import { DELETED_PATH, DELETED_POSITION, type Scan, ensureReadable } from "../../../../model/scan";
import { type Field, NO_FIELD_ID, byName } from "../../../../model/schema";
import { PUFFIN_MAGIC } from "../../../../codec/puffin/puffin";
import type { ContentFile } from "../../../manifests/model";
import { NAME_MAPPING_PROPERTY } from "../../../metadata/known-properties";
import { columnIdentifier } from "../../../metadata/name-mapping";
import { readableFile } from "../../../scan/scan";
import type { Site } from "./site";

const AVRO_HEADER_GUESS = 64 * 1024;

/** After a Puffin footer's payload come its length, its flags and the magic. */
const PUFFIN_TAIL_LENGTH = 12;

export const POSITION_FIELDS = [DELETED_PATH, DELETED_POSITION];

export async function storedSize({ owner, location }: Site): Promise<number> {
  const info = await owner.source.storage.stat(location);
  if (info === undefined) throw notFound(`${location} does not exist.`, "Restore it.");
  return info.size;
}

export function ensureUnencrypted({ location }: Site, { keyMetadata }: ContentFile): void {
  if (keyMetadata !== undefined && keyMetadata.length > 0)
    throw unsupported(`${location} is encrypted.`, "Read it with an engine that has its keys.");
}

/** Matches a position delete file's columns by name, because some writers give them no ids. */
const identifyPositions: Scan["identify"] = (stored) =>
  stored.map((field) => ({ ...field, id: byName(POSITION_FIELDS, field.name)?.id ?? field.id }));

async function avroFields({ owner: { source }, location }: Site): Promise<readonly Field[]> {
  const head = await source.storage.readRange(location, 0, AVRO_HEADER_GUESS);
  try {
    return openAvro(head, location).fields;
  } catch (error) {
    if (head.length < AVRO_HEADER_GUESS || head.toString("latin1", 0, 3) !== "Obj") throw error;
    return openAvro(await source.storage.read(location), location).fields;
  }
}

interface Footer {
  /** Undefined for a file with no ids in a table with no mapping. */
  readonly columns: readonly Field[] | undefined;
  /** An Avro header gives neither of these. */
  readonly rowCount: number | undefined;
  readonly sizeBytes: number | undefined;
}

export async function readFooter(site: Site, file: ContentFile): Promise<Footer> {
  const { source } = site.owner;
  const readable = readableFile(source, file);
  ensureReadable(readable);
  ensureUnencrypted(site, file);
  const { fields, rowCount, sizeBytes } =
    file.format === "parquet"
      ? await readParquetFooter(source.storage, site.location)
      : { fields: await avroFields(site), rowCount: undefined, sizeBytes: undefined };

  if (file.content === "position-deletes")
    return { rowCount, sizeBytes, columns: identifyPositions(fields, readable) };
  const isGuess =
    fields.every(({ id }) => id === NO_FIELD_ID) && !source.metadata.properties.has(NAME_MAPPING_PROPERTY);
  const columns = isGuess ? undefined : columnIdentifier(source.metadata)(fields, readable);
  return { rowCount, sizeBytes, columns };
}

/** Whether the magic stands at the start of the file, and on both sides of its footer. */
export async function hasPuffinFraming({ owner, location }: Site, size: number): Promise<boolean> {
  const read = (offset: number, length: number): Promise<Buffer> =>
    owner.source.storage.readRange(location, offset, length);
  const hasMagicAt = async (offset: number): Promise<boolean> =>
    (await read(offset, PUFFIN_MAGIC.length)).toString("latin1") === PUFFIN_MAGIC;
  if (size < PUFFIN_TAIL_LENGTH || !(await hasMagicAt(0))) return false;
  const tail = await read(size - PUFFIN_TAIL_LENGTH, PUFFIN_TAIL_LENGTH);
  if (tail.toString("latin1", 8) !== PUFFIN_MAGIC) return false;
  const footerStart = size - PUFFIN_TAIL_LENGTH - tail.readUInt32LE(0) - PUFFIN_MAGIC.length;
  return footerStart >= PUFFIN_MAGIC.length && hasMagicAt(footerStart);
}
