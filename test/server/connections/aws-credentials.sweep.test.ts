// New AWS credentials are used by a connection that is already open.
import { readFileSync, writeFileSync } from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { awsProvider } from "../../../format/storage/aws/provider";
import { isUnauthorized } from "../../../format/storage/s3/failures";
import { SECRET, USER_FILE, listener, surroundings } from "../../support/connections";

afterEach(() => vi.unstubAllEnvs());

const signerOf = ({ authorization = "" }) => /Credential=(\w+)/.exec(authorization)?.[1];
const keys = (id) => `[default]\naws_access_key_id = ${id}\naws_secret_access_key = ${SECRET}\n`;

function withAwsFiles(connections) {
  const setup = surroundings({ [USER_FILE]: connections }, { variables: process.env });
  const home = `${setup.root}/home`;
  for (const name of Object.keys(process.env))
    if (name.startsWith("AWS_") && name !== "AWS_EC2_METADATA_DISABLED") vi.stubEnv(name, undefined);
  vi.stubEnv("XDG_CONFIG_HOME", `${home}/.config`);
  vi.stubEnv("XDG_CACHE_HOME", `${home}/.cache`);
  vi.stubEnv("AWS_CONFIG_FILE", `${home}/config`);
  vi.stubEnv("AWS_SHARED_CREDENTIALS_FILE", `${home}/credentials`);
  return { ...setup, home, write: (name, text) => writeFileSync(`${home}/${name}`, text) };
}

const region = "us-east-1";

describe.each([
  ["S3", (uri) => ({ type: "s3", uri: "s3://bucket", s3: { endpoint: uri } })],
  ["Glue", (uri) => ({ type: "glue", endpoint: uri, region })],
  ["SigV4", (uri) => ({ type: "rest", uri, auth: "sigv4", sigv4: { region } })],
])("%s", (_, settingsAt) => {
  const use = async ({ connections, list }) => {
    const { clients } = await connections.named("prod");
    await (clients.catalog ? list("prod") : clients.storage.read("s3://bucket/file"));
    return clients;
  };

  test("reads a credentials file that is new or has changed, and its previews stay valid", async () => {
    const { uri, heard } = await listener();
    const setup = withAwsFiles({ prod: settingsAt(uri) });
    const missing = { message: expect.stringContaining("No AWS credentials were found"), isDenial: true };
    await expect(use(setup)).rejects.toMatchObject(missing);
    const opened = [];
    for (const id of ["FIRST", "SECOND"]) {
      setup.write("credentials", keys(id));
      opened.push(await use(setup));
      expect(signerOf(heard.at(-1))).toBe(id);
    }
    expect(opened[0]).toBe(opened[1]);
  });

  test("asks a credential process again after a refusal", async () => {
    let accepted = "FIRST";
    const { uri, heard } = await listener(({ headers }) =>
      signerOf(headers) === accepted ? undefined : [403, {}],
    );
    const setup = withAwsFiles({ prod: settingsAt(uri) });
    const signIn = (id) =>
      setup.write("keys.json", JSON.stringify({ Version: 1, AccessKeyId: id, SecretAccessKey: SECRET }));
    const print = `process.stdout.write(fs.readFileSync('${setup.home}/keys.json'))`;
    setup.write("config", `[default]\ncredential_process = "${process.execPath}" -e "${print}"\n`);
    signIn("FIRST");
    await use(setup);
    accepted = "SECOND";
    await expect(use(setup)).rejects.toMatchObject({
      message: expect.stringContaining("denied"),
      isDenial: true,
    });
    signIn("SECOND");
    await use(setup);
    expect(signerOf(heard.at(-1))).toBe("SECOND");
  });
});

test("a credential process is not run for files that are as they were, or for a missing permission", async () => {
  const { home, write } = withAwsFiles({});
  const note = `fs.appendFileSync('${home}/runs', 'x')`;
  write("config", `[default]\ncredential_process = "${process.execPath}" -e "${note}"\n`);
  await awsProvider({}).reread();
  write("runs", "");
  await awsProvider({}).reread();
  expect(readFileSync(`${home}/runs`, "utf8")).toBe("");
  const codes = ["AccessDenied", "InvalidAccessKeyId"];
  expect(codes.map((code) => isUnauthorized({ status: 403, code }))).toEqual([false, true]);
});

test("a URL under no connection follows the profile's endpoint, and its failure offers a connection", async () => {
  const [first, second] = [await listener(() => [403, {}]), await listener()];
  const { connections, write } = withAwsFiles({});
  const read = async () =>
    (await connections.holding("s3://bucket/file")).clients.storage.read("s3://bucket/file");
  const offer = { action: { command: "addConnection", args: { url: "s3://bucket" } } };
  write("config", `[default]\nendpoint_url = ${first.uri}\n`);
  await expect(read()).rejects.toMatchObject({
    ...offer,
    message: expect.stringContaining("No AWS credentials"),
  });
  write("credentials", keys("FIRST"));
  await expect(read()).rejects.toMatchObject({ ...offer, message: expect.stringContaining("denied") });
  write("config", `[default]\nendpoint_url = ${second.uri}\n`);
  write("credentials", keys("SECOND"));
  await read();
  expect([first, second].map(({ heard }) => [...new Set(heard.map(signerOf))])).toEqual([
    ["FIRST"],
    ["SECOND"],
  ]);
});
