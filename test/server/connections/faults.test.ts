// A fault in the settings takes one connection out of use, and its tables are reached in no other way.
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseStatements } from "../../../format/sql/statements/statements";
import { configuredDialect } from "../../../server/connections/dialect";
import { editConnection } from "../../../server/connections/editing";
import { checkConnection } from "../../../server/connections/faults";
import { settingsNear } from "../../../server/connections/settings";
import { withConnections } from "../../../server/service/scope";
import { targetLocation } from "../../../server/service/targets";
import { USER_FILE, WORKSPACE_FILE, failure, listener, surroundings } from "../../support/connections";

const NOWHERE = "http://127.0.0.1:1";
const rest = { type: "rest", uri: NOWHERE };
const prefix = (uri) => ({ type: "s3", uri, s3: { endpoint: NOWHERE } });
const problems = async ({ entries }) =>
  Object.fromEntries((await entries()).map(({ name, problem }) => [name, problem?.message]));

async function target({ service, root }, sql) {
  const statements = parseStatements(sql);
  const scope = await withConnections(service, { folder: `${root}/work`, tables: [] }, statements);
  return targetLocation(scope, statements[0]);
}

test.each([
  [{ ...rest, warehose: "w" }, '"connections.a" has no setting "warehose"', 'Did you mean "warehouse"?'],
  [{ type: "rest", url: NOWHERE }, 'no setting "url"', 'Did you mean "uri"?'],
  [{ typ: "rest", uri: NOWHERE }, 'no setting "typ"', 'Did you mean "type"?'],
  [{ ...rest, type: "REST" }, '"connections.a.type" is not a type', 'Did you mean "rest"?'],
  [{ ...rest, s3: { pathstyle: true } }, '"connections.a.s3" has no', 'Did you mean "pathStyle"?'],
  [{ ...rest, endpoint: NOWHERE }, 'no setting "endpoint"', 'It belongs inside "s3".'],
  [{ ...rest, spark: { url: "sc://127.0.0.1:1", master: "x" } }, '"master"', "are url, catalog."],
  [{ ...rest, writable: "false" }, '"connections.a.writable"', "true or false"],
  [{ ...rest, auth: "bearer" }, '"connections.a.auth"', "token, oauth2, sigv4"],
  [{ ...rest, uri: "127.0.0.1:1/v1" }, '"connections.a.uri" must look', `probably ${NOWHERE}.`],
  [null, "is not a type", "Write one of"],
])("%j is explained", (given, cause, remedy) => {
  expect(checkConnection("a", given)).toMatchObject({
    cause: expect.stringContaining(cause),
    remedy: expect.stringContaining(remedy),
  });
});

test("one bad connection is listed with its file, line and key, and the others work", async () => {
  const { uri } = await listener();
  const connections = { good: { type: "rest", uri }, bad: { ...rest, warehose: "w" } };
  const text = JSON.stringify({ connections, dialect: "spark", rulez: {} }, undefined, 2);
  const setup = surroundings({ [WORKSPACE_FILE]: text, [USER_FILE]: { own: { type: "rest", uri } } });
  const { entries, list, given, root, read } = setup;
  expect((await entries()).find(({ name }) => name === "bad")).toMatchObject({
    line: 10,
    problem: {
      message: `"connections.bad" has no setting "warehose", on line 10 of ${root}/${WORKSPACE_FILE}.`,
      action: { command: "openConnectionSettings", args: { connection: "bad" } },
    },
  });
  for (const name of ["good", "own"]) expect(await list(name)).toEqual({ namespaces: [], tables: [] });
  expect(await failure(list("bad"))).toMatch(/bad cannot be used.*Did you mean "warehouse"/);
  expect(await configuredDialect(given)).toBe("spark");

  await editConnection(given, { name: "good", changes: { writable: true } });
  await expect(editConnection(given, { name: "bad", changes: { writable: true } })).rejects.toThrow(
    /warehose/,
  );
  await editConnection(given, { name: "bad" });
  expect(JSON.parse(read(WORKSPACE_FILE)).connections).toEqual({
    good: { type: "rest", uri, writable: true },
  });
});

test("a bad connection leaves the rules in force", async () => {
  const rules = { "history-bloat": "off" };
  const { given } = surroundings({ [WORKSPACE_FILE]: JSON.stringify({ rules, connections: { bad: {} } }) });
  expect((await settingsNear(given.storage, given.folders)).rules).toEqual(rules);
});

test.each([
  [JSON.stringify({ conections: { lake: rest } }), /no setting "conections"/],
  [JSON.stringify({ connections: {}, lake: rest }), /no setting "lake"/],
  [`{"connections": {"lake": {"type": "rest" "uri": "${NOWHERE}"}}}`, /comma expected/],
  [`{"connections" "lake": {"type": "rest"}}}`, /not valid JSON/],
])("%s keeps its name from PyIceberg's catalog, and hides no other file's", async (text, problem) => {
  const setup = surroundings({
    [WORKSPACE_FILE]: text,
    [USER_FILE]: { own: rest },
    "home/.pyiceberg.yaml": `catalog: { lake: { uri: "${NOWHERE}" }, py: { uri: "${NOWHERE}" } }`,
  });
  expect(await problems(setup)).toEqual({
    lake: expect.stringMatching(problem),
    own: undefined,
    py: undefined,
  });
});

describe("a URL", () => {
  const holder = (files, url) => surroundings(files).connections.holding(url);

  test.each([
    [{ ...prefix("s3://b/raw"), writeable: false }],
    [{ ...prefix("s3://b/raw"), type: "S3" }],
    [{ type: "s3", url: "s3://b/raw" }],
    [prefix("s3:/b/raw")],
  ])("that %j may hold goes neither to a wider connection nor to the defaults", async (bad) => {
    for (const others of [{}, { wide: prefix("s3://b") }])
      expect(await failure(holder({ [USER_FILE]: { bad, ...others } }, "s3://b/raw/t"))).toMatch(
        /s3:..b.raw.t may belong to the connection bad/,
      );
  });

  test("is refused under a name that is defined twice, and while a file cannot be read", async () => {
    const twice = { [USER_FILE]: { a: prefix("s3://b") }, [WORKSPACE_FILE]: { a: rest } };
    expect(await failure(holder(twice, "s3://b/t"))).toMatch(/Both/);
    expect(await failure(holder({ [WORKSPACE_FILE]: "{{" }, "s3://b/t"))).toMatch(/not valid JSON/);
  });

  test("that no bad connection may hold is reached as before", async () => {
    const bad = { raw: { ...prefix("s3://b/raw"), writeable: true }, prod: { ...rest, warehose: "w" } };
    expect((await holder({ [USER_FILE]: { ...bad, wide: prefix("s3://b") } }, "s3://b/t")).name).toBe("wide");
  });
});

test("no folder is made for a table of a bad connection, or of one that a broken file may define", async () => {
  const bad = surroundings({ [USER_FILE]: { lake: { ...prefix("s3://b"), writeable: true } } });
  expect(await target(bad, "CREATE TABLE lake.t (id INT)")).toBe("catalog://lake/t");
  expect(await target(bad, "CREATE TABLE sales.t (id INT)")).toBe(`${bad.root}/work/sales/t`);
  for (const files of [{ [WORKSPACE_FILE]: "{{" }, { "home/.pyiceberg.yaml": '"catalog' }]) {
    const broken = surroundings(files);
    expect(await failure(target(broken, "CREATE TABLE lake.a.t (id INT)"))).toMatch(
      /lake may be a connection/,
    );
    expect(await failure(broken.service.route("lake.t"))).toMatch(/lake may be a connection/);
    expect(await target(broken, "CREATE TABLE orders (id INT)")).toBe(`${broken.root}/work/orders`);
  }
});

test.each([
  { lite: { type: "sql", uri: "sqlite:///catalog.db", writeable: false } },
  { lite: { type: "sql", uri: "catalog.db", writable: false } },
  '{"connections": {"lite": {"type": "sql", "uri": "sqlite:///catalog.db,\n"writable": false}}}',
])("the SQLite file of %j is not listed as one that was found, and so writable", async (settings) => {
  const setup = surroundings({
    [WORKSPACE_FILE]: settings,
    "work/catalog.db": "SQLite format 3 iceberg_tables",
  });
  expect(Object.keys(await problems(setup))).toEqual(["lite"]);
  writeFileSync(`${setup.root}/${WORKSPACE_FILE}`, "{}");
  expect(Object.keys(await problems(setup))).toEqual(["catalog"]);
});
