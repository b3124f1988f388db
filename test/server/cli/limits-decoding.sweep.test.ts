import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { parseJson, printJson } from "../../../format/base/json";
import { parseActions } from "../../../format/delta/log/actions";
import { LIMITS } from "../../../format/base/limits";
import { avroOf, expectRefusal, fileOf, zigzag } from "../../support/capped";

const nested = (levels, inner, wrap) => Array.from({ length: levels }).reduce(wrap, inner);
const brackets = (levels) => "[".repeat(levels) + "]".repeat(levels);

describe("Iceberg metadata", () => {
  const expectRefused = (name, content, limit) => {
    const file = fileOf(name, content);
    return expectRefusal(["sql", file, "SELECT * FROM t"], limit, file);
  };

  test("that is nested a million deep", () =>
    expectRefused("v1.metadata.json", `{"format-version": 2, "a": ${brackets(1e6)}}`, "jsonDepth"));

  test("that is nested to the limit can still be read and written", () => {
    const text = brackets(LIMITS.jsonDepth.most).replace("[]", "[1.50]");
    expect(printJson(parseJson(text))).toBe(text);
  });

  test("that unpacks to more objects than memory holds", () =>
    expectRefused("v1.gz.metadata.json", gzipSync(`[${"{},".repeat(11e6)}{}]`, { level: 1 }), "jsonValues"));

  test("with a deep schema", () => {
    const type = nested(101, "int", (element, _, id) => ({
      type: "list",
      element,
      "element-id": id + 2,
      "element-required": true,
    }));
    const schema = { type: "struct", fields: [{ id: 1, name: "a", required: true, type }] };
    const text = JSON.stringify({ "format-version": 1, location: "t", schema, "partition-spec": [] });
    return expectRefused("v1.metadata.json", text, "schemaDepth");
  });
});

test("a Delta commit that is past a limit does not count as damaged", () => {
  const commit = Buffer.from(`{"commitInfo": ${brackets(LIMITS.jsonDepth.most)}}`);
  expect(() => parseActions(commit, "1.json")).toThrow(/^1\.json is past Lakescope's limit of 2,000 levels/);
});

describe("Avro records", () => {
  const expectRefused = (type, block, limit) => {
    const file = avroOf(type, "null", 1, block);
    return expectRefusal(["inspect", file], limit, file);
  };
  const arrayOf = (items) => ({ type: "array", items });
  const recordOf = (name, ...types) => ({
    type: "record",
    name,
    fields: types.map((type, index) => ({ name: `f${index}`, type })),
  });

  test("with many arrays of items that take no bytes, each as long as the block", () => {
    const nulls = Buffer.concat([zigzag(100_000), zigzag(0)]);
    const block = Buffer.concat([zigzag(100_000), ...Array(100_000).fill(nulls), zigzag(0)]);
    return expectRefused(arrayOf(arrayOf("null")), block, "avroBlockValues");
  });

  test("of a deep schema", () => expectRefused(nested(1500, "int", arrayOf), zigzag(0), "schemaDepth"));

  test("of a schema that is deep only through its names", () => {
    const chain = Array.from({ length: 200 }, (_, level) =>
      recordOf(`r${level + 1}`, level === 0 ? "int" : `r${level}`),
    );
    return expectRefused(recordOf("all", ...chain), zigzag(0), "schemaDepth");
  });

  test("of a schema that doubles at each level", () => {
    const type = nested(40, recordOf("r0", "null"), (inner, _, level) =>
      recordOf(`r${level + 1}`, inner, `r${level}`),
    );
    return expectRefused(type, zigzag(0), "avroSchemaTypes");
  });
});
