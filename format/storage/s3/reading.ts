import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { readFile } from "node:fs/promises";
import type { GetObjectCommandOutput, HeadObjectOutput } from "@aws-sdk/client-s3";
import { present } from "../../base/errors";
import { ensureReadableWhole } from "../../base/limits";
import { type CachedFile, FileCache, type Version } from "../remote/cache";
import { localStorage, missingFile } from "../local/local";
import { fileName } from "../location";
import { clampRange } from "../ranges";
import { type S3Client, objectName } from "./client";
import { AccessDenied, failureOf, isAbsent } from "./failures";
import type { S3Options } from "./options";
import type { ByteRange, CopyRequest, FileInfo, Storage } from "../storage";

/** Checking that a cached copy is current takes a request too, so caching a small file saves nothing. */
const SMALLEST_CACHED = 32 * 1024;
const NOTHING = Buffer.alloc(0);

export interface ObjectInfo extends FileInfo {
  readonly etag?: string;
  readonly encryption: Encryption;
}

export type Encryption = Pick<HeadObjectOutput, "ServerSideEncryption" | "SSEKMSKeyId">;

export const rangeHeader = ({ offset, length }: ByteRange): string =>
  `bytes=${offset}-${offset + length - 1}`;

async function bodyOf({ Body, ContentLength }: GetObjectCommandOutput): Promise<Buffer> {
  const bytes = await present(Body, "the reply's body").transformToByteArray();
  if (bytes.length !== (ContentLength ?? bytes.length)) throw new Error("The reply broke off.");
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The buckets that each client has seen to exist. */
const knownBuckets = new WeakMap<S3Client, Set<string>>();

export async function headObject(
  client: S3Client,
  location: string,
  signal?: AbortSignal,
): Promise<ObjectInfo | undefined> {
  const { Bucket, Key } = objectName(location);
  if (Key === "") return undefined;
  const buckets = knownBuckets.get(client) ?? new Set();
  knownBuckets.set(client, buckets);
  const info = await client.request<ObjectInfo | undefined>({
    verb: "read",
    location,
    signal,
    async send(s3, name, options) {
      const head = await s3.headObject(name, options).catch(async (error: unknown) => {
        // A refused HEAD has no body to say why, or whether the bucket or the key is missing. A refused GET has one.
        const { status } = failureOf(error);
        if (status === 400 || status === 403 || (status === 404 && !buckets.has(Bucket))) {
          await bodyOf(await s3.getObject({ ...name, Range: "bytes=0-0" }, options));
          return s3.headObject(name, options);
        }
        throw error;
      });
      const modifiedMs = head.LastModified?.getTime() ?? Date.now();
      const { ServerSideEncryption, SSEKMSKeyId } = head;
      return {
        size: present(head.ContentLength, "the length"),
        modifiedMs,
        etag: head.ETag,
        encryption: { ServerSideEncryption, SSEKMSKeyId },
      };
    },
    recover: (failure) => (isAbsent(failure) ? { result: undefined } : undefined),
  });
  buckets.add(Bucket);
  return info;
}

/** Credentials that are limited to `t/*` are denied a HEAD of `t`. If it holds objects, it is a folder. */
async function holdsObjects(client: S3Client, location: string): Promise<boolean> {
  const listing = await client.request({
    verb: "list",
    location,
    send: (s3, { Bucket, Key }, options) =>
      s3.listObjectsV2({ Bucket, Prefix: `${Key}/`, MaxKeys: 1 }, options),
  });
  return (listing.Contents ?? []).length > 0;
}

export function s3Reading(
  client: S3Client,
  cacheOptions: S3Options["cache"],
): Pick<Storage, "read" | "readRange" | "stat" | "localCopy"> {
  const cache = new FileCache(cacheOptions);
  const identity = async (location: string): Promise<string> => `${await client.endpoint()} ${location}`;
  const openCopy = async (location: string, version: Version): Promise<CachedFile> =>
    cache.open(await identity(location), version, fileName(location));

  /** With `IfMatch`, the parts of one copy cannot come from two versions. */
  function getRange(
    location: string,
    range: ByteRange,
    IfMatch?: string,
    signal?: AbortSignal,
  ): Promise<Buffer> {
    return client.request({
      verb: "read",
      location,
      signal,
      async send(s3, name, options) {
        const reply = await s3.getObject({ ...name, Range: rangeHeader(range), IfMatch }, options);
        const bytes = await bodyOf(reply);
        if (IfMatch !== undefined && (reply.ETag ?? IfMatch) !== IfMatch)
          throw Object.assign(new Error("The store ignored If-Match."), {
            $metadata: { httpStatusCode: 412 },
          });
        // A server may ignore the range, and send everything.
        const start = Number(/^bytes (\d+)-/.exec(reply.ContentRange ?? "")?.[1] ?? 0);
        if (start > range.offset) throw new Error("The reply holds another range.");
        return bytes.subarray(range.offset - start, range.offset - start + range.length);
      },
      recover: ({ status }) => (status === 416 ? { result: NOTHING } : undefined),
    });
  }

  /** Undefined when the object still has the tag `IfNoneMatch`. */
  function getWhole(
    location: string,
    IfNoneMatch?: string,
  ): Promise<{ bytes: Buffer; tag?: string } | undefined> {
    return client.request<{ bytes: Buffer; tag?: string } | undefined>({
      verb: "read",
      location,
      async send(s3, name, options) {
        const reply = await s3.getObject({ ...name, IfNoneMatch }, options);
        ensureReadableWhole(location, reply.ContentLength ?? 0);
        return { bytes: await bodyOf(reply), tag: reply.ETag };
      },
      recover: ({ status }) => (status === 304 ? { result: undefined } : undefined),
    });
  }

  async function throughCache(location: string, version: Version, known?: Buffer): Promise<Buffer> {
    const copy = await openCopy(location, version);
    try {
      await copy.fill(
        [{ offset: 0, length: version.size }],
        async (range) =>
          known?.subarray(range.offset, range.offset + range.length) ??
          getRange(location, range, version.tag),
      );
      return known ?? (await readFile(copy.path));
    } finally {
      await copy.release();
    }
  }

  async function localCopy(location: string, { signal, until, ranges }: CopyRequest = {}): Promise<string> {
    const info = await headObject(client, location, signal);
    if (info === undefined) throw missingFile(location);
    const { size, etag } = info;
    const copy = await openCopy(location, { tag: etag ?? randomUUID(), size });
    const fill = (wanted: readonly ByteRange[]): Promise<void> =>
      copy.fill(
        wanted.map((range) => clampRange(range, size)),
        (range) => getRange(location, range, etag, signal),
      );
    try {
      const wanted = await ranges?.({
        stat: () => Promise.resolve(info),
        async readRange(_, offset, length) {
          await fill([{ offset, length }]);
          return localStorage.readRange(copy.path, offset, length);
        },
      });
      await fill(wanted ?? [{ offset: 0, length: size }]);
      until?.throwIfAborted();
    } catch (error) {
      await copy.release();
      throw error;
    }
    if (until !== undefined) {
      // One session holds a copy for each file that it reads.
      setMaxListeners(0, until);
      until.addEventListener("abort", () => void copy.release(), { once: true });
    }
    return copy.path;
  }

  return {
    // The cache only saves time here, so its own failures are ignored.
    async read(location) {
      if (objectName(location).Key === "") throw missingFile(location);
      const cached = await cache.lastVersion(await identity(location));
      let fetched = await getWhole(location, cached?.tag);
      if (fetched === undefined && cached !== undefined) {
        const bytes = await throughCache(location, cached).catch(() => undefined);
        if (bytes !== undefined) return bytes;
      }
      fetched ??= await getWhole(location);
      const { bytes, tag } = present(fetched, "the object");
      if (tag !== undefined && bytes.length >= SMALLEST_CACHED)
        await throughCache(location, { tag, size: bytes.length }, bytes).catch(() => undefined);
      return bytes;
    },
    readRange: async (location, offset, length) =>
      length > 0 ? getRange(location, { offset, length }) : NOTHING,
    async stat(location) {
      const info = await headObject(client, location).catch(async (error: unknown) => {
        if (error instanceof AccessDenied && (await holdsObjects(client, location).catch(() => false)))
          return undefined;
        throw error;
      });
      return info && { size: info.size, modifiedMs: info.modifiedMs };
    },
    localCopy,
  };
}
