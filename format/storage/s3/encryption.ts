// Server-side encryption: Iceberg's `s3.sse.*` properties, and the headers that ask S3 for it.
import { createHash } from "node:crypto";
import { invalid, unsupported } from "../../base/errors";

export const SSE_TYPES = ["s3", "kms", "dsse-kms", "custom"] as const;

export interface Sse {
  readonly type: (typeof SSE_TYPES)[number];
  /** The id of a KMS key. For `custom` it is the key itself, in Base64, and a secret. */
  readonly key?: string;
}

/** S3's names for the types whose keys it manages. */
const SSE_ALGORITHMS = { s3: "AES256", kms: "aws:kms", "dsse-kms": "aws:kms:dsse" } as const;

export const SSE_PROPERTY = /^s3\.(sse[.-]|server-side-encryption$)/;

const PREFIX = "x-amz-server-side-encryption";
export const CREATES_OBJECT = /^(PutObject|CreateMultipartUpload|CopyObject)Command$/;
const USES_OBJECT = /^(GetObject|HeadObject|UploadPart|UploadPartCopy|CompleteMultipartUpload)Command$/;
const COPIES = /^(CopyObject|UploadPartCopy)Command$/;

/** Iceberg's properties come before PyIceberg's own. `s3.sse.md5` follows from the key, and is not needed. */
export function sseIn(properties: ReadonlyMap<string, string>): Sse | undefined {
  const named = properties.get("s3.sse.type")?.toLowerCase();
  if (named && named !== "none") {
    const type = SSE_TYPES.find((known) => known === named);
    if (type === undefined) throw unknownType("s3.sse.type", SSE_TYPES);
    return { type, key: (type !== "s3" && properties.get("s3.sse.key")) || undefined };
  }
  const algorithm = properties.get("s3.server-side-encryption");
  const key = properties.get("s3.sse-kms-key-id") || undefined;
  if (!algorithm) return key === undefined ? undefined : { type: "kms", key };
  const type = SSE_TYPES.find((known) => known !== "custom" && SSE_ALGORITHMS[known] === algorithm);
  if (type === undefined) throw unknownType("s3.server-side-encryption", Object.values(SSE_ALGORITHMS));
  return { type, key: type === "s3" ? undefined : key };
}

function unknownType(property: string, known: readonly string[]): Error {
  return unsupported(
    `The encryption that ${property} asks for is not supported.`,
    `Set it to one of: ${known.join(", ")}.`,
  );
}

function customerKey({ key = "" }: Sse): Buffer {
  const bytes = Buffer.from(key, "base64");
  if (bytes.length === 32) return bytes;
  throw invalid(
    "Encryption with a customer key (s3.sse.type custom) needs a key of 256 bits, in Base64.",
    "Give it with Edit Connection, in a variable, or as s3.sse.key: see docs/storage.md#encryption.",
  );
}

/** Gives the headers for each of the SDK's commands. S3 keeps no customer key, so reads and copies must bring it too. */
export function sseHeaders(sse: Sse | undefined): (command: string) => Record<string, string> {
  if (sse === undefined) return () => ({});
  if (sse.type !== "custom") {
    const headers = {
      [PREFIX]: SSE_ALGORITHMS[sse.type],
      ...(sse.key !== undefined && { [`${PREFIX}-aws-kms-key-id`]: sse.key }),
    };
    return (command) => (CREATES_OBJECT.test(command) ? headers : {});
  }
  const key = customerKey(sse);
  const headersFor = (prefix: string): Record<string, string> => ({
    [`${prefix}-customer-algorithm`]: "AES256",
    [`${prefix}-customer-key`]: key.toString("base64"),
    [`${prefix}-customer-key-md5`]: createHash("md5").update(key).digest("base64"),
  });
  return (command) => ({
    ...((CREATES_OBJECT.test(command) || USES_OBJECT.test(command)) && headersFor(PREFIX)),
    ...(COPIES.test(command) && headersFor("x-amz-copy-source-server-side-encryption")),
  });
}
