// PyIceberg's keys for a REST catalog.
import { unsupported } from "../../base/errors";
import { awsProperties } from "../../storage/aws/settings";
import type { Properties, Secrets } from "../../storage/connection/connection";
import { SECRET_NAME } from "../../storage/connection/secret-variables";
import { PYTHON_TRUE, type PyicebergMapping, unsupportedKey } from "../../storage/connection/pyiceberg";
import type { RestSettings } from "./settings";

/** An `auth` block replaces the older keys altogether. */
function signInOf(properties: Properties): { oauth2?: RestSettings["oauth2"]; secrets: Secrets } {
  const get = (key: string): string | undefined => properties.get(key);
  if (![...properties.keys()].some((key) => key.startsWith("auth."))) {
    const [scope, audience, resource] = ["scope", "audience", "resource"].map(get);
    return {
      oauth2: { serverUri: get("oauth2-server-uri"), scope, audience, resource },
      secrets: { token: get("token"), credential: get("credential") },
    };
  }
  if (get("auth.type") === "noop") return { secrets: {} };
  const client = ["auth.oauth2.client-id", "auth.oauth2.client-secret"];
  const lacking = ["auth.type", ...client].find((key) => !get(key));
  if (lacking !== undefined) throw unsupported(`Its auth block lacks ${lacking}.`, "Add that key.");
  return {
    oauth2: { serverUri: get("auth.oauth2.token-url"), scope: get("auth.oauth2.scope"), basic: true },
    secrets: { credential: client.map(get).join(":") },
  };
}

export const restPyiceberg: PyicebergMapping<RestSettings> = {
  uriPrefixes: ["http"],
  unsupported: [
    { key: "auth.impl", limit: "cannot run a Python class" },
    { key: "auth.type", when: /^(?!(noop|oauth2)$)/, limit: "knows only the types noop and oauth2" },
    { key: "ssl.client.cert", limit: "cannot sign in with a client certificate" },
    { key: "scan-planning-mode", when: /^server$/i, limit: "plans every scan itself" },
  ],
  secretKeys: /^(token|header\..*|credential|auth\.oauth2\.client-secret)$/,

  translate({ properties, uri, password, variables }) {
    // Python's HTTP client would sign in with it.
    if (password !== undefined)
      throw unsupportedKey({ key: "uri", limit: "takes no password in a REST address" });
    const authorities = properties.get("ssl.cabundle");
    if (authorities !== undefined && authorities !== variables.NODE_EXTRA_CA_CERTS) {
      const limit = "takes certificate authorities only from NODE_EXTRA_CA_CERTS";
      throw unsupportedKey({ key: "ssl.cabundle", limit, remedy: `Set that variable to ${authorities}.` });
    }
    const headers = [...properties].filter(([name]) => name.startsWith("header."));
    const { oauth2, secrets } = signInOf(properties);
    const { region, profile, keys } = awsProperties(properties, "client");
    return {
      settings: {
        uri,
        prefix: properties.get("prefix"),
        namespaceSeparator: properties.get("namespace-separator"),
        auth: PYTHON_TRUE.test(properties.get("rest.sigv4-enabled") ?? "") ? "sigv4" : undefined,
        oauth2,
        sigv4: {
          service: properties.get("rest.signing-name"),
          region: properties.get("rest.signing-region") ?? region,
          profile,
        },
        headers: Object.fromEntries(headers.map(([name, value]) => [name.slice("header.".length), value])),
      },
      secrets: { ...secrets, ...keys },
      concealed: headers.flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : [])),
    };
  },
};
