// What a connection with faulty settings may have been meant to reach. Those tables must not be reached in another way,
// which could use other credentials, or write where the settings forbid it.
import path from "node:path";
import { fileName, normalizeLocation, parentLocation, relativeLocation } from "../../format/storage/location";

export interface Claims {
  /** The files of SQLite catalogs. */
  readonly databases: readonly string[];
  /** Absent for a catalog. Empty if it may be any prefix in any store. */
  readonly prefix?: string;
  /** Its whole file cannot be read, and so may define connections whose names are not known. */
  readonly isWholeFile?: boolean;
}

/** The paths after `sqlite:`, and any other text that ends as a database's name does. */
const DATABASE_PATHS = [
  /sqlite(?:\+\w+)?:\/{0,3}([^"\r\n]*[^"\s,}])/g,
  /"(?:[\w+]+:?\/{2,3})?([^"\r\n]+\.(?:db|sqlite3?))"/gi,
];

/** `text` is from the settings in `file`, and may be malformed. */
export function databasesNamedIn(file: string, text: string): string[] {
  return DATABASE_PATHS.flatMap((pattern) => [...text.matchAll(pattern)]).map(([, given = ""]) =>
    normalizeLocation(path.resolve(parentLocation(file), given)),
  );
}

export function holdsUrl(prefix: string | undefined, url: string): boolean {
  return prefix !== undefined && (["", url].includes(prefix) || relativeLocation(prefix, url) !== undefined);
}

/** A file that cannot be read, and in which no name can be made out, is listed by this one. */
export function unreadableName(file: string): string {
  return `${fileName(parentLocation(file))}/${fileName(file)}`;
}
