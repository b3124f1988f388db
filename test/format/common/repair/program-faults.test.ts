// A fault in the program or its runtime says nothing of a file. Each is played by a mock of a decoder's library call.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { DuckDBConnection } from "@duckdb/node-api";
import { afterEach, describe, expect, test, vi } from "vitest";
import { asTableError } from "../../../../format/base/errors";
import { LINTERS } from "../../../../format/features/lint/linters";
import { localStorage } from "../../../../format/storage/local/local";
import { KINDS } from "../../../support/kinds";
import { newTable, tableAt, work } from "../../../support/tables";

vi.mock("node:zlib", async (original) => {
  const { default: real } = await original();
  const forwarding =
    (name) =>
    (...args) =>
      real[name](...args);
  return { ...real, default: real, crc32: forwarding("crc32"), inflateRawSync: forwarding("inflateRawSync") };
});

afterEach(() => vi.restoreAllMocks());

const FAULTS = [
  new TypeError("it is not a function"),
  new RangeError("Array buffer allocation failed"),
  Object.assign(new Error("insufficient memory"), { code: "Z_MEM_ERROR" }),
];

function failIn(object, name, fault, isHit = () => true) {
  const real = object[name];
  vi.spyOn(object, name).mockImplementation((...args) => {
    if (isHit(...args)) throw fault;
    return real(...args);
  });
}

/** Each is met only in what the last commit wrote, or later, so that an earlier version could pass for the last good one. */
const PLACES = {
  "a deletion vector's checksum": (fault) => failIn(zlib, "crc32", fault),
  "the JSON of a commit": (fault) =>
    failIn(JSON, "parse", fault, (text) => /"operation": ?"delete"/i.test(text)),
  "an Avro block": (fault) => failIn(zlib, "inflateRawSync", fault),
};

describe.each(KINDS.filter(({ name }) => /(v3|Delta) merge-on-read/.test(name)))(
  "$name",
  ({ format, create }) => {
    const places = Object.keys(PLACES).filter((place) => format === "iceberg" || !place.includes("Avro"));

    test.each(places)("a fault in reading %s is no damage to a query, lint or Repair", async (place) => {
      const { location } = await newTable(
        `${create("(id INT)")}; INSERT INTO t VALUES (1), (2); DELETE FROM t WHERE id = 1`,
      );
      const codeOf = (promise) =>
        promise.then(
          () => "none",
          (error) => asTableError(error).code,
        );
      for (const fault of FAULTS) {
        PLACES[place](fault);
        expect(await codeOf(tableAt(location).rows("FROM t"))).toBe("internal");
        const findings = await LINTERS[format]
          .checkTable(localStorage, location, "rows", work)
          .catch(() => []);
        expect(findings.filter(({ severity }) => severity === "error")).toEqual([]);
        const repair = tableAt(location).service.plan(location, { kind: "repair", acceptLoss: true }, work);
        expect(
          await repair.then(
            ({ preview }) => preview.changesTable,
            (error) => asTableError(error).code,
          ),
        ).toBeOneOf([false, "internal"]);
        vi.restoreAllMocks();
      }
      expect(await tableAt(location).rows("FROM t")).toEqual([[2]]);
    });
  },
);

test.each(["iceberg", "delta"])("an internal error of DuckDB's is no damage to %s", async (format) => {
  const table = await newTable(`CREATE TABLE t USING ${format} AS SELECT 1 AS id`);
  for (const name of ["run", "runAndReadAll"]) {
    const real = DuckDBConnection.prototype[name];
    vi.spyOn(DuckDBConnection.prototype, name).mockImplementation(function (sql) {
      if (!sql.includes("read_parquet")) return real.call(this, sql);
      return Promise.reject(new Error("INTERNAL Error: Unsupported type in the Parquet reader"));
    });
  }
  await expect(table.rows("FROM t")).rejects.toMatchObject({ code: "internal" });
  const findings = await LINTERS[format]
    .checkTable(localStorage, table.location, "rows", work)
    .catch(() => []);
  expect(findings.filter(({ severity }) => severity === "error")).toEqual([]);
});

test("a value that mentions Parquet does not make a statement's mistake into damage", async () => {
  const table = await newTable("CREATE TABLE t AS SELECT 'a.parquet' AS name");
  await expect(table.rows("SELECT strptime(name, '%Y') FROM t")).rejects.toMatchObject({ code: "invalid" });
});

test.each(["iceberg", "delta"])(
  "a page's header that %s cannot decode is damage, and no mistake",
  async (format) => {
    const table = await newTable(`CREATE TABLE t USING ${format} AS SELECT range AS id FROM range(100)`);
    const name = readdirSync(table.location, { recursive: true }).find((each) => each.endsWith(".parquet"));
    const file = path.join(table.location, name);
    writeFileSync(file, readFileSync(file).fill(0xff, 4, 8));
    await expect(tableAt(table.location).rows("SELECT sum(id) FROM t")).rejects.toThrow(
      `${path.basename(file)} is damaged: its column id cannot be decoded`,
    );
  },
);
