// The catalogs of .pyiceberg.yaml and of PYICEBERG_CATALOG__… variables, found and merged as PyIceberg does.
import { asTableError, invalid } from "../../format/base/errors";
import { joinLocation, normalizeLocation } from "../../format/storage/location";
import type { Definition, Surroundings, Unusable } from "./definition";
import { type Properties, translate } from "./pyiceberg-keys";
import type { SecretName } from "./schema";
import { ensureMeantFor } from "./secrets";

const FILE_NAME = ".pyiceberg.yaml";

const SECRET_PROPERTIES: readonly (readonly [SecretName, RegExp])[] = [
  ["token", /^(token|header\..*)$/],
  ["credential", /^(credential|auth\.oauth2\.client-secret)$/],
  ["secretAccessKey", /\.(secret-access-key|session-token)$/],
  ["sseKey", /^s3\.sse\.key$/],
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

/** Only the first file that says anything counts. */
async function readConfiguration({
  storage,
  variables,
  home,
  folders,
}: Surroundings): Promise<{ file?: string; isOwn: boolean; catalogs: Map<string, Properties> }> {
  const own = [variables.PYICEBERG_HOME, home].flatMap((folder) => (folder ? normalizeLocation(folder) : []));
  for (const folder of [...own, ...folders]) {
    const file = joinLocation(folder, FILE_NAME);
    if ((await storage.stat(file).catch(() => undefined)) === undefined) continue;
    const { parseDocument } = await import("yaml");
    const document = parseDocument((await storage.read(file)).toString("utf8"), { schema: "failsafe" });
    const [fault] = document.errors;
    // The parser's own message quotes the line, which may hold a secret.
    if (fault !== undefined)
      throw invalid(
        `${file} is not valid YAML, at line ${fault.linePos?.[0].line ?? 1}.`,
        "Correct that line.",
      );
    const sections = entriesOf(document.toJS());
    if (sections.length === 0) continue;
    const listed = entriesOf(sections.find(([key]) => key.toLowerCase() === "catalog")?.[1]);
    const catalogs = new Map(listed.map(([name, given]) => [name.toLowerCase(), new Map(flattened(given))]));
    return { file, isOwn: own.includes(folder), catalogs };
  }
  return { isOwn: true, catalogs: new Map() };
}

interface Variable {
  readonly variable: string;
  readonly name: string;
  readonly key: string;
  readonly value: string;
}

function catalogVariables({ variables }: Surroundings): Variable[] {
  const spelled = (text: string): string => text.replaceAll("__", ".").replaceAll("_", "-");
  return Object.entries(variables).flatMap(([variable, value]) => {
    const [, name, key] = /^pyiceberg_catalog__(.+?)__(.+)$/.exec(variable.toLowerCase()) ?? [];
    return name && key && value ? [{ variable, name: spelled(name), key: spelled(key), value }] : [];
  });
}

/** Later ones win. A variable cannot spell an underscore, and an empty value counts as none. */
function merged(entries: readonly (readonly [string, string])[]): Properties {
  return new Map(
    entries
      .filter(([, value]) => value !== "")
      .map(([key, value]) => [key.startsWith("auth.") ? key.replaceAll("_", "-") : key, value]),
  );
}

export async function pyicebergCatalogs(surroundings: Surroundings): Promise<(Definition | Unusable)[]> {
  const { file, isOwn, catalogs } = await readConfiguration(surroundings);
  const variables = catalogVariables(surroundings);
  const names = new Set([...catalogs.keys(), ...variables.map(({ name }) => name)]);
  return [...names].map((name) => {
    const own = variables.filter((variable) => variable.name === name);
    const written = catalogs.get(name);
    const origin = { name, origin: "pyiceberg", file: written && file } as const;
    const properties = merged([...(written ?? []), ...own.map(({ key, value }) => [key, value] as const)]);
    try {
      const isSteered = written !== undefined && !isOwn;
      const definition = { ...origin, ...translate(properties, surroundings.variables), isSteered };
      for (const { key, variable } of isSteered ? own : []) {
        const [secret] = SECRET_PROPERTIES.find(([, pattern]) => pattern.test(key)) ?? [];
        if (secret !== undefined) ensureMeantFor(surroundings, definition, secret, variable);
      }
      return definition;
    } catch (error) {
      const { message, remedy } = asTableError(error);
      return { ...origin, problem: { message, remedy } };
    }
  });
}
