// Where a connection's secrets come from, and the only places that they may go.
import { createHash } from "node:crypto";
import { TableError, invalid } from "../../../format/errors";
import { conceal } from "./concealing";
import { type Definition, SECRET_NAMES, type Surroundings, sqliteFile } from "./definition";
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
function variableFor(name: string, what: SecretName | "hosts"): string {
  const words = what.replace(/[A-Z]/g, "_$&");
  return `LAKESCOPE_${name.replace(/\W/g, "_")}_${words}`.toUpperCase();
}

function hostsOf(address: string): string[] {
  if (/^(s3[an]?|sqlite):/.test(address)) return [];
  if (!URL.canParse(address)) return ["an address that cannot be read"];
  // PostgreSQL's driver lets a parameter replace the host.
  const { hostname, searchParams } = new URL(address);
  return [hostname, ...searchParams.getAll("host")].filter(Boolean).map((host) => host.toLowerCase());
}

/** A variable does not say whom it is for, so a second one must before a workspace's file can direct it. */
export function ensureMeantFor(
  { variables }: Surroundings,
  { name, settings, file = "the workspace" }: Definition,
  secret: SecretName,
  variable: string,
): void {
  const allowing = variableFor(name, "hosts");
  const allowed = (variables[allowing] ?? "").toLowerCase().split(/\s*,\s*/);
  const hosts = [...new Set(destinations(settings, secret).flatMap(hostsOf))];
  if (hosts.every((host) => allowed.includes(host))) return;
  throw invalid(
    `${file} would send the secret in ${variable} to ${hosts.join(" and ")}.`,
    `If it belongs there, set ${allowing}=${hosts.join(",")}, or define ${name} in your own settings.`,
  );
}

/** `given` comes first, then PyIceberg's, the editor's, and the variables. */
export async function secretsOf(
  surroundings: Surroundings,
  definition: Definition,
  given: Secrets = {},
): Promise<Secrets> {
  const { name, settings, origin, isSteered } = definition;
  if (origin === "found" || origin === "url") return {};
  const keys = secretKeys(name, settings);
  const stored = await surroundings.storedSecrets?.(SECRET_NAMES.map((secret) => keys[secret]));
  const secrets: Partial<Record<SecretName, string>> = {};
  for (const [index, secret] of SECRET_NAMES.entries()) {
    const variable = variableFor(name, secret);
    const known = given[secret] ?? definition.secrets?.[secret] ?? stored?.[index] ?? undefined;
    const value = known ?? surroundings.variables[variable];
    if (value === undefined || value === "") continue;
    // An id is no secret, and is often an ordinary word.
    if (secret !== "accessKeyId") conceal(value);
    if (known === undefined && isSteered) ensureMeantFor(surroundings, definition, secret, variable);
    secrets[secret] = value;
  }
  // PostgreSQL's driver reads this one by itself.
  const isPostgres = settings.type === "sql" && sqliteFile(settings) === undefined;
  if (isPostgres && isSteered && secrets.password === undefined && surroundings.variables.PGPASSWORD)
    ensureMeantFor(surroundings, definition, "password", "PGPASSWORD");
  return secrets;
}

export function missingSecret(name: string, secret: SecretName, noun: string): TableError {
  return new TableError({
    code: "invalid",
    message: `The connection ${name} needs ${noun}, and none is kept for the address that it has.`,
    remedy: `Run Lakescope: Edit Connection in the editor, or set ${variableFor(name, secret)}.`,
  });
}
