// Here the engine loses a row, which nothing but a rewrite's own count can notice.
import { expect, test, vi } from "vitest";
import { newTable } from "../../../support/tables";

vi.mock("../../../../format/engine/write/rewrite", async (original) => {
  const real = await original();
  return {
    ...real,
    writeInOrder: (session, rows, ...rest) => real.writeInOrder(session, `FROM (${rows}) OFFSET 1`, ...rest),
  };
});

test.each([
  ["iceberg", "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))"],
  ["delta", "OPTIMIZE t"],
])("%s: a rewrite that comes out a row short commits nothing", async (format, statement) => {
  const table = await newTable(
    `CREATE TABLE t (id INT) USING ${format}; INSERT INTO t VALUES (1); INSERT INTO t VALUES (2), (3)`,
  );
  const files = table.files();
  await expect(table.run(statement)).rejects.toThrow(/wrote 2 rows from files that .* hold 3/);
  expect(table.files()).toEqual(files);
});
