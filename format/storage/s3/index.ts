import type { S3Options } from "./options";
import type { Storage } from "../storage";

/** Amazon S3, or a store that is compatible with it. The SDK is loaded on first use. */
export function s3Storage(options: S3Options): Storage {
  let loading: Promise<Storage> | undefined;
  const store = (): Promise<Storage> =>
    (loading ??= import("./store").then(({ s3Store }) => s3Store(options)));
  return {
    read: async (location) => (await store()).read(location),
    readRange: async (location, offset, length) => (await store()).readRange(location, offset, length),
    stat: async (location) => (await store()).stat(location),
    list: async (folder) => (await store()).list(folder),
    async *walk(folder, signal) {
      yield* (await store()).walk(folder, signal);
    },
    isSameFolder: async (left, right) => (await store()).isSameFolder(left, right),
    create: async (location, bytes, naming) => (await store()).create(location, bytes, naming),
    overwrite: async (location, bytes) => (await store()).overwrite(location, bytes),
    delete: async (location) => (await store()).delete(location),
    deleteAll: async (locations) => (await store()).deleteAll(locations),
    move: async (from, to) => (await store()).move(from, to),
    localCopy: async (location, request) => (await store()).localCopy(location, request),
    adopt: async (localPath, location) => (await store()).adopt(localPath, location),
  };
}
