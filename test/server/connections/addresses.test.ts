// What becomes of a connection's secrets when its address changes, and how a slip in an address is corrected.
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  forgetSecrets,
  leftBehindSecrets,
  recordSecrets,
  saveSecrets,
} from "../../../client/tables/stored-secrets";
import { URI_CORRECTIONS } from "../../../format/catalogs/rest/settings";
import { canonicalAddress, correctedAddress } from "../../../format/storage/connection/address";
import { draftSecretStatus } from "../../../server/connections/connection-test";
import { editorEntryOf } from "../../../server/connections/listing";
import { formerSecretKeys } from "../../../server/connections/secrets";
import {
  SECRET,
  USER_FILE,
  WORKSPACE_FILE,
  failure,
  listener,
  surroundings,
} from "../../support/connections";

test.each([
  ["HTTPS://Catalog.Test:443/api/", "https://catalog.test/api", true],
  ["http://[::1]:80//", "http://[::1]", true],
  ["postgres://me@DB.test:5432/lake", "postgresql://me@db.test/lake", true],
  ["sc://Spark.test:15002/;use_ssl=true", "sc://spark.test/;use_ssl=true", true],
  ["s3a://bucket/raw/", "s3://bucket/raw", true],
  ["https://catalog.test", "http://catalog.test", false],
  ["https://catalog.test:80", "https://catalog.test", false],
  ["https://catalog.test/Team", "https://catalog.test/team", false],
  ["postgresql://db.test/lake?host=other.test", "postgresql://db.test/lake", false],
  ["postgresql://Me@db.test/lake", "postgresql://me@db.test/lake", false],
])("%s is %s: %s", (left, right, isSame) => {
  expect(canonicalAddress(left) === canonicalAddress(right)).toBe(isSame);
});

test.each([
  ["https://c.test/api/v1", "https://c.test/api"],
  ["https://c.test/v1/", "https://c.test"],
  ["https://c.test/api/v1/config?warehouse=w", "https://c.test/api"],
  ["https://c.test/v1/main/namespaces/sales/tables", "https://c.test"],
  ["https://c.test/v1/oauth/tokens", "https://c.test"],
  ["c.test/api/v1", "https://c.test/api"],
  ["http-gateway.test", "https://http-gateway.test"],
  ["localhost:8181", "http://localhost:8181"],
  ["localhost.test:8181", "https://localhost.test:8181"],
  ...[
    "https://c.test/v1/restcatalog",
    "https://v1",
    "https://c.test/v10",
    "http:/c.test",
    "thrift://c.test",
    "",
  ].map((same) => [same, same]),
])("the REST address %j is corrected to %j", (given, corrected) => {
  expect(correctedAddress(given, URI_CORRECTIONS)).toBe(corrected);
});

test.each([404, 401, 200])(
  "a catalog that answers %i under /v1/v1 has its address corrected",
  async (status) => {
    const { uri } = await listener(() => [status, "no"]);
    const { list } = surroundings({
      [USER_FILE]: { prod: { type: "rest", uri: `${uri}/v1` }, right: { type: "rest", uri } },
      "home/.pyiceberg.yaml": `catalog: { py: { uri: "${uri}/v1" } }`,
    });
    const remedy = expect.stringContaining(`is probably ${uri}.`);
    const action = { command: "editConnection", args: { connection: "prod", settings: { uri } } };
    await expect(list("prod")).rejects.toMatchObject({ remedy, action });
    await expect(list("py")).rejects.toMatchObject({ remedy, action: undefined });
    await expect(list("right")).rejects.toMatchObject({ action: undefined });
  },
);

/** One connection, with the editor's part played on a map. */
function editorWith(settings, held = new Map()) {
  const storage = {
    get: async (key) => held.get(key),
    store: async (key, value) => void held.set(key, value),
    delete: async (key) => void held.delete(key),
  };
  const storedSecrets = async (keys) => keys.map((key) => held.get(key));
  const setup = surroundings({ [WORKSPACE_FILE]: { prod: settings } }, { storedSecrets });
  const entry = async () => editorEntryOf(setup.given, await setup.connections.find("prod"));
  const load = async () => (await recordSecrets(storage, [await entry()]))[0];
  return {
    ...{ ...setup, held, storage, load },
    write: (changes) =>
      writeFileSync(
        `${setup.root}/${WORKSPACE_FILE}`,
        JSON.stringify({ connections: { prod: { ...settings, ...changes } } }),
      ),
    async give(secrets) {
      await saveSecrets(storage, await entry(), await entry(), secrets);
      await load();
    },
  };
}

const tokensIn = ({ heard }) => [...new Set(heard.map(({ authorization }) => authorization))];

describe("a stored token", () => {
  test("follows another spelling, even if version 0.1.0 stored it", async () => {
    const own = await listener();
    const prod = { type: "rest", uri: `${own.uri}/`, auth: "token" };
    const editor = editorWith(prod, new Map([[formerSecretKeys("prod", prod).token, SECRET]]));
    await editor.list("prod");
    await editor.load();
    for (const uri of [own.uri, `${own.uri}//`, `${own.uri}/v1`]) {
      editor.write({ uri });
      await editor.list("prod");
      expect((await editor.load()).problem).toBeUndefined();
    }
    expect(tokensIn(own)).toEqual([`Bearer ${SECRET}`]);
    await editor.give({ token: "" });
    expect(await failure(editor.list("prod"))).toMatch(/needs a token/);
  });

  test("waits at a new address until the user decides, and is there if the address changes back", async () => {
    const [own, other] = [await listener(), await listener()];
    const editor = editorWith({ type: "rest", uri: own.uri });
    await editor.give({ token: SECRET });
    const draft = { name: "prod", settings: { type: "rest", uri: other.uri } };
    expect((await draftSecretStatus(editor.connections, draft)).leftBehind.secrets).toEqual(["token"]);
    const answered = await draftSecretStatus(editor.connections, { ...draft, secrets: { token: "new" } });
    expect(answered.leftBehind).toBeUndefined();

    editor.write({ uri: other.uri });
    const told = `The address of prod has changed from ${own.uri} to ${other.uri}. Its stored token was not sent there.`;
    expect((await editor.load()).problem.message).toBe(told);
    expect(await failure(editor.list("prod"))).toContain(told);
    expect(other.heard).toEqual([]);

    editor.write({});
    await editor.list("prod");
    expect(tokensIn(own)).toEqual([`Bearer ${SECRET}`]);
  });

  test.each([
    [true, `Bearer ${SECRET}`, 1],
    [false, undefined, 0],
  ])("is carried over or forgotten: %s", async (keeps, sent, copies) => {
    const [own, other] = [await listener(), await listener()];
    const editor = editorWith({ type: "rest", uri: own.uri });
    await editor.give({ token: SECRET });
    editor.write({ uri: other.uri });
    await editor.give(await leftBehindSecrets(editor.storage, (await editor.load()).secretStatus, keeps));
    await editor.list("prod");
    expect(tokensIn(other)).toEqual([sent]);
    expect([...editor.held.values()].filter((value) => value === SECRET)).toHaveLength(copies);
  });

  test("is not offered to a connection of the same name in another workspace, and goes with its own", async () => {
    const editor = editorWith({ type: "rest", uri: "http://127.0.0.1:1" });
    await editor.give({ token: SECRET });
    const stranger = editorWith({ type: "rest", uri: "http://127.0.0.1:2" }, editor.held);
    expect((await stranger.load()).secretStatus).toMatchObject({ keys: {}, leftBehind: undefined });
    editor.write({ uri: "http://127.0.0.1:3" });
    await forgetSecrets(editor.storage, await editor.load(), undefined);
    expect([...editor.held]).toEqual([]);
  });

  test("goes with a connection whose settings are faulty, unless another of that name uses it", async () => {
    const editor = editorWith({ type: "rest", uri: "http://127.0.0.1:1" });
    await editor.give({ token: SECRET });
    const namesake = await editor.load();
    editor.write({ writeable: true });
    const faulty = await editor.load();
    expect(faulty.settings).toBeUndefined();
    await forgetSecrets(editor.storage, faulty, namesake);
    expect([...editor.held.values()]).toEqual([SECRET]);
    await forgetSecrets(editor.storage, faulty, undefined);
    expect([...editor.held]).toEqual([]);
  });

  test.each(["../../../other", "%2e%2e/%2e%2e/%2e%2e/other"])(
    "does not follow a route that climbs to another path: %s",
    async (climb) => {
      const host = await listener();
      const editor = editorWith({ type: "rest", uri: `${host.uri}/mine` });
      await editor.give({ token: SECRET });
      const stranger = editorWith(
        { type: "rest", uri: `${host.uri}/mine/v1/namespaces/${climb}` },
        editor.held,
      );
      await stranger.list("prod");
      expect(host.heard[0].url).toBe("/other/v1/config");
      expect(tokensIn(host)).toEqual([undefined]);
    },
  );
});

test("a workspace's Spark for one of PyIceberg's catalogs is not offered another workspace's token", async () => {
  const editor = editorWith({ type: "rest", uri: "http://127.0.0.1:1" });
  const inWorkspace = (folder, port) =>
    editorEntryOf(editor.given, {
      ...{
        name: "py",
        origin: "pyiceberg",
        file: "/home/.pyiceberg.yaml",
        settingsFile: `/${folder}/lakescope.json`,
      },
      settings: { type: "rest", uri: "http://127.0.0.1:1", spark: { url: `sc://127.0.0.1:${port}` } },
    });
  const own = await inWorkspace("own", 2);
  await saveSecrets(editor.storage, own, own, { sparkToken: SECRET });
  await recordSecrets(editor.storage, [await inWorkspace("own", 2)]);
  expect((await inWorkspace("other", 3)).secretStatus.leftBehind).toBeUndefined();
  expect((await inWorkspace("own", 3)).secretStatus.leftBehind.secrets).toEqual(["sparkToken"]);
});

test("a bucket whose keys stayed behind does not go on with the default ones", async () => {
  const editor = editorWith({ type: "s3", uri: "s3://bucket", s3: { endpoint: "http://127.0.0.1:1" } });
  await editor.give({ accessKeyId: "OWN", secretAccessKey: SECRET, storageConsent: "yes" });
  editor.write({ s3: { endpoint: "http://127.0.0.1:2" } });
  expect(await failure(editor.connections.holding("s3://bucket/t"))).toContain(
    "Its stored access key id and secret access key were not sent there.",
  );
});
