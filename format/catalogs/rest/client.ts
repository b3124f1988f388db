// Authenticated requests to one REST catalog. Reads are tried again; a change is sent once.
import { setTimeout as sleep } from "node:timers/promises";
import { type JsonObject, printJson } from "../../base/json";
import { TableError, invalid, ioError, messageOf } from "../../base/errors";
import { type RetryPolicy, attempts } from "../../base/retry";
import { httpUrl, redacted, uncertain } from "../errors";
import { type HttpRequest, type HttpContext, type Reply, NoReplyError, exchange, failureOf } from "./http";
import { oauthToken } from "./oauth";
import type { RestOptions } from "./settings";

const DEFAULT_TIMEOUT_MS = 15_000;
const CHANGE_TIMEOUT_FACTOR = 4;
const READ_RETRY: RetryPolicy = { retries: 4, minWaitMs: 100, maxWaitMs: 1000, totalMs: 10_000 };
const LONGEST_PAUSE_MS = 5000;
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];

export interface Call {
  readonly url: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: JsonObject;
  /** The statuses, other than success, that the caller handles. Any other throws. */
  readonly expected?: readonly number[];
  readonly signal?: AbortSignal;
}

export interface RestClient {
  /** The catalog's address, with no slash at the end. */
  readonly base: string;
  readonly http: HttpContext;
  read(call: Call): Promise<Reply>;
  /** Throws with the code `uncertain` when the change may have happened. */
  change(method: "POST" | "DELETE", call: Call): Promise<Reply>;
  /** Reads a reply's body. A body of the wrong shape is reported as the catalog's fault. */
  decode<Result>(reply: Reply, read: (body: JsonObject) => Result): Result;
}

function urlOf({ url, query = {} }: Call): URL {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${encodeURIComponent(value)}`,
  );
  return new URL(pairs.length === 0 ? url : `${url}?${pairs.join("&")}`);
}

function ownHeaders({ headers = {}, token }: RestOptions): Record<string, string> {
  try {
    const all = new Headers(headers);
    if (token !== undefined) all.set("authorization", `Bearer ${token.trim()}`);
    return Object.fromEntries(all);
  } catch {
    throw invalid(
      "The connection's token or one of its headers has a character that HTTP forbids.",
      "Enter it again.",
    );
  }
}

export async function restClient(options: RestOptions): Promise<RestClient> {
  const address = httpUrl(options.uri, "The catalog's URI");
  const base = `${address.origin}${address.pathname}`.replace(/\/+$/, "");
  const headers = ownHeaders(options);
  // Short values, such as a realm's name, are not secrets, and hiding them would garble a message.
  const secretHeaders = Object.entries(headers).flatMap(([name, value]) =>
    /auth|key|token|secret|cookie/.test(name) || value.length > 20
      ? value.replace(/^(Bearer|Basic) /i, "")
      : [],
  );
  const http: HttpContext = {
    timeoutMs: options.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    secrets: new Set(secretHeaders),
  };
  const token = options.oauth2 && oauthToken(http, base, options.oauth2, headers);
  const signer = options.sigv4 && (await import("./sigv4")).sigv4Signer(http, address, options.sigv4);

  async function requestOf(method: HttpRequest["method"], call: Call): Promise<HttpRequest> {
    const request = {
      method,
      url: urlOf(call),
      body: call.body && printJson(call.body),
      headers: {
        accept: "application/json",
        "user-agent": "Lakescope",
        "x-iceberg-access-delegation": "vended-credentials",
        ...(call.body && { "content-type": "application/json" }),
        ...headers,
        ...(token && { authorization: `Bearer ${await token.get()}` }),
        ...call.headers,
      },
    };
    return signer === undefined ? request : signer.sign(request);
  }

  const isAnswer = ({ status }: Reply, { expected = [] }: Call): boolean =>
    (status >= 200 && status < 300) || expected.includes(status);
  const isTokenRefused = ({ status }: Reply): boolean => token !== undefined && [401, 419].includes(status);

  function refusalIn(reply: Reply): TableError {
    // The next request looks for AWS credentials again, in case the user has signed in since.
    if ([401, 403].includes(reply.status)) signer?.forget();
    return failureOf(reply, address, http);
  }

  return {
    base,
    http,

    async read(call) {
      const { signal = new AbortController().signal } = call;
      let failure: unknown;
      let hasRenewed = false;
      for await (const retry of attempts(READ_RETRY, signal)) {
        const request = await requestOf("GET", call);
        const reply = await exchange(http, request, signal).catch((error: unknown) => {
          if (error instanceof NoReplyError && error.stage === "cut") return error;
          throw error;
        });
        if (reply instanceof NoReplyError) {
          failure = reply;
          continue;
        }
        if (isAnswer(reply, call)) return reply;
        failure = refusalIn(reply);
        if (isTokenRefused(reply) && !hasRenewed) {
          hasRenewed = true;
          token?.forget();
          continue;
        }
        const pauseMs = 1000 * Number(reply.headers.get("retry-after")) || 0;
        if (!TRANSIENT_STATUSES.includes(reply.status) || pauseMs > LONGEST_PAUSE_MS) break;
        if (retry < READ_RETRY.retries) await sleep(pauseMs, undefined, { signal });
      }
      throw failure;
    },

    async change(method, call) {
      const request = await requestOf(method, call);
      const longer = { ...http, timeoutMs: http.timeoutMs * CHANGE_TIMEOUT_FACTOR };
      const reply = await exchange(longer, request).catch((error: unknown) => {
        throw error instanceof NoReplyError ? error.forChange() : error;
      });
      if (isAnswer(reply, call)) return reply;
      if (isTokenRefused(reply)) token?.forget();
      const failure = refusalIn(reply);
      // "See other" may follow a change that was made.
      const mayHaveLanded = [302, 303, 408].includes(reply.status) || reply.status >= 500;
      throw mayHaveLanded ? uncertain(failure.message) : failure;
    },

    decode({ body }, read) {
      try {
        if (body === undefined) throw new Error("the reply is not a JSON object");
        return read(body);
      } catch (error) {
        if (error instanceof TableError) throw error;
        throw ioError(
          `${base} does not answer as an Iceberg REST catalog does: ${redacted(messageOf(error), http.secrets)}.`,
          "Check the catalog's URI.",
        );
      }
    },
  };
}
