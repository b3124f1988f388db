// One .pyiceberg.yaml must send PyIceberg and Lakescope to the same place, as the same user. And Test Connection.
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { parseScript } from "../../format/sql/statements/statements";
import { testConnection } from "../../server/connections/connection-test";
import { requiredSetting } from "../interop/support/python";
import { SECRET, USER_FILE, failure, listener, surroundings } from "../support/connections";
import { signal, work } from "../support/tables";
import { startMinio } from "./support/minio";

let minio;
beforeAll(async () => {
  minio = await startMinio();
  for (const [name, value] of Object.entries(minio.env)) vi.stubEnv(name, value);
});
afterAll(() => minio?.stop());

test("requests are routed and signed in as PyIceberg's are", async () => {
  const { uri, heard } = await listener(({ url }) => {
    if (url.includes("token")) return [200, { access_token: "t", token_type: "bearer", expires_in: 3600 }];
    if (url.includes("/config")) return [200, { defaults: { prefix: "main" }, overrides: {} }];
    return [200, { namespaces: [], identifiers: [] }];
  });
  const { root, connections } = surroundings({
    "home/.pyiceberg.yaml": `catalog:
  branch:
    uri: ${uri}/api
    warehouse: sales
    prefix: dev
    namespace-separator: "~"
    token: ${SECRET}
  legacy:
    uri: ${uri}
    credential: me:${SECRET}
    audience: lake
    resource: urn:lake
    header.Realm: east
  block:
    uri: ${uri}
    token: unused
    header.Realm: east
    auth:
      type: oauth2
      oauth2:
        client_id: me
        client_secret: ${SECRET}
        token_url: ${uri}/token
  nobody:
    uri: ${uri}
    token: unused
    auth:
      type: noop
`,
  });
  const names = ["branch", "legacy", "block", "nobody"];
  const distinct = () =>
    [
      ...new Set(
        heard
          .splice(0)
          .map(({ url, authorization, headers, body }) =>
            [url, authorization, headers.realm, body.split("&").sort()].join(" "),
          ),
      ),
    ].sort();

  const script = `from pyiceberg.catalog import load_catalog
for name in ${JSON.stringify(names)}: load_catalog(name).list_tables(("a", "b"))`;
  await promisify(execFile)(requiredSetting("LAKESCOPE_PYTHON", "a Python with PyIceberg"), ["-c", script], {
    env: { HOME: path.join(root, "home"), AWS_EC2_METADATA_DISABLED: "true" },
  });
  const theirs = distinct();
  for (const name of names)
    await (await (await connections.named(name)).clients.catalog()).tables(["a", "b"], signal);
  expect(distinct()).toEqual(theirs);
  expect(theirs).toContainEqual(expect.stringContaining("/api/v1/dev/namespaces/a~b/tables"));
});

describe("in a SQL catalog on S3", () => {
  async function catalog() {
    const warehouse = await minio.bucket();
    const prod = {
      type: "sql",
      uri: "sqlite:///catalog.db",
      warehouse,
      writable: true,
      s3: { endpoint: minio.endpoint },
    };
    const { service, connections } = surroundings({ [USER_FILE]: { prod } });
    async function run(name, statement) {
      await using plan = await service.plan(`prod.${name}`, parseScript(statement)[0].operation, work);
      await plan.apply(work);
    }
    const { settings } = await connections.named("prod");
    const tried = (secretAccessKey, changes) =>
      testConnection(
        connections,
        {
          name: "prod",
          settings: { ...settings, ...changes },
          secrets: { ...minio.credentials, secretAccessKey },
        },
        signal,
      );
    return { service, run, tried };
  }

  test("Test Connection finds a table wherever it is, and says what it did not try", async () => {
    const { run, tried } = await catalog();
    const right = minio.credentials.secretAccessKey;
    for (const name of ["a", "b", "c", "d", "d.e"]) await run(name, "CREATE NAMESPACE t");
    expect((await tried("wrong")).problem.message).toMatch(
      /warehouse cannot be listed.*does not accept the credentials/,
    );
    expect(await tried("wrong", { warehouse: undefined, spark: { url: "sc://127.0.0.1:1" } })).toEqual({
      summary:
        "The catalog answers, and holds 4 namespaces. Not tried: reading files, since no table was found; writing; Spark.",
    });

    await run("d.e.t", "CREATE TABLE t (id INT)");
    const { problem } = await tried("wrong", { warehouse: undefined });
    expect(problem.message).toMatch(/files of prod.d.e.t cannot be read.*does not accept the credentials/);
    expect(await tried(right)).toEqual({
      summary: expect.stringMatching(/The metadata of prod.d.e.t was read from s3:.* Not tried: writing.$/),
    });
  });

  test("a table cannot be registered under a second name", async () => {
    const { service, run } = await catalog();
    for (const name of ["a", "b", "b.c"]) await run(name, "CREATE NAMESPACE t");
    await run("b.c.t", "CREATE TABLE t (id INT)");
    const file = new Map((await service.open("prod.b.c.t")).facts).get("Metadata file");
    await run("b.c.t", "INSERT INTO t VALUES (1)");
    const register = () => run("a.twin", `CALL system.register_table('t', '${file}')`);
    expect(await failure(register())).toContain("prod.b.c.t has its metadata in that folder already");
    await run("b.c.t", "DROP TABLE t");
    await register();
    expect((await service.open("prod.a.twin")).format).toBe("iceberg");
  });
});
