// Catalogs that hold only the name of each table's current metadata file, and leave writing it to their clients.
import { randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import { invalid, present } from "../base/errors";
import { type JsonObject, asString, optional, printJson } from "../base/json";
import { checksumLocation } from "../common/cleanup/file-usage";
import { NewFiles } from "../common/commit/new-files";
import type { CommitResult } from "../common/commit/publish";
import { METADATA_FOLDER, versionedFile } from "../common/table-folder";
import type { TableOperations } from "../iceberg/commit/table-operations";
import { applyUpdates } from "../iceberg/commit/updates";
import { revisionOf, sourceFrom } from "../iceberg/folder/table-operations";
import { type Metadata, metadataFrom, parseMetadata } from "../iceberg/metadata/metadata";
import { deletesOldMetadata, hasGzippedMetadata } from "../iceberg/metadata/settings";
import { type TableSource, recordedRoot } from "../iceberg/metadata/source";
import {
  isRelative,
  absoluteLocation,
  fileName,
  joinLocation,
  normalizeLocation,
  parentLocation,
  remoteScheme,
} from "../storage/location";
import type { Storage } from "../storage/storage";
import {
  type Catalog,
  type Identifier,
  type MetadataLocations,
  type Namespace,
  type Pointer,
  identifierText,
} from "./catalog";
import { catalogSource, changeOrUnknown, commitAndConfirm } from "./commits";
import { noSuchTable } from "./errors";

/** What differs between such catalogs. A change throws with the code `uncertain` when it may have happened. */
export interface PointerStore {
  /** The local folder in or above which a relative metadata location is looked for. */
  readonly folder?: string;
  read(table: Identifier): Promise<MetadataLocations | undefined>;
  /** A conflict unless the table still points to `from`. */
  swap(table: Identifier, from: string, to: string, metadata: Metadata): Promise<CommitResult>;
  insert(table: Identifier, file: string, metadata: Metadata): Promise<CommitResult>;
  /** The parent of a new table's folder, if one is configured. It throws for a name that the catalog cannot take. */
  folderOf(table: Identifier): Promise<string | undefined>;
}

/** Makes a name into a single folder name, so that no table lands inside another or outside the warehouse. */
export function folderName(parts: Namespace): string {
  return parts.join(".").replace(/[^\p{L}\p{N}._-]|^\./gu, "_");
}

/** A relative location starts from its writer's working folder, which is usually the catalog's folder or one above it. */
async function resolveRelative(storage: Storage, file: string, folder: string | undefined): Promise<string> {
  if (folder === undefined || !isRelative(file)) return file;
  const candidate = normalizeLocation(joinLocation(folder, file));
  if ((await storage.stat(candidate)) !== undefined) return candidate;
  const outer = parentLocation(folder);
  return resolveRelative(storage, file, outer.length < folder.length ? outer : undefined);
}

async function deleteOldVersions(base: TableSource, next: Metadata): Promise<void> {
  if (!deletesOldMetadata(next)) return;
  const { storage, metadata, metadataFile, root, resolve } = base;
  const kept = new Set([metadataFile, ...next.metadataLog.map(({ file }) => resolve(file))]);
  const newest = versionedFile(fileName(metadataFile))?.version ?? 0;
  // The log is not trusted to name anything but an earlier version in the table's own folder.
  const old = metadata.metadataLog
    .map(({ file }) => resolve(file))
    .filter((file) => !kept.has(file) && parentLocation(file) === joinLocation(root, METADATA_FOLDER))
    .filter((file) => (versionedFile(fileName(file))?.version ?? newest) < newest);
  await storage.deleteAll(remoteScheme(root) === undefined ? [...old, ...old.map(checksumLocation)] : old);
}

function tableIn(
  pointers: PointerStore,
  storage: Storage,
  table: Identifier,
): TableOperations & Pointer & { create(document: JsonObject): Promise<CommitResult> } {
  const name = identifierText(table);

  async function read(): Promise<MetadataLocations> {
    const entry = await pointers.read(table);
    if (entry === undefined) throw noSuchTable(table);
    return entry;
  }

  async function load(previous?: TableSource): Promise<TableSource> {
    const { current } = await read();
    const metadataFile = await resolveRelative(storage, normalizeLocation(current), pointers.folder);
    // People edit local files in place, so their size and time count towards the revision too.
    const fileRevision =
      remoteScheme(metadataFile) === undefined ? await revisionOf(storage, [metadataFile]) : "";
    const revision = `${current} ${fileRevision}`;
    if (previous?.revision === revision) return previous;
    const bytes = await storage.read(metadataFile).catch(async (error: unknown) => {
      // Later commits may have deleted the file since the pointer was read.
      if ((await read()).current === current) throw error;
    });
    if (bytes === undefined) return load(previous);
    const source = catalogSource(storage, parseMetadata(bytes, metadataFile), current, revision);
    if (!isRelative(source.root)) return source;
    const root = parentLocation(parentLocation(metadataFile));
    return sourceFrom(storage, { ...source, metadataFile, root });
  }

  async function hasLanded(file: string): Promise<boolean> {
    if ((await read()).current === file) return true;
    return (await load()).metadata.metadataLog.some((entry) => fileName(entry.file) === fileName(file));
  }

  async function publish(from: string | undefined, document: JsonObject): Promise<CommitResult> {
    const metadata = metadataFrom(document);
    const version = from === undefined ? 0 : (versionedFile(fileName(from))?.version ?? -1) + 1;
    const isGzipped = hasGzippedMetadata(metadata);
    const file = joinLocation(
      recordedRoot(metadata.location),
      METADATA_FOLDER,
      `${String(version).padStart(5, "0")}-${randomUUID()}${isGzipped ? ".gz" : ""}.metadata.json`,
    );
    const text = Buffer.from(printJson(document, 2));
    const written = new NewFiles(storage);
    let result: CommitResult | undefined;
    try {
      await written.create(normalizeLocation(file), isGzipped ? gzipSync(text) : text);
      result = await commitAndConfirm({
        send: () =>
          from === undefined
            ? pointers.insert(table, file, metadata)
            : pointers.swap(table, from, file, metadata),
        hasLanded: () => hasLanded(file),
        whether: from === undefined ? `${name} was created` : `the change to ${name} was committed`,
        check: `look for ${fileName(file)} among the table's metadata files`,
      });
      return result;
    } finally {
      if (result === undefined || result.kind === "conflict") await written.discard();
    }
  }

  return {
    storage,
    read,
    load,
    replace: publish,
    create: (document) => publish(undefined, document),
    // The swap succeeds only on `base` itself, which is stricter than any requirement.
    async commit(base, { updates }) {
      const from = present(base.pointer, "the catalog's pointer");
      const document = applyUpdates(base.metadata, from, updates);
      const result = await publish(from, document);
      // A file that cannot be deleted is only an orphan, and must not fail the commit.
      if (result.kind === "committed")
        await deleteOldVersions(base, metadataFrom(document)).catch(() => undefined);
      return result;
    },
  };
}

type Tables = Pick<
  Catalog,
  "hasTable" | "loadTable" | "pointer" | "stageTable" | "createTable" | "registerTable"
>;

export function pointerTables(pointers: PointerStore, storage: Storage): Tables {
  const stageTable: Tables["stageTable"] = async (table, document) => {
    const folder = await pointers.folderOf(table);
    const chosen =
      optional(document, "location", asString) ?? (folder && joinLocation(folder, folderName([table.name])));
    if (chosen === undefined || isRelative(chosen)) {
      throw invalid(
        `No location is configured for the files of ${identifierText(table)}.`,
        'Give the connection a "warehouse", as an absolute path or an s3:// location.',
      );
    }
    const location = recordedRoot(chosen);
    return { location, storage, document: { ...document, location } };
  };

  return {
    hasTable: async (table) => (await pointers.read(table)) !== undefined,
    loadTable: (table) =>
      Promise.resolve({ format: "iceberg", operations: tableIn(pointers, storage, table) }),
    pointer: (table) => tableIn(pointers, storage, table),
    stageTable,
    createTable: async (table, document) =>
      tableIn(pointers, storage, table).create((await stageTable(table, document)).document),
    async registerTable(table, metadataFile) {
      await pointers.folderOf(table);
      const file = absoluteLocation(metadataFile);
      const metadata = parseMetadata(await storage.read(file), file);
      const recorded = recordedRoot(remoteScheme(file) === undefined ? file : metadataFile);
      return changeOrUnknown(`${identifierText(table)} was registered`, () =>
        pointers.insert(table, recorded, metadata),
      );
    },
  };
}
