// What the entries of stores and of catalogs have in common, and what the server tells them about a connection.
import type { z } from "zod";
import type { Storage } from "../storage";

/** A connection as lakescope.json holds it. Its type adds keys, and each store adds a section, such as `s3`. */
export interface ConnectionSettings {
  readonly type: string;
  readonly uri?: string;
  readonly writable?: boolean;
  readonly conditionalPuts?: boolean;
  readonly spark?: { readonly url: string; readonly catalog?: string };
  readonly [key: string]: unknown;
}

export type Secrets = Readonly<Partial<Record<string, string>>>;

/** Iceberg's properties by their dotted names, as PyIceberg's configuration or a REST catalog gives them. */
export type Properties = ReadonlyMap<string, string>;

export interface Environment {
  /** This machine's disks. */
  readonly storage: Storage;
  readonly home: string;
  readonly variables: Readonly<Record<string, string | undefined>>;
}

export interface ConnectionContext<Settings = object> extends Environment {
  readonly name: string;
  readonly settings: Settings;
  readonly secrets: Secrets;
  /** The file that defines the connection, and whether that is PyIceberg's configuration. */
  readonly file?: string;
  readonly isFromPyiceberg: boolean;
  /** Someone else may have written a workspace's file, so the user's credentials do not follow it unasked. */
  readonly isFromWorkspace: boolean;
  /** Set when no connection holds a URL, so that the store's default settings serve its bucket, which this is. */
  readonly bareUrl?: string;
  /** Every host that the connection names. */
  readonly hosts: readonly string[];
  /** The addresses that its stores' sections name. */
  readonly storeAddresses: readonly string[];
}

/** Entries are given zod rather than importing it, since most commands read no settings and need not load it. */
export interface SchemaKit {
  readonly z: typeof z;
  /** Text that is not empty. */
  readonly text: z.ZodString;
  readonly http: z.ZodString;
  /** It refuses an address that holds a password or a token. */
  readonly address: (pattern: RegExp, example: string) => z.ZodString;
  /** A catalog that holds Delta tables needs this key, or those on some stores can never be changed. */
  readonly conditionalPuts: z.ZodOptional<z.ZodBoolean>;
}

export type Schema<Shape extends z.ZodRawShape = z.ZodRawShape> = (kit: SchemaKit) => Shape;
export type SettingsOf<Of extends Schema> = z.infer<z.ZodObject<ReturnType<Of>>>;

export const defineSchema = <Shape extends z.ZodRawShape>(schema: Schema<Shape>): Schema<Shape> => schema;

export interface RegistryEntry<Settings, Options> {
  /** The `type` of its connections in lakescope.json. */
  readonly type: string;
  /** What the editor says about that type in lakescope.json. */
  readonly description: string;
  /** Its keys in lakescope.json. None may take a secret. */
  readonly schema: Schema;
  /**
   * The names of its secrets. Each is kept in the editor's secret storage or a variable, tied to the connection's
   * addresses, and removed from every message unless its name ends in `Id`.
   */
  readonly secrets: readonly string[];
  /**
   * Gives the options for `open`, and contacts nothing. It runs for every request, and the connection is opened
   * again when the options differ as JSON.
   */
  resolve(context: ConnectionContext<Settings>): Options | Promise<Options>;
}
