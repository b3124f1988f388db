// One request to S3: who signs it, where it goes, and when it is sent again. The SDK itself never retries.
import pLimit from "p-limit";
import { createHash } from "node:crypto";
import { S3 } from "@aws-sdk/client-s3";
import { AT_ONCE, UNCANCELLABLE } from "../../base/concurrency";
import { TableError, amended, invalid, present } from "../../base/errors";
import { isLoopback } from "../../base/loopback";
import { type RetryPolicy, attempts } from "../../base/retry";
import { noAwsCredentials } from "../aws/credentials";
import { type AwsProvider, QUIET_LOGGER, awsProvider } from "../aws/provider";
import { CREATES_OBJECT, sseHeaders } from "./encryption";
import {
  type Failure,
  failureError,
  failureOf,
  isExpired,
  isWrongRegion,
  isTransient,
  isTimeout,
  isUnauthorized,
  isUncertain,
  orAddConnection,
} from "./failures";
import type { S3Options } from "./options";

/** The retries wait for two or three seconds in all. */
const RETRY: RetryPolicy = { retries: 5, minWaitMs: 100, maxWaitMs: 2000, totalMs: Infinity };
const CONNECT_MS = 5000;
const IDLE_MS = 30_000;
const FIRST_BYTE_MS = 4000;

export interface ObjectName {
  readonly Bucket: string;
  readonly Key: string;
}

interface SendOptions {
  readonly abortSignal?: AbortSignal;
  readonly requestTimeout?: number;
}

interface S3Request<Result> {
  readonly verb: "read" | "list" | "write" | "delete";
  readonly location: string;
  readonly signal?: AbortSignal;
  /** A commit is sent once: a second try could conflict with the first one's success. */
  readonly isCommit?: boolean;
  /** Must read the reply to its end, so that a reply that breaks off is retried too. */
  send(s3: S3, name: ObjectName, options: SendOptions): Promise<Result>;
  /** Turns a failure into an answer. `mayHaveLanded` says that an earlier try got no clear reply. */
  recover?(failure: Failure, mayHaveLanded: boolean): { readonly result: Result } | undefined;
}

export interface S3Client {
  request<Result>(request: S3Request<Result>): Promise<Result>;
  /** Tells this store from others that have a bucket of the same name. Empty for AWS. */
  endpoint(): Promise<string>;
}

export function objectName(location: string): ObjectName {
  const [, Bucket, Key = ""] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/s.exec(location) ?? [];
  if (Bucket !== undefined && /\w/.test(Bucket)) return { Bucket, Key };
  throw invalid(`${location} is not an S3 location.`, "Write it as s3://bucket/path.");
}

const md5Of = (bytes: Uint8Array | string): string => createHash("md5").update(bytes).digest("base64");

const AWS_ENDPOINT = /^https?:\/\/[\w.-]+\.amazonaws\.com(\.cn)?(:443)?\/?$/i;

function ensureSafeEndpoint(endpoint: string | undefined, { catalogEndpoint, sse }: S3Options): void {
  if (endpoint === undefined) {
    if (catalogEndpoint === undefined || AWS_ENDPOINT.test(catalogEndpoint)) return;
    // A bucket of the same name on AWS may be anyone's.
    throw invalid(
      `The catalog keeps this table's files at ${catalogEndpoint}, and your own keys are sent only to an endpoint that you configured.`,
      "If you trust that address, set it as the connection's S3 endpoint.",
    );
  }
  if (!(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint)))
    throw invalid("The S3 endpoint is not a web address.", "Write it as https://host or http://host:port.");
  const { protocol, hostname, origin } = new URL(endpoint);
  if (sse?.type === "custom" && protocol === "http:" && !isLoopback(hostname))
    throw invalid(
      `The encryption key would reach ${origin} in clear text.`,
      "Use the store's https address.",
    );
}

/** Fills in what the AWS variables and profile files say. */
async function resolveEndpoint(
  options: S3Options,
  provider: AwsProvider,
): Promise<{ endpoint?: string; region: string }> {
  if (options.endpoint === undefined || options.region === undefined) await provider.reread();
  const { config } = new S3({ profile: options.profile });
  const endpoint = options.endpoint ?? (await config.serviceConfiguredEndpoint?.());
  ensureSafeEndpoint(endpoint, options);
  return { endpoint, region: options.region ?? (await config.region().catch(() => "us-east-1")) };
}

function sdkClient(options: S3Options, endpoint: string | undefined, region: string): S3 {
  const s3 = new S3({
    endpoint,
    region,
    profile: options.profile,
    credentials: options.credentials,
    forcePathStyle: options.pathStyle ?? endpoint !== undefined,
    maxAttempts: 1,
    // Many compatible stores refuse the newer checksums, and all of them check Content-MD5.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    expectContinueHeader: false,
    requestHandler: { connectionTimeout: CONNECT_MS, socketTimeout: IDLE_MS, throwOnRequestTimeout: true },
    logger: QUIET_LOGGER,
  });
  const encryptionOf = sseHeaders(options.sse);
  s3.middlewareStack.add(
    (next, { commandName = "" }) =>
      (args) => {
        const request = args.request as { headers: Record<string, string>; body: string | Uint8Array };
        if (/^(DeleteObjects|PutObject|UploadPart)Command$/.test(commandName))
          request.headers["content-md5"] = md5Of(request.body);
        if (options.acl !== undefined && CREATES_OBJECT.test(commandName))
          request.headers["x-amz-acl"] = options.acl;
        Object.assign(request.headers, encryptionOf(commandName));
        return next(args);
      },
    { step: "build" },
  );
  return s3;
}

export function s3Client(options: S3Options): S3Client {
  const provider = awsProvider(options);
  let resolved: ReturnType<typeof resolveEndpoint> | undefined;
  const settings = (): NonNullable<typeof resolved> => (resolved ??= resolveEndpoint(options, provider));
  const { bareUrl } = options;
  const clients = new Map<string, S3>();
  const bucketRegions = new Map<string, string>();
  // Requests wait here, since time spent in the SDK's own queue would count towards the connection timeout.
  const limit = pLimit(2 * AT_ONCE);

  async function request<Result>(request: S3Request<Result>): Promise<Result> {
    const { verb, location, signal = UNCANCELLABLE, isCommit = false } = request;
    const name = objectName(location);
    const { endpoint, region: usual } = await settings();
    const server = endpoint === undefined ? "Amazon S3" : new URL(endpoint).origin;
    let [timeouts, mayHaveLanded, wasRenewed] = [0, false, false];
    let last: TableError | undefined;

    for await (const attempt of attempts(RETRY, signal)) {
      const region = bucketRegions.get(name.Bucket) ?? usual;
      const s3 =
        clients.get(region) ?? sdkClient({ ...options, credentials: provider.credentials }, endpoint, region);
      clients.set(region, s3);
      // Credentials are fetched apart from the request, so that a failure here is known to have sent nothing.
      await s3.config.credentials().catch((error: unknown) => {
        const failure = noAwsCredentials(location, error, options.profile);
        throw bareUrl === undefined ? failure : amended(failure, orAddConnection(failure.remedy, bareUrl));
      });
      const requestTimeout =
        verb === "write" || verb === "delete"
          ? undefined
          : (options.timeoutMs ?? FIRST_BYTE_MS) * (attempt === 0 ? 1 : 2);
      let failure: Failure;
      try {
        return await limit(() => request.send(s3, name, { abortSignal: request.signal, requestTimeout }));
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof TableError) throw error;
        failure = failureOf(error);
      }
      const recovered = request.recover?.(failure, mayHaveLanded);
      if (recovered !== undefined) return recovered.result;
      mayHaveLanded ||= isUncertain(failure);
      last = failureError(
        failure,
        { verb, location, bucket: name.Bucket, server, region, sse: options.sse?.type, bareUrl },
        isCommit && mayHaveLanded,
      );

      if (isUnauthorized(failure)) provider.forget();
      // A new client asks for credentials anew.
      if (isExpired(failure) && clients.get(region) === s3) clients.delete(region);
      if (isCommit) break;
      if (isExpired(failure) && !wasRenewed) wasRenewed = true;
      else if (
        isWrongRegion(failure) &&
        options.region === undefined &&
        (failure.region ?? region) !== region
      )
        bucketRegions.set(name.Bucket, failure.region ?? region);
      else if (!isTransient(failure) || (isTimeout(failure) && ++timeouts === 2)) break;
    }
    throw present(last, "a failure");
  }

  return { request, endpoint: async () => (await settings()).endpoint ?? "" };
}
