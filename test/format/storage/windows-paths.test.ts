// Locations as they are spelled on Windows, whichever system runs this.
import { expect, test, vi } from "vitest";
import { isSamePath, isWithin } from "../../../client/tables/paths";
import { resolveLogPath } from "../../../format/delta/log/actions";
import {
  isRelative,
  joinLocation,
  normalizeLocation,
  parentLocation,
  partitionFolder,
  qualifiedLocation,
  relativeLocation,
} from "../../../format/storage/location";

vi.mock("node:path", async (original) => ({ default: (await original()).win32 }));

test.each([
  ["c:\\lake\\t\\", "C:/lake/t"],
  ["C:\\lake/a\\..\\t", "C:/lake/t"],
  ["file:/C:/lake/t", "C:/lake/t"],
  ["file:///c:/lake/t", "C:/lake/t"],
  ["file://C:\\lake\\t", "C:/lake/t"],
  ["file://localhost/C:/lake/t", "C:/lake/t"],
  ["\\\\?\\c:\\lake\\t", "C:/lake/t"],
  ["c:\\", "C:/"],
  ["\\\\nas\\share\\t", "//nas/share/t"],
  ["\\\\nas\\share\\", "//nas/share"],
  ["\\\\?\\UNC\\nas\\share\\t", "//nas/share/t"],
  ["file://nas/share/t", "//nas/share/t"],
  ["file:////nas/share/t", "//nas/share/t"],
])("%s is %s, also once it has been recorded", (given, normal) => {
  expect(normalizeLocation(given)).toBe(normal);
  expect(normalizeLocation(qualifiedLocation(normal))).toBe(normal);
  expect(isRelative(given)).toBe(false);
});

test("the way up ends at the top of a drive or a share", () => {
  const above = (location) =>
    parentLocation(location) === location
      ? []
      : [parentLocation(location), ...above(parentLocation(location))];
  expect(above("C:/lake/t")).toEqual(["C:/lake", "C:/"]);
  expect(above("//nas/share/lake/t")).toEqual(["//nas/share/lake", "//nas/share"]);
  expect(joinLocation("C:/", "t")).toBe("C:/t");
});

test("a backslash is no way out of a table", () => {
  expect(relativeLocation("C:/t", "C:/t/data/a")).toBe("data/a");
  expect(relativeLocation("C:/t", "C:/t/data\\..\\..\\a")).toBeUndefined();
});

test("a Delta log's URI of a file leads to its drive", () => {
  expect(resolveLogPath("D:/t", "file:/C:/my%20lake/a.parquet")).toBe("C:/my lake/a.parquet");
});

test("the editor's spelling and the server's are one place", () => {
  expect(isSamePath("c:\\Lake\\t", "C:/lake/t")).toBe(true);
  expect([isWithin("c:\\lake", "C:/lake/t"), isWithin("c:\\lake", "D:/lake/t")]).toEqual([true, false]);
});

test.each([
  [["ts", '12:00 <a>|"b"?*\\'], "ts=12_00_a_b_"],
  [["name", "Jr."], "name=Jr_"],
  [["AUX.id", "1.5"], "AUX_id=1.5"],
])("the folder of %j has a name that Windows allows", (pair, name) =>
  expect(partitionFolder(pair)).toBe(name),
);
