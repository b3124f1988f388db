// A scan looks statistics up in a manifest's bytes. avsc's reading of the whole map is the second opinion.
import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openAvro } from "../../format/codec/avro/container";
import { membersOf } from "../../format/iceberg/manifests/members";
import { METRIC_IDS, metricLookupsOf, metricsOf } from "../../format/iceberg/manifests/decode";
import { corpusFolder } from "./support/corpus";

const ABSENT_ID = 99_999;

function dataFilesOf(location, options) {
  const file = openAvro(readFileSync(location), location, options);
  if (file.recordName !== "manifest_entry") return [];
  const entry = membersOf(file.fields);
  return Array.from(file.records(), (row) => [membersOf(entry.inside(2)), entry.row(row, 2)]);
}

test("every statistic of every manifest is found by its field", () => {
  const names = readdirSync(corpusFolder(), { recursive: true }).filter((name) =>
    /metadata.[^.][^/\\]*\.avro$/.test(name),
  );
  let lookups = 0;
  for (const location of names.map((name) => path.join(corpusFolder(), name))) {
    const decoded = dataFilesOf(location).map((file) => metricsOf(...file));
    for (const [index, file] of dataFilesOf(location, { deferred: METRIC_IDS }).entries()) {
      for (const [name, lookup] of Object.entries(metricLookupsOf(...file))) {
        const pairs = [...decoded[index][name], [ABSENT_ID, undefined]];
        expect(
          pairs.map(([id]) => [id, lookup.get(id)]),
          location,
        ).toEqual(pairs);
        if (!(lookup instanceof Map)) lookups += pairs.length;
      }
    }
  }
  expect(lookups).toBeGreaterThan(1000);
});
