import type { S3Options } from "./s3-options";
import type { Storage } from "./storage";

export declare function s3Storage(options: S3Options): Storage;
