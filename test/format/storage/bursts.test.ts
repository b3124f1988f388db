import { mkdirSync, writeFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { withBurstReads } from "../../../format/storage/local/bursts";
import { localStorage } from "../../../format/storage/local/local";
import { temporaryFolder } from "../../support/tables";

afterEach(() => vi.restoreAllMocks());

test("reads in a burst skip the thread pool, and answer and fail as any others do", async () => {
  // With the clock stopped, there is no pause and no slow read.
  vi.spyOn(performance, "now").mockReturnValue(0);
  const folder = temporaryFolder();
  writeFileSync(`${folder}/small`, "0123456789");
  writeFileSync(`${folder}/empty`, "");
  writeFileSync(`${folder}/large`, "x".repeat(300_000));
  mkdirSync(`${folder}/folder`);
  const read = vi.fn(localStorage.read);
  const storage = withBurstReads({ ...localStorage, read });
  for (let count = 0; count < 100; count++) await storage.read(`${folder}/small`);
  expect(read.mock.calls.length).toBeLessThan(40);

  const outcome = (promise) =>
    promise.then(
      (value) => (Buffer.isBuffer(value) ? value.toString() : value),
      ({ code, message }) => ({ code, message }),
    );
  for (const name of ["small", "empty", "large", "folder", "absent", "small/inner"]) {
    for (const [call, ...rest] of [
      ["read"],
      ["stat"],
      ["readRange", 2, 3],
      ["readRange", 8, 9],
      ["readRange", 11, 1],
    ]) {
      const [ours, plain] = [storage, localStorage].map((each) =>
        outcome(each[call](`${folder}/${name}`, ...rest)),
      );
      expect(await ours).toEqual(await plain);
    }
  }
});
