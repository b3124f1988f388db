import { s3Client } from "./client";
import { s3Listing } from "./listing";
import type { S3Options } from "./options";
import { s3Reading } from "./reading";
import { s3Writing } from "./writing";
import type { Storage } from "../storage";

/** Amazon S3, or a store that is compatible with it. Importing this file loads the SDK. */
export function s3Storage(options: S3Options): Storage {
  const client = s3Client(options);
  return { ...s3Reading(client, options.cache), ...s3Listing(client), ...s3Writing(client, options.sse) };
}
