import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readParquetFooter } from "../../../format/codec/parquet/footer";
import { collect, sumOf } from "../../../format/base/collections";
import { countRows, readPage } from "../../../format/engine/query/paging";
import { openParquet } from "../../../format/engine/read/parquet-input";
import { standaloneReadPlan } from "../../../format/engine/read/parquet-read-plan";
import { openSession } from "../../../format/engine/session/session";
import { signal, temporaryFolder } from "../../support/tables";
import { tableOn } from "./support/tables";

const COLUMNS = Array.from({ length: 10 }, (_, index) => `c${index}`);
/** Values that do not compress, so that the columns are of one size. */
const noise = (count) =>
  `SELECT ${COLUMNS.map((name) => `CAST(md5_number_lower(i || '${name}') >> 1 AS BIGINT) AS ${name}`).join(", ")} FROM range(${count}) AS r(i)`;

export function costCases(rig) {
  const stateOf = async (location, storage = rig.storage()) =>
    (await tableOn(storage, location).open()).stateAt(undefined, signal);

  /** A Parquet file on S3, with its twin on this machine. */
  async function parquetFile(session, query, options) {
    const [local, location] = [`${temporaryFolder()}/file.parquet`, `${rig.folder()}/file.parquet`];
    await session.run(`COPY (${query}) TO '${local}' (${options})`);
    await rig.minio.storage().overwrite(location, readFileSync(local));
    return { local, location };
  }

  describe.each(["delta", "iceberg"])("%s", (format) => {
    test("opening a table and showing its first rows takes as many requests with 60 files as with 3", async () => {
      const counts = [];
      for (const files of [3, 60]) {
        const table = await tableOn(rig.minio.storage(), rig.folder()).run(
          `CREATE TABLE t (id INT, part INT) USING ${format} PARTITIONED BY (part);
           INSERT INTO t SELECT i, i % ${files} FROM range(${files * 80}) AS r(i)`,
        );
        rig.proxy.reset();
        const state = await stateOf(table.location);
        expect(state.fileCount).toBe(files);
        expect((await readPage(state, { offset: 0, limit: 200 }, signal)).rows).toHaveLength(200);
        expect((await countRows(state, undefined, signal)).rows).toBe(files * 80);
        counts.push(rig.proxy.requests.length);
      }
      console.info(`${format}: ${counts.join(" and ")} requests`);
      expect(counts[1]).toBe(counts[0]);
    });

    test("1 column of 10 moves under a fifth of the bytes, and none the second time", async () => {
      const { location } = await tableOn(rig.minio.storage(), rig.folder()).run(
        `CREATE TABLE t USING ${format} AS ${noise(30_000)}`,
      );
      const stored = await collect(rig.minio.storage().walk(location, signal));
      const dataBytes = sumOf(stored, ({ location, size }) => (location.endsWith(".parquet") ? size : 0));
      const table = tableOn(rig.storage(), location);
      const expected = await table.rows(`SELECT bit_xor(c4) FROM (${noise(30_000)})`);

      rig.proxy.reset();
      expect(await table.rows("SELECT bit_xor(c4) FROM t")).toEqual(expected);
      console.info(`${format}: ${rig.proxy.replyBytes()} of ${dataBytes} bytes`);
      expect(rig.proxy.replyBytes()).toBeGreaterThan(dataBytes / 11);
      expect(rig.proxy.replyBytes()).toBeLessThan(dataBytes / 5);

      rig.proxy.reset();
      expect(await table.rows("SELECT bit_xor(c4) FROM t")).toEqual(expected);
      expect(
        sumOf(rig.proxy.requests, ({ url, replyBytes }) => (url.includes(".parquet") ? replyBytes : 0)),
      ).toBe(0);

      rig.proxy.reset();
      expect((await countRows(await stateOf(location), "c7 % 1 = 0", signal)).rows).toBe(30_000);
      expect(rig.proxy.replyBytes()).toBeLessThan(dataBytes / 5);
    });
  });

  test("a page fetches only its own row groups, wherever it starts and ends", async () => {
    await using session = await openSession(signal);
    const query = "SELECT CAST(i AS INT) AS id, md5(CAST(i AS TEXT)) AS text FROM range(20480) AS r(i)";
    const { location } = await parquetFile(session, query, "ROW_GROUP_SIZE 2048");
    const { sizeBytes, rowGroups } = await readParquetFooter(rig.minio.storage(), location);
    expect(rowGroups).toHaveLength(10);
    const table = await tableOn(rig.minio.storage(), location.replace("/file.parquet", "")).run(
      "CONVERT TO DELTA t",
    );
    for (const offset of [0, 2045, 2046, 2047, 2048, 2049, 10_000, 20_479]) {
      const state = await stateOf(table.location);
      rig.proxy.reset();
      const { rows } = await readPage(state, { offset, limit: 2 }, signal);
      expect(rows.map(([id]) => id)).toEqual([offset, offset + 1].filter((id) => id < 20_480));
      expect(rig.proxy.replyBytes()).toBeLessThan(sizeBytes / 4);
    }
  });

  test("nested columns and bloom filters are fetched with their column, and reading a hole is an error", async () => {
    await using session = await openSession(signal);
    const query = `SELECT {'a': hash(i), 'b': [hash(i, 1)]} AS nested, 'v' || hash(i % 300) AS few, hash(i, 2) AS hole, hash(i, 3) AS last
      FROM range(20000) AS r(i)`;
    const { local, location } = await parquetFile(session, query, "ROW_GROUP_SIZE 10240");
    expect(
      await session.count(`SELECT count(bloom_filter_offset) FROM parquet_metadata('${local}')`),
    ).toBeGreaterThan(0);
    for (const [column, select] of [
      ["none", "SELECT count(*), max(file_row_number) FROM @"],
      ["nested", "SELECT bit_xor(nested.a), bit_xor(nested.b[1]) FROM @"],
      ["few", "SELECT count(*) FROM @ WHERE few = 'v' || hash(CAST(7 AS BIGINT))"],
    ]) {
      const { localPath } = await openParquet(session, rig.storage(), location, (footer) =>
        standaloneReadPlan(
          footer,
          footer.fields.map(({ name }) => name === column),
        ),
      );
      const from = (file, sql) => session.rows(sql.replace("@", `read_parquet('${file}')`));
      expect(await from(localPath, select)).toEqual(await from(local, select));
      await expect(from(localPath, "SELECT bit_xor(hole) FROM @")).rejects.toThrow();
    }
  });
}
