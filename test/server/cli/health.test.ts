import { rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { runHealth } from "../../../server/cli/health";
import { newTable, work } from "../../support/tables";

const insert = (count) => "INSERT INTO t VALUES (1);".repeat(count);

async function health({ service, location }, options) {
  const [out, err] = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, "write").mockReturnValue(true),
  );
  try {
    const status = await runHealth(service, location, options, work);
    const [stdout, stderr] = [out, err].map(({ mock }) => mock.calls.map(([text]) => text).join(""));
    return { status, stdout, stderr };
  } finally {
    vi.restoreAllMocks();
  }
}

async function lint({ service, location }) {
  const { findings } = await service.lint(location, "files", work);
  return findings.map(({ severity, rule, message }) => `${severity} ${rule} ${message}`);
}

describe.each(["iceberg", "delta"])("%s", (format) => {
  test("health and lint tell of small files and old orphans, and storage adds up to the folder", async () => {
    const table = await newTable(`CREATE TABLE t (id INT) USING ${format}; ${insert(4)}`);
    const orphan = path.join(table.location, "stray.parquet");
    writeFileSync(orphan, Buffer.alloc(5000));
    expect(await lint(table)).toEqual([]);
    expect((await health(table, {})).stdout).toMatch(/^No maintenance is due[^]*\norphans +1 +4.9 KB\n/);

    await table.run(insert(1));
    utimesSync(orphan, 86_400, 86_400);
    expect(await lint(table)).toEqual([
      expect.stringMatching(/^info maintenance-due 5 of 5 data files .* Run (CALL|OPTIMIZE)/),
      expect.stringMatching(/^info maintenance-due The folder holds 1 old file \(4.9 KB\)/),
    ]);

    const { status, stdout } = await health(table, { json: true });
    const { findings, storage } = JSON.parse(stdout);
    const folderBytes = table
      .files()
      .reduce((sum, name) => sum + statSync(path.join(table.location, name)).size, 0);
    expect(status).toBe(0);
    expect(findings[0]).toMatchObject({ rule: "small-files", severity: "info", fix: expect.any(String) });
    expect(storage).toMatchObject({ totalBytes: folderBytes, categories: { orphans: 5000, history: 0 } });
    expect(Object.values(storage.categories).reduce((sum, bytes) => sum + bytes)).toBe(folderBytes);
    const { histogram } = await table.service.storageUsage(table.location, work);
    expect(histogram.filter(({ files }) => files > 0)).toEqual([
      { fromBytes: 0, toBytes: 4096, files: 5, bytes: storage.categories.live },
    ]);
  });
});

test("two tags share a file, and a lost snapshot spoils only the account of storage", async () => {
  const table = await newTable(`CREATE TABLE t (id INT);
    ${insert(1)} ALTER TABLE t CREATE TAG one; ${insert(1)} ALTER TABLE t CREATE TAG two; DELETE FROM t`);
  const [two, one] = (await table.service.storageUsage(table.location, work)).refs;
  expect(one).toMatchObject({ name: "one", type: "tag", files: 1, onlyBytes: 0 });
  expect(two).toMatchObject({ name: "two", files: 2, onlyBytes: two.bytes - one.bytes });

  const list = path.basename((await table.metadata()).snapshots[0]["manifest-list"]);
  rmSync(path.join(table.location, "metadata", list));
  const { status, stdout, stderr } = await health(table, { json: true });
  expect([status, JSON.parse(stdout)]).toEqual([
    2,
    { findings: [], storage: null, error: expect.objectContaining({ code: "not-found" }) },
  ]);
  expect(stderr).toContain(list);
  expect((await lint(table)).join()).not.toContain("maintenance-due");
});
