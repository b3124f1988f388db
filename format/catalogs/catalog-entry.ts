import type { AddressCorrection } from "../storage/connection/address";
import type { Environment, RegistryEntry } from "../storage/connection/connection";
import type { PyicebergMapping } from "../storage/connection/pyiceberg";
import { type CatalogForm, type Topic, settingTopic } from "../storage/connection/questions";
import type { RoutedStorage } from "../storage/registry/routed";
import type { Catalog } from "./catalog";

/** What follows from a connection's settings alone. */
export interface ConnectionFacts {
  /** Its display name, which is the `kind` of one of its entry's forms, and where it leads. */
  readonly kind: string;
  readonly target?: string;
  /** Where its secrets are sent. Stored secrets are tied to these, in this order. */
  readonly addresses: readonly (string | undefined)[];
  /** The settings that decide which tables it leads to. When they change, it becomes read-only again. */
  readonly identity: readonly unknown[];
  /** The location of new tables, if the connection chooses it. */
  readonly warehouse?: string;
  /** Whether the catalog is a file on this machine. Its local tables are then writable by default. */
  readonly isLocal?: boolean;
  /** By a store's type, the defaults for its section. PyIceberg's catalogs have none. */
  readonly storeDefaults?: Readonly<Record<string, object>>;
}

/** Everything that Lakescope knows about one type of catalog. */
export interface CatalogEntry<Settings = object, Options = object> extends RegistryEntry<Settings, Options> {
  readonly pyiceberg?: PyicebergMapping<Settings>;
  /** The common slips in its `uri`. */
  readonly uriCorrections?: readonly AddressCorrection[];
  /** Its choices in Add Connection, for the answers so far. The stores' topics and Spark's are added to each. */
  forms(settings: Partial<Settings>, environment: Environment): CatalogForm[] | Promise<CatalogForm[]>;
  describe(settings: Settings, name: string): ConnectionFacts;
  /** Makes the paths in its settings absolute. They start from `folder`. */
  withAbsolutePaths?(settings: Settings, folder: string): Settings;
  /** Imports the adapter, so that its SDK loads only when used. A wrong address or secret should fail here. */
  open(options: Options, storage: RoutedStorage): Promise<Catalog>;
}

export function warehouseTopic(value: string | undefined): Topic {
  const prompt = "Where new tables go. Leave it empty if none will be made";
  return settingTopic("Warehouse", "warehouse", prompt, {
    value,
    example: "s3://bucket/warehouse",
    mayBeEmpty: true,
  });
}
