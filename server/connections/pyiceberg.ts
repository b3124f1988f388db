// The catalogs of .pyiceberg.yaml and of PYICEBERG_CATALOG__… variables, found and merged as PyIceberg does.
import { unescape } from "node:querystring";
import { TableError, asTableError, invalid, unsupported } from "../../format/base/errors";
import { CATALOGS, catalogOfType } from "../../format/catalogs/registry/catalogs";
import type { Properties } from "../../format/storage/connection/connection";
import { ensureHostsListed } from "../../format/storage/connection/secret-variables";
import { ADD_BY_HAND, type UnsupportedKey, unsupportedKey } from "../../format/storage/connection/pyiceberg";
import { joinLocation, normalizeLocation } from "../../format/storage/location";
import { STORES } from "../../format/storage/registry/stores";
import { databasesNamedIn, unreadableName } from "./claims";
import { conceal } from "./concealing";
import { type Definition, NO_HIVE, type ConnectionEnvironment, type Unusable } from "./definition";
import { hostsFor } from "./secrets";

const FILE_NAME = ".pyiceberg.yaml";

const PYTHON_CLASSES: readonly UnsupportedKey[] = [
  { key: "py-catalog-impl", limit: "cannot run a Python class", remedy: "Give the catalog's type instead." },
  {
    key: "py-io-impl",
    when: /^(?!pyiceberg\.io\.(pyarrow\.PyArrow|fsspec\.Fsspec)FileIO$)/,
    limit: "cannot run a Python class",
  },
];

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

function flattened(value: unknown, prefix = ""): [string, string][] {
  return entriesOf(value).flatMap(([key, inner]): [string, string][] =>
    typeof inner === "string"
      ? [[prefix + key.toLowerCase(), inner]]
      : flattened(inner, `${prefix}${key.toLowerCase()}.`),
  );
}

interface Configuration {
  readonly file?: string;
  readonly isOwn: boolean;
  readonly catalogs: ReadonlyMap<string, Properties>;
  /** Set if the file cannot be read. `catalogs` then has the names that can be made out. */
  readonly fault?: Pick<Unusable, "problem" | "claims" | "line">;
}

async function configurationIn(
  { storage }: ConnectionEnvironment,
  file: string,
): Promise<Omit<Configuration, "isOwn"> | undefined> {
  const { parseDocument } = await import("yaml");
  let catalogs = new Map<string, Properties>();
  let [text, line] = ["", 1];
  try {
    text = (await storage.read(file)).toString("utf8");
    const document = parseDocument(text, { schema: "failsafe", logLevel: "error" });
    const [fault] = document.errors;
    line = fault?.linePos?.[0].line ?? 1;
    const sections = entriesOf(document.toJS());
    const listed = entriesOf(sections.find(([key]) => key.toLowerCase() === "catalog")?.[1]);
    catalogs = new Map(listed.map(([name, given]) => [name.toLowerCase(), new Map(flattened(given))]));
    if (fault !== undefined) throw fault;
    return sections.length === 0 ? undefined : { file, catalogs };
  } catch (error) {
    // The parser's own message quotes the line, which may hold a secret.
    const problem =
      error instanceof TableError
        ? error
        : invalid(`${file} is not valid YAML, at line ${line}.`, "Correct that line.");
    // So may what it took for a name.
    const names = [...catalogs].filter(([name, properties]) => /^[\w-]+$/.test(name) && properties.size > 0);
    return {
      file,
      catalogs: new Map<string, Properties>(names.length > 0 ? names : [[unreadableName(file), new Map()]]),
      fault: { problem, line, claims: { databases: databasesNamedIn(file, text), isWholeFile: true } },
    };
  }
}

/** Only the first file that is not empty counts. */
async function readConfiguration(environment: ConnectionEnvironment): Promise<Configuration> {
  const { storage, variables, home, folders } = environment;
  const own = [variables.PYICEBERG_HOME, home].flatMap((folder) => (folder ? normalizeLocation(folder) : []));
  for (const folder of [...own, ...folders]) {
    const file = joinLocation(folder, FILE_NAME);
    if ((await storage.stat(file).catch(() => undefined)) === undefined) continue;
    const configuration = await configurationIn(environment, file);
    if (configuration !== undefined) return { ...configuration, isOwn: own.includes(folder) };
  }
  return { isOwn: true, catalogs: new Map() };
}

type Variable = Readonly<Record<"variable" | "name" | "key" | "value", string>>;

function catalogVariables({ variables }: ConnectionEnvironment): Variable[] {
  const spelled = (text: string): string => text.replaceAll("__", ".").replaceAll("_", "-");
  return Object.entries(variables).flatMap(([variable, value]) => {
    const [, name, key] = /^pyiceberg_catalog__(.+?)__(.+)$/.exec(variable.toLowerCase()) ?? [];
    return name && key && value ? [{ variable, name: spelled(name), key: spelled(key), value }] : [];
  });
}

/** Later entries win. A variable cannot spell an underscore, and an empty value counts as none. */
function merged(entries: readonly (readonly [string, string])[]): Properties {
  return new Map(
    entries
      .filter(([, value]) => value !== "")
      .map(([key, value]) => [key.startsWith("auth.") ? key.replaceAll("_", "-") : key, value]),
  );
}

function ensureSupported(properties: Properties, keys: readonly UnsupportedKey[] = []): void {
  const found = keys.find(
    ({ key, when = /./ }) => properties.has(key) && when.test(properties.get(key) ?? ""),
  );
  if (found !== undefined) throw unsupportedKey(found);
}

function withoutPassword(uri: string): { uri: string; password?: string } {
  const [, start, password, rest] = /^([^/]*\/\/[^/:@]*):(.*)(@[^@]*)$/s.exec(uri) ?? [];
  if (password !== undefined) {
    conceal(password);
    return { uri: `${start ?? ""}${rest ?? ""}`, password: unescape(password) };
  }
  const [parameter = "", value] = /(?<=[?&])password=([^&]*)&?/.exec(uri) ?? [];
  return { uri: uri.replace(parameter, ""), password: value && unescape(value) };
}

/** One of PyIceberg's catalogs as a connection. Throws why it cannot be used. */
function translate(
  properties: Properties,
  { variables }: ConnectionEnvironment,
): Pick<Definition, "settings" | "secrets"> {
  ensureSupported(properties, [
    ...PYTHON_CLASSES,
    ...STORES.flatMap(({ pyiceberg }) => pyiceberg?.unsupported ?? []),
  ]);
  const given = { properties, variables, ...withoutPassword(properties.get("uri") ?? "") };
  const { uri } = given;
  const implied = CATALOGS.find(({ pyiceberg }) =>
    pyiceberg?.uriPrefixes?.some((start) => uri.startsWith(start)),
  );
  const type = properties.get("type")?.toLowerCase() ?? (uri.startsWith("thrift") ? "hive" : implied?.type);
  const mapping = catalogOfType(type)?.pyiceberg;
  if (type === undefined || (mapping?.uriPrefixes !== undefined && uri === ""))
    throw unsupported("Its settings give no uri that tells its type.", "Give it a uri and a type.");
  if (mapping === undefined) {
    if (type === "hive") throw unsupported(NO_HIVE.message, NO_HIVE.remedy);
    throw unsupported(`Lakescope does not connect to catalogs of the type ${type}.`, ADD_BY_HAND);
  }
  ensureSupported(properties, mapping.unsupported);
  const catalog = mapping.translate(given);
  const stores = STORES.flatMap(({ type: key, pyiceberg }) =>
    pyiceberg ? { key, ...pyiceberg.translate(given) } : [],
  );
  for (const { concealed = [] } of [catalog, ...stores]) concealed.forEach(conceal);
  const sections = Object.fromEntries(stores.map(({ key, settings }) => [key, settings]));
  return {
    settings: { type, ...catalog.settings, warehouse: properties.get("warehouse"), ...sections },
    secrets: {
      catalog: catalog.secrets,
      storage: Object.fromEntries(stores.flatMap(({ secrets }) => Object.entries(secrets))),
    },
  };
}

export async function pyicebergCatalogs(
  environment: ConnectionEnvironment,
): Promise<(Definition | Unusable)[]> {
  const { file, isOwn, catalogs, fault } = await readConfiguration(environment);
  const variables = catalogVariables(environment);
  const names = new Set([...catalogs.keys(), ...variables.map(({ name }) => name)]);
  return [...names].map((name) => {
    // The file may add to a catalog that variables define, so those are not used either.
    if (fault !== undefined) return { name, origin: "pyiceberg", file, ...fault };
    const own = variables.filter((variable) => variable.name === name);
    const written = catalogs.get(name);
    const origin = { name, origin: "pyiceberg", file: written && file } as const;
    const properties = merged([...(written ?? []), ...own.map(({ key, value }) => [key, value] as const)]);
    try {
      const isFromWorkspace = written !== undefined && !isOwn;
      const definition = { ...origin, ...translate(properties, environment), isFromWorkspace };
      for (const { key, variable } of isFromWorkspace ? own : []) {
        if ([...CATALOGS, ...STORES].some(({ pyiceberg }) => pyiceberg?.secretKeys?.test(key)))
          ensureHostsListed({ ...environment, name, file, hosts: hostsFor(definition) }, variable);
      }
      return definition;
    } catch (error) {
      return { ...origin, problem: asTableError(error) };
    }
  });
}
