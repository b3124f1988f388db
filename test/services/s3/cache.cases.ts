import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import path from "node:path";
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../support/tables";
import { startProxy } from "../support/proxy";
import { matching } from "./support/tables";

const SIZE = 256 * 1024;
const only = (offset, length) => ({ ranges: async () => [{ offset, length }] });

export function cacheCases(rig) {
  async function setUp(count, maxBytes) {
    const cache = { folder: temporaryFolder(), maxBytes };
    const objects = path.join(cache.folder, "objects");
    const files = Array.from({ length: count }, () => ({
      location: `${rig.folder()}/file`,
      bytes: randomBytes(SIZE),
    }));
    for (const { location, bytes } of files) await rig.minio.storage().overwrite(location, bytes);
    return {
      files,
      objects,
      /** Each shares nothing with the others but the folder, as another process would. */
      open: (options) => rig.storage({ cache, ...options }),
      kept: (ending) =>
        readdirSync(objects)
          .filter((name) => name.endsWith(ending))
          .map((name) => path.join(objects, name)),
    };
  }

  test("no byte is fetched twice, and a partial copy never passes for a whole one", async () => {
    const { open, files } = await setUp(1);
    const [{ location, bytes }] = files;
    await open().localCopy(location, only(100_000, 1000));
    expect(rig.proxy.replyBytes()).toBe(1000);
    expect((await open().read(location)).equals(bytes)).toBe(true);
    expect(readFileSync(await open().localCopy(location)).equals(bytes)).toBe(true);
    // The known range lies between two gaps, and one request for all three costs less.
    expect(rig.proxy.replyBytes()).toBe(SIZE + 1000);
  });

  test("readers that fill, read and evict one copy at once each get their own bytes", async () => {
    const { open, files } = await setUp(1, 1);
    const [{ location, bytes }] = files;
    const reader = async (storage, first) => {
      for (let turn = 0; turn < 8; turn++) {
        const [offset, reading] = [((first + turn * 5) % 16) * 16_000, new AbortController()];
        const copy = await storage.localCopy(location, { ...only(offset, 20_000), until: reading.signal });
        const slice = (all) => all.subarray(offset, offset + 20_000);
        expect(slice(readFileSync(copy)).equals(slice(bytes))).toBe(true);
        reading.abort();
      }
    };
    await Promise.all([0, 1, 2, 3].map((first) => reader(open(), first)));
  });

  test("a record that outlives its copy, or is cut short, is not believed", async () => {
    const { open, files, kept } = await setUp(1);
    const [{ location, bytes }] = files;
    await open().localCopy(location);
    rmSync(kept(".data")[0]);
    await open().localCopy(location, only(0, 10));
    appendFileSync(kept(".log")[0], '\n{"tag":');
    expect(readFileSync(await open().localCopy(location)).equals(bytes)).toBe(true);
  });

  test("a copy is never made of two versions", async () => {
    const { open, files } = await setUp(1);
    const [{ location }] = files;
    await open().localCopy(location, only(0, 1000));
    const replacement = randomBytes(SIZE);
    rig.proxy.inject(matching("GET"), { before: () => rig.minio.storage().overwrite(location, replacement) });
    await expect(open().localCopy(location)).rejects.toThrow(/replaced while it was being read/);
    expect(readFileSync(await open().localCopy(location)).equals(replacement)).toBe(true);
  });

  test("another endpoint's file is another file, even with the same name and tag", async () => {
    const { open, files } = await setUp(1);
    await open().localCopy(files[0].location);
    const other = await startProxy(rig.minio.endpoint);
    await open({ endpoint: other.endpoint }).localCopy(files[0].location).finally(other.stop);
    expect(other.replyBytes()).toBe(SIZE);
  });

  test("it keeps to its cap, but for files in use, and lets go of a dead process's", async () => {
    const { open, files, kept } = await setUp(8, 3 * SIZE);
    const [storage, running] = [open(), new AbortController()];
    const inUse = await storage.localCopy(files[0].location, { until: running.signal });
    const abandoned = await storage.localCopy(files[1].location);
    const { pid } = spawnSync(process.execPath, ["--version"]);
    renameSync(abandoned, abandoned.replace(`.${process.pid}.`, `.${pid}.`));
    for (const { location } of files.slice(2)) await storage.read(location);

    expect(kept(".data").length).toBeLessThanOrEqual(3);
    expect(kept(".pin")).toEqual([inUse]);
    expect(readFileSync(inUse).equals(files[0].bytes)).toBe(true);
    rig.proxy.reset();
    for (const { location } of [files[0], files[7]]) await storage.read(location);
    expect(rig.proxy.replyBytes()).toBe(0);
    running.abort();
    await expect.poll(() => existsSync(inUse), { timeout: 30_000 }).toBe(false);
  });

  test("it is private, and a folder that is not is refused", async () => {
    const { open, files, objects, kept } = await setUp(1);
    const [{ location, bytes }] = files;
    await open().localCopy(location);
    expect([objects, ...kept("")].map((each) => statSync(each).mode & 0o077)).toEqual([0, 0, 0, 0]);
    chmodSync(objects, 0o777);
    await expect(open().localCopy(location)).rejects.toThrow(/only you can open/);
    expect((await open().read(location)).equals(bytes)).toBe(true);
  });
}
