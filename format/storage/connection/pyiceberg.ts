// How an entry reads its keys of PyIceberg's configuration. Each key that decides where a request goes, or with which
// identity, must be honoured or refused. The others only tune PyIceberg, and are ignored.
import { type TableError, unsupported } from "../../base/errors";
import type { Environment, Properties, Secrets } from "./connection";

export interface UnsupportedKey {
  readonly key: string;
  /** The values that are refused. By default, any. */
  readonly when?: RegExp;
  /** Completes "It sets the key, and Lakescope". */
  readonly limit: string;
  readonly remedy?: string;
}

interface PyicebergCatalog extends Pick<Environment, "variables"> {
  readonly properties: Properties;
  /** The `uri` property, and the password that was taken out of it. */
  readonly uri: string;
  readonly password?: string;
}

export interface PyicebergMapping<Settings> {
  /** How a `uri` starts that implies this type of catalog. With any, the catalog must have a `uri`. */
  readonly uriPrefixes?: readonly string[];
  readonly unsupported?: readonly UnsupportedKey[];
  /** The keys that hold secrets. */
  readonly secretKeys?: RegExp;
  /** `concealed` lists values of the settings that no message may show. */
  translate(catalog: PyicebergCatalog): { settings: Settings; secrets: Secrets; concealed?: string[] };
}

/** What Python's `strtobool` takes for true. */
export const PYTHON_TRUE = /^(y|yes|t|true|on|1)$/i;

export const ADD_BY_HAND =
  "Add it as a connection of its own, or read its tables by their folders or s3:// URLs.";

export function unsupportedKey({ key, limit, remedy = ADD_BY_HAND }: UnsupportedKey): TableError {
  return unsupported(`It sets ${key}, and Lakescope ${limit}.`, remedy);
}
