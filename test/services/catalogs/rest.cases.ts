// The parts of the REST specification that Iceberg's own server lacks, played by a proxy in front of it.
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { signal } from "../../support/tables";
import { freePort } from "../support/minio";
import { startProxy } from "../support/proxy";
import { connect, rigs } from "./support/rigs";
import { failure, json, newNamespace, newTableIn, tableIn } from "./support/tables";

const isConfig = ({ url }) => url.startsWith("/v1/config");
const isPost = ({ method }) => method === "POST";
const any = () => true;

describe("REST", () => {
  let proxy;
  const through = (options) => connect({ type: "rest", uri: proxy.endpoint, ...options });
  beforeAll(async () => {
    proxy = await startProxy(rigs.rest.uri);
  });
  afterAll(() => proxy.stop());
  beforeEach(() => proxy.reset());

  test("asks for its warehouse, and uses the prefix that overrides the default", async () => {
    const prefix = "catalogs/arn%3Aaws%2Fbucket";
    proxy.inject(isConfig, json({ defaults: { prefix: "other" }, overrides: { prefix } }));
    const strip = (request) => (request.url = request.url.replace(`/${prefix}`, ""));
    const rule = proxy.inject(({ url }) => url.startsWith(`/v1/${prefix}/`), { before: strip }, Infinity);
    const table = await newTableIn(await through({ warehouse: "a b/c" }), "CREATE TABLE t AS SELECT 1 AS id");
    expect(await table.ids()).toEqual([1]);
    expect(proxy.requests[0].url).toBe("/v1/config?warehouse=a%20b%2Fc");
    expect(rule.hits).toBe(proxy.requests.length - 1);
  });

  test("follows the server's pages to their end", async () => {
    const warehouse = await through();
    const namespace = await newNamespace(warehouse);
    for (const name of "abcde") await warehouse.createNamespace([...namespace, name]);
    const paged = (request) =>
      (request.url += `&pageSize=2${request.url.includes("pageToken") ? "" : "&pageToken="}`);
    const rule = proxy.inject(any, { before: paged }, Infinity);
    expect((await warehouse.namespaces(namespace, signal)).map(([, name]) => name).sort()).toEqual([
      ..."abcde",
    ]);
    expect(rule.hits).toBe(3);

    proxy.reset();
    proxy.inject(any, json({ identifiers: [], "next-page-token": "same" }), Infinity);
    expect((await failure(warehouse.tables(namespace, signal))).message).toContain("circle");
  });

  test("joins a namespace with the unit separator unless told otherwise", async () => {
    proxy.inject(any, json({ defaults: {}, overrides: {}, namespaces: [["a", "b.c"]] }), Infinity);
    const warehouse = await through();
    await warehouse.tables(["a", "b.c"], signal);
    expect(await warehouse.namespaces(["a", "b.c"], signal)).toEqual([]);
    expect(proxy.requests.slice(1).map(({ url }) => url)).toEqual([
      "/v1/namespaces/a%1Fb.c/tables",
      "/v1/namespaces?parent=a%1Fb.c",
    ]);
    expect((await failure(warehouse.dropTable({ namespace: ["a"], name: ".." }))).code).toBe("invalid");
  });

  test("sends only the specification's requirements, and fetches unchanged metadata once", async () => {
    const table = await newTableIn(await through());
    proxy.reset();
    await table.run("ALTER TABLE t ADD COLUMN note STRING");
    const { requirements, updates } = JSON.parse(proxy.requests.find(isPost).body);
    expect(requirements).toEqual([
      { type: "assert-table-uuid", uuid: (await table.metadata()).uuid },
      { type: "assert-last-assigned-field-id", "last-assigned-field-id": 1 },
      { type: "assert-current-schema-id", "current-schema-id": 0 },
      { type: "assert-default-spec-id", "default-spec-id": 0 },
      { type: "assert-default-sort-order-id", "default-sort-order-id": 0 },
      { type: "assert-ref-snapshot-id", ref: "main", "snapshot-id": null },
    ]);
    expect(updates[1]).toEqual({ action: "set-current-schema", "schema-id": -1 });
    expect(proxy.requests.slice(0, 4).map(({ status }) => status)).toEqual([200, 304, 304, 200]);
  });

  test.each([406, 501])("creates an empty table where staging gets a %i", async (status) => {
    proxy.inject(({ body }) => body.includes('"stage-create":true'), { status }, Infinity);
    const warehouse = await through();
    const table = await newTableIn(
      warehouse,
      "CREATE TABLE t (id INT) PARTITIONED BY (id); INSERT INTO t VALUES (1)",
    );
    expect(await table.ids()).toEqual([1]);
    const filled = tableIn(warehouse, { ...table.identifier, name: "filled" });
    expect((await failure(filled.plan("CREATE TABLE t AS SELECT 1 AS id"))).remedy).toContain("then insert");
  });

  test.each([
    ["no answer", { stall: true }],
    ["a sign-in page", { status: 200, body: "<html>" }],
  ])("says unknown when a commit gets %s", async (_, fault) => {
    const table = await newTableIn(await through());
    proxy.inject(isPost, fault);
    const impatient = tableIn(await through({ timeoutMs: 500 }), table.identifier);
    const outcome = await impatient.attempt("ALTER TABLE t SET TBLPROPERTIES ('a' = 'b')");
    expect(outcome).toMatchObject({
      kind: "unknown",
      remedy: expect.stringContaining("look for the change"),
    });
  });

  test.each([
    [/token has expired/, json({ error: { message: "Token s3cr3t-token is expired" } }, 401)],
    [/token has expired/, { status: 419 }],
    [/did not accept the credentials/, { status: 401 }],
    [/denied access.*not yours/, json({ error: { message: "not yours" } }, 403)],
    [/did not answer within 0.5 s/, { stall: true }],
    [/has no Iceberg REST catalog/, { status: 404 }],
    [/does not answer as an Iceberg REST catalog/, { status: 200, body: "<html>" }],
  ])("says %s after one request", async (message, fault) => {
    proxy.inject(any, fault, Infinity);
    const error = await failure(through({ token: "s3cr3t-token", timeoutMs: 500 }));
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain("s3cr3t");
    expect(proxy.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer s3cr3t-token"]);
  });

  test("names an endpoint that is dead, and never a password in a URI", async () => {
    const address = `127.0.0.1:${await freePort()}`;
    expect((await failure(through({ uri: `http://${address}` }))).message).toContain(
      `${address} cannot be reached`,
    );
    for (const options of [{ uri: `http://me:s3cr3t@${address}` }, { token: "s3cr3t\nmore" }])
      expect(await failure(through(options))).toMatchObject({
        code: "invalid",
        message: expect.not.stringContaining("s3cr3t"),
      });
  });

  test("refuses a repair, and a table whose scans the server plans", async () => {
    const table = await newTableIn(await through());
    expect((await failure(table.plan("CALL system.repair_table('t')"))).code).toBe("unsupported");
    proxy.inject(isConfig, json({ overrides: { "scan-planning-mode": "server" } }));
    expect((await failure(tableIn(await through(), table.identifier).open())).message).toContain(
      "plans the scans",
    );
  });
});
