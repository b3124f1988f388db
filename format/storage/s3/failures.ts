// What went wrong with a request, in our own words. A store's replies can quote the token that was sent, so neither
// their text nor the SDK's error is ever passed on.
import { type Refusal, TableError } from "../../base/errors";
import { missingFile } from "../local/local";

export interface Failure {
  /** Absent when no reply came. */
  readonly status?: number;
  /** The store's name for the problem, or the system's. */
  readonly code: string;
  /** Where the store says that the bucket is. */
  readonly region?: string;
}

const UNSENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH)$/;
const BAD_TLS = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|^ERR_(SSL|TLS)_|^EPROTO$/;
const TIMEOUT = /^(ETIMEDOUT|TimeoutError)$/;
const EXPIRED = /^(ExpiredToken|TokenRefreshRequired)/;
const BAD_KEYS = /^(InvalidAccessKeyId|SignatureDoesNotMatch|InvalidToken|InvalidClientTokenId)/;
const KEY_SERVICE = /^kms[.:]/i;
const WRONG_REGION =
  /^(PermanentRedirect|AuthorizationHeaderMalformed|IllegalLocationConstraint|InvalidRegion)/;

interface SdkError {
  readonly name?: string;
  readonly code?: string;
  readonly Region?: string;
  readonly $metadata?: { readonly httpStatusCode?: number };
  readonly $response?: { readonly statusCode?: number; readonly headers?: Readonly<Record<string, string>> };
}

export function failureOf(error: unknown): Failure {
  const { name, code = name, Region, $metadata, $response } = error as SdkError;
  const status = $metadata?.httpStatusCode ?? $response?.statusCode;
  const region = $response?.headers?.["x-amz-bucket-region"] ?? Region;
  return {
    // A success status means nothing when the reply then broke off, or turned into an error.
    status: status !== undefined && status >= 300 ? status : undefined,
    code: /^[A-Za-z_.:]{1,50}$/.test(code ?? "") ? String(code) : "Unknown",
    region: /^[a-z0-9-]{1,40}$/.test(region ?? "") ? region : undefined,
  };
}

/** Whether the store may have done the work. */
export function isUncertain({ status, code }: Failure): boolean {
  return status === undefined ? !UNSENT.test(code) && !BAD_TLS.test(code) : status >= 500 && status !== 501;
}

/** Whether the same request may succeed a moment later. */
export function isTransient({ status, code }: Failure): boolean {
  if (status === undefined) return code !== "ENOTFOUND" && !BAD_TLS.test(code);
  return (status >= 500 && status !== 501) || [408, 409, 429].includes(status) || code === "RequestTimeout";
}

const lacksPermission = (code: string): boolean => code.startsWith("AccessDenied");

export const isTimeout = ({ code }: Failure): boolean => TIMEOUT.test(code);
export const isExpired = ({ code }: Failure): boolean => EXPIRED.test(code);
export const isDenied = ({ status, code }: Failure): boolean =>
  status === 401 || status === 403 || EXPIRED.test(code) || BAD_KEYS.test(code) || lacksPermission(code);
/** Whether the credentials are worth fetching again. Those that only lack a permission would come back the same. */
export const isUnauthorized = (failure: Failure): boolean =>
  isDenied(failure) && !lacksPermission(failure.code);
export const isWrongRegion = ({ status, code }: Failure): boolean =>
  status === 301 || WRONG_REGION.test(code);
export const isAbsent = ({ status, code }: Failure): boolean =>
  status === 404 && code !== "NoSuchBucket" && !KEY_SERVICE.test(code);

export interface Target {
  readonly verb: string;
  readonly location: string;
  readonly bucket: string;
  /** The server's name in messages. */
  readonly server: string;
  readonly region: string;
  /** The type of encryption that was asked for. */
  readonly sse?: string;
  readonly bareUrl?: string;
}

type Explanation = readonly [cause: string, remedy: string];

function explainNoReply({ code }: Failure, { server }: Target): Explanation {
  const check = "Check the endpoint, that the server is running, and your network.";
  if (code === "ECONNREFUSED") return [`${server} refused the connection`, check];
  if (UNSENT.test(code)) return [`${server} cannot be reached (${code})`, check];
  if (TIMEOUT.test(code)) return [`${server} did not answer in time`, check];
  if (BAD_TLS.test(code)) {
    return [
      `no secure connection could be made to ${server} (${code})`,
      "Check whether the endpoint is http or https. Name a private authority's certificate in NODE_EXTRA_CA_CERTS.",
    ];
  }
  return [`the reply from ${server} broke off, or was not an S3 reply`, check];
}

function explain(failure: Failure, target: Target): Explanation {
  const { status, code, region } = failure;
  const { bucket, server, verb, sse } = target;
  if (status === undefined) return explainNoReply(failure, target);
  if (isExpired(failure))
    return ["the credentials have expired", "Sign in again or renew the token, and try again."];
  if (BAD_KEYS.test(code))
    return [`${server} does not accept the credentials (${code})`, "Check the access key, secret and token."];
  if (code === "NoSuchBucket")
    return [`there is no bucket ${bucket} at ${server}`, "Check the bucket's name and the endpoint."];
  if (isWrongRegion(failure)) {
    return region === undefined
      ? [`the bucket ${bucket} is not in the region ${target.region}`, "Set the region to the bucket's own."]
      : [
          `the bucket ${bucket} is in the region ${region}, not ${target.region}`,
          `Set the region to ${region}.`,
        ];
  }
  if (code === "RequestTimeTooSkewed")
    return [`this machine's clock is too far from that of ${server}`, "Set the clock."];
  if (code === "InvalidObjectState")
    return ["it is in archive storage", "Restore it from the archive first."];
  if (sse !== undefined && (KEY_SERVICE.test(code) || [400, 403, 501].includes(status))) {
    return [
      `${server} refused the request, with the encryption ${sse} (HTTP ${status}, ${code})`,
      `Check s3.sse's type and key, that the store offers that encryption, and that the credentials may ${verb} there.`,
    ];
  }
  if (status === 401 || status === 403) {
    return [
      `access to the bucket ${bucket} is denied`,
      `Use credentials that may ${verb} there, or ask the bucket's owner for access.`,
    ];
  }
  if (status === 412) return ["it was replaced while it was being read", "Refresh the table and try again."];
  if (status === 429 || code === "SlowDown")
    return [`${server} is limiting requests (HTTP ${status})`, "Wait a little, and try again."];
  const answer = `${server} answered HTTP ${status}${code.startsWith("Unknown") ? "" : ` (${code})`}`;
  return [answer, isTransient(failure) ? "Try again later." : "Check that the endpoint is an S3 service."];
}

/** With no connection, the keys, the endpoint and the region are all guesses, and a connection is where to give them. */
export function orAddConnection(remedy: string, bareUrl: string | undefined): Omit<Refusal, "message"> {
  if (bareUrl === undefined) return { remedy };
  const advice = `No connection covers ${bareUrl}, so AWS's usual settings were used. Add one to give its endpoint or keys.`;
  const action = { command: "addConnection", args: { url: bareUrl } } as const;
  return { remedy: `${remedy} ${advice}`, editorRemedy: advice, action };
}

export class AccessDenied extends TableError {}

/** `mayHaveLanded` is set for a commit that may have taken effect. */
export function failureError(failure: Failure, target: Target, mayHaveLanded = false): TableError {
  const { verb, location } = target;
  if (verb === "read" && isAbsent(failure)) return missingFile(location);
  const [cause, remedy] = explain(failure, target);
  if (!mayHaveLanded) {
    const details = {
      code: "io",
      message: `Cannot ${verb} ${location}: ${cause}.`,
      ...orAddConnection(remedy, target.bareUrl),
      isDenial: isDenied(failure) || undefined,
    } as const;
    return failure.code === "AccessDenied" ? new AccessDenied(details) : new TableError(details);
  }
  return new TableError({
    code: "uncertain",
    message: `The store did not confirm writing ${location}: ${cause}.`,
    remedy: "Check whether the file exists before trying again.",
  });
}
