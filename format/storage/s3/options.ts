import type { Sse } from "./encryption";

export interface AwsCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}

/** Whatever is left out comes from the usual AWS variables and profile files. */
export interface AwsOptions {
  readonly endpoint?: string;
  readonly region?: string;
  readonly profile?: string;
  /** Asked again when they have expired. */
  readonly credentials?: () => Promise<AwsCredentials>;
}

export interface S3Options extends AwsOptions {
  /** By default, true when there is an endpoint. */
  readonly pathStyle?: boolean;
  /** Where a catalog says that the files are. Nothing is sent there, but AWS is then not taken for the store. */
  readonly catalogEndpoint?: string;
  readonly sse?: Sse;
  /** A canned ACL for each new object, such as `bucket-owner-full-control`. */
  readonly acl?: string;
  /** How long a read waits for its reply to start. It is tried once more, for twice as long. */
  readonly timeoutMs?: number;
  /** Where immutable files are kept between reads, and how much of them. */
  readonly cache?: { readonly folder?: string; readonly maxBytes?: number };
}
