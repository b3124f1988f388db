// Requests to AWS Glue. The SDK retries reads. It never retries a change, which could conflict with its own first try.
import { GlueClient } from "@aws-sdk/client-glue";
import { denial, invalid, ioError, messageOf } from "../../base/errors";
import {
  failureOf,
  isDenied,
  isExpired,
  isTimeout,
  isUnauthorized,
  isUncertain,
} from "../../storage/s3/failures";
import { type AwsOptions, noAwsCredentials } from "../../storage/aws/credentials";
import { awsProvider } from "../../storage/aws/provider";
import { httpUrl, redacted, uncertain } from "../errors";

const BAD_KEYS = /UnrecognizedClient|Signature|InvalidClientToken/;
const CONNECT_MS = 5000;
const READ = { maxAttempts: 3, requestTimeout: 8000 };
const CHANGE = { maxAttempts: 1, requestTimeout: 60_000 };

export interface GlueOptions extends AwsOptions {
  readonly catalogId?: string;
  readonly warehouse?: string;
  readonly skipArchive?: boolean;
}

/** The errors of Glue's that callers expect. */
type Answer = "absent" | "conflict";

export interface Glue extends Disposable {
  /** Undefined when Glue has no such thing. */
  read<Result>(send: (client: GlueClient) => Promise<Result>): Promise<Result | undefined>;
  change(send: (client: GlueClient) => Promise<unknown>): Promise<Answer | "done">;
}

const ANSWERS: ReadonlyMap<string, Answer> = new Map([
  ["EntityNotFoundException", "absent"],
  ["AlreadyExistsException", "conflict"],
  ["ConcurrentModificationException", "conflict"],
]);

function explained(
  error: unknown,
  secrets: readonly (string | undefined)[],
): readonly [problem: string, remedy: string] {
  const failure = failureOf(error);
  const { status, code } = failure;
  const check = "Check the region, the endpoint and the network.";
  if (status === undefined)
    return [isTimeout(failure) ? "did not answer in time" : `cannot be reached (${code})`, check];
  if (isExpired(failure))
    return ["says that the credentials have expired", "Sign in again, or renew the token."];
  // Glue's message about a bad signature quotes the request's headers, so it is not passed on.
  if (BAD_KEYS.test(code))
    return [`does not accept the credentials (${code})`, "Check the access key, the secret and the token."];
  const said = `${code}: ${redacted(messageOf(error), secrets)}`;
  if (code.startsWith("AccessDenied") || status === 403)
    return [`denied access (${said})`, "Ask the account's owner for the permission."];
  if (code.startsWith("Throttling") || status === 429)
    return ["is getting too many requests", "Try again later. Nothing was changed."];
  return status >= 500
    ? [`failed (HTTP ${status})`, "Try again later."]
    : [`refused the request (${said})`, check];
}

export async function glueClient({
  endpoint,
  // AWS's other tools read the second variable too, and put it before a profile's region.
  region = process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || undefined,
  profile,
  credentials: given,
}: GlueOptions): Promise<Glue> {
  const provider = awsProvider({ credentials: given, profile, region });
  const { credentials } = provider;
  if (region === undefined) await provider.reread();
  const origin = endpoint === undefined ? undefined : httpUrl(endpoint, "Glue's endpoint").origin;
  const clientFor = ({ maxAttempts, requestTimeout }: typeof READ): GlueClient =>
    new GlueClient({
      ...{ endpoint, region, profile, credentials, maxAttempts },
      requestHandler: {
        connectionTimeout: CONNECT_MS,
        requestTimeout,
        socketTimeout: requestTimeout,
        throwOnRequestTimeout: true,
      },
    });
  const [reader, writer] = [clientFor(READ), clientFor(CHANGE)];
  const chosenRegion = await reader.config.region().catch(() => {
    throw invalid("A Glue catalog needs a region.", "Give the connection one, or set AWS_REGION.");
  });
  const server = `Glue ${origin === undefined ? `in ${chosenRegion}` : `at ${origin}`}`;

  async function request<Result>(
    client: GlueClient,
    send: (client: GlueClient) => Promise<Result>,
  ): Promise<{ result: Result } | Answer> {
    // Credentials are fetched apart from the request, so that a failure here is known to have sent nothing.
    const keys = await client.config.credentials().catch((error: unknown) => {
      throw noAwsCredentials(server, error);
    });
    try {
      return { result: await send(client) };
    } catch (error) {
      if (error instanceof Error && error.name === "AbortError") throw error;
      const failure = failureOf(error);
      // Glue refuses bad keys with the status 400.
      if (isUnauthorized(failure) || BAD_KEYS.test(failure.code)) provider.forget();
      const answer = ANSWERS.get(failure.code);
      if (answer === "absent" || (answer !== undefined && client === writer)) return answer;
      const [problem, remedy] = explained(error, [keys.secretAccessKey, keys.sessionToken]);
      const message = `${server} ${problem}.`;
      const mayHaveLanded =
        client === writer && (isUncertain(failure) || /Timeout|InternalService/.test(failure.code));
      if (mayHaveLanded) throw uncertain(message);
      throw (isDenied(failure) || BAD_KEYS.test(failure.code) ? denial : ioError)(message, remedy);
    }
  }

  return {
    async read(send) {
      const reply = await request(reader, send);
      return typeof reply === "string" ? undefined : reply.result;
    },
    async change(send) {
      const reply = await request(writer, send);
      return typeof reply === "string" ? reply : "done";
    },
    [Symbol.dispose]() {
      reader.destroy();
      writer.destroy();
    },
  };
}
