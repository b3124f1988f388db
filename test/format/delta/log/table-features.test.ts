import { expect, test } from "vitest";
import { FIRST_PROTOCOL, protocolFrom, withFeature } from "../../../../format/delta/log/protocol";
import { FEATURES, canRead, canWrite, featureOf } from "../../../../format/delta/log/table-features";

test("each legacy writer version implies the features of those before it", () => {
  const added = [
    [],
    ["appendOnly", "invariants"],
    ["checkConstraints"],
    ["changeDataFeed", "generatedColumns"],
    ["columnMapping"],
    ["identityColumns"],
  ];
  for (let version = 1; version <= 6; version++) {
    const { writerFeatures } = protocolFrom({ minReaderVersion: 1, minWriterVersion: version });
    expect(writerFeatures).toEqual(added.slice(0, version).flat());
  }
});

test.each([
  ["deletionVectors", true, true],
  ["typeWidening-preview", true, true],
  ["deletionVectors-preview", false, false],
  ["catalogManaged", false, false],
  // A writer-only feature among the reader features is refused.
  ["appendOnly", false, true],
  ["rowTracking", false, false],
  ["constructor", false, false],
])("%s as a reader feature and as a writer feature", (name, isReadable, isWritable) => {
  expect([canRead(name), canWrite(name)]).toEqual([isReadable, isWritable]);
});

test("a feature that Lakescope writes requires only features that it writes", () => {
  const required = FEATURES.filter(({ name }) => canWrite(name)).flatMap(({ requires = [] }) => requires);
  expect(required.filter((name) => !canWrite(name))).toEqual([]);
});

test("a key is matched whole, unless the record gives a prefix", () => {
  expect(featureOf("property", "delta.constraints.paid")).toBe("checkConstraints");
  expect(featureOf("property", "delta.appendOnly.more")).toBeUndefined();
  expect(featureOf("columnKey", "delta.identity.start")).toBe("identityColumns");
  expect(featureOf("columnType", "timestamp_ntz")).toBe("timestampNtz");
  expect(featureOf("columnType", "timestamp")).toBeUndefined();
});

test("adding a feature adds those that it requires", () => {
  expect(withFeature(FIRST_PROTOCOL, "variantShredding")).toMatchObject({
    readerFeatures: ["variantType", "variantShredding"],
    writerFeatures: ["appendOnly", "invariants", "variantType", "variantShredding"],
  });
  expect(withFeature(FIRST_PROTOCOL, "variantShredding-preview").readerFeatures).toEqual([
    "variantShredding-preview",
  ]);
});
