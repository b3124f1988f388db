import pLimit from "p-limit";
import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import type { DeleteObjectsOutput, S3 } from "@aws-sdk/client-s3";
import { groupBy } from "../../base/collections";
import { UNCANCELLABLE, mapConcurrently } from "../../base/concurrency";
import { TableError, asTableError, ioError, present, unsupported } from "../../base/errors";
import { localStorage, missingFile } from "../local/local";
import { joinLocation, parentLocation } from "../location";
import { splitRange } from "../ranges";
import type { ByteRange, Storage } from "../storage";
import { type ObjectName, type S3Client, objectName } from "./client";
import type { Sse } from "./encryption";
import { isAbsent } from "./failures";
import { type Encryption, headObject, rangeHeader } from "./reading";

const PART_BYTES = 8 * 2 ** 20;
const COPIED_PART_BYTES = 128 * 2 ** 20;
const MAX_PARTS = 10_000;
const MAX_DELETES = 1000;
/** Bounds the memory that uploads hold. */
const PARTS_AT_ONCE = 8;

type SendPart = (
  s3: S3,
  part: ObjectName & { UploadId: string; PartNumber: number },
) => Promise<string | undefined>;

export function s3Writing(
  client: S3Client,
  sse: Sse | undefined,
): Pick<Storage, "create" | "overwrite" | "delete" | "deleteAll" | "move" | "adopt"> {
  const conditionalBuckets = new Set<string>();
  const limit = pLimit(PARTS_AT_ONCE);

  const overwrite = async (location: string, Body: Uint8Array): Promise<void> => {
    await client.request({ verb: "write", location, send: (s3, name) => s3.putObject({ ...name, Body }) });
  };

  const remove = async (location: string): Promise<void> => {
    await client.request<unknown>({
      verb: "delete",
      location,
      send: (s3, name) => s3.deleteObject(name),
      recover: (failure) => (isAbsent(failure) ? { result: undefined } : undefined),
    });
  };

  function putIfAbsent(
    location: string,
    Body: Uint8Array,
    isCommit: boolean,
  ): Promise<"created" | "taken" | "unable"> {
    return client.request<"created" | "taken" | "unable">({
      verb: "write",
      location,
      isCommit,
      send: (s3, name) => s3.putObject({ ...name, Body, IfNoneMatch: "*" }).then(() => "created"),
      recover({ status }, mayHaveLanded) {
        if (status === 501) return { result: "unable" };
        // Only our own earlier try can have taken a unique name. A 409 says that a rival's put is under way.
        if (status === 412) return { result: mayHaveLanded ? "created" : "taken" };
        return status === 409 && isCommit ? { result: "taken" } : undefined;
      },
    });
  }

  /** Some stores silently ignore the condition, and would let one commit replace another. */
  async function ensureConditional(location: string): Promise<void> {
    const { Bucket } = objectName(location);
    if (conditionalBuckets.has(Bucket)) return;
    // The probe goes beside the file, since the credentials may be limited to that folder.
    const probe = joinLocation(parentLocation(location), `.${randomUUID()}.tmp`);
    const Body = Buffer.from("A test of conditional writes. It can be deleted.");
    try {
      await overwrite(probe, Body);
      const isRefused = await client.request({
        verb: "write",
        location: probe,
        send: (s3, name) => s3.putObject({ ...name, Body, IfNoneMatch: "*" }).then(() => false),
        recover: ({ status }) => (status === 412 || status === 501 ? { result: status === 412 } : undefined),
      });
      if (!isRefused) throw notConditional(location);
      conditionalBuckets.add(Bucket);
    } catch (error) {
      const { code, message, remedy } = asTableError(error);
      throw new TableError({ code, remedy, message: message.replace(probe, () => location) });
    } finally {
      await remove(probe).catch(() => undefined);
    }
  }

  /** Each part is tried again by itself, and an upload that fails leaves no parts to pay for. */
  async function putInParts(
    location: string,
    size: number,
    partBytes: number,
    prepare: (range: ByteRange) => Promise<SendPart>,
    encryption: Encryption = {},
  ): Promise<void> {
    const write = <Result>(send: (s3: S3, name: ObjectName) => Promise<Result>): Promise<Result> =>
      client.request({ verb: "write", location, send });
    const UploadId = await write(async (s3, name) =>
      present((await s3.createMultipartUpload({ ...name, ...encryption })).UploadId, "an id"),
    );
    try {
      const ranges = splitRange(
        { offset: 0, length: size },
        Math.max(partBytes, Math.ceil(size / MAX_PARTS)),
      );
      const Parts = await mapConcurrently([...ranges.entries()], UNCANCELLABLE, ([index, range]) =>
        limit(async () => {
          const [PartNumber, send] = [index + 1, await prepare(range)];
          return { PartNumber, ETag: await write((s3, name) => send(s3, { ...name, UploadId, PartNumber })) };
        }),
      );
      await write((s3, name) =>
        s3.completeMultipartUpload({ ...name, UploadId, MultipartUpload: { Parts } }),
      ).catch(async (error: unknown) => {
        // If the first try succeeded and its reply was lost, the retry fails because the upload no longer exists.
        if ((await headObject(client, location))?.size !== size) throw error;
      });
    } catch (error) {
      await write((s3, name) => s3.abortMultipartUpload({ ...name, UploadId })).catch(() => undefined);
      throw error;
    }
  }

  /** Counts a file as deleted only if the store says so. */
  async function deleteBatch(locations: readonly string[]): Promise<[string, Error][]> {
    const Objects = locations.map((location) => ({ Key: objectName(location).Key }));
    const { Deleted = [] } = await client.request<DeleteObjectsOutput>({
      verb: "delete",
      location: present(locations[0], "a location"),
      send: (s3, { Bucket }) => s3.deleteObjects({ Bucket, Delete: { Objects } }),
      recover: ({ status }) => (status === 400 || status === 501 ? { result: {} } : undefined),
    });
    const deleted = new Set(Deleted.map(({ Key }) => Key));
    // The rest are retried one at a time, which gives each a reason and serves stores without batch deletes.
    const rest = locations.filter((location) => !deleted.has(objectName(location).Key));
    const failures: [string, Error][] = [];
    await mapConcurrently(rest, UNCANCELLABLE, (location) =>
      remove(location).catch((error: unknown) => failures.push([location, asTableError(error)])),
    );
    return failures;
  }

  return {
    async create(location, bytes, naming) {
      const isCommit = naming !== "unique";
      if (isCommit) await ensureConditional(location);
      const result = await putIfAbsent(location, bytes, isCommit);
      if (result === "unable") {
        if (isCommit) throw notConditional(location);
        await overwrite(location, bytes);
      }
      return result !== "taken";
    },
    overwrite,
    delete: remove,

    async deleteAll(locations) {
      const failures = new Map<string, Error>();
      for (const group of groupBy(locations, (location) => location.split("/", 3).join()).values()) {
        let fatal: Error | undefined;
        for (let first = 0; first < group.length; first += MAX_DELETES) {
          const batch = group.slice(first, first + MAX_DELETES);
          try {
            if (fatal !== undefined) throw fatal;
            for (const [location, error] of await deleteBatch(batch)) failures.set(location, error);
          } catch (error) {
            // The error that stopped a whole batch would stop the next one too, after the same retries.
            fatal = asTableError(error);
            for (const location of batch) failures.set(location, fatal);
          }
        }
      }
      return failures;
    },

    async move(from, to) {
      const [source, existing] = await Promise.all([headObject(client, from), headObject(client, to)]);
      if (source === undefined) throw missingFile(from);
      if (existing !== undefined) return false;
      const { Bucket, Key } = objectName(from);
      const copied = { CopySource: `${Bucket}/${Key}`.split("/").map(encodeURIComponent).join("/") };
      // Left to itself, S3 gives a copy the bucket's default encryption, and not that of its source.
      const encryption = sse === undefined ? source.encryption : {};
      if (source.size > COPIED_PART_BYTES) {
        await putInParts(
          to,
          source.size,
          COPIED_PART_BYTES,
          (range) =>
            Promise.resolve(async (s3, part) => {
              const reply = await s3.uploadPartCopy({
                ...part,
                ...copied,
                CopySourceRange: rangeHeader(range),
              });
              return reply.CopyPartResult?.ETag;
            }),
          encryption,
        );
      } else
        await client.request({
          verb: "write",
          location: to,
          send: (s3, name) => s3.copyObject({ ...name, ...copied, ...encryption }),
        });
      if ((await headObject(client, to))?.size !== source.size) {
        throw ioError(
          `Cannot move ${from}: its copy at ${to} is incomplete.`,
          "The file is still where it was. Try again.",
        );
      }
      await remove(from);
      return true;
    },

    async adopt(localPath, location) {
      const { size } = present(await localStorage.stat(localPath), "the finished file");
      if (size <= PART_BYTES)
        await limit(async () => overwrite(location, await localStorage.read(localPath)));
      else {
        await putInParts(location, size, PART_BYTES, async ({ offset, length }) => {
          const Body = await localStorage.readRange(localPath, offset, length);
          return async (s3, part) => (await s3.uploadPart({ ...part, Body })).ETag;
        });
      }
      await rm(localPath, { force: true });
    },
  };
}

function notConditional(location: string): TableError {
  return unsupported(
    `The store that holds ${location} does not honour conditional writes (If-None-Match), so a commit there could replace another writer's.`,
    "Upgrade the store, or make this change with the engine that owns the table. Nothing was committed.",
  );
}
