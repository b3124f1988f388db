// What users stored with a release opens whole. support/write-stored.mjs had that release write the files in c678560/
// and record its own answers. Never write them again with a later build.
import { cpSync, readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { secretKeys } from "../../server/connections/secrets";
import { lakescope } from "../support/bundles";
import { WORKSPACE_FILE, surroundings } from "../support/connections";
import { tableAt, temporaryFolder } from "../support/tables";

const STORED = path.join(import.meta.dirname, "c678560");
const stored = (name) => readFileSync(path.join(STORED, name), "utf8");

const ANSWERS = stored("answers.jsonl")
  .trimEnd()
  .split("\n")
  .map((line) => JSON.parse(line));
const TABLES = [...new Set(ANSWERS.map(({ table }) => table))];

function copyOf(name) {
  const location = path.join(temporaryFolder(), name);
  cpSync(path.join(STORED, name), location, { recursive: true });
  return tableAt(location);
}

async function expectReleaseAnswers(table) {
  const answers = ANSWERS.filter((answer) => answer.table === path.basename(table.location));
  const script = answers.map(({ query }) => query).join(";\n");
  const { stderr, lines } = await lakescope(["sql", table.location, script, "--json"]);
  expect(stderr).toBe("");
  expect(lines()).toEqual(answers.map(({ columns, rows }) => ({ columns, rows })));
}

/** An Iceberg table that has moved is read-only until it is adopted. */
async function writableCopyOf(name) {
  const table = copyOf(name);
  if (name.startsWith("iceberg")) await table.run("CALL system.adopt_copy('t')");
  return table;
}

test("there is an answer for every stored table", () => {
  const folders = readdirSync(STORED, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(TABLES.toSorted()).toEqual(folders.map(({ name }) => name).sort());
});

describe.each(TABLES)("the table %s", (name) => {
  test("gives the release's answers, at every version", async () => {
    const table = copyOf(name);
    // Its VACUUM took files that earlier versions need.
    if (name === "delta") await table.run("CALL system.restore_quarantine('t')");
    await expectReleaseAnswers(table);
  });

  test("can be changed, and a deep check then finds no error", async () => {
    const table = await writableCopyOf(name);
    if (name === "delta") await table.run("CALL system.restore_quarantine('t')");
    const ids = await table.column("SELECT id FROM t ORDER BY id");
    await table.run("DELETE FROM t WHERE id = 1");
    expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual(ids.slice(1));
    const { status, stdout } = await lakescope(["lint", table.location, "--deep"]);
    expect(status, stdout).toBe(0);
  });
});

describe.each(["iceberg-v2", "delta"])("the quarantine of %s", (name) => {
  const folder = path.join(STORED, name, ".lakescope/quarantine");
  const batch = readdirSync(folder).find((entry) => !entry.endsWith(".json"));
  const files = JSON.parse(readFileSync(path.join(folder, `${batch}.json`), "utf8")).files;
  const quarantined = (table) => table.files().filter((file) => /^\.lakescope.quarantine/.test(file));

  test("is restored byte for byte", async () => {
    const table = await writableCopyOf(name);
    await table.run(`CALL system.restore_quarantine('t', '${batch}')`);
    expect(files.map((file) => file.path)).toContain("stray.parquet");
    for (const file of files)
      expect(readFileSync(path.join(table.location, file.path))).toEqual(
        readFileSync(path.join(folder, batch, file.path)),
      );
    expect(quarantined(table)).toEqual([]);
  });
});

test("a quarantine can be purged", async () => {
  const table = await writableCopyOf("iceberg-v2");
  const before = table.files();
  await table.run("CALL system.purge_quarantine('t')");
  expect(
    before
      .filter((file) => !table.files().includes(file))
      .map((file) => path.extname(file))
      .sort(),
  ).toEqual([".json", ".parquet"]);
});

test("an adoption's backup still opens, and a second adoption leaves it alone", async () => {
  const [backup] = readdirSync(path.join(STORED, "iceberg-adopted/.lakescope"));
  const contents = (root) => {
    const folder = path.join(root, ".lakescope", backup);
    return new Map(readdirSync(folder).map((file) => [file, readFileSync(path.join(folder, file))]));
  };
  const table = await writableCopyOf("iceberg-adopted");
  expect(contents(table.location)).toEqual(contents(path.join(STORED, "iceberg-adopted")));

  // With the backup as its metadata folder, it is again the copy of iceberg-v3 that was adopted.
  const undone = path.join(temporaryFolder(), "iceberg-v3");
  cpSync(path.join(table.location, "data"), path.join(undone, "data"), { recursive: true });
  cpSync(path.join(table.location, ".lakescope", backup), path.join(undone, "metadata"), { recursive: true });
  await expectReleaseAnswers(tableAt(undone));
});

describe("lakescope.json", () => {
  const text = stored("lakescope.json");
  const { connections } = JSON.parse(text.replace(/^ *\/\/.*$/gm, ""));

  test("gives every connection with all its settings", async () => {
    const declared = await surroundings({ [WORKSPACE_FILE]: text }).connections.declared();
    expect(Object.fromEntries(declared.map(({ name, settings }) => [name, settings]))).toEqual(connections);
  });

  test("sets the rules", async () => {
    const table = copyOf("iceberg-v1");
    cpSync(path.join(STORED, "iceberg-v2"), path.join(table.location, "nested"), { recursive: true });
    const lint = async () => (await lakescope(["lint", table.location, "--deep"])).stdout;
    expect(await lint()).toContain("location-hazard");
    cpSync(path.join(STORED, "lakescope.json"), path.join(table.location, "../lakescope.json"));
    expect(await lint()).not.toContain("location-hazard");
  });

  test.each(Object.entries(JSON.parse(stored("secret-keys.json"))))(
    "finds the stored secrets of %s",
    (name, keys) => {
      expect(secretKeys(name, connections[name])).toMatchObject(keys);
    },
  );
});
