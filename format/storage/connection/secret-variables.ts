// The variables that hold a connection's secrets, and the hosts that the user allows those to be sent to.
import { TableError, invalid } from "../../base/errors";
import type { ConnectionContext } from "./connection";

type Destination = Pick<ConnectionContext, "name" | "file" | "hosts" | "variables">;

/** A key or a header with such a name is taken to hold a secret. */
export const SECRET_NAME = /authorization|cookie|token|secret|key|password/i;

/** Such as `LAKESCOPE_PROD_SPARK_TOKEN`, for the secret `sparkToken` of the connection `prod`. */
export function variableFor(name: string, secret: string): string {
  return `LAKESCOPE_${name.replace(/\W/g, "_")}_${secret.replace(/[A-Z]/g, "_$&")}`.toUpperCase();
}

export function missingSecret(name: string, secret: string, noun: string): TableError {
  return new TableError({
    code: "invalid",
    message: `The connection ${name} needs ${noun}, and none is stored for its current address.`,
    remedy: `Give it to Edit Connection in the editor, or set ${variableFor(name, secret)}.`,
    action: { command: "editConnection", args: { connection: name } },
  });
}

export function hostsOf(addresses: readonly string[]): string[] {
  const hosts = addresses.flatMap((address) => {
    if (!URL.canParse(address)) return ["an address that cannot be read"];
    // PostgreSQL's driver lets a parameter replace the host.
    const { hostname, searchParams } = new URL(address);
    return [hostname, ...searchParams.getAll("host")].filter(Boolean);
  });
  return [...new Set(hosts.map((host) => host.toLowerCase()))];
}

/** Those of `hosts` that the user has not listed for the connection. */
export function unlistedHosts({ name, hosts, variables }: Destination): string[] {
  const listed = (variables[variableFor(name, "hosts")] ?? "")
    .split(",")
    .map((host) => host.trim().toLowerCase());
  return hosts.filter((host) => !listed.includes(host));
}

/**
 * A variable or a password file does not say which host its secret is for. So a workspace's file may send that secret
 * only to hosts that the user has listed. `source` names the variable or the file.
 */
export function ensureHostsListed(destination: Destination, source: string): void {
  if (unlistedHosts(destination).length === 0) return;
  const { name, hosts, file = "the workspace" } = destination;
  throw invalid(
    `${file} would send the secret in ${source} to ${hosts.join(" and ")}.`,
    `If it belongs there, set ${variableFor(name, "hosts")}=${hosts.join(",")}, or define ${name} in your own settings.`,
  );
}
