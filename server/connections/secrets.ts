// Where a connection's secrets come from, and the only places that they may go.
import { createHash } from "node:crypto";
import path from "node:path";
import { TableError, invalid } from "../../format/base/errors";
import { isLoopback } from "../../format/base/loopback";
import { normalizeLocation } from "../../format/storage/location";
import { conceal } from "./concealing";
import { type Definition, SECRET_NAMES, type Side, type Surroundings, sqliteFile } from "./definition";
import type { ConnectionSettings, SecretName, Secrets } from "./schema";

/** The store counts for a catalog's secret too, since what the catalog vends in return is sent there. */
function destinations(settings: ConnectionSettings, secret: SecretName): string[] {
  if (secret === "sparkToken") return settings.spark === undefined ? [] : [settings.spark.url];
  return [
    settings.type === "glue" ? settings.endpoint : settings.uri,
    settings.type === "rest" ? settings.oauth2?.serverUri : undefined,
    settings.s3?.endpoint,
  ].filter((address) => address !== undefined);
}

/** A key depends on where its secret is sent, so a connection of the same name that leads elsewhere finds nothing. */
export function secretKeys(name: string, settings: ConnectionSettings): Record<SecretName, string> {
  const keyOf = (secret: SecretName): string => {
    const places = createHash("sha256").update(JSON.stringify(destinations(settings, secret)));
    return `${name}/${secret}/${places.digest("hex")}`;
  };
  return Object.fromEntries(SECRET_NAMES.map((secret) => [secret, keyOf(secret)])) as Record<
    SecretName,
    string
  >;
}

/** `LAKESCOPE_PROD_SPARK_TOKEN` */
export function variableFor(name: string, what: SecretName | "hosts"): string {
  const words = what.replace(/[A-Z]/g, "_$&");
  return `LAKESCOPE_${name.replace(/\W/g, "_")}_${words}`.toUpperCase();
}

export function hostsOf(address: string): string[] {
  if (/^(s3[an]?|sqlite):/.test(address)) return [];
  if (!URL.canParse(address)) return ["an address that cannot be read"];
  // PostgreSQL's driver lets a parameter replace the host.
  const { hostname, searchParams } = new URL(address);
  return [hostname, ...searchParams.getAll("host")].filter(Boolean).map((host) => host.toLowerCase());
}

/** Those of `hosts` that the user has not listed for the connection. */
export function unlistedHosts({ variables }: Surroundings, name: string, hosts: readonly string[]): string[] {
  const listed = (variables[variableFor(name, "hosts")] ?? "")
    .trim()
    .toLowerCase()
    .split(/\s*,\s*/);
  return hosts.filter((host) => !listed.includes(host));
}

/** A variable does not say whom it is for, so a second one must before a workspace's file can direct it. */
export function ensureMeantFor(
  surroundings: Surroundings,
  { name, settings, file = "the workspace" }: Definition,
  secret: SecretName,
  variable: string,
): void {
  const allowing = variableFor(name, "hosts");
  const hosts = [...new Set(destinations(settings, secret).flatMap(hostsOf))];
  if (unlistedHosts(surroundings, name, hosts).length === 0) return;
  throw invalid(
    `${file} would send the secret in ${variable} to ${hosts.join(" and ")}.`,
    `If it belongs there, set ${allowing}=${hosts.join(",")}, or define ${name} in your own settings.`,
  );
}

/** PostgreSQL's driver looks for a password by itself, in a variable and in a file whose lines may suit any host. */
async function ensureNoStrayPassword(surroundings: Surroundings, definition: Definition): Promise<void> {
  const { storage, home, variables } = surroundings;
  if (variables.PGPASSWORD) ensureMeantFor(surroundings, definition, "password", "PGPASSWORD");
  if (destinations(definition.settings, "password").flatMap(hostsOf).every(isLoopback)) return;
  const usual =
    process.platform === "win32"
      ? path.join(variables.APPDATA ?? "", "postgresql", "pgpass.conf")
      : path.join(home, ".pgpass");
  const file = normalizeLocation(variables.PGPASSFILE || usual);
  const text = (await storage.read(file).catch(() => "")).toString();
  if (/^\*:/m.test(text)) ensureMeantFor(surroundings, definition, "password", file);
}

/** `given` comes first, then PyIceberg's, the editor's, and the variables. Only PyIceberg's differ by side. */
export async function secretsOf(
  surroundings: Surroundings,
  definition: Definition,
  given: Secrets = {},
): Promise<Record<Side, Secrets>> {
  const { name, settings, origin, isSteered, isSparkSteered = isSteered } = definition;
  if (origin === "found" || origin === "url") return { catalog: {}, storage: {} };
  const keys = secretKeys(name, settings);
  const stored = await surroundings.storedSecrets?.(SECRET_NAMES.map((secret) => keys[secret]));

  function secretsFor(side: Side): Secrets {
    const secrets: Partial<Record<SecretName, string>> = {};
    for (const [index, secret] of SECRET_NAMES.entries()) {
      const variable = variableFor(name, secret);
      const known = given[secret] ?? definition.secrets?.[side][secret] ?? stored?.[index] ?? undefined;
      const value = known ?? surroundings.variables[variable];
      if (value === undefined || value === "") continue;
      // An id is no secret, and is often an ordinary word.
      if (secret !== "accessKeyId") conceal(value);
      if (known === undefined && (secret === "sparkToken" ? isSparkSteered : isSteered))
        ensureMeantFor(surroundings, definition, secret, variable);
      secrets[secret] = value;
    }
    return secrets;
  }
  const [catalog, storage] = [secretsFor("catalog"), secretsFor("storage")];
  const isPostgres = settings.type === "sql" && sqliteFile(settings) === undefined;
  if (isPostgres && isSteered && catalog.password === undefined)
    await ensureNoStrayPassword(surroundings, definition);
  return { catalog, storage };
}

export function missingSecret(name: string, secret: SecretName, noun: string): TableError {
  return new TableError({
    code: "invalid",
    message: `The connection ${name} needs ${noun}, and none is kept for the address that it has.`,
    remedy: `Run Lakescope: Edit Connection in the editor, or set ${variableFor(name, secret)}.`,
  });
}
