import { createHash, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../support/tables";
import { filesUnder, matching, refusal } from "./support/tables";

const BYTES = randomBytes(100_000);

function finishedFile(bytes) {
  const file = path.join(temporaryFolder(), "finished");
  writeFileSync(file, bytes);
  return file;
}

export function requestCases(rig) {
  const sent = (...pattern) => rig.proxy.requests.filter(matching(...pattern));

  test.each([
    ["429", refusal(429, "TooManyRequests")],
    ["503", refusal(503, "SlowDown")],
    ["a hang-up", { drop: "reply" }],
    ["a cut download", { cut: true }],
  ])("every kind of read gets past %s", async (_, fault) => {
    const folder = rig.folder();
    await rig.minio.storage().overwrite(`${folder}/file`, BYTES);
    const storage = rig.storage();
    for (const isRight of [
      async () => readFileSync(await rig.storage().localCopy(`${folder}/file`)).equals(BYTES),
      async () => (await storage.read(`${folder}/file`)).equals(BYTES),
      async () => (await storage.readRange(`${folder}/file`, 5, 50_000)).equals(BYTES.subarray(5, 50_005)),
      async () => (await filesUnder(storage, folder)).join() === "file",
    ]) {
      const rule = rig.proxy.inject(matching("GET"), fault);
      expect([await isRight(), rule.hits]).toEqual([true, 1]);
    }
  });

  test.each([
    ["a lost reply", { drop: "reply" }, "uncertain", true],
    ["a lost request", { drop: "request" }, "uncertain", false],
    ["503", refusal(503, "SlowDown"), "uncertain", false],
    ["500 after landing", { ...refusal(500, "InternalError"), forward: true }, "uncertain", true],
    ["429", refusal(429, "TooManyRequests"), "io", false],
  ])("after %s, a commit is not sent again and a unique file is", async (_, fault, code, hasLanded) => {
    const [storage, folder] = [rig.storage(), rig.folder()];
    rig.proxy.inject(matching("PUT", /commit/), fault);
    await expect(storage.create(`${folder}/commit`, BYTES)).rejects.toMatchObject({ code });
    expect(sent("PUT", /commit/)).toHaveLength(1);

    rig.proxy.inject(matching("PUT", /unique/), fault);
    expect(await storage.create(`${folder}/unique`, BYTES, "unique")).toBe(true);
    expect(await filesUnder(storage, folder)).toEqual(hasLanded ? ["commit", "unique"] : ["unique"]);
  });

  test("a put that a rival's overlaps has lost the race", async () => {
    rig.proxy.inject(matching("PUT", /commit/), refusal(409, "ConditionalRequestConflict"));
    expect(await rig.storage().create(`${rig.folder()}/commit`, BYTES)).toBe(false);
  });

  test.each([
    ["ignores", { status: 200 }],
    ["does not implement", refusal(501, "NotImplemented")],
  ])("a store that %s If-None-Match gets no commit", async (_, fault) => {
    const [storage, folder] = [rig.storage(), rig.folder()];
    rig.proxy.inject(({ headers }) => headers["if-none-match"] === "*", fault, Infinity);
    await expect(storage.create(`${folder}/commit`, BYTES)).rejects.toThrow(
      /does not honour conditional writes/,
    );
    expect(sent("PUT", /commit/)).toEqual([]);
    expect(await filesUnder(storage, folder)).toEqual([]);
    expect(await storage.create(`${folder}/unique`, BYTES, "unique")).toBe(true);
  });

  test("a large file goes in parts, which are sent again alone, and a failed upload is aborted", async () => {
    const [storage, folder, bytes] = [rig.storage(), rig.folder(), randomBytes(9 * 2 ** 20)];
    rig.proxy.inject(matching("PUT", /partNumber=2/), refusal(503, "SlowDown"));
    const lost = rig.proxy.inject(matching("POST", /uploadId/), { drop: "reply" });
    await storage.adopt(finishedFile(bytes), `${folder}/large`);
    expect([sent("PUT", /partNumber=1/).length, sent("PUT", /partNumber=2/).length, lost.hits]).toEqual([
      1, 2, 1,
    ]);
    expect((await rig.minio.storage().read(`${folder}/large`)).equals(bytes)).toBe(true);

    rig.proxy.inject(matching("PUT", /partNumber=2/), refusal(403, "AccessDenied"));
    await expect(storage.adopt(finishedFile(bytes), `${folder}/failed`)).rejects.toThrow(/denied/);
    expect(sent("DELETE", /failed.*uploadId/).map(({ status }) => status)).toEqual([204]);
    expect(await filesUnder(storage, folder)).toEqual(["large"]);
  });

  test("a listing takes every page, skips folder markers, and fails if a page does", async () => {
    const [storage, folder] = [rig.storage(), rig.folder()];
    const names = ["a", "b", "c", "d", "e"];
    for (const name of names) await storage.overwrite(`${folder}/${name}`, Buffer.from(name));
    await storage.overwrite(`${folder}/marker/`, Buffer.alloc(0));
    // The server does the paging. Asking for short pages spares making a thousand objects.
    const shorten = (request) => resigned(rig.minio, request, { "max-keys": "2" });
    const isListing = matching("GET", /list-type/);
    rig.proxy.inject(isListing, { before: shorten }, Infinity);
    expect(await filesUnder(storage, folder)).toEqual(names);
    expect(await storage.list(folder)).toHaveLength(6);
    expect(sent("GET", /continuation-token/).length).toBeGreaterThanOrEqual(4);

    rig.proxy.reset();
    rig.proxy.inject(isListing, { before: shorten });
    rig.proxy.inject(isListing, refusal(403, "AccessDenied"));
    await expect(filesUnder(storage, folder)).rejects.toThrow(/denied/);
    for (const body of [
      "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>",
      "<html></html>",
    ]) {
      rig.proxy.inject(isListing, { status: 200, body });
      await expect(storage.list(folder)).rejects.toThrow(/not a complete listing/);
    }
  });

  test("deletes go in batches of a thousand, and only those that happened count", async () => {
    const [storage, folder] = [rig.storage(), rig.folder()];
    const locations = Array.from({ length: 1002 }, (_, index) => `${folder}/${index}`);
    for (const index of [0, 999, 1001]) await storage.overwrite(locations[index], Buffer.from("x"));
    expect([...(await storage.deleteAll(locations))]).toEqual([]);
    expect([sent("POST", /delete/).length, sent("DELETE").length]).toEqual([2, 0]);
    expect(await filesUnder(storage, folder)).toEqual([]);

    const [gone, kept] = locations.map((location) => location.slice(rig.bucket.length + 1));
    const body = `<DeleteResult><Deleted><Key>${gone}</Key></Deleted><Error><Key>${kept}</Key></Error></DeleteResult>`;
    rig.proxy.inject(matching("POST", /delete/), { status: 200, body });
    rig.proxy.inject(matching("DELETE"), refusal(403, "AccessDenied"));
    expect([...(await storage.deleteAll(locations.slice(0, 2)))]).toMatchObject([
      [locations[1], { message: expect.stringContaining("denied") }],
    ]);
  });

  test("a move that cannot copy deletes nothing", async () => {
    const [storage, folder] = [rig.storage(), rig.folder()];
    await storage.overwrite(`${folder}/from`, BYTES);
    rig.proxy.inject(matching("PUT"), { status: 200, body: "<CopyObjectResult></CopyObjectResult>" });
    await expect(storage.move(`${folder}/from`, `${folder}/to`)).rejects.toThrow(/is incomplete/);
    expect(await filesUnder(storage, folder)).toEqual(["from"]);
  });

  test("credentials for a table's files alone can tell that it is a folder", async () => {
    const [storage, folder] = [rig.storage(), rig.folder()];
    await storage.overwrite(`${folder}/t/file`, BYTES);
    rig.proxy.inject(({ url }) => !url.includes("list-type"), refusal(403, "AccessDenied"), Infinity);
    expect(await storage.stat(`${folder}/t`)).toBeUndefined();
    await expect(storage.stat(`${folder}/t/file`)).rejects.toThrow(/denied/);
  });
}

/** Adds to a request's query, and signs it again with the test server's keys. */
async function resigned({ client }, request, added) {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const query = { ...Object.fromEntries(url.searchParams), ...added };
  const headers = { host: url.host, "x-amz-content-sha256": createHash("sha256").digest("hex") };
  const signer = await client.config.signer();
  const signed = await signer.sign({
    method: request.method,
    hostname: url.hostname,
    path: url.pathname,
    query,
    headers,
  });
  Object.assign(request, { url: `${url.pathname}?${new URLSearchParams(query)}`, headers: signed.headers });
}
