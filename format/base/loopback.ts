import { isIPv4 } from "node:net";

/** `host` is as a URL spells it. Names are not resolved, since any domain's owner can point it at 127.0.0.1. */
export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "[::1]" || (isIPv4(host) && host.startsWith("127."));
}
