// What we read in a Parquet footer is what pyarrow reads there.
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { fileAt } from "../support/data-files";
import { temporaryFolder } from "../support/tables";
import { startPython } from "./support/python";

const folder = temporaryFolder();
const pyarrow = startPython(path.join(import.meta.dirname, "support/parquet_files.py"), folder);
afterAll(() => pyarrow.stop());

const withoutParameters = (type) => type.replace(/\(.*/, "");

test.each([
  ["defaults", {}],
  ["version 2 pages", { compression: "zstd", data_page_version: "2.0", store_decimal_as_integer: true }],
  ["no statistics", { compression: "gzip", write_statistics: false, use_deprecated_int96_timestamps: true }],
])("a file written with %s", async (name, options) => {
  const location = path.join(folder, name);
  const expected = await pyarrow.call("write", { path: location, options });
  const file = fileAt(location);

  const schema = await file.lines("schema");
  const printed = [...expected.schema.matchAll(/(\w+) \S+ field_id=(-?\d+) (\w+)/g)].slice(1);
  expect(schema.map((line) => [line.repetition, line.field_id ?? -1, line.name.split(".").at(-1)])).toEqual(
    printed.map(([, repetition, id, field]) => [repetition, Number(id), field]),
  );
  expect(
    schema
      .filter((line) => line.physical_type !== "group")
      .map((line) => [
        line.name,
        ...[line.physical_type, line.logical_type ?? "NONE"].map(withoutParameters),
      ]),
  ).toEqual(expected.leaves);

  expect(await file.lines("rowGroups")).toMatchObject(expected.chunks);
  expect(await file.lines("metadata")).toContainEqual({
    kind: "file",
    key: "writer",
    value: expected.writer,
  });
  expect((await file.describe()).sections[0].note).toContain("over 38 digits are shown rounded");
  expect((await file.lines("rows"))[0]).toMatchObject({
    unsigned_long: "18446744073709551615",
    long: "-9223372036854775808",
    wide: "-1234567890123456789012345678.0123456789",
    map: [{ key: "k", value: "1" }],
  });
});
