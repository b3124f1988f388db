import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { Command } from "commander";
import { expect, test, vi } from "vitest";
import { ENGINES } from "../../../../format/features/engines/claims";
import { enginesFor } from "../../../../format/features/engines/engines";
import { featureTitle } from "../../../../format/model/feature-use";
import { addEnginesCommand } from "../../../../server/cli/engines";
import { addExplainCommand } from "../../../../server/cli/explain";
import { newTable, work } from "../../../support/tables";

const ROOT = path.join(import.meta.dirname, "../../../..");

async function answers(table) {
  const { engines } = await enginesFor(await table.open(), work);
  return Object.fromEntries(engines.map(({ name, read, write }) => [name, `${read.answer} ${write.answer}`]));
}

test("Iceberg: the answers follow what the table really holds", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT NOT NULL, n INT); ALTER TABLE t SET IDENTIFIER FIELDS id; INSERT INTO t VALUES (1, 1)",
  );
  expect(new Set(Object.values(await answers(table)))).toEqual(new Set(["yes yes"]));

  await using plan = await table.service.plan(
    table.location,
    { kind: "upsert", source: "VALUES (1, 2)" },
    work,
  );
  await plan.apply(work);
  const { engines } = await enginesFor(await table.open(), work);
  expect(engines.find(({ name }) => name === "PyIceberg")).toMatchObject({
    read: {
      answer: "no",
      reason: expect.stringContaining("equality delete"),
      sources: [{ address: "test/interop/iceberg/limits.cases.ts" }],
    },
    write: { answer: "yes" },
  });

  await table.run(`CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true', 'remove-dangling-deletes', 'true'));
    ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3')`);
  expect(await answers(table)).toMatchObject({ PyIceberg: "yes no", Spark: "yes yes" });
  await table.run("ALTER TABLE t ADD COLUMN at TIMESTAMP_NS");
  expect(await answers(table)).toMatchObject({ PyIceberg: "yes no", Spark: "no no", Trino: "yes yes" });
  await table.run("ALTER TABLE t ADD PARTITION FIELD at");
  expect(await answers(table)).toMatchObject({ PyIceberg: "no no", Trino: "yes yes" });
  await table.run("ALTER TABLE t ADD COLUMN g GEOMETRY");
  expect(await answers(table)).toMatchObject({ Trino: "unknown unknown", Flink: "no no" });
});

test("Delta: the answers follow the protocol, and no source means unknown", async () => {
  const table = await newTable("CREATE TABLE t (id INT) USING delta");
  expect(await answers(table)).toEqual({
    Spark: "yes yes",
    Trino: "yes yes",
    Flink: "unknown unknown",
    DuckDB: "yes yes",
    "delta-rs": "yes yes",
  });
  await table.run("ALTER TABLE t SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'true')");
  expect(await answers(table)).toMatchObject({ Trino: "yes unknown", "delta-rs": "yes yes" });
  await table.run("ALTER TABLE t SET TBLPROPERTIES ('delta.enableTypeWidening' = 'true')");
  expect(await answers(table)).toMatchObject({ Spark: "yes yes", "delta-rs": "no no" });
});

test("Delta: an answer that rests on an implied feature says so", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT) USING delta TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')",
  );
  const { engines } = await enginesFor(await table.open(), work);
  expect(engines.find(({ name }) => name === "Trino").write).toMatchObject({
    answer: "unknown",
    reason: expect.stringContaining("the table uses it (generatedColumns: implied by writer version 4)"),
  });
});

test("each reason is said once, and no source is named by a test's file", async () => {
  const table = await newTable(`CREATE TABLE t (id INT) USING delta
    TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true', 'delta.enableTypeWidening' = 'true')`);
  const { reasons } = await enginesFor(await table.open(), work);
  expect(reasons.filter((reason) => reason.includes("delta-rs"))).toEqual([
    "delta-rs cannot read or write to a table with typeWidening.",
  ]);
  expect(reasons.filter((reason) => reason.includes("Flink"))).toEqual([
    "No source says whether Flink can read or write to a Delta table.",
  ]);
  expect(reasons.filter((reason) => reason.includes("whether or not"))).toHaveLength(1);
  const titles = ENGINES.flatMap(({ claims }) => claims.map(({ source }) => source.title));
  expect(titles.filter((title) => /\.(ts|test|java)$/.test(title))).toEqual([]);
});

test("no claim contradicts another, or cites a test that is gone", () => {
  for (const { claims } of ENGINES) {
    const said = claims.flatMap((claim) =>
      ["read", "write"].flatMap((access) =>
        access in claim ? claim.features.map((id) => `${access} ${id}`) : [],
      ),
    );
    expect(said).toEqual([...new Set(said)]);
    for (const { address } of claims.map(({ source }) => source))
      expect(address.startsWith("https://") || existsSync(path.join(ROOT, address)), address).toBe(true);
  }
});

test("docs/engines.md lists every claim", async () => {
  const word = (answer) => (answer === undefined ? "" : answer ? "yes" : "no");
  const sections = ENGINES.map(({ name, format, version, claims }) => {
    const rows = claims.map(
      ({ features, read, write, note = "", source: { title, address, date, isUndated } }) => {
        const link = `[${title}](${address.startsWith("https://") ? address : `../${address}`})`;
        return `| ${[features.map(featureTitle).join(", "), word(read), word(write), note, link, isUndated ? `read ${date}` : date].join(" | ")} |`;
      },
    );
    const heading = `### ${format === "delta" ? "Delta" : "Iceberg"}: ${name}\n\n`;
    if (rows.length === 0) return `${heading}No source, so every answer is unknown.\n`;
    return `${heading}Release: ${version}.\n\n| The table has | Read | Write | Note | Source | Date |\n|---|---|---|---|---|---|\n${rows.join("\n")}\n`;
  });
  const page = path.join(ROOT, "docs/engines.md");
  const [introduction] = readFileSync(page, "utf8").split(/^(?=### )/m);
  await expect(`${introduction.trimEnd()}\n\n${sections.join("\n")}`).toMatchFileSnapshot(page);
});

test("the command line prints explanations, estimates and engines", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT, k INT); INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO t VALUES (3, 1), (4, 2)",
  );
  async function printed(command, ...words) {
    const program = new Command().exitOverride().configureOutput({ writeErr() {} });
    for (const add of [addExplainCommand, addEnginesCommand]) add(program, table.service, () => work);
    using write = vi.spyOn(process.stdout, "write").mockImplementation(() => true);
    await program.parseAsync([command, table.location, ...words], { from: "user" });
    return write.mock.calls.map(([text]) => text).join("");
  }
  expect(await printed("explain", "id = 3")).toMatch(
    /1 of 2 data files[^]*id = 3 rules out 1 file .*\n +id is 1 to 2 /,
  );
  const [first] = await table.snapshotIds();
  expect(JSON.parse(await printed("explain", "id = 3", "--at", first, "--json")).files).toEqual({
    total: 1,
    read: 0,
  });
  expect(await printed("explain", "k = 1", "id = 4", "--partition-by", "k")).toMatch(
    /k = 1 +2 .* 1 .* better[^]*SET PARTITION SPEC \(k\);/,
  );
  const { files, whatIf } = JSON.parse(await printed("explain", "k = 1", "--partition-by", "k", "--json"));
  expect([files.read, whatIf.filters[0].after.files]).toEqual([2, 1]);
  await expect(printed("explain", "k = 1", "--at", first, "--sort-by", "k")).rejects.toThrow(
    "cannot be used with",
  );
  expect(await printed("engines")).toMatch(/format version 2[^]*PyIceberg +yes +yes/);
  expect(JSON.parse(await printed("engines", "--json")).engines[0].read.sources[0].date).toMatch(/^\d{4}-/);
});
