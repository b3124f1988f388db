// How the disks of other systems fail, played by a mock.
import fs from "node:fs/promises";
import { afterEach, expect, test, vi } from "vitest";
import { FileCache } from "../../../format/storage/remote/cache";
import { localStorage } from "../../../format/storage/local/local";
import { normalizeLocation } from "../../../format/storage/location";
import { publishCommit } from "../../../format/common/commit/publish";
import { temporaryFolder } from "../../support/tables";

const BYTES = Buffer.from("a commit");
const failure = (code) => Object.assign(new Error(code), { code });
const onWindows = () => vi.spyOn(process, "platform", "get").mockReturnValue("win32");

afterEach(() => vi.restoreAllMocks().unstubAllEnvs());

test.each(["UNKNOWN", "ECONNRESET", "ENOTCONN"])(
  "a network disk's %s does not say that a commit failed",
  async (code) => {
    const folder = temporaryFolder();
    const { link } = fs;
    vi.spyOn(fs, "link")
      .mockImplementationOnce((from, to) => link(from, to).then(() => Promise.reject(failure(code))))
      .mockRejectedValueOnce(failure(code));
    expect((await publishCommit(localStorage, `${folder}/1.json`, BYTES)).kind).toBe("committed");
    expect((await publishCommit(localStorage, `${folder}/2.json`, BYTES)).kind).toBe("unknown");
  },
);

test.each(["EISDIR", "ENOTSUP"])("a disk that answers a hard link with %s is refused", async (code) => {
  const folder = temporaryFolder();
  vi.spyOn(fs, "link").mockRejectedValue(failure(code));
  await expect(publishCommit(localStorage, `${folder}/1.json`, BYTES)).rejects.toThrow("has no hard links");
  expect(await fs.readdir(folder)).toEqual([]);
});

test("a teammate's file, which Linux refuses to link, is still moved, and replaces nothing", async () => {
  const folder = temporaryFolder();
  await fs.writeFile(`${folder}/file`, BYTES);
  await fs.writeFile(`${folder}/taken`, "another");
  vi.spyOn(fs, "link").mockRejectedValue(failure("EPERM"));
  expect(await localStorage.move(`${folder}/file`, `${folder}/taken`)).toBe(false);
  expect(await localStorage.move(`${folder}/file`, `${folder}/held/file`)).toBe(true);
  expect(await fs.readdir(folder)).toEqual(["held", "taken"]);
  expect(await fs.readFile(`${folder}/held/file`)).toEqual(BYTES);
  expect(await fs.readFile(`${folder}/taken`, "utf8")).toBe("another");
});

test("on Windows, a file that another program has open is waited for, but not for ever", async () => {
  const file = `${temporaryFolder()}/version-hint.text`;
  onWindows();
  vi.spyOn(fs, "rename").mockRejectedValueOnce(failure("EPERM")).mockRejectedValueOnce(failure("EBUSY"));
  await localStorage.overwrite(file, BYTES);
  expect(await fs.readFile(file)).toEqual(BYTES);

  vi.spyOn(fs, "rm").mockRejectedValue(failure("EBUSY"));
  await expect(localStorage.delete(file)).rejects.toThrow("another program has it open");
});

test("a path that was recorded on Windows has one spelling on any system", () => {
  expect(normalizeLocation("file:///c:\\lake\\t/data/a.parquet")).toBe("C:/lake/t/data/a.parquet");
});

test.each([
  ["0", 0],
  ["0.5", 1],
])("with LAKESCOPE_CACHE_GB=%s, the cache keeps %i of one download", async (size, kept) => {
  const folder = temporaryFolder();
  vi.stubEnv("LAKESCOPE_CACHE_GB", size);
  const file = await new FileCache({ folder }).open("a", { tag: "1", size: 8192 }, "a");
  await file.fill([{ offset: 0, length: 8192 }], async () => Buffer.alloc(8192, 1));
  await file.release();
  expect((await fs.readdir(`${folder}/objects`)).filter((name) => name.endsWith(".data"))).toHaveLength(kept);
});

test("a size of the cache that is no number is refused", () => {
  vi.stubEnv("LAKESCOPE_CACHE_GB", "lots");
  expect(() => new FileCache()).toThrow("LAKESCOPE_CACHE_GB cannot be lots");
});
