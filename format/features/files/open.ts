// Tells a file's format by its magic bytes, since the files of Hive tables have no extension.
import { bytesText } from "../../base/display";
import { TableError, invalid, notFound, unsupported } from "../../base/errors";
import { PUFFIN_MAGIC } from "../../codec/puffin/puffin";
import type { Storage } from "../../storage/storage";
import { openAvroFile } from "./avro";
import { type FileContents, type Section, cutShort, encrypted } from "./data-file";
import { openParquetFile } from "./parquet";
import { openPuffinFile } from "./puffin";

export interface DataFile extends FileContents {
  readonly location: string;
  readonly sizeBytes: number;
  /** Differs whenever the file has changed. */
  readonly revision: string;
  /** Such as `Parquet · 12.4 MB · 3 row groups`. */
  readonly description: string;
}

/** With `hasFooter`, a whole file also ends with its magic. */
const FORMATS = [
  { title: "Parquet", magic: "PAR1", hasFooter: true, open: openParquetFile },
  { title: "Avro", magic: "Obj\x01", hasFooter: false, open: openAvroFile },
  { title: "Puffin", magic: PUFFIN_MAGIC, hasFooter: true, open: openPuffinFile },
];

/** Parquet with an encrypted footer, and the stream that Iceberg encrypts its other files in. */
const ENCRYPTED_MAGICS = ["PARE", "AGS1"];
const LFS_POINTER = "version https://git-lfs";

function refusalOf(location: string, head: string): TableError {
  if (head === "") {
    return new TableError({
      code: "corrupt",
      message: `${location} is empty.`,
      remedy: "Its writer has not finished, or failed. Wait for it, or restore the file from a backup.",
    });
  }
  if (ENCRYPTED_MAGICS.some((magic) => head.startsWith(magic))) return encrypted(location);
  if (head.startsWith("ORC")) {
    return unsupported(
      `${location} is an ORC file, and Lakescope reads only Parquet, Avro and Puffin.`,
      "Read it with Spark or Trino, or have them rewrite it as Parquet.",
    );
  }
  if (head.startsWith(LFS_POINTER))
    return invalid(`${location} is a Git LFS pointer, not the file itself.`, 'Run "git lfs pull".');
  if (FORMATS.some(({ magic }) => magic.startsWith(head)))
    return cutShort(location, "it stops within its first four bytes");
  return invalid(
    `${location} does not start as a Parquet, Avro or Puffin file does.`,
    "Choose a file of one of those formats. If it should be one, restore it from a backup.",
  );
}

/** Reads only the header or footer. `known` comes back if the file has not changed since it was opened. */
export async function openDataFile(storage: Storage, location: string, known?: DataFile): Promise<DataFile> {
  const info = await storage.stat(location);
  if (info === undefined) {
    throw (await storage.isSameFolder(location, `${location}/.`))
      ? invalid(`${location} is not a file.`, "Choose one Parquet, Avro or Puffin file.")
      : notFound(
          `${location} does not exist.`,
          "Check the path. If a table lists this file, it was deleted or left out of a copy.",
        );
  }
  const revision = `${info.size}@${info.modifiedMs}`;
  if (known?.revision === revision) return known;

  const head = (await storage.readRange(location, 0, LFS_POINTER.length)).toString("latin1");
  const format = FORMATS.find(({ magic }) => head.startsWith(magic));
  if (format === undefined) throw refusalOf(location, head);
  const { title, magic, hasFooter, open } = format;
  if (hasFooter) {
    const tail = await storage.readRange(
      location,
      Math.max(magic.length, info.size - magic.length),
      magic.length,
    );
    if (tail.toString("latin1") !== magic) throw cutShort(location, `it has no ${title} footer`);
  }

  const contents = await open({ ...info, storage, location });
  const description = [title, bytesText(info.size), ...contents.highlights].join(" · ");
  return { ...contents, location, sizeBytes: info.size, revision, description };
}

export function sectionOf({ location, sections }: DataFile, name: string): Section {
  const section = sections.find((candidate) => candidate.name === name);
  if (section !== undefined) return section;
  throw notFound(`${location} has no section named ${name}.`, "Open the file again.");
}
