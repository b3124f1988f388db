// Each shortcut in decoding, held against the general way, on sound input and on damaged.
import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openAvro, writeAvro } from "../../../format/codec/avro/container";
import {
  compileAvroSchema,
  deferredLookup,
  deferredValue,
  readRecords,
} from "../../../format/codec/avro/schema";
import { parseJson } from "../../../format/base/json";
import { indexedTree } from "../../../format/codec/json/lazy-tree";
import { parseDamagedJson } from "../../../format/codec/json/tree";
import { collect } from "../../../format/base/collections";
import { intMapSchema } from "../../../format/iceberg/manifests/avro-schemas";

const RUNS = { seed: 1, numRuns: 800 };

function outcomeOf(work) {
  try {
    return work();
  } catch (error) {
    return error.message;
  }
}

describe("JSON", () => {
  const space = fc.constantFrom("", "", " ", "\r\n\t");
  const spaced = (piece) => fc.tuple(space, piece, space).map((parts) => parts.join(""));
  const name = fc.constantFrom(...'"a" "\\u0061" "b" "" "__proto__" "é\\\\" "\\"1.5"'.split(" "));
  const { json } = fc.letrec((tie) => ({
    json: spaced(
      fc.oneof(
        { maxDepth: 4 },
        fc.oneof(name, fc.constantFrom(..."null true false 0 -12 1.5 1E+5 9007199254740993".split(" "))),
        fc.array(tie("json"), { maxLength: 3 }).map((items) => `[${items.join() || " "}]`),
        fc
          .array(fc.tuple(spaced(name), tie("json")), { maxLength: 3 })
          .map((members) => `{${members.map((pair) => pair.join(":"))}}`),
      ),
    ),
  }));
  const slip = fc.constantFrom("", ...'{}[],:"\\0-.eux/\n\0\uFEFF\u2028');
  const texts = fc.oneof(
    json,
    fc.tuple(json, fc.nat(), fc.nat(1), slip).map(([text, at, lost, added]) => {
      const cut = at % (text.length + 1);
      return text.slice(0, cut) + added + text.slice(cut + lost);
    }),
  );
  const indexed = (text) => indexedTree(text, { depth: 1000, values: 1000 });

  function plain(node) {
    if (node.kind === "array") return { ...node, items: node.items.map(plain) };
    if (node.kind !== "object") return node;
    const { members } = node;
    const found = ["a", "b", "absent"].map((key) => [members.has(key), members.get(key)?.start]);
    return {
      ...node,
      found,
      size: members.size,
      members: [...members].map(([key, one]) => [key, plain(one)]),
    };
  }

  test("the index gives the parser's tree, and none where the parser finds a fault", () => {
    const wide = JSON.stringify(
      Object.fromEntries(Array.from("abcdefghijklmnopqrstuvwxyz0123456789", (key) => [key, [1]])),
    );
    fc.assert(
      fc.property(texts, (text) => {
        const { root, faults } = parseDamagedJson(text);
        const fast = indexed(text);
        expect(fast && plain(fast)).toEqual(faults.length === 0 ? plain(root) : undefined);
      }),
      { ...RUNS, examples: [[wide], [""], ["\uFEFF{}"], ['{"a":{"a":1},"a":2}'], ["[1]]"], ["[[1}]"]] },
    );
  });

  test("the index stops where the parser does", () => {
    for (const [text, isSound] of [
      [`${"[".repeat(1000)}${"]".repeat(1000)}`, true],
      [`${"[".repeat(1000)}1${"]".repeat(1000)}`, false],
    ]) {
      expect(parseDamagedJson(text).faults.length === 0).toBe(isSound);
      expect(indexedTree(text, { depth: 1000, values: 2000 }) !== undefined).toBe(isSound);
    }
    expect(indexedTree("[1,2]", { depth: 9, values: 3 })).toBeDefined();
    expect(indexedTree("[1,2,3]", { depth: 9, values: 3 })).toBeUndefined();
  });

  test("marking numbers makes no text valid or invalid", () => {
    const faultOf = (parse, text) => outcomeOf(() => void parse(text));
    fc.assert(
      fc.property(texts, (text) => void expect(faultOf(parseJson, text)).toBe(faultOf(JSON.parse, text))),
      RUNS,
    );
  });
});

describe.each([
  ["long", fc.oneof(fc.bigInt(0n, 99n), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n))],
  ["bytes", fc.uint8Array({ maxLength: 80, size: "max" })],
])("an Avro map from int to %s", (type, values) => {
  const compile = (map) =>
    compileAvroSchema(
      {
        type: "record",
        fields: [
          { name: "map", "field-id": 1, type: map },
          { name: "after", type: "int" },
        ],
      },
      { deferred: new Set([1]) },
    );
  const usual = intMapSchema(2, 3, type);
  // A third member that takes no bytes leaves the encoding alone, and sends every pair through avsc.
  const padded = {
    ...usual,
    items: { ...usual.items, fields: [...usual.items.fields, { name: "none", type: "null" }] },
  };
  const [fast, general] = [compile(usual), compile(padded)];
  const KEYS = [-2, 0, 1, 2, 63, 64, 2147483546];
  const key = fc.constantFrom(...KEYS);
  const damage = fc.option(
    fc.tuple(fc.nat(), fc.oneof(fc.uint8Array({ maxLength: 2 }), fc.constant(Buffer.alloc(10, 0xff)))),
    { freq: 2 },
  );

  function read(schema, block, valuesOf) {
    const [[map, after]] = readRecords(schema, block, 1);
    return {
      values: KEYS.map((id) => valuesOf(map).get(id)),
      pairs: deferredValue(map).map((pair) => pair.slice(0, 2)),
      after,
    };
  }

  test("gives the pairs and the lookups, or the refusal, that avsc gives", () => {
    fc.assert(
      fc.property(fc.array(fc.tuple(key, values)), damage, (pairs, edit) => {
        let block = fast.codec.toBuffer(fast.toRaw([pairs, 7]));
        if (edit !== null) {
          const at = edit[0] % block.length;
          block = Buffer.concat([block.subarray(0, at), edit[1], block.subarray(at + 1)]);
        }
        const expected = outcomeOf(() => read(general, block, (map) => new Map(deferredValue(map))));
        if (edit === null) expect(expected.pairs).toHaveLength(pairs.length);
        expect(
          outcomeOf(() => read(fast, block, (map) => deferredLookup(map, type === "long" ? type : "binary"))),
        ).toEqual(expected);
      }),
      RUNS,
    );
  });
});

test("blocks that are inflated on another thread give the same records, and the same refusals", async () => {
  const schema = { type: "record", name: "r", fields: [{ name: "a", type: "bytes" }] };
  const noise = (index) => createHash("sha256").update(String(index)).digest();
  // An ordinary block, one that inflates to more than is done on that thread, and a tiny one.
  const records = Array.from({ length: 513 }, (_, index) => [
    Buffer.concat([noise(index), Buffer.alloc(index >> 8 === 1 ? 5000 : 0)]),
  ]);
  const sound = writeAvro(schema, {}, records);
  const digest = (rows) => createHash("sha256").update(Buffer.concat(rows.flat())).digest("hex");
  const inBatches = (bytes) =>
    collect(openAvro(bytes, "f").batches()).then(
      (all) => digest(all.flat()),
      (error) => error.message,
    );
  expect(await inBatches(sound)).toBe(digest(records));

  const firstBlock = sound.indexOf(sound.subarray(-16)) + 16;
  const outcomes = [];
  for (const offset of [0, 2, 5, 6, 7, 4000, 9000, 12_000]) {
    const damaged = Buffer.from(sound);
    damaged[firstBlock + offset] ^= 0xff;
    outcomes.push(outcomeOf(() => digest([...openAvro(damaged, "f").records()])));
    expect(await inBatches(damaged)).toBe(outcomes.at(-1));
  }
  expect(outcomes.join()).toContain("f is damaged: invalid");
});
