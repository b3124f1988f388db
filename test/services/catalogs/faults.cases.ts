// Commits and reads through a proxy that loses, refuses and cuts them.
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { startProxy } from "../support/proxy";
import { OPTIONS, connect } from "./support/rigs";
import { failure, json, newTableIn, tableIn } from "./support/tables";

const isGlue = (operation) => (request) => request.headers["x-amz-target"] === `AWSGlue.${operation}`;
const SERVICES = {
  REST: {
    key: "uri",
    isCommit: ({ method }) => method === "POST",
    isRead: ({ method }) => method === "GET",
    conflict: { status: 409 },
  },
  Glue: {
    key: "endpoint",
    isCommit: isGlue("UpdateTable"),
    isRead: isGlue("GetTable"),
    conflict: json({ __type: "ConcurrentModificationException" }, 400),
  },
};
const INSERT = "INSERT INTO t VALUES (2)";

describe.each(Object.keys(SERVICES))("%s behind a faulty proxy", (kind) => {
  const { key, isCommit, isRead, conflict } = SERVICES[kind];
  let [direct, proxy, proxied, table, truth, files] = [];
  const commits = () => proxy.requests.filter(isCommit);

  beforeAll(async () => {
    const options = OPTIONS[kind]();
    direct = await connect(options);
    proxy = await startProxy(options[key]);
    proxied = await connect({ ...options, [key]: proxy.endpoint });
  });
  afterAll(() => proxy.stop());
  beforeEach(async () => {
    truth = await newTableIn(direct, "CREATE TABLE t AS SELECT 1 AS id");
    table = tableIn(proxied, truth.identifier);
    files = await truth.files();
    proxy.reset();
  });

  test.each([
    ["a lost reply", { drop: "reply" }],
    ["a 503", { status: 503, forward: true }],
    ["a 429", { status: 429, forward: true }],
    ["a conflict for a gateway's second try", { ...conflict, forward: true }],
  ])("finds the commit that landed before %s", async (_, fault) => {
    proxy.inject(isCommit, fault);
    expect((await table.attempt(INSERT)).kind).toBe("committed");
    expect(commits()).toHaveLength(1);
    expect(await truth.ids()).toEqual([1, 2]);
  });

  test.each([
    ["a lost reply", { drop: "reply" }],
    ["a conflict for a gateway's second try", { ...conflict, forward: true }],
  ])("says unknown, and keeps the files, when the catalog is down after %s", async (_, fault) => {
    proxy.inject(isCommit, { ...fault, before: () => proxy.inject(isRead, { status: 403 }, Infinity) });
    const outcome = await table.attempt(INSERT);
    const { metadata, metadataFile } = await truth.catalog.load();
    expect(outcome.kind).toBe("unknown");
    expect(outcome.remedy).toContain(
      kind === "REST" ? String(metadata.currentSnapshot.id) : metadataFile.split("/").at(-1),
    );
    expect(commits()).toHaveLength(1);
    expect(await truth.ids()).toEqual([1, 2]);
  });

  test.each([
    ["a 503", { status: 503, headers: { "retry-after": "0" } }],
    ["a hang-up", { drop: "request" }],
  ])("says unknown after %s, and the commit can still land later", async (_, fault) => {
    proxy.inject(isCommit, fault);
    expect((await table.attempt(INSERT)).kind).toBe("unknown");
    expect(commits()).toHaveLength(1);
    expect(await truth.ids()).toEqual([1]);

    const [{ url, method, headers, body }] = commits();
    const { connection, ...sent } = headers;
    expect((await fetch(proxy.endpoint + url, { method, headers: sent, body })).status).toBe(200);
    expect(await truth.ids()).toEqual([1, 2]);
  });

  test("takes a 429 as a refusal, and leaves nothing behind", async () => {
    proxy.inject(isCommit, { status: 429 });
    expect((await failure(table.attempt(INSERT))).message).toContain("too many requests");
    expect(commits()).toHaveLength(1);
    expect(await truth.files()).toEqual(files);
  });

  test("builds the commit again when a rival lands just before it", async () => {
    proxy.inject(isCommit, { before: () => truth.run("INSERT INTO t VALUES (3)") });
    await table.run(INSERT);
    expect(commits().map(({ status }) => status)).toEqual([kind === "REST" ? 409 : 400, 200]);
    expect(await truth.ids()).toEqual([1, 2, 3]);
  });

  test.each([{ status: 429 }, { status: 503 }, { cut: true }])("reads again after %o", async (fault) => {
    const rule = proxy.inject(isRead, fault);
    expect(await table.ids()).toEqual([1]);
    expect(rule.hits).toBe(1);
  });

  test("does not claim to know whether a drop happened", async () => {
    const isDrop = (request) => request.method === "DELETE" || isGlue("DeleteTable")(request);
    proxy.inject(isDrop, { drop: "reply" });
    expect((await proxied.dropTable(table.identifier)).kind).toBe("unknown");
    expect(proxy.requests.filter(isDrop)).toHaveLength(1);
  });

  if (kind !== "Glue") return;
  test("gives up a rename rather than lose a commit to the old name", async () => {
    const to = { ...table.identifier, name: "moved" };
    proxy.inject(isCommit, { before: () => truth.run(INSERT) });
    expect((await failure(proxied.renameTable(table.identifier, to))).code).toBe("stale");
    expect(await direct.hasTable(to)).toBe(false);
    expect(await truth.ids()).toEqual([1, 2]);
  });
});
