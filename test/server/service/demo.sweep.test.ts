import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { localStorage } from "../../../format/storage/local/local";
import { writeDemo } from "../../../server/service/demo";
import { TableService } from "../../../server/service/service";
import { temporaryFolder, work } from "../../support/tables";

const contents = (folder) => readdirSync(folder, { recursive: true }).sort();

function cancelledAt(folder, isTime, meanwhile = () => undefined) {
  const controller = new AbortController();
  function report({ fraction }) {
    if (!isTime(fraction)) return;
    meanwhile();
    controller.abort();
  }
  return writeDemo(new TableService(localStorage), folder, { signal: controller.signal, report });
}

test.each([0, 0.1, 0.9])("cancelled at %d, it removes the folders that it made, and no other", async (at) => {
  const parent = temporaryFolder();
  mkdirSync(path.join(parent, "empty"));
  await expect(cancelledAt(path.join(parent, "empty", "a", "b"), (done) => done >= at)).rejects.toThrow();
  expect(contents(parent)).toEqual(["empty"]);
});

test("hidden files that were there stay, and so does a file that arrives meanwhile", async () => {
  const folder = temporaryFolder();
  writeFileSync(path.join(folder, ".env"), "");
  await expect(cancelledAt(folder, (done) => done > 0.05)).rejects.toThrow();
  const arrive = () => writeFileSync(path.join(folder, "new", "notes"), "");
  await expect(cancelledAt(path.join(folder, "new"), (done) => done > 0.05, arrive)).rejects.toThrow();
  expect(contents(folder)).toEqual([".env", "new", path.join("new", "notes")]);
});

test("a failure leaves nothing, and a folder that is not empty is not touched", async () => {
  const folder = temporaryFolder();
  const create = (location, ...rest) =>
    location.includes("v3.")
      ? Promise.reject(new Error("The disk is full."))
      : localStorage.create(location, ...rest);
  await expect(writeDemo(new TableService({ ...localStorage, create }), folder, work)).rejects.toThrow(
    "full",
  );
  expect(contents(folder)).toEqual([]);
  mkdirSync(path.join(folder, "sales"));
  await expect(writeDemo(new TableService(localStorage), folder, work)).rejects.toThrow(
    "not an empty folder",
  );
  expect(contents(folder)).toEqual(["sales"]);
});
