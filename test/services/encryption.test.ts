// Server-side encryption, on a MinIO with a key service and TLS. The store itself says how each object is kept.
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { collect } from "../../format/base/collections";
import { parseScript } from "../../format/sql/statements/statements";
import { objectName } from "../../format/storage/s3/client";
import { testConnection } from "../../server/connections/connection-test";
import { selfSigned, startMock } from "../support/spark-mock";
import { USER_FILE, failure, surroundings } from "../support/connections";
import { signal, temporaryFolder, work } from "../support/tables";
import { json } from "./catalogs/support/tables";
import { KMS_KEY, startMinio } from "./support/minio";
import { startProxy } from "./support/proxy";
import { startRest } from "./support/rest";

const CUSTOMER_KEY = randomBytes(32).toString("base64");
const TYPES = [
  [{ type: "s3" }, "AES256"],
  [{ type: "kms", key: KMS_KEY }, `aws:kms arn:aws:kms:${KMS_KEY}`],
  [{ type: "custom", key: CUSTOMER_KEY }, "customer's AES256"],
];

let [minio, proxy] = [];
const storageWith = (sse) => minio.storage({ endpoint: proxy.endpoint, sse });

beforeAll(async () => {
  const certificate = selfSigned("minio");
  minio = await startMinio({ certificate });
  proxy = await startProxy(minio.endpoint, { ca: certificate.cert_chain });
  vi.stubEnv("XDG_CACHE_HOME", minio.env.XDG_CACHE_HOME);
});
beforeEach(() => proxy.reset());
afterAll(async () => {
  await proxy?.stop();
  await minio?.stop();
});

async function encryptionOf(location) {
  const name = objectName(location);
  const head = await minio.client
    .headObject(name)
    .catch(() =>
      minio.client.headObject({ ...name, SSECustomerAlgorithm: "AES256", SSECustomerKey: CUSTOMER_KEY }),
    );
  if (head.SSECustomerAlgorithm) return `customer's ${head.SSECustomerAlgorithm}`;
  return [head.ServerSideEncryption ?? "none", head.SSEKMSKeyId].filter(Boolean).join(" ");
}

async function encryptionsUnder(folder, keeps = /./) {
  const files = (await collect(storageWith().walk(folder, signal))).filter(({ location }) =>
    keeps.test(location),
  );
  return [...new Set(await Promise.all(files.map(({ location }) => encryptionOf(location))))];
}

function localFile(bytes) {
  const file = path.join(temporaryFolder(), "file");
  writeFileSync(file, bytes);
  return file;
}

function connected(prod, variables = {}) {
  const keys = {
    LAKESCOPE_PROD_ACCESS_KEY_ID: minio.credentials.accessKeyId,
    LAKESCOPE_PROD_SECRET_ACCESS_KEY: minio.credentials.secretAccessKey,
  };
  const s3 = { endpoint: proxy.endpoint, region: minio.region, ...prod.s3 };
  const files = { [USER_FILE]: { prod: { writable: true, ...prod, s3 } } };
  const { service, connections } = surroundings(files, { variables: { ...keys, ...variables } });
  const plan = (table, statement, options) =>
    service.plan(table, parseScript(statement)[0].operation, work, options);
  return {
    plan,
    test: () => testConnection(connections, { name: "prod" }, signal),
    ids: async (table) => (await service.query(table, "SELECT id FROM t ORDER BY id", signal)).rows.flat(),
    async run(table, script) {
      for (const { text } of parseScript(script)) {
        await using planned = await plan(table, text);
        expect((await planned.apply(work)).kind).toBe("committed");
      }
    },
  };
}

const SCRIPT = "AS SELECT 1 AS id; INSERT INTO t VALUES (2), (3); DELETE FROM t WHERE id = 2";

describe.each(TYPES)("$type", (sse, expected) => {
  test("covers puts, uploads in parts and both kinds of copy, and the bytes come back", async () => {
    const [bucket, storage] = [await minio.bucket(), storageWith(sse)];
    const [small, large] = [randomBytes(100), Buffer.alloc(129 * 2 ** 20, randomBytes(251))];
    await storage.create(`${bucket}/commit`, small);
    await storage.create(`${bucket}/unique`, small, "unique");
    await storage.overwrite(`${bucket}/hint`, small);
    await storage.adopt(localFile(small), `${bucket}/small`);
    await storage.adopt(localFile(large), `${bucket}/large`);
    expect(await encryptionsUnder(bucket)).toEqual([expected]);

    for (const name of ["small", "large"]) await storage.move(`${bucket}/${name}`, `${bucket}/moved/${name}`);
    expect(proxy.requests.filter(({ headers }) => headers["x-amz-copy-source-range"])).toHaveLength(2);
    expect(await encryptionsUnder(`${bucket}/moved`)).toEqual([expected]);
    expect(await storage.read(`${bucket}/moved/small`)).toEqual(small);
    expect(await storage.readRange(`${bucket}/moved/large`, 2 ** 27 - 9, 99)).toEqual(
      large.subarray(2 ** 27 - 9, 2 ** 27 + 90),
    );
    await storage.delete(`${bucket}/moved/large`);
  });

  test("in a connection covers every file of a Delta table", async () => {
    const uri = await minio.bucket();
    const s3 = { sse: sse.type === "custom" ? { type: sse.type } : sse };
    const prod = connected(
      { type: "s3", uri, conditionalPuts: true, s3 },
      { LAKESCOPE_PROD_SSE_KEY: CUSTOMER_KEY },
    );
    await prod.run("prod.t", `CREATE TABLE t USING delta ${SCRIPT}`);
    expect(await prod.ids("prod.t")).toEqual([1, 3]);
    expect(await encryptionsUnder(uri)).toEqual([expected]);
  });
});

/** Iceberg's server, behind a proxy that adds settings to its configuration. */
async function restCatalog() {
  const location = await minio.bucket();
  const rest = await startRest(temporaryFolder(), {
    s3: { location, endpoint: proxy.endpoint, ...minio.credentials },
  });
  onTestFinished(rest.stop);
  const front = await startProxy(rest.uri);
  onTestFinished(front.stop);
  function connectedWith(overrides) {
    front.inject(({ url }) => url === "/v1/config", json({ overrides }));
    return connected({ type: "rest", uri: front.endpoint });
  }
  return { location, connectedWith };
}

test("a catalog's s3.acl is on every new file, and its s3.delete-enabled stops clean-up", async () => {
  const { connectedWith } = await restCatalog();
  const acl = "bucket-owner-full-control";
  const prod = connectedWith({ "s3.acl": acl, "s3.delete-enabled": "false" });
  await prod.run("prod.web", "CREATE NAMESPACE t");
  await prod.run("prod.web.t", `CREATE TABLE t ${SCRIPT}`);
  // MinIO keeps no ACLs, so only the requests show it.
  const puts = proxy.requests.filter(({ method, url }) => method === "PUT" && /\.(avro|parquet)/.test(url));
  expect([...new Set(puts.map(({ headers }) => headers["x-amz-acl"]))]).toEqual([acl]);

  for (const job of ["expire_snapshots", "remove_orphan_files"])
    expect(await failure(prod.plan("prod.web.t", `CALL system.${job}('t')`))).toContain("s3.delete-enabled");
  const allowed = connectedWith({ "s3.delete-enabled": "true" });
  await allowed.run(
    "prod.web.t",
    "CALL system.expire_snapshots('t', older_than => TIMESTAMP '2100-01-01 00:00:00')",
  );
});

test("from a catalog covers every file that is written here", async () => {
  const { location, connectedWith } = await restCatalog();
  for (const [{ type, key }, expected] of TYPES) {
    const prod = connectedWith({ "s3.sse.type": type, "s3.sse.key": key });
    await prod.run(`prod.${type}`, "CREATE NAMESPACE t");
    await prod.run(`prod.${type}.t`, `CREATE TABLE t ${SCRIPT}`);
    expect(await prod.ids(`prod.${type}.t`)).toEqual([1, 3]);
    // The server writes the metadata files itself.
    expect(await encryptionsUnder(`${location}/${type}`, /\.(avro|parquet)$/)).toEqual([expected]);
  }
});

test("a file that is moved keeps its own encryption when none is set", async () => {
  const bucket = await minio.bucket();
  for (const [sse, expected] of [[undefined, "none"], ...TYPES.slice(0, 2)]) {
    await storageWith(sse).overwrite(`${bucket}/file`, randomBytes(100));
    await storageWith().move(`${bucket}/file`, `${bucket}/moved/${sse?.type}`);
    expect(await encryptionOf(`${bucket}/moved/${sse?.type}`)).toBe(expected);
  }
});

test("an encryption that the store refuses writes nothing, and is named", async () => {
  const bucket = await minio.bucket();
  // MinIO has no DSSE, so only the request shows that it was asked for.
  for (const sse of [
    { type: "dsse-kms" },
    { type: "kms", key: "unknown" },
    { type: "custom", key: "short" },
  ]) {
    const refusal = await failure(storageWith(sse).overwrite(`${bucket}/file`, randomBytes(100)));
    expect(refusal).toContain("s3.sse");
  }
  expect(proxy.requests[0].headers["x-amz-server-side-encryption"]).toBe("aws:kms:dsse");
  expect(await encryptionsUnder(bucket)).toEqual([]);
});

test("a wrong customer key fails the connection's test, though the bucket can be listed", async () => {
  const settings = {
    type: "s3",
    uri: await minio.bucket(),
    conditionalPuts: true,
    s3: { sse: { type: "custom" } },
  };
  const withKey = (key) => connected(settings, { LAKESCOPE_PROD_SSE_KEY: key });
  await withKey(CUSTOMER_KEY).run("prod.web.t", "CREATE TABLE t (id INT) USING delta");
  expect((await withKey(CUSTOMER_KEY).test()).summary).toContain("The metadata of prod.web.t was read");
  const { problem } = await withKey(randomBytes(32).toString("base64")).test();
  expect(problem.message).toMatch(/files of prod.web.t cannot be read.*encryption custom/);
});

test("Spark makes no change unless it is set to encrypt alike", async () => {
  const settings = {};
  const { url, statements } = await startMock({ settings });
  const s3 = { sse: { type: "kms", key: KMS_KEY } };
  const prod = connected({
    type: "s3",
    uri: await minio.bucket(),
    conditionalPuts: true,
    s3,
    spark: { url },
  });
  await prod.run("prod.t", "CREATE TABLE t (id INT) USING delta");
  const onSpark = () => failure(prod.plan("prod.t", "INSERT INTO t VALUES (1)", { engine: "spark" }));
  for (const [name, value] of [
    ["algorithm", "SSE-KMS"],
    ["key", KMS_KEY],
  ]) {
    expect(await onSpark()).toContain(`spark.hadoop.fs.s3a.encryption.${name}=${value}`);
    expect(statements).toEqual([]);
    settings[`spark.hadoop.fs.s3a.encryption.${name}`] = value;
  }
  await onSpark();
  expect(statements).toEqual([expect.stringContaining("DESCRIBE DETAIL")]);
});
