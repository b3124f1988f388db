// The spellings of a connection's addresses. The editor imports this file, so it uses nothing of the entries'.
import { normalizeLocation } from "../location";

const DEFAULT_PORTS: Readonly<Partial<Record<string, string>>> = {
  http: "80",
  https: "443",
  postgresql: "5432",
  sc: "15002",
};

const ADDRESS =
  /^(https?|postgres(?:ql)?|sc):\/\/([^/?#@]*@)?([\w.-]+|\[[\w:.]+\])(?::(\d+))?(\/[^?#]*)?([?#].*)?$/is;

/** One spelling for addresses that differ only in the case of the host, a default port, or a slash at the end. */
export function canonicalAddress(address: string): string {
  const [, given, user = "", host = "", port, path = "", query = ""] = ADDRESS.exec(address) ?? [];
  if (given === undefined) return /^\w+:\/\/[^/]/.test(address) ? normalizeLocation(address) : address;
  const scheme = given.toLowerCase().replace(/^postgres$/, "postgresql");
  const ownPort = port === undefined || port === DEFAULT_PORTS[scheme] ? "" : `:${port}`;
  return `${scheme}://${user}${host.toLowerCase()}${ownPort}${path.replace(/\/+$/, "")}${query}`;
}

/** A common slip in an address, as a regular expression and its replacement. */
export type AddressCorrection = readonly [pattern: string, replacement: string];

/** A server on this machine seldom has a certificate. Any other gets https, so that no secret goes in clear text. */
export const MISSING_SCHEME: readonly AddressCorrection[] = [
  [/^(?=(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(\/|$))/.source, "http://"],
  [/^(?!https?\b(?![.-]))(?=[\w.-]+(:\d+)?(\/|$))/.source, "https://"],
];

export function correctedAddress(address: string, corrections: readonly AddressCorrection[] = []): string {
  return corrections.reduce(
    (text, [pattern, replacement]) => text.replace(new RegExp(pattern), replacement),
    address,
  );
}
