import { s3Client } from "./s3-client";
import { s3Listing } from "./s3-listing";
import type { S3Options } from "./s3-options";
import { s3Reading } from "./s3-reading";
import { s3Writing } from "./s3-writing";
import type { Storage } from "./storage";

export function s3Store(options: S3Options): Storage {
  const client = s3Client(options);
  return { ...s3Reading(client, options.cache), ...s3Listing(client), ...s3Writing(client, options.sse) };
}
