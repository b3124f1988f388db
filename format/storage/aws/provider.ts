// The user's own AWS credentials, looked for again when they may have changed. The SDK alone would keep the first that
// it found, and the text of ~/.aws's files, for as long as the process lives.
import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { type AwsCredentials, type AwsOptions, awsFiles } from "./credentials";

export interface AwsProvider {
  /** For an SDK client's `credentials`. */
  readonly credentials: () => Promise<AwsCredentials>;
  /** For when a service has refused them. A process or a new sign-in may give others, with no file changed. */
  forget(): void;
  /** Call it before asking the SDK for a region or an endpoint, since only a search for credentials rereads its files. */
  reread(): Promise<void>;
}

async function filesRevision(): Promise<string> {
  const files = Object.values(awsFiles({ home: homedir(), variables: process.env }));
  const stats = await Promise.all(files.map((file) => stat(file).catch(() => undefined)));
  return stats.map((each) => [each?.ctimeMs, each?.size]).join();
}

/** The state of the files whose text the SDK holds, for the whole process. */
let revisionRead: Promise<string> | undefined;

const quiet = (): void => undefined;

/** The SDK would write to the terminal. */
export const QUIET_LOGGER = { debug: quiet, info: quiet, warn: quiet, error: quiet };

const SIGN_IN_TIMEOUTS = { connectionTimeout: 5000, socketTimeout: 30_000 };

export function awsProvider({ credentials: given, profile, region }: AwsOptions): AwsProvider {
  // The SDK's warning about old Node versions is of no use to users, who cannot choose the bundled SDK.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  revisionRead ??= filesRevision();
  if (given !== undefined) return { credentials: given, forget: quiet, reread: () => Promise.resolve() };
  let held: { revision: string; provider: () => Promise<AwsCredentials> } | undefined;

  async function credentials(): Promise<AwsCredentials> {
    const revision = await filesRevision();
    if (held?.revision !== revision) {
      const provider = defaultProvider({
        ...{ profile, ignoreCache: true, logger: QUIET_LOGGER },
        // eslint-disable-next-line @typescript-eslint/no-deprecated -- A region in `clientConfig` would override `sso_region`.
        parentClientConfig: { profile, region, requestHandler: SIGN_IN_TIMEOUTS },
      });
      held = { revision, provider };
    }
    return held.provider();
  }

  return {
    // This mark keeps the SDK from wrapping the function in a cache of its own.
    credentials: Object.assign(credentials, { memoized: true }),
    forget: () => (held = undefined),
    async reread() {
      // A search may run a process or ask a metadata address, so it is not made in vain.
      const revision = filesRevision();
      if ((await revision) === (await revisionRead)) return;
      // A request that needs the credentials reports why there are none.
      await credentials().catch(quiet);
      revisionRead = revision;
    },
  };
}
