// Java's JDBC catalog and PyIceberg's SQL catalog, in SQLite or PostgreSQL.
import path from "node:path";
import { isLoopback } from "../../base/loopback";
import { type ConnectionContext, type SettingsOf, defineSchema } from "../../storage/connection/connection";
import { ensureHostsListed } from "../../storage/connection/secret-variables";
import { unsupportedKey } from "../../storage/connection/pyiceberg";
import { askSecret, settingTopic } from "../../storage/connection/questions";
import { normalizeLocation, remoteScheme } from "../../storage/location";
import { type CatalogEntry, warehouseTopic } from "../catalog-entry";
import type { SqlOptions } from "./catalog";
import { sqliteFile } from "./database";

const schema = defineSchema(({ text, address }) => ({
  uri: address(/^(sqlite:\/\/\/|postgres(ql)?:\/\/)./, "sqlite:///catalog.db or postgresql://user@host/db"),
  catalog: text.optional().describe("The catalog_name of its rows. By default, the connection's name."),
  warehouse: text.optional().describe("Where new tables go."),
}));

/** PostgreSQL's driver looks for a password by itself, in a variable and in a file whose lines may match any host. */
async function ensureNoStrayPassword(context: ConnectionContext): Promise<void> {
  const { storage, home, variables, hosts } = context;
  if (variables.PGPASSWORD) ensureHostsListed(context, "PGPASSWORD");
  if (hosts.every(isLoopback)) return;
  const usual =
    process.platform === "win32"
      ? path.join(variables.APPDATA ?? "", "postgresql", "pgpass.conf")
      : path.join(home, ".pgpass");
  const file = normalizeLocation(variables.PGPASSFILE || usual);
  const text = (await storage.read(file).catch(() => "")).toString();
  if (/^\*:/m.test(text)) ensureHostsListed(context, file);
}

export const sqlEntry: CatalogEntry<SettingsOf<typeof schema>, SqlOptions> = {
  type: "sql",
  description: "A JDBC or PyIceberg SQL catalog.",
  schema,
  secrets: ["password"],

  pyiceberg: {
    uriPrefixes: ["sqlite", "postgresql"],
    translate({ uri, password }) {
      if (/^sqlite.*(\?|:memory:)/.test(uri))
        throw unsupportedKey({
          key: "uri",
          limit: "opens a SQLite catalog only by the plain path of its file",
        });
      return { settings: { uri: uri.replace(/^(\w+)\+\w+:/, "$1:") }, secrets: { password } };
    },
  },

  forms({ uri, catalog, warehouse }) {
    const naming = "The catalog's name in the database, if it is not the connection's";
    const shared = [
      settingTopic("Catalog Name", "catalog", naming, { value: catalog, mayBeEmpty: true }),
      warehouseTopic(warehouse),
    ];
    const address = settingTopic("Address", "uri", "The database's address", {
      value: uri,
      pattern: /^postgres(ql)?:\/\/\S+$/.source,
      example: "postgresql://user@host:5432/database",
    });
    const password = askSecret("password", "The password, if one is needed", {
      mayBeEmpty: true,
      keepsSpaces: true,
    });
    const file = { kind: "file", answer: "settings.uri", prefix: "sqlite:///" } as const;
    return [
      {
        ...{ kind: "PostgreSQL", label: "PostgreSQL Catalog", rank: 4 },
        description: "Iceberg's JDBC catalog, or PyIceberg's SQL catalog",
        topics: [address, { label: "Password", questions: [password] }, ...shared],
      },
      {
        ...{ kind: "SQLite", label: "SQLite Catalog", rank: 5, isStorageExtra: true },
        description: "one in the workspace is found without this",
        topics: [{ label: "File", current: uri, questions: [file] }, ...shared],
      },
    ];
  },

  describe({ uri, catalog, warehouse }, name) {
    const file = sqliteFile(uri);
    const facts = { addresses: [uri], identity: [uri, catalog ?? name], warehouse };
    return file === undefined
      ? { ...facts, kind: "PostgreSQL", target: uri, isLocal: false }
      : { ...facts, kind: "SQLite", target: file, isLocal: true };
  },

  withAbsolutePaths(settings, folder) {
    const [file, { warehouse }] = [sqliteFile(settings.uri), settings];
    if (file === undefined) return settings;
    const absolute = (given: string): string =>
      remoteScheme(given) === undefined
        ? normalizeLocation(path.resolve(folder, normalizeLocation(given)))
        : given;
    return { ...settings, uri: `sqlite:///${absolute(file)}`, warehouse: warehouse && absolute(warehouse) };
  },

  async resolve(context) {
    const { uri, warehouse, catalog = context.name } = context.settings;
    const { password } = context.secrets;
    if (sqliteFile(uri) === undefined && context.isFromWorkspace && password === undefined)
      await ensureNoStrayPassword(context);
    return { uri, warehouse, name: catalog, password };
  },
  open: async (options, storage) => (await import("./catalog")).sqlCatalog(options, storage),
};
