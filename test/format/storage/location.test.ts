import { describe, expect, test } from "vitest";
import { normalizeLocation, relativeLocation } from "../../../format/storage/location";

describe("locations", () => {
  test.each([
    ["file:/x/a%20b/", "/x/a%20b"],
    ["file:///x//y", "/x/y"],
    ["file://localhost/x", "/x"],
    ["file:///c:/x", "C:/x"],
    ["s3a://bucket/a//b/", "s3://bucket/a//b"],
  ])("%s is %s", (given, normal) => expect(normalizeLocation(given)).toBe(normal));

  test("a neighbour or a way out is not inside", () => {
    expect(["/t/a", "/t_2/a", "/t/../a"].map((location) => relativeLocation("/t", location))).toEqual([
      "a",
      undefined,
      undefined,
    ]);
  });
});
