import type { AwsOptions } from "../aws/credentials";
import type { CacheOptions } from "../remote/cache";
import type { Sse } from "./encryption";

export interface S3Options extends AwsOptions {
  /** By default, true when there is an endpoint. */
  readonly pathStyle?: boolean;
  /** Where a catalog says that the files are. Nothing is sent there, but it rules out falling back to AWS. */
  readonly catalogEndpoint?: string;
  /** The bucket, when no connection holds it. A failure then offers to add one. */
  readonly bareUrl?: string;
  readonly sse?: Sse;
  /** A canned ACL for each new object, such as `bucket-owner-full-control`. */
  readonly acl?: string;
  /** How long a read waits for its reply to start. It is tried once more, for twice as long. */
  readonly timeoutMs?: number;
  readonly cache?: CacheOptions;
}
