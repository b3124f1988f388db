import type { Refusal } from "../../base/errors";
import type { Storage } from "../storage";
import type { Environment, Properties, RegistryEntry } from "./connection";
import type { PyicebergMapping } from "./pyiceberg";
import type { CatalogForm, Form, Topic } from "./questions";

/**
 * Everything that Lakescope knows about one kind of remote storage. Its `schema` describes a section named as its
 * `type`, which every catalog's connection may have. A connection of that `type` is a prefix in the store.
 * `resolve` runs for every catalog's connection, with an empty section if it has none, so it must not demand secrets.
 */
export interface StoreEntry<Settings = object, Options extends object = object> extends RegistryEntry<
  Settings,
  Options
> {
  readonly schemes: readonly string[];
  readonly displayName: string;
  readonly form: Omit<Form, "kind" | "topics">;
  /** The `uri` of a prefix. With `namesBucket`, what follows its scheme is not a host that secrets are sent to. */
  readonly uri: { pattern: RegExp; example: string; prompt: string; namesBucket?: boolean };
  /** Whether some engines commit to Delta here without conditional puts, so the user must confirm that none does. */
  readonly needsConditionalPuts: boolean;
  readonly pyiceberg?: PyicebergMapping<Settings>;

  /** `catalog` is the form that the topics are added to, unless the connection is a prefix in this store. */
  topics(settings: Partial<Settings>, environment: Environment, catalog?: CatalogForm): Promise<Topic[]>;
  /** The addresses in its section that secrets are sent to. */
  addresses(settings: Partial<Settings>): (string | undefined)[];
  /** Imports the adapter, so that its SDK loads only when used. The storage must refuse every other scheme. */
  open(options: Options): Promise<Storage>;

  /**
   * For one table of a REST catalog: lays the properties that the catalog sends over the connection's `own` options.
   * The function returns the same object while only the credentials change. `renew` asks the catalog again.
   */
  vendedOptions?(own: Options, renew: () => Promise<Properties>): (properties: Properties) => Options;
  /** The properties that the section decides, and that a REST catalog's defaults therefore do not. */
  ownProperties?(settings: Partial<Settings>): RegExp | undefined;
  /** Set when a REST catalog's properties forbid deleting the table's files. */
  deleteRefusal?(properties: Properties): Refusal | undefined;
}
