// Tokens, signatures and vended keys, checked by a proxy in front of Iceberg's own server, which has none.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { s3Entry } from "../../../format/storage/s3/entry";
import { vendedOptions } from "../../../format/storage/s3/vended";
import { signal, temporaryFolder } from "../../support/tables";
import { startMinio } from "../support/minio";
import { startProxy } from "../support/proxy";
import { startRest } from "../support/rest";
import { connect, rigs } from "./support/rigs";
import { failure, json, newTableIn, tableIn } from "./support/tables";

const any = () => true;
const isConfig = ({ url }) => url.startsWith("/v1/config");
const isTokenRequest = ({ url }) => url.endsWith("/tokens");
const MINUTE = 60_000;
const advanceClock = (ms) => vi.setSystemTime(Date.now() + ms);

/** S3 with the connection's `own` options. `given` collects each distinct set of options that vending makes of them. */
function vendingInto(given, own) {
  const spy = (...args) => {
    const optionsOf = vendedOptions(...args);
    return (properties) => {
      const options = optionsOf(properties);
      if (!given.includes(options)) given.push(options);
      return options;
    };
  };
  vi.spyOn(s3Entry, "vendedOptions").mockImplementation(spy);
  return [[s3Entry, own]];
}

describe("REST credentials", () => {
  let [proxy, stranger] = [];
  const through = (options, stores) => connect({ type: "rest", uri: proxy.endpoint, ...options }, stores);
  const tokensSent = () =>
    proxy.requests.flatMap(({ headers }) => headers.authorization?.slice("Bearer ".length) ?? []);
  beforeAll(async () => {
    [proxy, stranger] = await Promise.all([startProxy(rigs.rest.uri), startProxy(rigs.rest.uri)]);
  });
  afterAll(() => Promise.all([proxy.stop(), stranger.stop()]));
  beforeEach(() => [proxy, stranger].forEach((each) => each.reset()));
  afterEach(() => vi.useRealTimers().restoreAllMocks());

  test("gets an OAuth2 token, and a new one when it nears its end or is refused", async () => {
    for (const token of ["first", "second", "third"])
      stranger.inject(isTokenRequest, json({ access_token: token, token_type: "bearer", expires_in: 3600 }));
    const oauth2 = { credential: "me:a&b:c", serverUri: `${stranger.endpoint}/tokens`, scope: "ROLE:ALL" };
    const warehouse = await through({ oauth2 });
    const list = () => warehouse.namespaces([], signal);
    await list();
    advanceClock(58 * MINUTE);
    await Promise.all([list(), list()]);
    proxy.inject(any, { status: 401 });
    await list();
    expect(tokensSent()).toEqual(["first", "first", "second", "second", "second", "third"]);
    expect(Object.fromEntries(new URLSearchParams(String(stranger.requests[0].body)))).toEqual({
      grant_type: "client_credentials",
      client_id: "me",
      client_secret: "a&b:c",
      scope: "ROLE:ALL",
    });
  });

  test("says that an OAuth2 credential was refused, without repeating it", async () => {
    proxy.inject(
      isTokenRequest,
      json({ error: "invalid_client", error_description: "No such secret s3cr3t" }, 401),
    );
    const { message } = await failure(through({ oauth2: { credential: "me:s3cr3t" } }));
    expect(message).toMatch(/\/v1\/oauth\/tokens gave no token.*No such secret …/);
  });

  test("sends nothing to another host, whether redirected or told to", async () => {
    const options = { token: "mine", headers: { "X-Api-Key": "also-mine" } };
    proxy.inject(any, { status: 307, headers: { location: `${stranger.endpoint}/v1/config` } });
    expect((await failure(through(options))).message).toContain(`redirects to ${stranger.endpoint}`);
    proxy.inject(isConfig, json({ overrides: { uri: stranger.endpoint } }));
    await (await through(options)).namespaces([], signal);
    expect(proxy.requests.at(-1)).toMatchObject({
      url: "/v1/namespaces",
      headers: { "x-api-key": "also-mine" },
    });
    expect(stranger.requests).toEqual([]);
  });

  test("signs each request as botocore does", async () => {
    const keys = { accessKeyId: "AKID", secretAccessKey: "a-secret", sessionToken: "a-session" };
    const warehouse = await through({
      warehouse: "arn:aws:x/y z",
      sigv4: { region: "eu-west-1", service: "s3tables", credentials: async () => keys },
    });
    await warehouse.createNamespace(["signed é"]);
    await warehouse.tables(["signed é"], signal);
    await warehouse.namespaces(["signed é"], signal);
    const requests = proxy.requests.map(({ method, url, headers, body }) => ({
      method,
      url: proxy.endpoint + url,
      headers,
      body: String(body),
    }));
    const script = path.join(import.meta.dirname, "support/signatures.py");
    const expected = execFileSync(process.env.LAKESCOPE_MOTO, ["-B", script], {
      input: JSON.stringify({ keys, requests }),
    });
    expect(requests).toHaveLength(4);
    expect(requests.map(({ headers }) => /Signature=(\w+)/.exec(headers.authorization)[1])).toEqual(
      JSON.parse(expected),
    );
  });

  test("takes no endpoint from a catalog that gives no keys for it", async () => {
    const table = await newTableIn(await through());
    const given = [];
    proxy.inject(
      isConfig,
      json({ defaults: { "s3.endpoint": stranger.endpoint, "client.region": "eu-west-1" } }),
    );
    await tableIn(await through({}, vendingInto(given, {})), table.identifier).metadata();
    expect(given).toEqual([{ region: "eu-west-1", catalogEndpoint: stranger.endpoint }]);
  });

  test("reads and writes S3 with the keys that come with a table, and renews them", async ({
    onTestFinished,
  }) => {
    const minio = await startMinio();
    onTestFinished(minio.stop);
    const location = await minio.bucket();
    const rest = await startRest(temporaryFolder(), {
      s3: { location, endpoint: minio.endpoint, ...minio.credentials },
    });
    onTestFinished(rest.stop);
    const front = await startProxy(rest.uri);
    onTestFinished(front.stop);

    const vend = (secret) => ({
      "s3.access-key-id": minio.credentials.accessKeyId,
      "s3.secret-access-key": secret,
      "s3.session-token-expires-at-ms": String(Date.now() + 10 * MINUTE),
    });
    const vending = {
      async before({ method, url, headers, body }) {
        const sent = method === "POST" ? { body, headers: { "content-type": "application/json" } } : {};
        const reply = await fetch(rest.uri + url, { method, ...sent });
        const text = await reply.text();
        const extra = JSON.stringify({
          config: { "s3.endpoint": minio.endpoint, "client.region": minio.region, ...vend("too-general") },
          "storage-credentials": [
            { prefix: "s3://", config: vend("too-short") },
            { prefix: location, config: vend(minio.credentials.secretAccessKey) },
            { prefix: `${location}/for/another/table`, config: vend("not-ours") },
          ],
        });
        const isAsked = headers["x-iceberg-access-delegation"] === "vended-credentials";
        Object.assign(vending, {
          status: reply.status,
          body: isAsked ? `${text.slice(0, -1)},${extra.slice(1)}` : text,
        });
      },
    };
    front.inject(isConfig, json({}));
    front.inject(({ url }) => url.includes("/tables"), vending, Infinity);
    const given = [];
    // The connection's own keys are wrong.
    const own = minio.options({
      credentials: async () => ({ accessKeyId: "nobody", secretAccessKey: "none" }),
    });
    const warehouse = await connect({ type: "rest", uri: front.endpoint }, vendingInto(given, own));
    const table = await newTableIn(warehouse, "CREATE TABLE t AS SELECT 1 AS id; INSERT INTO t VALUES (2)");
    expect(await table.ids()).toEqual([1, 2]);
    expect(given).toHaveLength(1);

    const { expiration } = await given[0].credentials();
    const before = front.requests.length;
    advanceClock(9 * MINUTE);
    const renewed = await given[0].credentials();
    expect(renewed.expiration - expiration).toBeGreaterThanOrEqual(9 * MINUTE);
    expect([renewed.secretAccessKey, front.requests.length]).toEqual([
      minio.credentials.secretAccessKey,
      before + 1,
    ]);
  });
});
