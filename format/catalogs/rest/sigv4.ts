// AWS's request signature, which S3 Tables, Glue's REST endpoint and API Gateway ask for.
import { Hash } from "@smithy/hash-node";
import { SignatureV4 } from "@smithy/signature-v4";
import { invalid } from "../../base/errors";
import { noAwsCredentials } from "../../storage/aws/credentials";
import { awsProvider } from "../../storage/aws/provider";
import type { HttpRequest, HttpContext } from "./http";
import type { RestOptions } from "./settings";

export function sigv4Signer(
  http: HttpContext,
  { hostname }: URL,
  options: NonNullable<RestOptions["sigv4"]>,
): { sign(request: HttpRequest): Promise<HttpRequest>; forget(): void } {
  const [, hostService, hostRegion] =
    /([a-z0-9-]+)\.([a-z0-9-]+)\.amazonaws\.com(\.cn)?$/.exec(hostname) ?? [];
  const region = options.region ?? hostRegion ?? process.env.AWS_REGION ?? process.env.AWS_DEFAULT_REGION;
  if (region === undefined)
    throw invalid(
      `Signing requests to ${hostname} needs a region.`,
      "Give the connection one, or set AWS_REGION.",
    );
  const provider = awsProvider(options);
  const service = options.service ?? hostService ?? "execute-api";

  const sign = async (request: HttpRequest): Promise<HttpRequest> => {
    const credentials = await provider.credentials().catch((error: unknown) => {
      throw noAwsCredentials(hostname, error);
    });
    http.secrets.add(credentials.secretAccessKey).add(credentials.sessionToken ?? "");
    const { url, method, body } = request;
    // The signature takes the Authorization header, so a bearer token moves to where Iceberg's servers look next.
    const { authorization, ...others } = request.headers;
    const signer = new SignatureV4({ credentials, region, service, sha256: Hash.bind(null, "sha256") });
    const signed = await signer.sign({
      method,
      protocol: url.protocol,
      hostname: url.hostname,
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      headers: {
        ...others,
        ...(authorization && { "original-authorization": authorization }),
        host: url.host,
      },
      body,
    });
    return { ...request, headers: signed.headers };
  };
  return { sign, forget: () => provider.forget() };
}
