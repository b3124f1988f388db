// Where a connection's requests go, and as whom.
import { readFileSync } from "node:fs";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { isLoopback } from "../../../format/base/loopback";
import { s3Client } from "../../../format/storage/s3/client";
import { withVended } from "../../../format/storage/s3/vended";
import { testConnection } from "../../../server/connections/connection-test";
import { startMock } from "../../support/spark-mock";
import {
  SECRET,
  USER_FILE,
  WORKSPACE_FILE,
  failure,
  listener,
  surroundings,
} from "../../support/connections";
import { newTable, signal, temporaryFolder, work } from "../../support/tables";

/** 127.0.0.1 in IPv6's spelling. The rules take it for another machine, though it needs no look-up and is this one. */
const FAR_HOST = "[::ffff:7f00:1]";
const CUSTOMER_KEY = Buffer.alloc(32, 7).toString("base64");
const signerOf = ({ authorization = "" }) => /Credential=(\w+)/.exec(authorization)?.[1];
const yaml = (properties) => JSON.stringify({ catalog: { prod: properties } });
const keys = (prefix, id) => ({ [`${prefix}.access-key-id`]: id, [`${prefix}.secret-access-key`]: SECRET });
const own = (properties, variables = {}) =>
  surroundings({ "home/.pyiceberg.yaml": yaml(properties) }, { variables });
const readFile = async ({ connections }) =>
  (await connections.named("prod")).clients.storage.read("s3://bucket/file");

/** A server of the test's own, at `FAR_HOST`, which nothing may reach. */
let far;

beforeEach(async () => {
  const nowhere = `${temporaryFolder()}/none`;
  const variables = {
    ...{ AWS_ACCESS_KEY_ID: "USERS", AWS_SECRET_ACCESS_KEY: SECRET, AWS_REGION: "us-east-1" },
    ...{ AWS_CONFIG_FILE: nowhere, AWS_SHARED_CREDENTIALS_FILE: nowhere, XDG_CACHE_HOME: nowhere },
    ...{ AWS_PROFILE: undefined, AWS_ENDPOINT_URL: undefined, AWS_ENDPOINT_URL_S3: undefined },
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  const { uri, heard } = await listener();
  far = { uri: uri.replace("127.0.0.1", FAR_HOST), heard };
});

afterEach(() => {
  vi.unstubAllEnvs();
  expect(far.heard).toEqual([]);
});

describe("PyIceberg's keys", () => {
  test.each([
    [{ defaults: { prefix: "main" } }, "/v1/dev/namespaces"],
    [{ overrides: { prefix: "forced" } }, "/v1/forced/namespaces"],
  ])("prefix comes between the server's %j", async (config, route) => {
    const { uri, heard } = await listener(({ url }) => (url === "/v1/config" ? [200, config] : undefined));
    await own({ uri, prefix: "dev" }).list("prod");
    await own({ uri, prefix: "old" }, { PYICEBERG_CATALOG__PROD__PREFIX: "dev" }).list("prod");
    await surroundings({ [USER_FILE]: { prod: { type: "rest", uri, prefix: "dev" } } }).list("prod");
    expect(heard.map(({ url }) => url).filter((url) => url !== "/v1/config")).toEqual([route, route, route]);
  });

  test.each([
    ["py-catalog-impl", "my.Catalog"],
    ["py-io-impl", "my.FileIO"],
    ["s3.role-arn", "arn:aws:iam::1:role/a"],
    ["client.role-arn", "arn:aws:iam::1:role/a"],
    ["s3.anonymous", "True"],
    ["s3.signer", "S3V4RestSigner"],
    ["s3.proxy-uri", "http://127.0.0.1:1"],
    ["s3.sse.type", "rot13"],
    ["s3.server-side-encryption", "aws:fsx"],
    ["auth.type", "google"],
    ["auth.impl", "my.Manager"],
    ["ssl.client.cert", "/client.pem"],
    ["ssl.cabundle", "/authority.pem"],
    ["scan-planning-mode", "server"],
  ])("%s is refused by name, from the file and from a variable", async (key, value) => {
    const { uri, heard } = await listener();
    const variable = `PYICEBERG_CATALOG__PROD__${key.replaceAll(".", "__").replaceAll("-", "_").toUpperCase()}`;
    expect(await failure(own({ uri, [key]: value }).list("prod"))).toContain(key);
    expect(await failure(own({ uri }, { [variable]: value }).list("prod"))).toContain(key);
    expect(heard).toEqual([]);
  });

  test("that change neither where nor as whom refuse nothing", async () => {
    const { uri } = await listener();
    const harmless = {
      ...{
        "py-io-impl": "pyiceberg.io.fsspec.FsspecFileIO",
        "s3.anonymous": "false",
        "s3.connect-timeout": "5",
      },
      ...{ "scan-planning-mode": "client", "adls.account-name": "a", ssl: { cabundle: "/authority.pem" } },
    };
    const { list } = own({ uri, ...harmless }, { NODE_EXTRA_CA_CERTS: "/authority.pem" });
    expect(await list("prod")).toEqual({ namespaces: [], tables: [] });
  });

  test.each([
    [{ ...keys("glue", "GLUE"), ...keys("s3", "S3"), ...keys("client", "CLIENT") }, "GLUE", "S3"],
    [{ ...keys("s3", "S3"), ...keys("client", "CLIENT") }, "CLIENT", "S3"],
    [keys("s3", "S3"), "USERS", "S3"],
    [keys("glue", "GLUE"), "GLUE", "USERS"],
  ])("sign for their own service only: %#", async (given, ...expected) => {
    const [glue, s3] = [await listener(), await listener()];
    const setup = own({ type: "glue", "glue.endpoint": glue.uri, "s3.endpoint": s3.uri, ...given });
    await setup.list("prod");
    await readFile(setup);
    expect([glue, s3].map(({ heard }) => [...new Set(heard.map(signerOf))].join())).toEqual(expected);
  });

  test("Glue's profile and region are not those of S3", async () => {
    const { uri, heard } = await listener();
    const setup = own({
      type: "glue",
      "glue.endpoint": far.uri,
      "glue.profile-name": "glue",
      "glue.region": "eu-west-1",
      "s3.endpoint": uri,
    });
    await readFile(setup);
    expect(heard[0].authorization).toMatch(/Credential=USERS\/\d+\/us-east-1\//);
  });

  test("a variable replaces a key of the auth block, and noop sends no token", async () => {
    const { uri, heard } = await listener(({ url }) =>
      url === "/t" ? [200, { access_token: "t" }] : undefined,
    );
    const oauth2 = { client_id: "me", client_secret: "old", token_url: `${uri}/t` };
    const variables = { PYICEBERG_CATALOG__PROD__AUTH__OAUTH2__CLIENT_SECRET: "new" };
    await own({ uri, auth: { type: "oauth2", oauth2 } }, variables).list("prod");
    expect(heard[0].authorization).toBe(`Basic ${btoa("me:new")}`);
    await own({ uri, token: SECRET, auth: { type: "noop" } }).list("prod");
    expect(heard.at(-1).authorization).toBeUndefined();
  });

  test.each(["dbname=other", "hostaddr=127.0.0.1", "service=prod"])(
    "a PostgreSQL uri with %s is refused",
    async (parameter) => {
      const { uri, heard } = await listener();
      const { list } = own({ uri: `${uri.replace("http", "postgresql")}/db?${parameter}` });
      expect(await failure(list("prod"))).toContain(`The parameter ${parameter.split("=")[0]}`);
      expect(heard).toEqual([]);
    },
  );
});

describe("the user's own AWS credentials", () => {
  const CASES = {
    S3: (endpoint) => ({ type: "s3", uri: "s3://bucket", s3: { endpoint } }),
    Glue: (endpoint) => ({ type: "glue", endpoint }),
    SigV4: (uri) => ({ type: "rest", uri, auth: "sigv4" }),
  };
  const REFUSED = `would have your AWS credentials sign requests to ${FAR_HOST}. If they belong there, set LAKESCOPE_PROD_HOSTS=${FAR_HOST}`;

  test("take no name for this machine but localhost", () => {
    const hosts = ["localhost", "127.0.0.2", "[::1]", "127.0.0.1.invalid", "localhost.invalid", "128.0.0.1"];
    expect(hosts.filter(isLoopback)).toEqual(hosts.slice(0, 3));
  });

  describe.each(Object.entries(CASES))("%s", (_, at) => {
    test("do not sign for another host in a workspace's file", async () => {
      const variables = { LAKESCOPE_PROD_HOSTS: "other.invalid" };
      const { list, connections } = surroundings({ [WORKSPACE_FILE]: { prod: at(far.uri) } }, { variables });
      expect(await failure(list("prod"))).toContain(REFUSED);
      const draft = { name: "prod", settings: at(far.uri) };
      expect(await failure(testConnection(connections, draft, signal))).toContain(REFUSED);
    });

    test("sign for this machine", async () => {
      const { uri, heard } = await listener();
      await failure(surroundings({ [WORKSPACE_FILE]: { prod: at(uri) } }).list("prod"));
      expect(signerOf(heard[0])).toBe("USERS");
    });
  });

  test("do not follow a bare URL, or a workspace's .pyiceberg.yaml, there either", async () => {
    const { service } = surroundings({ [WORKSPACE_FILE]: { prod: CASES.S3(far.uri) } });
    expect(await failure(service.open("s3://bucket/t"))).toContain(REFUSED);
    for (const properties of [
      { type: "glue", "glue.endpoint": far.uri, ...keys("s3", "THEIRS") },
      { uri: far.uri, "rest.sigv4-enabled": "yes" },
    ]) {
      const { list } = surroundings({ "work/.pyiceberg.yaml": yaml(properties) });
      expect(await failure(list("prod"))).toContain(REFUSED);
    }
  });

  test("do not fetch keys from a catalog for a store that is not allowed", async () => {
    const { uri, heard } = await listener();
    const prod = { ...CASES.SigV4(uri), s3: { endpoint: far.uri } };
    expect(await failure(surroundings({ [WORKSPACE_FILE]: { prod } }).list("prod"))).toContain(REFUSED);
    expect(heard).toEqual([]);
  });

  test("are allowed by the variable, by a choice in the editor for those addresses, and by the user's own files", async () => {
    // The catalog is on this machine, and signs only if the store, which is never contacted, is allowed too.
    const { uri, heard } = await listener();
    const prod = { ...CASES.SigV4(uri), s3: { endpoint: far.uri } };
    const files = { [WORKSPACE_FILE]: { prod } };
    const [{ secretKeys }] = await surroundings(files).entries();
    const storedSecrets = async (asked) =>
      asked.map((key) => (key === secretKeys.storageConsent ? "yes" : null));
    for (const setup of [
      surroundings(files, { variables: { LAKESCOPE_PROD_HOSTS: FAR_HOST } }),
      surroundings(files, { storedSecrets }),
      surroundings({ [USER_FILE]: { prod } }),
      surroundings({
        "home/.pyiceberg.yaml": yaml({ uri, "rest.sigv4-enabled": "true", "s3.endpoint": far.uri }),
        [WORKSPACE_FILE]: { prod: { type: "pyiceberg", writable: true } },
      }),
    ])
      await setup.list("prod");
    expect(heard.map(signerOf)).toEqual(Array(8).fill("USERS"));

    const moved = { [WORKSPACE_FILE]: { prod: { ...prod, s3: { endpoint: `${far.uri}/moved` } } } };
    expect(await failure(surroundings(moved, { storedSecrets }).list("prod"))).toContain(REFUSED);
  });

  test("are not replaced by the machine's when a profile is mistyped", async () => {
    const { uri, heard } = await listener();
    const prod = { type: "glue", endpoint: uri, profile: "prdo" };
    const { list } = surroundings({ [USER_FILE]: { prod }, "home/.aws/config": "[profile prod]\n" });
    expect(await failure(list("prod"))).toContain("profile prdo, which does not exist");
    expect(heard).toEqual([]);
  });

  test("in variables come before AWS_PROFILE, as they do for AWS's command line", async () => {
    const { uri, heard } = await listener();
    const credentials = "[other]\naws_access_key_id = OTHER\naws_secret_access_key = other\n";
    const files = { [USER_FILE]: { prod: CASES.Glue(uri) }, "home/credentials": credentials };
    const { root, list } = surroundings(files, { variables: process.env });
    vi.stubEnv("XDG_CONFIG_HOME", `${root}/home/.config`);
    vi.stubEnv("AWS_SHARED_CREDENTIALS_FILE", `${root}/home/credentials`);
    vi.stubEnv("AWS_PROFILE", "other");
    await list("prod");
    expect(signerOf(heard[0])).toBe("USERS");
  });
});

test("a password for any host in .pgpass does not follow a workspace's file", async () => {
  const prod = { type: "sql", uri: `${far.uri.replace("http", "postgresql")}/db` };
  const setup = (line) => {
    const { root, connections, given } = surroundings({ [WORKSPACE_FILE]: { prod }, "home/pass": line });
    given.variables.PGPASSFILE = `${root}/home/pass`;
    return connections.named("prod");
  };
  expect(await failure(setup(`*:*:*:*:${SECRET}\n`))).toMatch(/home\/pass to .*LAKESCOPE_PROD_HOSTS/);
  expect((await setup(`other.invalid:*:*:*:${SECRET}\n`)).name).toBe("prod");
});

describe("what a REST catalog says of storage", () => {
  /** Writes a file of the one table of a catalog that sends `config` at the start, and `tableConfig` with the table. */
  async function writeThrough({ config = {}, tableConfig = {}, s3, variables = {} }) {
    const metadata = JSON.parse(
      readFileSync(await (await newTable("CREATE TABLE t (id INT)")).metadataFile(), "utf8"),
    );
    const table = {
      metadata: { ...metadata, location: "s3://bucket/t" },
      "metadata-location": "s3://bucket/t/metadata/1.metadata.json",
      config: tableConfig,
    };
    const { uri } = await listener(({ url }) => [200, url === "/v1/config" ? config : table]);
    const { service } = surroundings({ [USER_FILE]: { prod: { type: "rest", uri, s3 } } }, { variables });
    await (await service.open("prod.a.t")).storage.overwrite("s3://bucket/t/file", Buffer.from("a"));
  }
  const sse = (type, key) => ({ "s3.sse.type": type, ...(key && { "s3.sse.key": key }) });

  test("an endpoint without keys is neither signed for nor exchanged for AWS", async () => {
    await expect(s3Client(withVended({}, { catalogEndpoint: far.uri })).endpoint()).rejects.toThrow(
      `files at ${far.uri}`,
    );
    const store = await listener();
    await writeThrough({ tableConfig: { "s3.endpoint": far.uri }, s3: { endpoint: store.uri } });
    expect(store.heard.map(signerOf)).toEqual(["USERS"]);
  });

  test("an endpoint with keys gets those, and never the connection's customer key", async () => {
    const store = await listener();
    await writeThrough({ tableConfig: { "s3.endpoint": store.uri, ...keys("s3", "VENDED") } });
    expect(store.heard.map(signerOf)).toEqual(["VENDED"]);
    const options = withVended({ sse: { type: "custom", key: CUSTOMER_KEY } }, { endpoint: store.uri });
    await expect(s3Client(options).endpoint()).rejects.toThrow(`files at ${store.uri}`);
  });

  test("a customer key is not sent in clear text", async () => {
    const s3 = { endpoint: far.uri };
    expect(await failure(writeThrough({ s3, tableConfig: sse("custom", CUSTOMER_KEY) }))).toContain(
      "in clear text",
    );
  });

  test.each([
    [{ config: { defaults: sse("kms", "default") } }, undefined, "aws:kms default"],
    [{ config: { defaults: sse("kms", "default") } }, { type: "s3" }, "AES256"],
    [{ config: { overrides: sse("dsse-kms", "forced") } }, { type: "s3" }, "aws:kms:dsse forced"],
    [{ tableConfig: sse("KMS", "table") }, { type: "kms", key: "own" }, "aws:kms table"],
    [{ tableConfig: sse("kms") }, { type: "kms", key: "own" }, "aws:kms own"],
    [{ tableConfig: sse("kms") }, { type: "custom" }, "aws:kms"],
    [{ tableConfig: sse("none") }, { type: "s3" }, "AES256"],
    [
      { tableConfig: { "s3.server-side-encryption": "aws:kms", "s3.sse-kms-key-id": "py" } },
      undefined,
      "aws:kms py",
    ],
  ])("encryption: %j over the connection's %j gives %s", async (sent, asked, expected) => {
    const { uri: endpoint, heard } = await listener();
    await writeThrough({
      ...sent,
      s3: { endpoint, sse: asked },
      variables: { LAKESCOPE_PROD_SSE_KEY: CUSTOMER_KEY },
    });
    const headers = Object.entries(heard[0].headers).filter(([name]) => name.includes("encryption"));
    expect(
      headers
        .sort()
        .map(([, value]) => value)
        .join(" "),
    ).toBe(expected);
  });
});

test.each([
  ["dev", "", { prefix: "dev" }, true],
  ["dev%7Cwarehouse", "", { ref: "dev" }, true],
  ["dev", "", { uri: "http://127.0.0.1:1/iceberg/dev/" }, true],
  [undefined, "", {}, true],
  ["dev", "", {}, false],
  ["dev", "", { prefix: "main" }, false],
  [undefined, "", { ref: "dev" }, false],
  [undefined, "/main", { uri: "http://127.0.0.1:1/iceberg" }, false],
])(
  "with the prefix %s and the path '%s', a Spark that has %j is used: %s",
  async (prefix, path, theirs, isUsed) => {
    const { uri } = await listener(() => [200, { defaults: { prefix: "main" } }]);
    const settings = Object.fromEntries(
      Object.entries(theirs).map(([key, value]) => [`spark.sql.catalog.prod.${key}`, value]),
    );
    const { url, statements } = await startMock({ settings });
    const prod = { type: "rest", uri: uri + path, prefix, spark: { url } };
    const { service } = surroundings({ [USER_FILE]: { prod } });
    const outcome = await failure(service.queryOnSpark({ catalog: "prod" }, "SELECT 1", work));
    expect([outcome.includes("another branch"), statements.length]).toEqual([!isUsed, Number(isUsed)]);
  },
);
