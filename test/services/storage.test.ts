// What the formats rely on, checked on every storage.
import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { collect } from "../../format/base/collections";
import { localStorage } from "../../format/storage/local/local";
import { routedStorage } from "../../format/storage/registry/routed";
import { s3Entry } from "../../format/storage/s3/entry";
import { listener } from "../support/connections";
import { startMinio } from "./support/minio";

const { signal } = new AbortController();
const scratch = mkdtempSync(path.join(tmpdir(), "lakescope-storage-"));
const text = (value) => Buffer.from(value);
let minio, bucket;

beforeAll(async () => {
  minio = await startMinio();
  bucket = await minio.bucket();
});
afterAll(async () => {
  await minio?.stop();
  rmSync(scratch, { recursive: true, force: true });
});

function routed() {
  return routedStorage(localStorage, new Map([[s3Entry, minio.options()]]));
}

describe.each([
  ["the local disk", () => [localStorage, scratch]],
  ["S3", () => [minio.storage(), bucket]],
  ["the local disk, routed", () => [routed(), scratch]],
  ["S3, routed", () => [routed(), bucket]],
])("%s", (_, open) => {
  let storage, root;
  const walked = async (folder = root) =>
    (await collect(storage.walk(folder, signal)))
      .map(({ location }) => location.slice(root.length + 1))
      .sort();

  beforeEach(() => {
    const [opened, base] = open();
    [storage, root] = [opened, `${base}/${randomUUID()}`];
  });

  test("reads what was created: whole, by range and as a local file", async () => {
    const [file, bytes] = [`${root}/a/b`, randomBytes(100_000)];
    expect(await storage.create(file, bytes)).toBe(true);
    for (let round = 0; round < 2; round++) expect((await storage.read(file)).equals(bytes)).toBe(true);
    expect(await storage.readRange(file, 10, 5)).toEqual(bytes.subarray(10, 15));
    expect(await storage.readRange(file, 99_990, 50)).toEqual(bytes.subarray(99_990));
    expect(await storage.readRange(file, 100_000, 50)).toHaveLength(0);
    expect(await storage.readRange(file, 5, 0)).toHaveLength(0);
    expect(readFileSync(await storage.localCopy(file)).equals(bytes)).toBe(true);
    const { size, modifiedMs } = await storage.stat(file);
    expect(size).toBe(100_000);
    expect(Math.abs(Date.now() - modifiedMs)).toBeLessThan(600_000);
  });

  test("holds an empty file", async () => {
    await storage.create(`${root}/empty`, Buffer.alloc(0));
    expect(await storage.read(`${root}/empty`)).toHaveLength(0);
    expect(await storage.readRange(`${root}/empty`, 0, 10)).toHaveLength(0);
    expect(readFileSync(await storage.localCopy(`${root}/empty`))).toHaveLength(0);
  });

  test("tells an absent file from a failure", async () => {
    await storage.create(`${root}/folder/file`, text("x"));
    const absent = { code: "not-found", message: `${root}/no does not exist.` };
    await expect(storage.read(`${root}/no`)).rejects.toMatchObject(absent);
    await expect(storage.readRange(`${root}/no`, 0, 1)).rejects.toMatchObject(absent);
    expect(await storage.stat(`${root}/no`)).toBeUndefined();
    expect(await storage.stat(`${root}/folder`)).toBeUndefined();
    expect(await storage.list(`${root}/no`)).toEqual([]);
    expect(await walked(`${root}/no`)).toEqual([]);
    await storage.delete(`${root}/no`);
  });

  test("gives a name to one of eight rivals, and leaves nothing else behind", async () => {
    for (const name of ["0", "1", "2"]) {
      const rivals = [..."abcdefgh"];
      const won = await Promise.all(rivals.map((rival) => storage.create(`${root}/${name}`, text(rival))));
      expect(rivals.filter((_, index) => won[index])).toEqual([
        String(await storage.read(`${root}/${name}`)),
      ]);
    }
    expect(await storage.create(`${root}/0`, text("late"), "unique")).toBe(false);
    expect(await walked()).toEqual(["0", "1", "2"]);
  });

  test("never gives the old bytes of a file that was replaced by one of the same size", async () => {
    for (const bytes of [randomBytes(50_000), randomBytes(50_000)]) {
      await storage.overwrite(`${root}/hint`, bytes);
      expect(readFileSync(await storage.localCopy(`${root}/hint`)).equals(bytes)).toBe(true);
      await storage.overwrite(`${root}/hint`, bytes.reverse());
      expect((await storage.read(`${root}/hint`)).equals(bytes)).toBe(true);
    }
  });

  test("lists and walks a folder, and not its neighbour with a longer name", async () => {
    for (const name of ["t/a", "t/.hidden", "t/deep/er/b", "t_2/c"])
      await storage.create(`${root}/${name}`, text(name));
    expect((await storage.list(`${root}/t`)).map(({ name, kind }) => `${kind} ${name}`).sort()).toEqual([
      "file .hidden",
      "file a",
      "folder deep",
    ]);
    expect(await walked(`${root}/t`)).toEqual(["t/.hidden", "t/a", "t/deep/er/b"]);
    expect(await collect(storage.walk(`${root}/t_2`, signal))).toMatchObject([{ size: 5 }]);
    await expect(collect(storage.walk(root, AbortSignal.abort()))).rejects.toMatchObject({
      name: "AbortError",
    });
    expect(await storage.isSameFolder(`${root}/t`, `${root}/t`)).toBe(true);
    expect(await storage.isSameFolder(`${root}/t`, `${root}/t_2`)).toBe(false);
  });

  test("keeps awkward names exact through every call", async () => {
    const names = ["a b", "a+b", "a%20b", "a%2Fb", "é=日本", "q?x#y", "<&>'\"", " edge ", "123", "$&"].sort();
    for (const name of names) await storage.create(`${root}/from/${name}`, text(name));
    expect((await storage.list(`${root}/from`)).map(({ name }) => name).sort()).toEqual(names);
    for (const name of names) {
      expect(await storage.move(`${root}/from/${name}`, `${root}/to/${name}`)).toBe(true);
      expect(String(await storage.read(`${root}/to/${name}`))).toBe(name);
    }
    expect(await walked()).toEqual(names.map((name) => `to/${name}`));
    const failures = await storage.deleteAll(
      [...names.slice(1), "absent"].map((name) => `${root}/to/${name}`),
    );
    expect([...failures]).toEqual([]);
    expect(await walked()).toEqual([`to/${names[0]}`]);
  });

  test("does not move a file onto another", async () => {
    for (const name of ["a", "b"]) await storage.create(`${root}/${name}`, text(name));
    expect(await storage.move(`${root}/a`, `${root}/b`)).toBe(false);
    expect(`${await storage.read(`${root}/a`)}${await storage.read(`${root}/b`)}`).toBe("ab");
    await expect(storage.move(`${root}/absent`, `${root}/c`)).rejects.toThrow(`${root}/absent`);
  });

  test.each([10, 17 * 2 ** 20])("takes over a finished file of %d bytes", async (size) => {
    const [finished, bytes] = [path.join(scratch, randomUUID()), randomBytes(size)];
    writeFileSync(finished, bytes);
    await storage.adopt(finished, `${root}/data/file`);
    expect(existsSync(finished)).toBe(false);
    expect(readFileSync(await storage.localCopy(`${root}/data/file`)).equals(bytes)).toBe(true);
  });
});

test.each([
  ["gs://bucket/t", "Google Cloud Storage (gs)"],
  ["abfss://container@HOST/t", "Azure storage (abfss)"],
  ["hdfs://HOST/t", "HDFS (hdfs)"],
  ["oss://bucket/t", "oss storage"],
])("%s is refused by name, and nothing is sent", async (template, name) => {
  const { uri, heard } = await listener();
  vi.stubEnv("STORAGE_EMULATOR_HOST", uri);
  onTestFinished(() => void vi.unstubAllEnvs());
  const location = template.replace("HOST", new URL(uri).host);
  const refusal = {
    code: "unsupported",
    message: expect.stringContaining(name),
    remedy: expect.stringContaining("Spark"),
  };
  await expect(routed().list(location)).rejects.toMatchObject(refusal);
  expect((await routed().deleteAll([location])).get(location)).toMatchObject(refusal);
  expect(heard).toEqual([]);
});
