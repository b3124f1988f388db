// One HTTP exchange with a catalog or its token server, and what a failure of it means.
import { type JsonObject, isObject, parseJson } from "../../base/json";
import { TableError, denial, ioError, messageOf, unlessMalformed } from "../../base/errors";
import { redacted, uncertain } from "../errors";

export interface HttpRequest {
  readonly method: "GET" | "POST" | "DELETE";
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  /** Undefined unless it is a JSON object. */
  readonly body?: JsonObject;
}

/** What all the exchanges of one connection share. */
export interface HttpContext {
  readonly timeoutMs: number;
  /** These are removed from every message. */
  readonly secrets: Set<string>;
}

/** No complete reply came. */
export class NoReplyError extends TableError {
  constructor(
    message: string,
    remedy: string,
    /** `unsent` means that the server cannot have seen the request. */
    readonly stage: "unsent" | "cut" | "timeout",
  ) {
    super({ code: "io", message, remedy });
  }

  /** The error for a request that changes something. */
  forChange(): TableError {
    return this.stage === "unsent" ? this : uncertain(this.message);
  }
}

const UNREACHABLE = new Map([
  ["ECONNREFUSED", "nothing is listening there"],
  ["ENOTFOUND", "there is no such host"],
  ["EAI_AGAIN", "its name could not be looked up"],
  ["UND_ERR_CONNECT_TIMEOUT", "it does not accept connections"],
]);

function noReply(error: unknown, { origin }: URL, { secrets }: HttpContext): NoReplyError {
  const cause: unknown = error instanceof Error ? (error.cause ?? error) : error;
  const { code = "", syscall } = cause as NodeJS.ErrnoException;
  const words = redacted(messageOf(cause), secrets);
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)) {
    const remedy = "If a private authority signed it, name that authority's file in NODE_EXTRA_CA_CERTS.";
    return new NoReplyError(`The certificate of ${origin} is not trusted: ${words}.`, remedy, "unsent");
  }
  const remedy = "Check the address, the network, and that the service is running.";
  return UNREACHABLE.has(code) || syscall === "connect"
    ? new NoReplyError(`${origin} cannot be reached: ${UNREACHABLE.get(code) ?? words}.`, remedy, "unsent")
    : new NoReplyError(`The connection to ${origin} failed: ${words}.`, remedy, "cut");
}

function objectIn(chunks: readonly Uint8Array[]): JsonObject | undefined {
  const body = unlessMalformed(() => parseJson(Buffer.concat(chunks).toString("utf8")));
  return isObject(body) ? body : undefined;
}

/** Sends once, and follows no redirect, which would take the credentials along. The timeout restarts with each chunk. */
export async function exchange(
  http: HttpContext,
  { url, ...request }: HttpRequest,
  signal?: AbortSignal,
): Promise<Reply> {
  const silent = new AbortController();
  const timer = setTimeout(() => silent.abort(), http.timeoutMs);
  try {
    const { status, headers, body } = await fetch(url, {
      ...request,
      redirect: "manual",
      signal: signal === undefined ? silent.signal : AbortSignal.any([silent.signal, signal]),
    });
    const chunks: Uint8Array[] = [];
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      chunks.push(chunk);
      timer.refresh();
    }
    return { status, headers, body: objectIn(chunks) };
  } catch (error) {
    signal?.throwIfAborted();
    if (!silent.signal.aborted) throw noReply(error, url, http);
    throw new NoReplyError(
      `${url.origin} did not answer within ${http.timeoutMs / 1000} s.`,
      "Check the address, the network, and that the service is running.",
      "timeout",
    );
  } finally {
    clearTimeout(timer);
  }
}

/** The status, and the server's own explanation in the catalog's shape, OAuth2's or AWS's. */
export function replyText({ status, body }: Reply, { secrets }: HttpContext): string {
  const error = body?.error;
  const words = [
    isObject(error) ? error.message : undefined,
    body?.error_description,
    error,
    body?.message,
  ].find((candidate) => typeof candidate === "string");
  return words === undefined ? `HTTP ${status}` : `HTTP ${status}: ${redacted(words, secrets)}`;
}

/** The error for a status that the caller did not expect. */
export function failureOf(reply: Reply, url: URL, http: HttpContext): TableError {
  const { status } = reply;
  const said = replyText(reply, http);
  const failure = (problem: string, remedy: string): TableError =>
    ([401, 403, 419].includes(status) ? denial : ioError)(`${url.origin} ${problem} (${said}).`, remedy);

  if (status >= 300 && status < 400) {
    const target = reply.headers.get("location") ?? "";
    const to = URL.canParse(target, url.href) ? new URL(target, url).origin : "another address";
    return failure(
      `redirects to ${to}`,
      "Lakescope follows no redirect. Give the connection the final address.",
    );
  }
  if (
    status === 419 ||
    ((status === 401 || status === 403) &&
      /expired/i.test(said + (reply.headers.get("www-authenticate") ?? "")))
  )
    return failure("says that the token has expired", "Give the connection a new token, or sign in again.");
  if (status === 401)
    return failure(
      "did not accept the credentials",
      "Check the connection's token or credential. It may have expired.",
    );
  if (status === 403) return failure("denied access", "Ask the catalog's owner for the privilege.");
  if (status === 429) return failure("is getting too many requests", "Try again later. Nothing was changed.");
  if (status === 408 || (status >= 500 && status !== 501)) return failure("failed", "Try again later.");
  const isMissing = [405, 406, 501].includes(status);
  return new TableError({
    code: isMissing ? "unsupported" : "invalid",
    message: `${url.origin} ${isMissing ? "does not support" : "refused"} the request (${said}).`,
    remedy: "Nothing was changed. See what the catalog's documentation allows.",
  });
}
