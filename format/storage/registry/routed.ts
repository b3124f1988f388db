import { groupBy } from "../../base/collections";
import { type TableError, asTableError, unsupported } from "../../base/errors";
import { localStorage } from "../local/local";
import { remoteScheme } from "../location";
import type { Storage } from "../storage";

const COPY = "copy the table's whole folder to this machine and open the copy";

const OTHER_STORES: readonly (readonly [schemes: RegExp, name: string])[] = [
  [/^gc?s$/, "Google Cloud Storage"],
  [/^(abfss?|wasbs?|adl|az)$/, "Azure storage"],
  [/^(hdfs|s?webhdfs|viewfs)$/, "HDFS"],
  [/^dbfs$/, "the Databricks file system"],
];

function otherStore(location: string, scheme: string): TableError {
  const name = OTHER_STORES.find(([schemes]) => schemes.test(scheme))?.[1];
  return unsupported(
    `${location} is on ${name === undefined ? `${scheme} storage` : `${name} (${scheme})`}, and Lakescope reads only local disks and S3.`,
    /^https?$/.test(scheme)
      ? "Name it as s3://bucket/path, and give the server's address as the connection's endpoint."
      : `Reach it through a Spark connection, or ${COPY}.`,
  );
}

/** Sends each location to the local disk or to S3. `s3` is called for each use, and may throw to refuse it. */
export function routedStorage(s3: () => Storage): Storage {
  function at(location: string): Storage {
    const scheme = remoteScheme(location);
    if (scheme === undefined) return localStorage;
    if (scheme === "s3") return s3();
    throw otherStore(location, scheme);
  }

  return {
    read: async (location) => at(location).read(location),
    readRange: async (location, offset, length) => at(location).readRange(location, offset, length),
    stat: async (location) => at(location).stat(location),
    list: async (folder) => at(folder).list(folder),
    async *walk(folder, signal) {
      yield* at(folder).walk(folder, signal);
    },
    isSameFolder: (left, right) => localStorage.isSameFolder(left, right),
    create: async (location, bytes, naming) => at(location).create(location, bytes, naming),
    overwrite: async (location, bytes) => at(location).overwrite(location, bytes),
    delete: async (location) => at(location).delete(location),

    async deleteAll(locations) {
      const failures = new Map<string, Error>();
      for (const [, group] of groupBy(locations, (location) => remoteScheme(location) ?? "")) {
        try {
          for (const [location, error] of await at(group[0] ?? "").deleteAll(group))
            failures.set(location, error);
        } catch (error) {
          for (const location of group) failures.set(location, asTableError(error));
        }
      }
      return failures;
    },

    async move(from, to) {
      if (remoteScheme(from) === remoteScheme(to)) return at(from).move(from, to);
      throw unsupported(`${from} cannot be moved to ${to}.`, "Choose a place on the same storage.");
    },
    localCopy: async (location, request) => at(location).localCopy(location, request),
    adopt: async (localPath, location) => at(location).adopt(localPath, location),
  };
}
