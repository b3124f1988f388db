import type { ListObjectsV2Output } from "@aws-sdk/client-s3";
import { ioError } from "../../base/errors";
import { joinLocation } from "../location";
import { type S3Client, objectName } from "./client";
import type { FolderEntry, Storage } from "../storage";

/** The prefix ends with a slash, so that `t` does not match `t_2`. */
function prefixOf(folder: string): string {
  return objectName(joinLocation(folder, "")).Key;
}

/** Some tools mark a folder with an empty object. */
function isFile(key: string): boolean {
  return !key.endsWith("/");
}

export function s3Listing(client: S3Client): Pick<Storage, "list" | "walk" | "isSameFolder"> {
  async function* pages(
    folder: string,
    Delimiter?: "/",
    signal?: AbortSignal,
  ): AsyncGenerator<ListObjectsV2Output> {
    const Prefix = prefixOf(folder);
    for (let ContinuationToken: string | undefined; ;) {
      const page: ListObjectsV2Output = await client.request({
        verb: "list",
        location: folder,
        signal,
        send: (s3, { Bucket }, options) =>
          s3.listObjectsV2({ Bucket, Prefix, Delimiter, ContinuationToken }, options),
      });
      const next = page.NextContinuationToken;
      const isStuck = page.IsTruncated !== false && (!next || next === ContinuationToken);
      if (isStuck || page.Contents?.some(({ Key }) => Key?.startsWith(Prefix) !== true)) {
        throw ioError(
          `Cannot list ${folder}: the store's answer is not a complete listing of it.`,
          "Check that the endpoint is an S3 service that has ListObjectsV2.",
        );
      }
      yield page;
      if (page.IsTruncated === false) return;
      ContinuationToken = next;
    }
  }

  return {
    async list(folder) {
      const start = prefixOf(folder).length;
      const entries: FolderEntry[] = [];
      for await (const { Contents = [], CommonPrefixes = [] } of pages(folder, "/")) {
        for (const { Key = "" } of Contents)
          if (isFile(Key)) entries.push({ name: Key.slice(start), kind: "file" });
        for (const { Prefix = "" } of CommonPrefixes)
          entries.push({ name: Prefix.slice(start, -1), kind: "folder" });
      }
      return entries.filter(({ name }) => name !== "");
    },

    async *walk(folder, signal) {
      signal.throwIfAborted();
      const { Bucket } = objectName(folder);
      for await (const { Contents = [] } of pages(folder, undefined, signal)) {
        for (const { Key = "", Size = 0, LastModified } of Contents) {
          // A file of unknown age counts as new, so that clean-up keeps it.
          const modifiedMs = LastModified?.getTime() ?? Date.now();
          if (isFile(Key)) yield { location: `s3://${Bucket}/${Key}`, size: Size, modifiedMs };
        }
      }
    },

    isSameFolder: (left, right) => Promise.resolve(left === right),
  };
}
