// Spark Connect's URLs. One may hold secrets, so no message repeats it.
import { type TableError, invalid } from "../../base/errors";
import { isLoopback } from "../../base/loopback";
import type { SparkEndpoint } from "./endpoint";

export interface Address {
  /** `host:port` */
  readonly authority: string;
  readonly usesTls: boolean;
  readonly token?: string;
  readonly user?: string;
  /** The parameters that are for a gateway, such as a cluster's id. */
  readonly headers: readonly (readonly [string, string])[];
}

const DEFAULT_PORT = 15002;
const SHAPE = /^sc:\/\/(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?\/?((?:;[^;]*)*)$/i;

/** Parameters that are not sent as headers. Lakescope ignores the last three, and sets them itself. */
const OWN_PARAMETERS = ["use_ssl", "token", "user_id", "user_agent", "session_id", "grpc_max_message_size"];

/** The characters that a header can hold. */
const PRINTABLE = /^[ -~]*$/;

function malformed(problem: string): TableError {
  return invalid(`The Spark URL ${problem}.`, "Write it as sc://host:15002 or sc://host:443/;use_ssl=true.");
}

function parameterOf(text: string): [string, string] {
  const [, key, value] = /^([\w.-]+)=(.*)$/.exec(text) ?? [];
  if (key === undefined || value === undefined) throw malformed("has a parameter that is not name=value");
  try {
    return [key.toLowerCase(), decodeURIComponent(value)];
  } catch {
    throw malformed("has a % that starts no escape");
  }
}

export function addressOf(endpoint: SparkEndpoint): Address {
  const [, host, port = DEFAULT_PORT, rest = ""] = SHAPE.exec(endpoint.url.trim()) ?? [];
  if (host === undefined || Number(port) > 0xffff) throw malformed("is malformed");
  const parameters = new Map(rest.split(";").filter(Boolean).map(parameterOf));
  const token = [endpoint.token?.trim(), parameters.get("token")].find(Boolean);
  const headers = [...parameters].filter(([key]) => !OWN_PARAMETERS.includes(key));
  if (!PRINTABLE.test(token ?? ""))
    throw invalid("The Spark token has a character that no token has.", "Enter it again.");
  if (headers.some(([key, value]) => key.endsWith("-bin") || !PRINTABLE.test(value)))
    throw malformed("has a parameter that cannot be sent as a header");

  const authority = `${host}:${port}`;
  const tls = parameters.get("use_ssl")?.toLowerCase();
  if (tls !== undefined && tls !== "true" && tls !== "false")
    throw malformed("has a use_ssl that is neither true nor false");
  const hasSecret = token !== undefined || parameters.has("authorization");
  const needsTls = hasSecret && !isLoopback(host.toLowerCase());
  if (needsTls && tls === "false") {
    throw invalid(
      `The token would reach ${authority} in clear text, since the Spark URL has use_ssl=false.`,
      "Set use_ssl=true, or reach Spark through a tunnel on localhost.",
    );
  }
  return { authority, usesTls: needsTls || tls === "true", token, user: parameters.get("user_id"), headers };
}
