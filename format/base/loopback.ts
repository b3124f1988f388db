import { isIPv4 } from "node:net";

/** `host` is as a URL spells it. Nothing is looked up, since anyone's name may resolve to 127.0.0.1 today. */
export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "[::1]" || (isIPv4(host) && host.startsWith("127."));
}
